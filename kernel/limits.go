package kernel

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// MaxEntries bounds each list of capabilities, actions, purposes, segments or citations.
	MaxEntries = 64
	// MaxSegmentLength bounds a path segment, in characters.
	MaxSegmentLength = 256
	// MaxNameLength bounds an id, namespace, action or purpose, in bytes. A purpose may be a directory.
	MaxNameLength = 4096
	// MaxChainLength bounds how many ancestors a delegated grant may have.
	MaxChainLength = 16
)

// firstError is [cmp.Or] for errors, without the cost of comparing interfaces.
func firstError(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

func validateName(field, name string) error {
	switch {
	case isShortASCII(name):
	case strings.TrimSpace(name) == "":
		return fmt.Errorf("%s is blank", field)
	case len(name) > MaxNameLength:
		return fmt.Errorf("%s is longer than %d bytes", field, MaxNameLength)
	case !utf8.ValidString(name):
		return fmt.Errorf("%s is not UTF-8", field)
	}
	return nil
}

// isShortASCII is the fast path for a typical name: short ASCII that starts with a visible character.
func isShortASCII(name string) bool {
	if name == "" || len(name) > 16 || name[0] <= ' ' {
		return false
	}
	var bits byte
	for i := range len(name) {
		bits |= name[i]
	}
	return bits < utf8.RuneSelf
}

func validateNames(field string, names []string) error {
	if err := validateCount(field, len(names)); err != nil {
		return err
	}
	for _, name := range names {
		if err := validateName(field, name); err != nil {
			return err
		}
	}
	return nil
}

func validateCount(field string, n int) error {
	if n < 1 || n > MaxEntries {
		return fmt.Errorf("%s list has %d entries, want 1 to %d", field, n, MaxEntries)
	}
	return nil
}

// ValidSegment reports whether s may be one step of a resource's path.
func ValidSegment(s string) bool {
	var classes byte
	for i := range len(s) {
		classes |= byteClasses[s[i]]
	}
	if classes != 0 {
		return classes == nonASCIIByte && isValidUnicodeSegment(s)
	}
	return len(s) <= MaxSegmentLength && s != "" && s != "." && s != ".."
}

const nonASCIIByte, forbiddenByte = 1, 2

// byteClasses is a table, since a check would spend much of its time on a branch for each byte.
var byteClasses = func() (classes [256]byte) {
	for c := range classes {
		if c >= utf8.RuneSelf {
			classes[c] = nonASCIIByte
		} else if c < ' ' || c == 0x7f || c == '/' || c == '\\' {
			classes[c] = forbiddenByte
		}
	}
	return classes
}()

func isValidUnicodeSegment(s string) bool {
	return utf8.ValidString(s) && utf8.RuneCountInString(s) <= MaxSegmentLength && !strings.ContainsFunc(s, unicode.IsControl)
}
