// Package display escapes, wraps and formats text for output to users.
package display

import (
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// maxCombiningMarks limits consecutive combining marks. More can overdraw adjacent lines.
const maxCombiningMarks = 4

// Escape returns text as one line with every character visible. Control, invisible and
// direction-changing characters, and bytes that are not UTF-8, become escapes such as \x1b.
// Escape is idempotent.
func Escape(text string) string {
	if isPrintableASCII(text) {
		return text
	}
	var b strings.Builder
	b.Grow(len(text))
	for piece := range SplitEscapes(text) {
		b.WriteString(piece)
	}
	return b.String()
}

// isPrintableASCII reports whether text is all printable ASCII.
func isPrintableASCII[Text string | []byte](text Text) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// SplitEscapes yields what [Escape] returns in pieces, and whether each is an escape.
func SplitEscapes(text string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		start := 0
		for offset, marks := 0, 0; offset < len(text); {
			r, size := utf8.DecodeRuneInString(text[offset:])
			marks++
			if r < utf8.RuneSelf || !unicode.In(r, unicode.Mn, unicode.Me) {
				marks = 0
			}
			var escape string
			switch {
			case r == utf8.RuneError && size == 1:
				escape = fmt.Sprintf(`\x%02x`, text[offset])
			case needsEscape(r) || marks > maxCombiningMarks:
				escape = escapeRune(r)
			}
			if escape != "" {
				if !yield(text[start:offset], false) || !yield(escape, true) {
					return
				}
				start = offset + size
			}
			offset += size
		}
		yield(text[start:], false)
	}
}

// EscapeLines splits text at its line feeds and escapes each line. A final line feed starts no new line.
func EscapeLines(text string) []string {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = Escape(line)
	}
	return lines
}

// EscapeJSON returns compact JSON with the same meaning, and an escape for each character that [Escape] would not show.
func EscapeJSON(data []byte) []byte {
	if isPrintableASCII(data) {
		return data
	}
	escaped := make([]byte, 0, len(data)+1)
	for _, r := range string(data) {
		if !needsEscape(r) {
			escaped = utf8.AppendRune(escaped, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return escaped
}

// needsEscape reports whether r is a control character, or is indistinguishable from a space.
func needsEscape(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == '\x7f'
	}
	const brailleBlank = '\u2800'
	return !unicode.IsPrint(r) || r == brailleBlank || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

func escapeRune(r rune) string {
	switch {
	case r == '\n':
		return `\n`
	case r == '\r':
		return `\r`
	case r == '\t':
		return `\t`
	case r < utf8.RuneSelf:
		return fmt.Sprintf(`\x%02x`, r)
	case r <= 0xffff:
		return fmt.Sprintf(`\u%04x`, r)
	}
	return fmt.Sprintf(`\U%08x`, r)
}
