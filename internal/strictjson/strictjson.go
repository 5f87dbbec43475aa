// Package strictjson decodes JSON from outside, and refuses whatever two readers
// could read differently: a repeated key, a key in another letter case, bad UTF-8,
// or text after the value.
package strictjson

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
)

// MaxBytes bounds one document or one line.
const MaxBytes = 10 << 20

// ErrTooLarge is returned past [MaxBytes].
var ErrTooLarge = fmt.Errorf("larger than the limit of %d MiB", MaxBytes>>20)

var byteOrderMark = []byte("\ufeff")

// Decode reads one value, and refuses keys that T does not have.
func Decode[T any](data []byte, into *T) error {
	return decode(data, into, json.RejectUnknownMembers(true))
}

// DecodeOpen ignores unknown keys. It is for formats that others own and extend.
func DecodeOpen[T any](data []byte, into *T) error {
	return decode(data, into, json.RejectUnknownMembers(false))
}

// ReadAll reads a whole document, and stops early at [MaxBytes].
func ReadAll(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if len(data) > MaxBytes {
		return nil, ErrTooLarge
	}
	return data, err
}

// ReadFile is [ReadAll] on a file. Every error is an [*os.PathError].
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := ReadAll(file)
	if errors.Is(err, ErrTooLarge) {
		err = &os.PathError{Op: "read", Path: path, Err: err}
	}
	return data, err
}

func decode[T any](data []byte, into *T, unknownKeys json.Options) error {
	return explain(json.Unmarshal(bytes.TrimPrefix(data, byteOrderMark), into, unknownKeys))
}

// explain names the place and the cause, and never repeats a value, which may be a secret.
func explain(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return fmt.Errorf("the JSON key %.80q is repeated, which is ambiguous", syntax.JSONPointer.LastToken())
		}
		return fmt.Errorf("not valid JSON at byte %d: %w", syntax.ByteOffset, syntax.Err)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return err
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Errorf("unknown JSON key %.80q", semantic.JSONPointer.LastToken())
	case semantic.Err != nil:
		return fmt.Errorf("bad value at %.120q: %w", semantic.JSONPointer, semantic.Err)
	case semantic.JSONPointer == "":
		return errors.New("want a JSON object")
	}
	return fmt.Errorf("the value at %.120q has the wrong JSON type%s", semantic.JSONPointer, describeExpectedType(semantic.GoType))
}

func describeExpectedType(t reflect.Type) string {
	if t == nil {
		return ""
	}
	return map[reflect.Kind]string{
		reflect.String: "; want a string", reflect.Bool: "; want true or false", reflect.Int: "; want a whole number", reflect.Slice: "; want a list",
	}[t.Kind()]
}
