package redact

import "strings"

// hasPhrase reports whether text contains the phrase as whole words.
func hasPhrase(text, phrase string) bool {
	for {
		at := strings.Index(text, phrase)
		if at < 0 {
			return false
		}
		end := at + len(phrase)
		if (at == 0 || text[at-1] == ' ') && (end == len(text) || text[end] == ' ') {
			return true
		}
		_, text, _ = strings.Cut(text[at:], " ")
	}
}
