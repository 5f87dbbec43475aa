// Package normalize classes, folds and quotes text by Unicode 15, whichever version Go has.
// Needs, keys and digests are stored as they were spelled, so a newer table would lose
// the answers, refusals too, that contain a character it added.
package normalize

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/rangetable"
)

var assigned = rangetable.Assigned("15.0.0")

// IsAssigned reports whether Unicode 15 assigns r.
func IsAssigned(r rune) bool { return r <= unicode.MaxLatin1 || unicode.Is(assigned, r) }

// IsLetter is [unicode.IsLetter].
func IsLetter(r rune) bool { return unicode.IsLetter(r) && IsAssigned(r) }

// IsDigit is [unicode.IsDigit].
func IsDigit(r rune) bool { return unicode.IsDigit(r) && IsAssigned(r) }

// ToLower is [strings.ToLower].
func ToLower(text string) string { return mapCase(text, unicode.ToLower) }

// Fold returns text without letter case. Going by way of upper case also folds
// letters such as the long s, which file systems take for an s.
func Fold(text string) string {
	return mapCase(text, func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) })
}

func mapCase(text string, change func(rune) rune) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	return strings.Map(func(r rune) rune {
		if !IsAssigned(r) {
			return r
		}
		return change(r)
	}, text)
}

func isASCII[Text string | []byte](text Text) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// AppendQuoted is [strconv.AppendQuote] for each of texts, so that no two lists run together.
func AppendQuoted(b []byte, texts ...string) []byte {
	start := len(b)
	for _, text := range texts {
		// strconv would grow b by this text alone, and so copy a long list again for each member.
		b = strconv.AppendQuote(slices.Grow(b, len(text)), text)
	}
	return EscapeUnassigned(b, start)
}

// Quotef is [fmt.Appendf] for a format whose verbs are all %q.
func Quotef(format string, args ...any) []byte {
	return EscapeUnassigned(fmt.Appendf(nil, format, args...), 0)
}

// EscapeUnassigned escapes the characters in the quoted text b[start:] that Unicode 15 does not assign.
func EscapeUnassigned(b []byte, start int) []byte {
	if isASCII(b[start:]) {
		return b
	}
	quoted := string(b[start:])
	b = b[:start]
	for _, r := range quoted {
		if IsAssigned(r) {
			b = utf8.AppendRune(b, r)
		} else {
			b = append(b, strings.Trim(strconv.QuoteRuneToASCII(r), "'")...)
		}
	}
	return b
}
