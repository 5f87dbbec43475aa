// Package script reads the small languages that commands carry as arguments, far enough to
// distinguish a program that only filters its input from one that may do more.
package script

import (
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/normalize"
)

// splitIdentifiers splits text into its runs of letters, digits and underscores.
func splitIdentifiers(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return r != '_' && !normalize.IsLetter(r) && !normalize.IsDigit(r)
	})
}

func containsIdentifier(text string, words ...string) bool {
	return slices.ContainsFunc(splitIdentifiers(text), func(name string) bool { return slices.Contains(words, name) })
}

// IsJqFilter reports whether a jq or yq program sees nothing but its input.
func IsJqFilter(program string) bool {
	start := -1
	for i, r := range program + " " {
		switch {
		case r == '_' || normalize.IsLetter(r):
			if start < 0 {
				start = i
			}
		case start >= 0:
			name := program[start:i]
			isField := start > 0 && program[start-1] == '.' && (start == 1 || program[start-2] != '.')
			accessesExternal := strings.HasPrefix(name, "load") || slices.Contains([]string{
				"env", "ENV", "strenv", "envsubst", "import", "include", "modulemeta", "eval", "system", "strload",
			}, name)
			if accessesExternal && !isField {
				return false
			}
			start = -1
		}
	}
	return true
}
