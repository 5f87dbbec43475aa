package redact

import (
	"slices"
	"strings"
)

// A secretKind says which part of an argument is secret.
type secretKind int

const (
	noSecret secretKind = iota
	entireValue
	afterColon   // user:password
	afterEquals  // name=value
	afterPercent // user%password
	cookieValues
)

// arguments follows the words of one command.
type arguments struct {
	// program is the latest word to name a program with secret flags of its own.
	program string
	pending secretKind
	// sets is true after a word such as "set", where a name and a value may follow.
	sets bool
	// exporting is true where NAME=VALUE is certainly all one assignment, spaces included.
	exporting bool
	// reparsed is true once a word hands later ones to another shell.
	reparsed bool
	usage    usage
}

// classifyWord says whether word contains a secret, and from which byte.
func (a *arguments) classifyWord(word string) (kind secretKind, at int) {
	kind = a.pending
	a.pending = noSecret
	name, _, assigns := strings.Cut(word, "=")
	exported := a.exporting && assigns
	a.exporting = exported || word == "env" || word == "export" || a.program == "docker" && (word == "-e" || word == "--env")
	if !strings.HasPrefix(word, "-") {
		if exported && isName(name) && IsSecretName(name) {
			return entireValue, len(name) + 1
		}
		if kind == noSecret {
			a.recordOperand(word)
			kind = a.usage.classifyOperand(word)
		}
		return kind, 0
	}
	a.usage.recordFlag(word)
	flag, at := word, len(word)
	if a.usage.program == "rar" {
		return findRarPassword(word)
	}
	if assigns && a.classifyFlag(name) != noSecret {
		flag = name
		at = len(name) + 1
	} else if len(word) > 2 && a.classifyFlag(word) == noSecret {
		flag = word[:2]
		at = 2
	}
	kind = a.classifyFlag(flag)
	if flag == word && (flag != "-p" || !a.promptsForPassword()) {
		a.pending = kind
		return noSecret, 0
	}
	return kind, at
}

// findRarPassword reads -pPASSWORD and -hpPASSWORD. Alone they prompt, and -p- means no password.
func findRarPassword(flag string) (kind secretKind, at int) {
	for _, prefix := range [...]string{"-p", "-hp"} {
		if password, found := strings.CutPrefix(flag, prefix); found && password != "" && password != "-" {
			return entireValue, len(prefix)
		}
	}
	return noSecret, 0
}

// promptsForPassword reports whether -p takes a password only when it is attached.
func (a *arguments) promptsForPassword() bool {
	return a.program == "mysql" || a.usage.program == "7z"
}

func (a *arguments) recordOperand(word string) {
	name := getBaseName(word)
	if isReparser(name) {
		a.program = ""
		a.reparsed = true
		return
	}
	switch name {
	case "mysql", "mysqldump", "mysqladmin", "mysqlimport", "mariadb", "mariadb-dump":
		a.program = "mysql"
	case "sshpass", "mongo", "mongosh", "mongodump", "mongorestore", "login":
		a.program = "login"
	case "curl", "docker", "git", "rsync", "redis-cli", "sqlcmd", "zip", "unzip", "ldapsearch", "http", "https", "openssl", "ssh-keygen":
		a.program = name
	case "set", "setx", "setenv":
		a.sets = true
	case "secret":
		a.program = name
	default:
		if !strings.Contains(word, "=") && (a.sets && IsSecretName(word) || a.usage.namesSecretSetting(word)) {
			a.pending = entireValue
		}
	}
}

func (a *arguments) classifyFlag(flag string) secretKind {
	if kind := a.usage.classifyFlag(flag); kind != noSecret {
		return kind
	}
	switch a.program {
	case "curl":
		if flag == "-b" || flag == "--cookie" {
			return cookieValues
		}
		if flag == "-U" || strings.HasSuffix(flag, "u") && strings.Trim(flag[1:len(flag)-1], "sSfLkvi") == "" {
			return afterColon
		}
	case "zip", "unzip":
		// -P may end a cluster of flags that take no value.
		if strings.HasSuffix(flag, "P") && strings.Trim(flag[1:len(flag)-1], "0123456789aejlmoqrtuvXy") == "" {
			return entireValue
		}
	case "":
	default:
		switch a.program + " " + flag {
		case "mysql -p", "login -p", "redis-cli -a", "sqlcmd -P", "ldapsearch -w", "openssl -k",
			"openssl -passin", "openssl -passout", "ssh-keygen -N", "ssh-keygen -P", "secret -b", "secret --body":
			return entireValue
		case "http -a", "https -a":
			return afterColon
		}
	}
	switch {
	case flag == "-u" || flag == "--user" || flag == "--proxy-user":
		if a.program == "git" || a.program == "rsync" || a.program == "docker" { // a refspec, a remote path, a group
			return noSecret
		}
		return afterColon
	case !isName(flag) || hasAnyPrefix(flag, "--no-", "--with-", "--ask-", "--show-", "--use-", "--skip-"):
		return noSecret
	case slices.Contains([]string{"-storepass", "-keypass"}, flag) || len(flag) > 4 && IsSecretName(flag):
		return entireValue
	}
	return noSecret
}

