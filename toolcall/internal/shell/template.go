package shell

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"slices"
	"strings"

	"github.com/precedent/precedent/toolcall/internal/shell/table"
)

// A template is an unknown value that consists of known text, inherited variables and numbers. Each variable or
// number stands between two templateDelimiters. The empty template means that nothing is known.
type template string

const (
	// templateDelimiter cannot occur in a shell word.
	templateDelimiter = "\x00"
	// defaultOperator separates a variable's name from its default value, as in ${NAME:-default}.
	defaultOperator = ":-"
	// numberText stands for a number in a need.
	numberText = "<number>"
	// numberTemplate is exactly one integer.
	numberTemplate template = templateDelimiter + numberText + templateDelimiter
)

func newVariableTemplate(reference string) template {
	return template(templateDelimiter + reference + templateDelimiter)
}

func newNumberValue() value { return value{unknown: true, number: true, template: numberTemplate} }

// isSingleNumber is stricter than isNumber, which also accepts an empty value and a list.
func (v value) isSingleNumber() bool {
	return v.template == numberTemplate || (!v.unknown && isDigits(v.text))
}

// concatTemplates returns the template of a word, or "" if a fragment is unknown and has no template.
func concatTemplates(fragments []fragment) template {
	var result strings.Builder
	for _, p := range fragments {
		switch {
		case p.template != "":
			result.WriteString(string(p.template))
		case p.placeholder && p.text == "$PATH":
			result.WriteString(string(newVariableTemplate("PATH")))
		case p.unknown || p.placeholder || strings.ContainsAny(p.text, templateDelimiter+"\t\n"):
			return ""
		default:
			result.WriteString(p.text)
		}
	}
	return template(result.String())
}

// split returns known text at the even indexes, and variables and numbers at the odd ones.
func (t template) split() []string { return strings.Split(string(t), templateDelimiter) }

func (t template) hasNumber() bool { return strings.Contains(string(t), string(numberTemplate)) }

func (t template) hasVariable() bool {
	return strings.Contains(t.replaceNumbers(""), templateDelimiter)
}

func (t template) replaceNumbers(replacement string) string {
	return strings.ReplaceAll(string(t), string(numberTemplate), replacement)
}

// cutLeadingVariable splits a template that is one variable followed by known text.
func (t template) cutLeadingVariable() (reference, suffix string, ok bool) {
	parts := t.split()
	if len(parts) != 3 || parts[0] != "" || parts[1] == numberText {
		return "", "", false
	}
	return parts[1], parts[2], true
}

// formatTemplate returns how a need names a template of variables. Where this process has a variable too, a digest
// of its value follows, so that an approval ends when the value changes.
func (w *walker) formatTemplate(t template) string {
	parts := t.split()
	for i := 1; i < len(parts); i += 2 {
		name, _, _ := strings.Cut(parts[i], defaultOperator)
		parts[i] = "${" + parts[i] + "}"
		if inherited := w.readEnvironment(name); inherited != "" && name != "PATH" {
			sum := sha256.Sum256([]byte(inherited))
			parts[i] += "#" + hex.EncodeToString(sum[:4])
		}
	}
	return strings.Join(parts, "")
}

// readEnvironment returns a variable of this process, which a hook shares with the agent's shell. It returns ""
// if the call comes from another user's home directory.
func (w *walker) readEnvironment(name string) string {
	if home, err := os.UserHomeDir(); err != nil || os.Getenv(name) == "" || w.place.Resolve("", home) != w.place.Home {
		return ""
	}
	return os.Getenv(name)
}

// shellManagedVariables change without an assignment.
var shellManagedVariables = []string{
	"BASH*", "ZSH*", "COMP_*", "COPROC*", "HIST*", "EPOCH*", "READLINE_*", "OLDPWD", "DIRSTACK", "REPLY", "OPTARG",
	"OPTIND", "MAPFILE", "FUNCNAME", "SRANDOM", "MATCH", "IFS",
}

// isEnvironmentName reports whether name follows the convention for environment variables.
func isEnvironmentName(name string) bool {
	return name != "" && name[0] >= 'A' && name[0] <= 'Z' && name == strings.ToUpper(name) &&
		!table.MatchesAny(name, shellManagedVariables...)
}

// resolveUnsetVariable returns the value of a variable that the script has not set.
func (w *walker) resolveUnsetVariable(name string, s *state) value {
	_, isSourced := s.vars[sourcedName]
	switch {
	case slices.Contains([]string{"$", "PPID", "RANDOM"}, name):
		return newNumberValue()
	case slices.Contains([]string{"?", "!", "#", "SECONDS", "LINENO", "UID", "EUID", "PIPESTATUS", "EPOCHSECONDS"}, name):
		return value{unknown: true, number: true}
	case isEnvironmentName(name) && !isSourced && w.nestedSeen == nil && !w.place.MayKeepVariables:
		return value{unknown: true, template: newVariableTemplate(name)}
	}
	return value{unknown: true}
}

// applyDefault returns the value of ${NAME:-fallback}, where v is the value of NAME.
func applyDefault(v, fallback value) value {
	name, suffix, ok := v.template.cutLeadingVariable()
	if !ok || suffix != "" || strings.Contains(name, defaultOperator) || fallback.unknown || fallback.placeholder ||
		strings.ContainsAny(fallback.text, templateDelimiter+" \t\n*?[") {
		return value{unknown: true}
	}
	return value{unknown: true, template: newVariableTemplate(name + defaultOperator + fallback.text)}
}
