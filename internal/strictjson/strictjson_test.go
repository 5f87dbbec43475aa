package strictjson

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

type sample struct {
	Name string         `json:"name"`
	Rest jsontext.Value `json:"rest"`
}

func TestDecodeNamesTheCauseAndNeverTheValue(t *testing.T) {
	for text, cause := range map[string]string{
		`{"name":"hunter2","name":"b"}`:       `"name" is repeated`,
		`{"rest":{"k":"hunter2","\u006b":2}}`: `"k" is repeated`,
		`{"Name":"hunter2"}`:                  `unknown JSON key "Name"`,
		`{"name":["hunter2"]}`:                `"/name" has the wrong JSON type; want a string`,
		`{"name":"hunter2"} x`:                "not valid JSON at byte 19",
		"{\"name\":\"hunter2\xff\"}":          "UTF-8",
		`"hunter2"`:                           "want a JSON object",
		``:                                    "not valid JSON",
	} {
		if err := Decode([]byte(text), new(sample)); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %s", text, err, cause)
		}
	}
}

func TestDecodeOpenSkipsUnknownKeysButNotRepeatedOnes(t *testing.T) {
	var got sample
	if err := DecodeOpen([]byte("\ufeff"+`{"name":"a","extra":1}`+"\r\n"), &got); err != nil || got.Name != "a" {
		t.Errorf("got %+v, %v", got, err)
	}
	if DecodeOpen([]byte(`{"extra":1,"extra":2}`), &got) == nil {
		t.Error("a repeated key passed")
	}
}

func TestReadAllStopsAtTheLimit(t *testing.T) {
	largest := strings.Repeat("x", MaxBytes)
	if data, err := ReadAll(strings.NewReader(largest)); err != nil || len(data) != MaxBytes {
		t.Errorf("at the limit: %d bytes, %v", len(data), err)
	}
	if _, err := ReadAll(strings.NewReader(largest + "x")); !errors.Is(err, ErrTooLarge) {
		t.Errorf("past the limit: %v", err)
	}
}

func describeLines(r io.Reader) (described []string) {
	for line, err := range Lines(r) {
		described = append(described, fmt.Sprintf("%d %.3s %d %v", line.Number, line.Data, len(line.Data), err))
	}
	return described
}

func TestLinesSkipsBlanksAndGoesOnAfterAnOversizedLine(t *testing.T) {
	largest := strings.Repeat("x", MaxBytes)
	got := describeLines(strings.NewReader("\ufeff{}\r\n\r\n \t\n" + largest + "\r\n" + largest + "x\n" + "{}" + strings.Repeat(" ", 2*MaxBytes) + "x\n[1]"))
	want := []string{"1 {} 2 <nil>", fmt.Sprintf("4 xxx %d <nil>", MaxBytes), "5  0 " + ErrTooLarge.Error(), "6  0 " + ErrTooLarge.Error(), "7 [1] 3 <nil>"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLinesEndsAtAReadErrorWithoutThePartialLine(t *testing.T) {
	got := describeLines(io.MultiReader(strings.NewReader("1\n23"), iotest.ErrReader(errors.New("unplugged"))))
	if !slices.Equal(got, []string{"1 1 1 <nil>", "2  0 unplugged"}) {
		t.Errorf("got %q", got)
	}
}

func TestNullsFindsEachOne(t *testing.T) {
	got := slices.Collect(Nulls([]byte(`{"a":null,"b":[1,null,{"c":null}],"null":"null"}`)))
	if !slices.Equal(got, []jsontext.Pointer{"/a", "/b/1", "/b/2/c"}) {
		t.Errorf("got %q", got)
	}
}
