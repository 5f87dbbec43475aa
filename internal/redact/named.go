package redact

import "strings"

// findNamed finds NAME=VALUE, NAME: VALUE and their quoted forms.
func (s *scan) findNamed() {
	t := s.text
	for i := 0; i < len(t); i++ {
		if t[i] != '=' && t[i] != ':' {
			continue
		}
		before := strings.TrimRight(t[:i], " \t")
		spaced := len(before) < i
		before = strings.TrimRight(before, `"'\]`)
		start := len(before)
		for start > 0 && isNameByte(before[start-1]) {
			start--
		}
		if name := before[start:]; len(name) > 1 && !s.commandVariables[name] && IsSecretName(name) {
			s.maskNamedValue(name, i, spaced)
		}
	}
}

func (s *scan) maskNamedValue(name string, separator int, spaced bool) {
	t := s.text
	at := separator + 1
	if hasAnyPrefix(t[separator:], ":=", "=>") && spaced {
		at++
	}
	if hasAnyPrefix(t[at:], "=", ":") {
		return
	}
	if t[separator] == '=' && !spaced {
		s.maskCredential(name, at)
		return
	}
	next := skipBlanks(t, at)
	isHeader := strings.EqualFold(name, "authorization") || strings.EqualFold(name, "cookie") || strings.Contains(name, "-")
	switch {
	case hasAnyPrefix(t[next:], `"`, `'`, `\"`) || isHeader || isQuote(t[separator-1]):
		s.maskCredential(name, next)
	case next > at && name != "PASS":
		// In a sentence, the next word is only a word.
		v := s.findValue(next)
		if hasDigit(t[v.start:v.end]) || v.end == len(t) || strings.IndexByte("\r\n'\"", t[v.end]) >= 0 {
			s.maskValue(v)
		}
	}
}

// maskCredential hides a named value, and leaves an HTTP scheme or the names of cookies.
func (s *scan) maskCredential(name string, at int) {
	v := s.findValue(at)
	value := s.text[v.start:v.end]
	if words := SplitName(name); strings.HasPrefix(words[len(words)-1], "cookie") && strings.Contains(value, "=") {
		s.maskCookies(v.start)
		return
	}
	switch strings.ToLower(value) {
	case "bearer", "basic", "token", "bot", "apikey", "api-key", "key", "oauth", "negotiate", "ssws":
		if next := skipBlanks(s.text, v.end); next > v.end && s.text[at-1] != '=' {
			v = s.findValue(next)
		}
	}
	s.maskValue(v)
}

// maskCookies hides the values in "a=1; b=2".
func (s *scan) maskCookies(at int) {
	t := s.text
	for first := true; ; first = false {
		equals := skipWhile(t, at, func(c byte) bool { return isNameByte(c) || c == '.' })
		if !strings.HasPrefix(t[equals:], "=") {
			return
		}
		end := findLiteralEnd(t, equals+1)
		s.scanOffset = max(s.scanOffset, end)
		if !first && strings.HasPrefix(t[end:], " ") { // an assignment before a command
			return
		}
		s.maskValue(span{equals + 1, end})
		if !strings.HasPrefix(t[end:], ";") {
			return
		}
		at = skipBlanks(t, end+1)
	}
}
