package redact

import (
	"slices"
	"strings"
)

// maxHeredocBytes limits the search for the single line of a here-document.
const maxHeredocBytes = 4096

// A stage is one command of a pipeline.
type stage struct {
	words []string
	spans []span
	// inputs is what a here-string or a here-document gives it.
	inputs []span
}

// findInput finds the literals that are fed to a program which reads a secret from its input.
func (s *scan) findInput() {
	t := s.text
	if !strings.Contains(t, "|") && !strings.Contains(t, "<<") {
		return
	}
	var current stage
	var piped []span
	redirect := ""
	for i := 0; i <= len(t); {
		switch rest := t[i:]; {
		case hasAnyPrefix(rest, "\\\n", "\\\r\n"):
			i += 1 + strings.IndexByte(rest, '\n')
		case hasAnyPrefix(rest, "<", ">"):
			end := skipWhile(t, i, func(c byte) bool { return strings.IndexByte("<>&-", c) >= 0 })
			redirect = t[i:end]
			i = end
		case rest == "" || strings.IndexByte(";|&()`\n", rest[0]) >= 0:
			if len(current.words) > 0 || !strings.HasPrefix(rest, "\n") {
				piped = s.maskStageInput(current, piped)
				if !strings.HasPrefix(rest, "|") {
					piped = nil
				}
			}
			current = stage{}
			redirect = ""
			i++
		case rest[0] <= ' ':
			i++
		case rest[0] == '$':
			end := skipWhile(t, i+1, func(c byte) bool { return isVariableByte(c) || c == '{' || c == '}' })
			if redirect == "" {
				current.words = append(current.words, t[i:end])
				current.spans = append(current.spans, span{})
			}
			redirect, i = "", end
		default:
			v := s.findValue(i)
			if v.end == i || v.end == 0 {
				i++
				continue
			}
			switch i = v.end; {
			case v.start == v.end:
			case redirect == "":
				current.words = append(current.words, t[v.start:v.end])
				current.spans = append(current.spans, v)
			case redirect == "<<<":
				current.inputs = append(current.inputs, v)
			case redirect == "<<" || redirect == "<<-":
				current.inputs = append(current.inputs, s.findHeredocLine(v))
			}
			redirect = ""
			if i < len(t) && isQuote(t[i]) {
				i++
			}
		}
	}
}

// findHeredocLine returns the body of a here-document, if that is one plain word.
func (s *scan) findHeredocLine(delimiter span) span {
	t := s.text[:min(len(s.text), delimiter.end+maxHeredocBytes)]
	start := skipBlanks(t, delimiter.end+strings.IndexByte(t[delimiter.end:], '\n')+1)
	end := findLiteralEnd(t, start)
	if !hasAnyPrefix(t[end:], "\n", "\r\n") || !strings.HasPrefix(strings.TrimLeft(t[end:], "\r\n\t "), t[delimiter.start:delimiter.end]) {
		return span{}
	}
	return span{start, end}
}

// maskStageInput hides the secrets that a stage is given, and returns the literals that it prints.
func (s *scan) maskStageInput(c stage, piped []span) []span {
	start := slices.IndexFunc(c.words, func(word string) bool {
		return !strings.Contains(word, "=") && !slices.Contains([]string{"if", "then", "else", "do", "!"}, word)
	})
	if start < 0 {
		return nil
	}
	words, input := c.words[start:], piped
	input = append(input, c.inputs...)
	if kind := classifyInput(words); kind != noSecret {
		for _, v := range input {
			if kind == afterColon {
				v.start += strings.IndexByte(s.text[v.start:v.end], ':') + 1
			}
			// What sudo does not take as a password goes on to its command.
			if value := s.text[v.start:v.end]; words[0] != "sudo" || !strings.ContainsAny(value, " \t") {
				s.maskValue(v)
				s.recordValue(value)
				s.recordValue(strings.TrimSuffix(value, `\n`))
			}
		}
		return nil
	}
	if slices.Contains([]string{"cat", "tr", "base64", "head"}, getBaseName(words[0])) {
		return input
	}
	// The printer may follow a wrapper, as in sh -c 'echo …'.
	printer := slices.IndexFunc(words, func(word string) bool { return slices.Contains([]string{"echo", "printf", "yes"}, getBaseName(word)) })
	if printer < 0 {
		return nil
	}
	if at := c.spans[start+printer]; printer > 0 && (!isWrapper(words[0]) || at.start == 0 || !isQuote(s.text[at.start-1]) || !strings.HasPrefix(s.text[at.end:], " ")) {
		return nil
	}
	return slices.DeleteFunc(c.spans[start+printer+1:], func(v span) bool {
		return slices.Contains([]string{"-n", "-e", "-E", "-ne", "-en", "--", "n", "%s", `%s\n`, "%b"}, s.text[v.start:v.end])
	})
}

// classifyInput says which part of a command's input is secret.
func classifyInput(words []string) secretKind {
	for i, word := range words {
		inline := i+1 < len(words) && words[i+1] == "-c" && i > 0
		computed := word[0] == '$' && (i == 0 || words[0] == "sudo" && slices.Contains([]string{"-S", "--stdin", "--"}, words[i-1]))
		if isInterpreter(getBaseName(word)) && !inline && (word != "." || i == 0) || computed || strings.HasPrefix(word, "#") {
			return noSecret
		}
	}
	program := getBaseName(words[0])
	line := strings.Join(words[1:], " ")
	has := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return hasPhrase(line, phrase) })
	}
	if program == "chpasswd" || isWrapper(program) && has("chpasswd") {
		return afterColon
	}
	var reads bool
	switch program {
	case "sudo":
		if has("-s", "-i", "--shell", "--login") {
			return noSecret
		}
		reads = has("-S", "--stdin", "-kS", "-Sk", "-Sv", "-SE", "-ES", "-Su", "passwd", "cryptsetup")
	case "passwd", "smbpasswd", "htpasswd", "kinit", "cryptsetup", "secret-tool":
		reads = true
	case "cargo", "vault", "bao", "op", "bw":
		reads = has("login", "signin", "unlock", "unseal", "kv put")
	case "pass", "gopass":
		reads = has("insert")
	}
	reads = reads || has("secret set", "secret put", "secret create", "secrets create", "secrets versions add", "env add",
		"--passphrase-fd 0", "--passphrase-fd=0", "-pass stdin", "-passin stdin", "passwd -stdin", "--with-token", "--with-api-key") ||
		slices.ContainsFunc(words, func(word string) bool {
			name := strings.TrimSuffix(strings.TrimSuffix(word, "-stdin"), "-from")
			return name != word && strings.HasPrefix(name, "-") && IsSecretName(name)
		})
	if reads {
		return entireValue
	}
	return noSecret
}
