package store

import (
	"encoding/json/v2"
	"errors"
	"reflect"
	"testing"
)

func FuzzARowIsPlainJSONAndReadsBack(f *testing.F) {
	f.Add("", []byte{}, int64(0))
	f.Add("\"\\<\n\x00\u2028é", []byte{0xfb, 0xff}, int64(-1<<63))
	f.Add("\xff", []byte{1}, int64(Never))
	f.Fuzz(func(t *testing.T, text string, data []byte, number int64) {
		row := []any{&text, &data, &number}
		want, wantErr := json.Marshal(row)
		line, err := appendRow(nil, row)
		if wantErr != nil && err != nil {
			return
		} else if string(line) != string(want)+"\n" {
			t.Fatalf("wrote %q, %v; want %q, %v", line, err, want, wantErr)
		}
		parser := rowParser{blank: []any{new(string), new([]byte), new(int64)}}
		first, err := parser.parse(want)
		// The next row must not write over this one, which may still wait to be inserted.
		_, nextErr := parser.parse([]byte(`["x","AA==",1]`))
		if err := errors.Join(err, nextErr); err != nil || !reflect.DeepEqual(first, []any{text, append([]byte{}, data...), number}) {
			t.Fatalf("%s read back as %#v, %v", want, first, err)
		}
	})
}

func TestARowThatDoesNotFitIsRefused(t *testing.T) {
	parser := rowParser{blank: []any{new(string), new(int64)}}
	for line, want := range map[string]error{
		`["a"]`: errRowSchemaMismatch, `["a",1,2]`: errRowSchemaMismatch, `["a",1] x`: errRowSchemaMismatch, `["a",1`: errRowSchemaMismatch,
		`[1,1]`: errColumnTypeMismatch, `["a","1"]`: errColumnTypeMismatch, `["a",1.5]`: errColumnTypeMismatch, `["a",[1]]`: errColumnTypeMismatch,
		`["a",1]`: nil,
	} {
		if _, err := parser.parse([]byte(line)); !errors.Is(err, want) {
			t.Errorf("%s: %v, want %v", line, err, want)
		}
	}
}
