package strictjson

import (
	"bytes"
	"encoding/json/jsontext"
	"iter"
)

// Nulls yields the place of each null in a valid document. Decoding takes a null for an
// absent value, so look here first wherever absent means unbounded.
func Nulls(data []byte) iter.Seq[jsontext.Pointer] {
	return func(yield func(jsontext.Pointer) bool) {
		decoder := jsontext.NewDecoder(bytes.NewBuffer(bytes.TrimPrefix(data, byteOrderMark)))
		for {
			token, err := decoder.ReadToken()
			if err != nil || (token.Kind() == 'n' && !yield(decoder.StackPointer())) {
				return
			}
		}
	}
}
