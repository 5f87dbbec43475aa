package need

import (
	"path"
	"slices"
	"strings"

	"github.com/precedent/precedent/kernel"
)

// The path of a need to run a program is
//
//	[directory] program [group] subcommand… name… form [arguments]
//
// The form is always there, so that a width which ends with it contains no other subcommand or name.
// Words are quoted, so only markers such as these start with a parenthesis.
const (
	InDirectory  = "(in) "
	InGroup      = "(group) "
	MachineTools = "(machine)"
	// Implied starts the arguments that a command takes from its surroundings, as git push does its branch.
	// They stand before the form if they narrow its width, and else come last.
	Implied = "(implied) "
	// WholeScript starts the path of the need for shell text that is computed, malformed or over a limit.
	WholeScript = "(script)"

	PlainForm = "(plain)"
	WithFlags = "(with) "
	InShape   = "(shape) "
	OfKind    = "(kind) "
)

// A command is a shell capability's path read back into words, without letter case.
type command struct {
	directory string
	// name is the program, then its first subcommand or name, as far as the path has them.
	name []string
	// invocation contains the words of the program's segment: assignments, wrapper, program and the flags that select a target.
	invocation []string
	// fixed contains the words that make it this command: its environment, subcommands, names and form.
	fixed     []string
	arguments []string
	// implied words draw a refusal that names them, and do not narrow a refusal of the command without them.
	implied []string
	hasForm bool
	// hasGroup is set if the path runs through a width that several subcommands share.
	hasGroup bool
	// isTruncated is set if some words did not fit in a segment.
	isTruncated bool
}

func parseCommand(segments []string) command {
	var c command
	for _, segment := range segments {
		text := FoldText(Text(segment))
		marker, rest, _ := strings.Cut(text, " ")
		switch marker += " "; {
		case marker == Implied:
			c.implied = append(c.implied, c.normalizeWords(rest, segment)...)
		case c.hasForm:
			c.arguments = append(c.arguments, c.normalizeWords(text, segment)...)
		case marker == InDirectory:
			c.directory = rest
		case marker == InGroup, text == MachineTools:
			c.hasGroup = true
		case text == PlainForm, marker == OfKind:
			c.hasForm = true
		case marker == WithFlags, marker == InShape:
			c.fixed = append(c.fixed, c.normalizeWords(rest, segment)...)
			c.hasForm = true
		default:
			words := c.normalizeWords(text, segment)
			c.fixed = append(c.fixed, words...)
			if c.name == nil {
				c.invocation = splitQuotedWords(text)
				c.name = []string{findProgramName(c.invocation)}
			} else if len(c.name) == 1 {
				c.name = append(c.name, text)
			}
		}
	}
	return c
}

// findProgramName skips the assignments before a program.
func findProgramName(words []string) string {
	for _, word := range words {
		if !strings.Contains(word, "=") {
			return word
		}
	}
	return ""
}

// maxNumberLength bounds the likes of #7.
const maxNumberLength = 12

// normalizeWords spells a flag's value and a path one way, since a need keeps them as typed beside an unknown flag.
func (c *command) normalizeWords(text, segment string) []string {
	given := splitQuotedWords(text)
	if !IsComplete(segment) && strings.HasSuffix(text, "…") {
		given = given[:len(given)-1]
		c.isTruncated = true
	}
	var words []string
	for _, word := range given {
		if flag, value, attached := strings.Cut(word, "="); attached && isFlag(word) {
			words = append(words, flag)
			word = value
		}
		// A long word that starts with # is the digest of the script around the command.
		isDigest := strings.HasPrefix(word, "#") && len(word) > maxNumberLength
		word = cleanWord(word)
		if word != "" && word != "--" && !isDigest {
			words = append(words, word)
		}
	}
	return words
}

// cleanWord spells a path one way. It also makes #7 the issue 7, and :a:test the task a:test.
func cleanWord(word string) string {
	word = strings.TrimLeft(word, "#:")
	if word == "" {
		return ""
	}
	return path.Clean(strings.TrimSuffix(word, "/..."))
}

// HaveDifferentTargets reports whether two readings of one text took different arguments
// from their surroundings, as git push does on two branches.
func HaveDifferentTargets(before, after []kernel.Capability) bool {
	listImplied := func(capabilities []kernel.Capability) (words []string) {
		for _, c := range capabilities {
			if ToSandboxed(c).Resource.Namespace == Shell {
				words = append(words, parseCommand(c.Resource.Path).implied...)
			}
		}
		return words
	}
	current := listImplied(after)
	return len(current) > 0 && slices.ContainsFunc(listImplied(before), func(word string) bool { return !slices.Contains(current, word) })
}

// splitQuotedWords splits text at the spaces outside single quotes. It returns at least one word.
func splitQuotedWords(text string) []string {
	var words []string
	var word []byte
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\'':
			quoted = !quoted
		case c == ' ' && !quoted:
			words = append(words, string(word))
			word = word[:0]
		case c == '\\' && !quoted && i+1 < len(text):
			i++
			word = append(word, text[i])
		default:
			word = append(word, c)
		}
	}
	return append(words, string(word))
}

func isFlag(word string) bool { return strings.HasPrefix(word, "-") }

// extendsCommand reports whether c is the refused command with anything added, under any action.
func extendsCommand(refused, c kernel.Capability) bool {
	if ToSandboxed(refused).Resource.Namespace != Shell ||
		(c.Resource.Namespace != refused.Resource.Namespace && ToSandboxed(c).Resource.Namespace != refused.Resource.Namespace) {
		return false
	}
	refusal, requested := parseCommand(refused.Resource.Path), parseCommand(c.Resource.Path)
	if !refusal.hasForm || !requested.hasForm || refusal.directory != requested.directory || !slices.Equal(refusal.name, requested.name[:min(len(refusal.name), len(requested.name))]) {
		return false
	}
	// A refusal of a dangerous form, or to flags alone, is about the flags. Any other is about the operands.
	expected := slices.DeleteFunc(slices.Clone(refusal.arguments), isFlag)
	if len(expected) == 0 || !slices.Contains(refused.Actions, Run) {
		expected = refusal.arguments
	}
	actual := slices.Concat(requested.fixed, requested.implied, requested.arguments)
	isMissing := func(word string) bool { return !slices.Contains(actual, word) }
	isOperandMissing := func(operand string) bool {
		return !slices.ContainsFunc(actual, func(word string) bool { return isPartOf(word, operand) })
	}
	return requested.isTruncated || !slices.ContainsFunc(refusal.fixed, isMissing) && !slices.ContainsFunc(expected, isOperandMissing)
}

// isPartOf reports whether word is operand, or a file, a test or a line inside it.
func isPartOf(word, operand string) bool {
	rest, ok := strings.CutPrefix(word, operand)
	return ok && (rest == "" || rest[0] == '/' || rest[0] == ':')
}

// RefusalIndex returns the resource to file a refusal of c under, and to look for one by. The index
// of a refusal that [OverlapsRefusal] c is c's own, or above it, or below it if c is a tree.
func RefusalIndex(c kernel.Capability) kernel.Resource {
	c = Fold(ToSandboxed(c))
	switch c.Resource.Namespace {
	case Shell:
		c.Resource.Path = parseCommand(c.Resource.Path).name
	case Tool:
		c.Resource.Path = getToolSegments(c.Resource.Path)
	}
	return c.Resource
}
