// Package redact hides secrets in text that is about to be stored or shown.
//
// A person approves what they read, so a mask never covers what a shell could
// run, nor a path. Where a secret and code cannot be told apart, the code wins
// and only the part before it is hidden.
package redact

import "strings"

// Placeholder stands where a secret was.
const Placeholder = "[masked]"

// Text hides the secrets in a command line, an address, a file's text or prose.
func Text(text string) string {
	if isShortName(text) {
		return text
	}
	s := scan{text: text}
	s.findAll()
	return s.applyMasks()
}

// isShortName is true for most names in a path: one word, too short to be a token.
func isShortName(text string) bool {
	return len(text) < minTokenLength && skipWhile(text, 0, isDottedByte) == len(text)
}

// ScriptSecrets is the secrets of a script. A part of it, read alone, may not show what it contains to be secret.
type ScriptSecrets struct{ script scan }

// FindSecrets looks for the secrets of a script.
func FindSecrets(script string) ScriptSecrets {
	s := scan{text: script}
	s.findAll()
	return ScriptSecrets{s}
}

// MaskPart is [Text] for text that may be a piece of the script.
func (f ScriptSecrets) MaskPart(text string) string {
	s := scan{text: text}
	s.findAll()
	if len(f.script.spans) == 0 {
		return s.applyMasks()
	}
	if at := strings.Index(f.script.text, text); at >= 0 {
		for _, secret := range f.script.spans {
			s.addSpan(max(secret.start-at, 0), min(secret.end-at, len(text)))
		}
	}
	return s.applyMasks()
}

// MaskInput is [Text] for what the script feeds to one of its programs.
func (f ScriptSecrets) MaskInput(text string) string {
	lines := strings.Split(Text(text), "\n")
	for i, line := range lines {
		if cut := strings.IndexByte(line, ':') + 1; f.script.values[line] {
			lines[i] = Placeholder
		} else if f.script.values[line[cut:]] {
			lines[i] = line[:cut] + Placeholder
		}
	}
	return strings.Join(lines, "\n")
}

// Assigns reports whether the script gives a variable this value, and uses it only as a secret.
func (f ScriptSecrets) Assigns(name, value string) bool { return f.script.values[name+"="+value] }

// Words hides the secrets in a program and its arguments. It returns a new slice.
func Words(words []string) []string {
	masked := make([]string, len(words))
	var args arguments
	for i, word := range words {
		masked[i] = args.maskWord(word)
	}
	return masked
}

// maskWord hides the secrets in the next word of a command.
func (a *arguments) maskWord(word string) string {
	s := scan{text: word}
	s.findAll()
	kind, at := a.classifyWord(word)
	if name, _, assigns := strings.Cut(word, "="); kind == noSecret && assigns && isName(name) && IsSecretName(name) && !strings.ContainsAny(word, ";|&<> \t") {
		kind = entireValue
		at = len(name) + 1
	}
	if !a.reparsed && !looksLikeCode(word) && !hasExpansion(word) {
		s.literal = span{at, len(word)}
	}
	s.maskArgument(kind, at)
	return s.applyMasks()
}

// Value hides a value whose name says that it is a secret.
func Value(text string) string {
	end := len(text)
	if at := strings.IndexAny(text, ";|&<>`$\n"); at >= 0 && looksLikeCode(text) {
		end = at
	}
	if secret := text[:end]; secret == "" || isPath(secret) || isReference(secret) || looksLikeCode(secret) || strings.HasPrefix(text, "-----") {
		return Text(text)
	}
	return Placeholder + Text(text[end:])
}

type span struct{ start, end int }

// A scan collects the secrets of one text.
type scan struct {
	text  string
	spans []span
	// quotes maps each quote that certainly opens a shell string to the one that closes it.
	quotes map[int]int
	// commandVariables contains the variables that the text runs as commands.
	commandVariables map[string]bool
	// values contains the secrets that are fed to a program or kept in a variable, the latter also as NAME=VALUE.
	values map[string]bool
	// literal is the rest of an argument that no shell will read again.
	literal span
	// scanOffset is where the last value ended. Not looking at it again keeps the scan linear.
	scanOffset int
}

func (s *scan) findAll() {
	s.findLiterals()
	s.findAssigned()
	s.scanOffset = 0
}

// findLiterals finds the secrets that are written where they are used.
func (s *scan) findLiterals() {
	s.findQuotes()
	for _, find := range [...]func(){s.findArguments, s.findInput, s.findNamed, s.findSQLPasswords, s.findURLSecrets, s.findTokens, s.findPrivateKeys} {
		s.scanOffset = 0
		find()
	}
}

func (s *scan) recordValue(value string) {
	if s.values == nil {
		s.values = map[string]bool{}
	}
	if value != "" {
		s.values[value] = true
	}
}

func (s *scan) addSpan(start, end int) {
	if start < end {
		s.spans = append(s.spans, span{start, end})
	}
}

func (s *scan) applyMasks() string {
	if len(s.spans) == 0 {
		return s.text
	}
	var b strings.Builder
	done := 0
	for _, hidden := range mergeSpans(s.spans) {
		b.WriteString(s.text[done:hidden.start])
		b.WriteString(Placeholder)
		done = hidden.end
	}
	b.WriteString(s.text[done:])
	return b.String()
}