// findArguments reads the text as commands. Quotes only part words here, so a
// command inside a string is read too.
func (s *scan) findArguments() {
	t := s.text
	var args arguments
	type secret struct {
		kind     secretKind
		word, at int
	}
	var secrets []secret
	previous, reparsed := "", false
	for i := 0; i < len(t); {
		switch c := t[i]; {
		case c == '\\' && hasAnyPrefix(t[i+1:], "\n", "\r\n"):
			i += 1 + strings.IndexByte(t[i:], '\n')
			continue
		case strings.IndexByte(";|&(`\n", c) >= 0:
			args = arguments{}
			previous = ""
		}
		end := skipWhile(t, i, func(c byte) bool { return c > ' ' && strings.IndexByte(";|&()`<>'\"\\", c) < 0 })
		if t[i] == '<' || t[i] == '>' {
			args.pending = noSecret
		}
		if end == i || t[i:end] == "," {
			i++
			continue
		}
		word := t[i:end]
		if word[0] == '$' && (previous == "" || previous == "eval" || previous == "-c" || previous == "exec" || previous == "sudo") {
			if s.commandVariables == nil {
				s.commandVariables = map[string]bool{}
			}
			s.commandVariables[strings.Trim(word, "${}")] = true
		}
		if end < len(t) && isQuote(t[end]) && args.promptsForPassword() && word == "-p" {
			word = t[i : end+1]
		}
		if kind, at := args.classifyWord(word); kind != noSecret {
			if at == 0 && i > 0 && isQuote(t[i-1]) {
				at = -1
			}
			secrets = append(secrets, secret{kind, i, i + at})
		}
		previous = word
		reparsed = reparsed || args.reparsed
		i = end
	}
	if reparsed {
		s.quotes = nil
	}
	for _, secret := range secrets {
		if name, _, _ := strings.Cut(t[secret.word:max(secret.word, secret.at)], "="); s.commandVariables[name] {
			continue
		}
		// As in '--password=two words'.
		if end, quoted := s.quotes[secret.word-1]; quoted && secret.word < secret.at && secret.at < end {
			if rest := t[secret.at:end]; !looksLikeCode(rest) && !hasExpansion(rest) {
				s.literal = span{secret.at, end}
			}
		}
		s.maskArgument(secret.kind, secret.at)
	}
	s.literal = span{}
}

func (s *scan) maskArgument(kind secretKind, at int) {
	if kind == noSecret {
		return
	}
	v := s.findValue(at)
	user, password, hasSeparator := strings.Cut(s.text[v.start:v.end], ":")
	switch {
	case kind == entireValue:
		s.maskValue(v)
	case kind == afterEquals:
		s.maskAfter(v, '=')
	case kind == afterPercent:
		s.maskAfter(v, '%')
	case kind == cookieValues && v.end > 0:
		s.maskCookies(v.start)
	case kind != afterColon || !hasSeparator || strings.HasPrefix(password, "//") || isOwner(user, password):
	case password != "":
		s.maskValue(span{v.end - len(password), v.end})
	case hasAnyPrefix(s.text[v.end:], `'`, `"`) && !isQuote(s.text[at]):
		s.maskValue(s.findValue(v.end))
	case len(user) >= minTokenLength: // a key in place of the user's name
		s.maskValue(span{v.start, v.end - 1})
	}
}

// maskAfter hides the part of v after a separator, which may have quotes of its own.
func (s *scan) maskAfter(v span, separator byte) {
	at := strings.IndexByte(s.text[v.start:v.end], separator)
	if at < 0 {
		return
	}
	v.start += at + 1
	if v.start == v.end {
		v = s.findValue(v.end)
	}
	s.maskValue(v)
}

// isOwner reports whether user:group names an account, as in docker run -u 1000:1000.
func isOwner(user, group string) bool {
	return user == "root" && group == "root" || user != "" && skipWhile(user, 0, isDigit) == len(user) && skipWhile(group, 0, isDigit) == len(group)
}
