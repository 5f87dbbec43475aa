package script

import "strings"

// IsAwkFilter reports whether an awk program only prints what it makes of its input: it starts
// nothing, opens no file and does not read the environment. It looks inside strings and
// patterns too wherever telling them from code would take a full parser.
func IsAwkFilter(program string) bool {
	for _, name := range []string{"system", "getline", "ENVIRON", "ARGV", "ARGC", "SYMTAB", "extension", "\\\n"} {
		if strings.Contains(program, name) {
			return false
		}
	}
	printing, depth, last := false, 0, byte('\n')
	for i := 0; i < len(program); i++ {
		c := program[i]
		switch {
		case c == '"', c == '/' && strings.IndexByte("\n;{}(,~!&|=", last) >= 0:
			end := findClosingDelimiter(program, i+1, c)
			if end < 0 {
				return false
			}
			i, c = end, '"'
		case c == '/' || c == '#':
			// This may divide, or start a pattern or a comment that contains a quote.
			rest := strings.ReplaceAll(program[i:], "||", "")
			return !strings.ContainsAny(rest, "|@") &&
				(!strings.Contains(rest, ">") ||
					!strings.Contains(program[:i+strings.LastIndex(program[i:], ">")], "print"))
		case strings.HasPrefix(program[i:], "||"):
			i++
		case c == '|' || c == '@' || (c == '>' && printing && depth <= 0):
			return false
		case strings.HasPrefix(program[i:], "print") && !printing:
			printing, depth = true, 0
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ';' || c == '}':
			printing = false
		}
		if c != ' ' && c != '\t' {
			last = c
		}
	}
	return !printing || depth <= 0
}

// findClosingDelimiter returns the index of the delimiter that ends a string or pattern, or -1. A delimiter
// inside brackets ends a pattern in some implementations and not in others, so that is -1 too.
func findClosingDelimiter(text string, from int, delimiter byte) int {
	bracket := -1
	for i := from; i < len(text) && text[i] != '\n'; i++ {
		switch c := text[i]; {
		case c == delimiter && bracket >= 0:
			return -1
		case c == delimiter:
			return i
		case c == '\\' && (bracket < 0 || strings.HasPrefix(text[i+1:], string(delimiter))):
			if bracket >= 0 {
				return -1
			}
			i++
		case c == '[' && bracket < 0 && delimiter != '"':
			bracket = i
		case c == '[' && bracket >= 0 && i+1 < len(text) && strings.IndexByte(":.=", text[i+1]) >= 0:
			length := strings.Index(text[i+2:], text[i+1:i+2]+"]")
			if length < 0 || strings.IndexByte(text[i:i+2+length], delimiter) >= 0 {
				return -1
			}
			i += length + 3
		case c == ']' && bracket >= 0 && text[bracket+1:i] != "" && text[bracket+1:i] != "^":
			bracket = -1
		}
	}
	return -1
}
