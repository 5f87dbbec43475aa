package toolcall

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/precedent/precedent/toolcall/need"
)

// escapeLabels makes the descriptive fields of needs valid UTF-8, as JSON requires. A glob or a
// link can put any bytes there. Capabilities are already percent-encoded, which keeps names distinct.
func escapeLabels(needs []need.Need) {
	for i := range needs {
		n := &needs[i]
		n.Command, n.Directories = escapeWords(n.Command), escapeWords(n.Directories)
		for j, command := range n.OtherCommands {
			n.OtherCommands[j] = escapeWords(command)
		}
		escapeLabels(n.IndirectNeeds)
	}
}

// escapeWords copies words before changing one, since several needs may share them.
func escapeWords(words []string) []string {
	if !slices.ContainsFunc(words, func(word string) bool { return !utf8.ValidString(word) }) {
		return words
	}
	escaped := make([]string, len(words))
	for i, word := range words {
		escaped[i] = escapeInvalidBytes(word)
	}
	return escaped
}

// escapeInvalidBytes writes each byte that is not valid UTF-8 as \xNN.
func escapeInvalidBytes(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var escaped strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&escaped, `\x%02x`, text[0])
		} else {
			escaped.WriteString(text[:size])
		}
		text = text[size:]
	}
	return escaped.String()
}
