package need

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/kernel"
)

// A RefusedCommand is a refused shell capability, reduced to what survives another spelling. It is compared
// with the commands of a need as they were typed, so a change to how needs are encoded does not defeat it.
type RefusedCommand struct {
	// Program is the refused program, as [Programs] names it.
	Program string
	// subcommand is the first subcommand or task, if there is one.
	subcommand string
	directory  string
	// required contains the assignments, names and flags that a matching command must have.
	required []string
	operands []operand
	// unsandboxed is set if only the run outside the sandbox was refused.
	unsandboxed bool
}

// ParseRefusedCommand returns false if c names no single command or program.
func ParseRefusedCommand(c kernel.Capability) (RefusedCommand, bool) {
	if ToSandboxed(c).Resource.Namespace != Shell {
		return RefusedCommand{}, false
	}
	parsed := parseCommand(c.Resource.Path)
	isOpaque := slices.Contains(c.Actions, RunOpaque)
	if (parsed.hasGroup && !parsed.hasForm) || (isOpaque && parsed.isTruncated) {
		return RefusedCommand{}, false
	}
	words := parsed.invocation
	first := slices.IndexFunc(words, func(word string) bool { return !strings.Contains(word, "=") })
	if first < 0 || strings.HasPrefix(words[first], "(") {
		return RefusedCommand{}, false
	}
	start := first
	if !isOpaque {
		start += findProgram(words[first:])
	}
	r := RefusedCommand{
		Program:     normalizeProgram(words[start]),
		directory:   parsed.directory,
		operands:    parseOperands(parsed.arguments, !slices.Contains(c.Actions, Run)),
		unsandboxed: strings.HasPrefix(c.Resource.Namespace, Unsandboxed),
	}
	for _, assignment := range words[:first] {
		if !isFlag(assignment) {
			r.required = append(r.required, cleanWord(assignment))
		}
	}
	rest := parsed.fixed[slices.Index(parsed.fixed, cleanWord(words[start]))+1:]
	for i, word := range rest {
		isName := !isFlag(word) && (i == 0 || !isFlag(rest[i-1]))
		switch {
		case isOptionalWord(r.Program, word):
		case isName && strings.Contains(word, "/"):
			r.operands = append(r.operands, operand{text: word, kind: scriptOperand})
		case isName && r.subcommand == "" && !slices.ContainsFunc(r.operands, operand.isScript):
			r.subcommand = word
			r.required = append(r.required, word)
		default:
			r.required = append(r.required, word)
		}
	}
	return r, true
}

// Launches reports whether r's arguments spell out inner, as those of mise exec -- pytest do pytest.
func (r RefusedCommand) Launches(inner RefusedCommand) bool {
	words := slices.Clone(r.required)
	for _, o := range r.operands {
		words = append(words, o.text)
	}
	return r.Program != inner.Program &&
		slices.ContainsFunc(words, func(word string) bool { return normalizeProgram(word) == inner.Program }) &&
		(inner.subcommand == "" || slices.Contains(words, inner.subcommand)) &&
		!slices.ContainsFunc(inner.operands, func(o operand) bool { return !slices.Contains(words, o.text) })
}

// findProgram returns the index of the program among its wrapper's words and its own flags, as in conda run -n a pytest.
func findProgram(words []string) int {
	index := 0
	for i := 1; i < len(words); i++ {
		previous := words[i-1]
		// Directly after a program, -c is a flag of its own.
		followsSeparator := previous == "--" || previous == "-m" || (index > 0 && slices.Contains([]string{"-c", "--command", "--run"}, previous))
		if !isFlag(words[i]) && (!isFlag(previous) || followsSeparator) {
			index = i
		}
	}
	return index
}

