package redact

import (
	"slices"
	"strings"
)

// findQuotes follows a shell's quoting for as long as that is certain.
func (s *scan) findQuotes() {
	t := s.text
	for i := 0; i < len(t); i++ {
		switch c := t[i]; c {
		case '\\':
			i++
		case '`':
			return
		case '#':
			if i == 0 || !isAlnum(t[i-1]) {
				return
			}
		case '<', '$':
			if strings.HasPrefix(t[i:], "<<<") {
				i += 2
			} else if i+1 < len(t) && strings.IndexByte(`<({['`, t[i+1]) >= 0 {
				return
			}
		case '\'', '"':
			length := strings.IndexByte(t[i+1:], c)
			inside := t[i+1 : i+1+max(length, 0)]
			if length < 0 || c == '"' && (hasSubstitution(inside) || strings.HasSuffix(inside, `\`)) {
				return
			}
			if s.quotes == nil {
				s.quotes = map[int]int{}
			}
			s.quotes[i] = i + 1 + length
			i += 1 + length
		}
	}
}

// findValue finds the value that starts at i, inside its quotes if it has any. A
// literal one is taken whole, and any other up to the first thing that could be code.
func (s *scan) findValue(i int) span {
	t := s.text
	if s.literal.end > 0 && i == s.literal.start {
		return s.literal
	}
	if i < s.scanOffset {
		return span{}
	}
	if end, isQuoted := s.quotes[i]; isQuoted && !looksLikeCode(t[i+1:end]) && (t[i] == '\'' || !hasExpansion(t[i+1:end])) {
		s.scanOffset = end
		return span{i + 1, end}
	}
	if strings.HasPrefix(t[i:], `\"`) {
		i++
	}
	if i < len(t) && isQuote(t[i]) {
		i++
	}
	s.scanOffset = findLiteralEnd(t, i)
	return span{i, s.scanOffset}
}

func (s *scan) maskValue(v span) {
	value := s.text[v.start:v.end]
	if !isPath(value) && !isReference(value) && !isTrivialLiteral(value) && !strings.HasPrefix(s.text[v.end:], "(") {
		s.addSpan(v.start, v.end)
	}
}

// findLiteralEnd returns where the text from i stops being a plain word.
func findLiteralEnd(t string, i int) int {
	for ; i < len(t); i++ {
		switch c := t[i]; c {
		case ';', '|', '&', '<', '>', '(', ')', '`', '\'', '"', '\\', '{', '}':
			return i
		case '$':
			if hasExpansion(t[i:min(i+2, len(t))]) {
				return i
			}
		default:
			if c <= ' ' {
				return i
			}
		}
	}
	return i
}

func hasSubstitution(text string) bool {
	return strings.Contains(text, "`") || strings.Contains(text, "$(") || strings.Contains(text, "${")
}

// hasExpansion reports whether a shell would put an environment variable or a command's output in text.
func hasExpansion(text string) bool {
	for i := 0; i+1 < len(text); i++ {
		if next := text[i+1]; text[i] == '$' && (isUpper(next) || next == '(' || next == '{' || next == '_') {
			return true
		}
	}
	return false
}

// looksLikeCode tells a command from a password with odd characters, or a passphrase.
func looksLikeCode(text string) bool {
	return hasSubstitution(text) || strings.Contains(text, "<(") ||
		strings.ContainsAny(text, " \t\r\n") && (strings.ContainsAny(text, ";|&<>(/~$\n") || strings.Contains(text, " -"))
}

// isPath tells a path from base64 that happens to start with a slash.
func isPath(text string) bool {
	if hasAnyPrefix(text, "./", "../", "~/", "@/", "@.", "@~") || strings.Contains(text, ",src=") || strings.Contains(text, ",source=") {
		return true
	}
	first, _, _ := strings.Cut(strings.TrimPrefix(text, "/"), "/")
	return strings.HasPrefix(text, "/") && !strings.ContainsAny(text, "+=") && len(first) < 16 &&
		(first == strings.ToLower(first) || slices.Contains([]string{"Users", "Volumes", "Library", "Applications"}, first))
}

// isReference reports whether text only says where a secret is kept.
func isReference(text string) bool {
	if name, ok := strings.CutPrefix(text, "$"); ok && isName(name) && !isDigit(name[0]) {
		return true
	}
	return hasAnyPrefix(text, Placeholder, "os.", "process.", "subprocess.", "self.", "this.", "secrets.", "config.", "env.")
}

func isTrivialLiteral(text string) bool {
	switch text {
	case "true", "false", "True", "False", "null", "nil", "None", "undefined", "string", "0", "1", "-":
		return true
	}
	return false
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func skipBlanks(t string, i int) int {
	for i < len(t) && (t[i] == ' ' || t[i] == '\t') {
		i++
	}
	return i
}

func skipWhile(t string, i int, in func(byte) bool) int {
	for i < len(t) && in(t[i]) {
		i++
	}
	return i
}

func isName(text string) bool   { return text != "" && skipWhile(text, 0, isNameByte) == len(text) }
func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

func isUpper(c byte) bool    { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool    { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isAlnum(c byte) bool    { return isLower(c) || isUpper(c) || isDigit(c) }
func isNameByte(c byte) bool { return isAlnum(c) || c == '_' || c == '-' }
func isQuote(c byte) bool    { return c == '\'' || c == '"' }
