package function

import (
	"net/netip"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/precedent/precedent/internal/normalize"
	"github.com/precedent/precedent/toolcall/internal/weburl"
	"github.com/precedent/precedent/toolcall/need"
)

const (
	maxPathLength = 4096
	// accountDigits is how many digits make a phone, card or account number.
	accountDigits = 7
)

var (
	sqlObjects = vocabulary{"from", "into", "table", "database", "schema", "index", "view", "user", "role"}
	// dateFormats have a 9 for each digit.
	dateFormats = vocabulary{
		"9999-99-99", "9999/99/99", "99/99/9999", "99.99.9999", "99:99", "9:99", "99:99:99", "99:99-99:99",
		"9999-99-99T99:99:99", "9999-99-99T99:99:99Z",
	}
	programs = vocabulary{
		"sudo", "rm", "mv", "cp", "curl", "wget", "bash", "sh", "zsh", "python", "node", "perl", "ruby", "chmod",
		"chown", "git", "npm", "npx", "pip", "docker", "kubectl", "ssh", "scp", "echo", "cat", "ls", "cd", "dd",
		"nc", "eval", "exec", "export", "powershell",
	}
	sqlVerbs = vocabulary{
		"select", "insert", "update", "delete", "drop", "alter", "create", "truncate", "grant", "revoke", "merge",
		"with", "pragma", "attach", "copy", "call", "exec", "execute", "match", "begin", "replace",
	}
)

// looksLikeCode reports whether text is, or carries, something that a machine would run.
func looksLikeCode(text string) bool {
	text = strings.TrimSpace(text)
	lower := normalize.ToLower(text)
	for _, mark := range [...]string{"$(", "${", "{{", "```", "<script", "<?php", "<?xml", "javascript:", "onerror=", "onload=", "| sh", "|sh", "| bash", "|bash", "rm -", ") =>", "){", ") {", ");"} {
		if strings.Contains(lower, mark) {
			return true
		}
	}
	if strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[{") || strings.HasPrefix(text, "=") || isForm(text) {
		return true
	}
	for statement := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == ';' }) {
		if isStatement(strings.TrimSpace(statement)) {
			return true
		}
	}
	return false
}

// isForm reports whether text starts as a=1&b=2 does.
func isForm(text string) bool {
	first, rest, _ := strings.Cut(text, "&")
	name, _, assigns := strings.Cut(first, "=")
	next, _, assignsNext := strings.Cut(rest, "=")
	return assigns && assignsNext && isIdentifier(name) && isIdentifier(next)
}

func isStatement(line string) bool {
	if len(line) > 1 && strings.IndexByte("/!", line[0]) >= 0 && (isLetter(line[1]) || line[1] == '*') || strings.HasPrefix(line, "#!") {
		return true // a chat command, a program's path, or a comment before SQL
	}
	var words [3]string
	n := 0
	for word := range strings.FieldsSeq(line) {
		words[n] = word
		n++
		if n == len(words) {
			break
		}
	}
	first, second := normalize.ToLower(words[0]), normalize.ToLower(words[1])
	switch {
	case n == 0:
		return false
	case programs.has(strings.TrimRight(words[0], "0123456789")) && n > 1, words[0] == "import" && n == 2:
		return true
	case words[0] == "def" || words[0] == "func" || words[0] == "function" || words[0] == "mutation" || words[0] == "package" && n == 2:
		return true
	case sqlVerbs.has(first) && n > 1 && words[0] == strings.ToUpper(words[0]):
		return true
	case first == "select":
		return words[0] == first || second == "*" || strings.EqualFold(words[2], "from")
	case first == "update" && strings.EqualFold(words[2], "set"), first == "with" && strings.EqualFold(words[2], "as"):
		return true
	case sqlVerbs.has(first) && sqlObjects.has(second):
		return first != "update" && (words[0] == first || second != "user" && second != "role" && second != "view")
	}
	name, arguments, calls := strings.Cut(words[0], "(") // os.system("x")
	return calls && strings.HasSuffix(line, ")") && isIdentifier(strings.ReplaceAll(name, ".", "")) && !strings.Contains(arguments, "):")
}

// looksLikeIdentifier reports whether text is a lone id, amount, address or path, and no sentence.
func looksLikeIdentifier(text string) bool {
	text = strings.TrimRight(strings.TrimSpace(text), ".!?")
	if text == "" || strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Bidi_Control, r) || r == '\u200b' || r >= 0xE0000 }) {
		return text != "" // hidden characters: what a person reads is not what is sent
	}
	if !strings.ContainsFunc(text, normalize.IsLetter) {
		return strings.ContainsFunc(text, normalize.IsDigit)
	}
	return !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r > unicode.MaxLatin1 }) &&
		strings.ContainsAny(text, `0123456789_./\:@#=`)
}

func isDocument(name string) bool {
	return documentExtensions.has(normalize.ToLower(strings.TrimPrefix(path.Ext(name), ".")))
}

func isArithmetic(text string) bool { return strings.Trim(text, "0123456789+-*/%^()., ") == "" }