// normalizeProgram gives one name to every path and version of a program, and to programs that stand in for each other.
func normalizeProgram(word string) string {
	name := word[strings.LastIndexAny(word, `/\`)+1:]
	name, _, _ = strings.Cut(strings.TrimSuffix(name, ".exe"), "@")
	switch unversioned := strings.TrimRight(name, "0123456789."); unversioned {
	case "python", "pip":
		return unversioned
	case "pnpm", "yarn", "bun":
		return "npm"
	case "gradlew", "mvnw":
		return strings.TrimSuffix(unversioned, "w")
	case "podman", "nerdctl":
		return "docker"
	case "gmake":
		return "make"
	case "py.test":
		return "pytest"
	}
	return name
}

// isOptionalWord reports whether a package manager means the same with or without word.
func isOptionalWord(program, word string) bool { return program == "npm" && word == "run" }

// ListPrograms returns every name that a [RefusedCommand] which matches n may have as its Program.
func ListPrograms(n Need) []string {
	var programs []string
	for _, words := range splitCommands(n) {
		for _, word := range words {
			programs = append(programs, normalizeProgram(word))
		}
	}
	slices.Sort(programs)
	return slices.Compact(programs)
}

// splitCommands returns the commands of n in the spelling of [readCommand], except that paths are not cleaned.
// An argument that contains several words, such as the command that ssh runs, also counts as a command.
func splitCommands(n Need) [][]string {
	var commands, nested [][]string
	for _, label := range n.Commands() {
		var words []string
		for _, word := range label {
			word = FoldText(word)
			if flag, value, attached := strings.Cut(word, "="); attached && isFlag(word) {
				words = append(words, flag)
				word = value
			}
			if fields := strings.FieldsFunc(word, isSeparator); len(fields) > 1 {
				nested = append(nested, fields)
			}
			words = append(words, word)
		}
		commands = append(commands, words)
	}
	return append(commands, nested...)
}

func isSeparator(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`;&|()"'`, r) }

// Matches reports whether n may run the refused command: by another path, behind a wrapper,
// from another directory, or on an operand that contains a refused one.
func (r RefusedCommand) Matches(n Need) bool {
	if r.unsandboxed && !strings.HasPrefix(n.Capability.Resource.Namespace, Unsandboxed) {
		return false
	}
	isShell := ToSandboxed(n.Capability).Resource.Namespace == Shell
	var encoded command
	if isShell {
		encoded = parseCommand(n.Capability.Resource.Path)
	}
	commands := splitCommands(n)
	words := slices.Concat(encoded.fixed, encoded.implied, encoded.arguments)
	for _, word := range slices.Concat(commands...) {
		words = append(words, cleanWord(word))
	}
	directories := n.Directories
	if len(directories) == 0 {
		directories = []string{"."}
	}
	if !r.matchesDirectory(words, directories) {
		return false
	}
	for _, required := range r.required {
		if !slices.ContainsFunc(words, func(word string) bool { return isSameWord(word, required) }) {
			return false
		}
	}
	for _, command := range commands {
		for i := range command {
			if (i > 0 && !isShell) || !r.startsAt(command, i) {
				continue
			}
			for _, directory := range directories {
				run := invocation{r.Program, path.Clean(FoldText(directory)), words, r.removeNames(command[i+1:])}
				if !slices.ContainsFunc(r.operands, func(o operand) bool { return !run.affectsOperand(o) }) {
					return true
				}
			}
		}
	}
	return false
}

// matchesDirectory keeps a refusal that names its directory, as that of a deployment does, from reaching other directories.
func (r RefusedCommand) matchesDirectory(words, directories []string) bool {
	return r.directory == "" || slices.ContainsFunc(slices.Concat(directories, words), func(word string) bool {
		return path.Clean(FoldText(word)) == path.Clean(r.directory)
	})
}

// startsAt reports whether the refused program and subcommand start at that index of command.
func (r RefusedCommand) startsAt(command []string, index int) bool {
	if normalizeProgram(command[index]) != r.Program {
		return false
	}
	if index > 0 && r.subcommand == "" && len(r.operands) == 0 {
		// A name alone may be a file or a package, as in pip install pytest, so it counts only behind a wrapper.
		return slices.ContainsFunc(command[:index], func(word string) bool {
			return slices.Contains([]string{"run", "exec", "ssh", "--", "-c", "-m"}, word)
		})
	}
	if r.subcommand == "" {
		return true
	}
	for i := index + 1; i < len(command); i++ {
		word, previous := command[i], command[i-1]
		if isSameWord(cleanWord(word), r.subcommand) {
			return true
		}
		if !isFlag(word) && !isFlag(previous) && !isOptionalWord(r.Program, word) && !isWorkspaceSelector(word) && !isWorkspaceSelector(previous) {
			return false
		}
	}
	return false
}

// removeNames leaves the flags and operands of a command's arguments.
func (r RefusedCommand) removeNames(arguments []string) []string {
	return slices.DeleteFunc(slices.Clone(arguments), func(word string) bool {
		return word == "--" || isOptionalWord(r.Program, word) || (!isFlag(word) && slices.Contains(r.required, cleanWord(word)))
	})
}

// minSecretLength keeps a masked word from standing for every short word.
const minSecretLength = 8

// isSameWord also accepts a masked word for a refused one that was stored before its shape was known to be a secret's.
func isSameWord(word, refused string) bool {
	before, after, isMasked := strings.Cut(word, redact.Placeholder)
	if isMasked && len(refused) >= len(before)+minSecretLength+len(after) {
		return strings.HasPrefix(refused, before) && strings.HasSuffix(refused, after)
	}
	return word == refused
}
