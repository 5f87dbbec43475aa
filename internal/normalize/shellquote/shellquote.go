// Package shellquote quotes shell words by Unicode 15. It is separate from package normalize
// so that the client does not link the shell parser.
package shellquote

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/precedent/precedent/internal/normalize"
)

// Quote is [syntax.Quote] for Bash.
func Quote(word string) (string, error) {
	if !strings.ContainsFunc(word, func(r rune) bool { return !normalize.IsAssigned(r) }) {
		return syntax.Quote(word, syntax.LangBash)
	}
	// A control character makes it use the quotes in which there are escapes.
	quoted, err := syntax.Quote("\a"+word, syntax.LangBash)
	return string(normalize.EscapeUnassigned([]byte(strings.Replace(quoted, `\a`, "", 1)), 0)), err
}
