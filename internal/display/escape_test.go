package display

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestEscapeReplacesInvisibleCharacters(t *testing.T) {
	for text, want := range map[string]string{
		`grep -E '\d+' café 日本語 🙂`:             `grep -E '\d+' café 日本語 🙂`,
		"a\nb\rc\td":                           `a\nb\rc\td`,
		"\x1b[2J\x00\x7f\u009b":                `\x1b[2J\x00\x7f\u009b`,
		"\u202eab\u2066\u061c\u2028":           `\u202eab\u2066\u061c\u2028`,
		"\u200b\ufeff\u3164\u2800\u00a0\u00ad": `\u200b\ufeff\u3164\u2800\u00a0\u00ad`,
		"a\ufe0f\U000e0041\U000e0100":          `a\ufe0f\U000e0041\U000e0100`,
		"\xff\xc3(\ufffd":                      `\xff\xc3(` + "\ufffd",
		"e" + strings.Repeat("\u0301", 5):      "e" + strings.Repeat("\u0301", 4) + `\u0301`,
	} {
		if got := Escape(text); got != want {
			t.Errorf("Escape(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestLinesKeepsACarriageReturnVisible(t *testing.T) {
	if got := EscapeLines("a\r\n\nb\x1b\n"); !slices.Equal(got, []string{`a\r`, "", `b\x1b`}) {
		t.Errorf("got %q", got)
	}
}

func FuzzEscapingAndWrappingLoseNothing(f *testing.F) {
	f.Add("go test ./... \x1b[1m\u202e\x7f\U000e0041 日本語日本語 \xff", 7)
	f.Add("日", 1)
	f.Fuzz(func(t *testing.T, text string, columns int) {
		line := Escape(text)
		if !utf8.ValidString(line) || strings.ContainsFunc(line, needsEscape) || Escape(line) != line {
			t.Errorf("Escape(%q) = %q", text, line)
		}
		pieces := Wrap(line, columns)
		if strings.Join(pieces, "") != line || slices.ContainsFunc(pieces, func(p string) bool { return columns > 0 && utf8.RuneCountInString(p) > columns }) {
			t.Errorf("Wrap(%q, %d) = %q", line, columns, pieces)
		}
		var plain, back string
		data, err := json.Marshal(text)
		escaped := EscapeJSON(data)
		if errors.Join(err, json.Unmarshal(data, &plain), json.Unmarshal(escaped, &back)) != nil || back != plain || strings.ContainsFunc(string(escaped), needsEscape) {
			t.Errorf("EscapeJSON(%s) = %s", data, escaped)
		}
	})
}

func TestShortenKeepsBothEnds(t *testing.T) {
	if got := TruncateMiddle("abcdefghijklmnopqrstuvwxyz", 9); got != "abcde…xyz" {
		t.Errorf("got %q", got)
	}
}