func looksLikePath(text string) bool {
	text = strings.ReplaceAll(text, `\`, "/")
	if len(text) > maxPathLength || strings.Contains(text, "\n") || text == "" {
		return false
	}
	drive := len(text) > 2 && isLetter(text[0]) && text[1:3] == ":/"
	rooted := text[0] == '/' || text == "~" || strings.HasPrefix(text, "~/") || strings.HasPrefix(text, "$HOME") || drive
	if rooted || strings.Contains("/"+text+"/", "/../") {
		return true
	}
	hidden := text[0] == '.' && !strings.ContainsAny(text, "*+") || strings.Contains(text, "/.")
	return !strings.Contains(text, " ") && (hidden || strings.Contains(text, "/") && path.Ext(text) != "" && !looksLikeHost(text))
}

// looksLikeHost reports whether text starts with a domain or an IP address, and is one word.
func looksLikeHost(text string) bool {
	host, _, _ := strings.Cut(text, "/")
	if _, err := netip.ParseAddr(host); err == nil {
		return true
	}
	host, _, _ = strings.Cut(host, ":")
	return !strings.ContainsAny(text, " @\n") && (host == "localhost" || hasDomain(host))
}

// hasDomain reports whether a word contains a dotted name or an IPv4 address.
func hasDomain(word string) bool {
	for name := range strings.FieldsFuncSeq(word, func(r rune) bool { return r != '.' && r != '-' && !normalize.IsLetter(r) && !normalize.IsDigit(r) }) {
		name = strings.Trim(name, ".-")
		dot := strings.LastIndexByte(name, '.')
		if dot < 0 || name[dot-1] == '.' {
			continue
		}
		last := normalize.ToLower(name[dot+1:])
		if strings.Count(name, ".") >= 3 || len(last) > 1 && !normalize.IsDigit(rune(last[0])) && !nonDomainExtensions.has(last) {
			return true
		}
	}
	return false
}

// extractHosts returns where the URLs in text lead. Any that cannot be read for certain stands whole.
func extractHosts(text string) string {
	var hosts []string
	for word := range strings.FieldsSeq(text) {
		if !strings.Contains(word, "://") {
			continue
		}
		if n, ok := weburl.Need(need.Fetch, word); ok && n.Suggested > 0 && strings.Count(word, "://") == 1 {
			scheme, port, _ := strings.Cut(n.Capability.Resource.Path[1], ":")
			word = scheme + "://" + strings.TrimSuffix(need.Text(n.Capability.Resource.Path[0])+":"+port, ":") + "/…"
		}
		hosts = append(hosts, word)
	}
	slices.Sort(hosts)
	return strings.Join(slices.Compact(hosts), " ")
}

// appendLinks appends the URLs, domains, e-mail addresses, mentions and account numbers in prose.
func appendLinks(links []string, prose string) []string {
	var groups []string // of a number that is written with spaces
	digits := 0
	endNumber := func() {
		if digits >= accountDigits {
			links = append(links, strings.Join(groups, " "))
		}
		groups = groups[:0]
		digits = 0
	}
	for field := range strings.FieldsSeq(prose) {
		word := strings.Trim(field, `.,;:!?()[]<>"'*_`+"`“”‘’")
		n := countDigits(word)
		switch {
		case isLink(word) || strings.HasPrefix(field, "<!") || strings.Contains(field, "[~"):
			endNumber()
			links = append(links, word)
		case n == 0 || isDateOrTime(word) || isCommit(word):
			endNumber()
		case len(word) >= 24: // a wallet or a document's id
			endNumber()
			links = append(links, word)
		default:
			groups = append(groups, word)
			digits += n
			if strings.HasSuffix(field, ",") || strings.HasSuffix(field, ".") {
				endNumber()
			}
		}
	}
	endNumber()
	return links
}

func isLink(word string) bool {
	for _, mark := range [...]string{"://", "@", "](", "[.]", "(.)", "href=", "src=", "mailto:", "tel:", `\\`} {
		if strings.Contains(word, mark) {
			return true
		}
	}
	// Browsers take these dots for the plain one, and ignore format characters.
	ordinary := strings.Map(func(r rune) rune {
		switch {
		case r == '。' || r == '．' || r == '｡':
			return '.'
		case unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, word)
	return strings.HasPrefix(word, "//") || hasPrefixFold(word, "http:") || hasPrefixFold(word, "https:") ||
		hasDomain(ordinary) && strings.ContainsFunc(word, func(r rune) bool { return r == '.' || r < unicode.MaxASCII && normalize.IsLetter(r) })
}

func isDateOrTime(word string) bool {
	shape := strings.Map(func(r rune) rune {
		if normalize.IsDigit(r) {
			return '9'
		}
		return r
	}, word)
	return dateFormats.has(shape)
}

func isCommit(word string) bool {
	return (len(word) == 40 || len(word) <= 12) && strings.Trim(word, "0123456789abcdef") == "" && countDigits(word) < len(word)
}

func countDigits(word string) (n int) {
	for _, r := range word {
		if normalize.IsDigit(r) {
			n++
		}
	}
	return n
}

func isIdentifier(text string) bool {
	return text != "" && len(text) <= 80 && !strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || r != '_' && r != '-' && !normalize.IsLetter(r) && !normalize.IsDigit(r)
	})
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}
