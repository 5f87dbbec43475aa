package redact

import (
	"strings"
	"testing"
)

func FuzzAPhraseIsFoundAsWholeWords(f *testing.F) {
	for _, text := range []string{"", "kv put", "akv put", "kv puts", "xkv put kv put", "kv kv put x", "kv put  "} {
		f.Add(text, "kv put")
	}
	f.Add("xa a a", "a a")
	f.Fuzz(func(t *testing.T, text, phrase string) {
		if phrase == "" || phrase[0] == ' ' {
			t.Skip("a phrase starts with a word")
		}
		if want := strings.Contains(" "+text+" ", " "+phrase+" "); hasPhrase(text, phrase) != want {
			t.Errorf("hasPhrase(%q, %q) = %t", text, phrase, !want)
		}
	})
}
