package redact

import (
	"slices"
	"strings"
)

// maxStatementHead is how far before a password its statement may start.
const maxStatementHead = 200

// findSQLPasswords hides the password in CREATE USER … PASSWORD '…' and ALTER USER … IDENTIFIED BY '…'.
func (s *scan) findSQLPasswords() {
	t := s.text
	for i := 1; i < len(t); i++ {
		if t[i] != '\'' || t[i-1] > ' ' {
			continue
		}
		head := strings.TrimSpace(t[max(0, i-maxStatementHead):i])
		if !endsWithWord(head, "password") && !endsWithWord(head, "by") {
			continue
		}
		head = head[strings.LastIndexAny(head, ";|&`(")+1:]
		words := strings.FieldsFunc(strings.ToLower(head), func(r rune) bool { return r <= ' ' || r == '"' })
		at := slices.IndexFunc(words, func(word string) bool { return word == "create" || word == "alter" })
		if at >= 0 && at+1 < len(words) && (words[at+1] == "user" || words[at+1] == "role") {
			s.maskValue(s.findValue(i))
		}
	}
}

func endsWithWord(text, word string) bool {
	at := len(text) - len(word)
	return at > 0 && text[at-1] <= ' ' && strings.EqualFold(text[at:], word)
}
