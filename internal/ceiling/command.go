package ceiling

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/precedent/precedent/internal/wildcard"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// A commandPattern restricts a program that has these words in order, and these flags anywhere.
// With no program it restricts every command.
type commandPattern struct {
	program      string
	words, flags []string
}

func parseCommand(pattern string) (commandPattern, error) {
	if strings.ContainsAny(pattern, "|&;<>()`\"'$") {
		return commandPattern{}, errors.New("write one command as plain words, with no quotes or shell syntax, as in run:git push")
	}
	// More arguments may always follow, so a wildcard for them adds nothing.
	words := splitFlags(strings.Fields(strings.TrimSuffix(pattern, ":*")))
	words = slices.DeleteFunc(words, func(word string) bool { return strings.Trim(word, "*") == "" })
	if len(words) == 0 {
		return commandPattern{}, nil
	}
	c := commandPattern{program: "*"}
	if !strings.HasPrefix(pattern, "* ") {
		c.program = getProgramName(words[0])
		words = words[1:]
	}
	if c.program == "" || isFlag(c.program) || strings.Contains(c.program, "=") {
		return c, errors.New("start with the program's name, as in run:git push --force")
	}
	for _, word := range words {
		if isFlag(word) {
			c.flags = append(c.flags, word)
		} else {
			c.words = append(c.words, word)
		}
	}
	return c, nil
}

// restricts is given the text of the whole call as script, for what the analysis could not read.
func (c commandPattern) restricts(n need.Need, script string) bool {
	if c.program == "" || c.restrictsUnparsed(n, script) {
		return true
	}
	commands, inShell := n.Commands(), n.Capability.Resource.Namespace == need.Shell
	if len(commands) == 0 && inShell {
		var words []string
		for _, segment := range n.Capability.Resource.Path {
			words = append(words, strings.Fields(need.Text(segment))...)
		}
		if n.Capability.Scope == kernel.Descendants && c.matchesPrefix(splitFlags(words)) {
			return true
		}
		commands = [][]string{words}
	}
	isOpaque := slices.Contains(n.Capability.Actions, need.RunOpaque)
	// Any word may be the program where another starts it, as sudo or an unknown wrapper does.
	anywhere := inShell && (isOpaque || len(c.words) > 0 || slices.Contains(n.Capability.Actions, need.RunPrivileged))
	return slices.ContainsFunc(commands, func(command []string) bool {
		if isOpaque {
			command = splitScript(strings.Join(command, " "))
		}
		return c.matches(splitFlags(command), anywhere)
	})
}

// restrictsUnparsed looks for the command in the text of a script that was not read to its end,
// and takes a computed name for the program if the script mentions that program.
func (c commandPattern) restrictsUnparsed(n need.Need, script string) bool {
	if n.Capability.Resource.Namespace != need.Shell || !slices.Contains(n.Capability.Actions, need.RunOpaque) {
		return false
	}
	commands := n.Commands()
	isUnparsed := len(commands) == 0
	if !isUnparsed && !slices.ContainsFunc(slices.Concat(commands...), isComputed) {
		return false
	}
	// Quotes and escapes do not change a name: terra""form is terraform.
	script = strings.NewReplacer("\\\n", "", `\`, "", `"`, "", "'", "").Replace(script)
	mentions := splitFlags(splitScript(strings.NewReplacer("=", " ", ":-", " ").Replace(script)))
	index := slices.IndexFunc(mentions, func(word string) bool { return wildcard.Match(c.program, getProgramName(word)) })
	if index < 0 {
		return false
	}
	if isUnparsed {
		for statement := range strings.FieldsFuncSeq(script, func(r rune) bool { return strings.ContainsRune(";&|\n", r) }) {
			commands = append(commands, splitScript(statement))
		}
	}
	return slices.ContainsFunc(commands, func(command []string) bool {
		resolved := splitFlags(command)
		if isUnparsed && c.matches(resolved, true) {
			return true
		}
		start := slices.IndexFunc(resolved, isComputed)
		// A computed argument is the program only where the rule's other words follow it.
		if start < 0 || (start > 0 && len(c.words) == 0) {
			return false
		}
		return c.matches(slices.Concat(mentions[index:index+1], resolved[start+1:]), false)
	})
}

func isComputed(word string) bool { return strings.ContainsAny(word, "$`") }

func splitScript(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("|&;<>()[]{},`\"'", r)
	})
}

// matchesPrefix reports whether a width over these first words could take in the command.
func (c commandPattern) matchesPrefix(words []string) bool {
	if len(words) == 0 {
		return true
	}
	return wildcard.Match(c.program, getProgramName(words[0])) && (len(words) == 1 || len(c.words) == 0 || wildcard.Match(c.words[0], words[1]))
}

func (c commandPattern) matches(command []string, anywhere bool) bool {
	for i, word := range command {
		if (i > 0 && !anywhere && command[i-1] != "--") || !wildcard.Match(c.program, getProgramName(word)) {
			continue
		}
		args := command[i+1:]
		// Git takes one subcommand, so "stash push" is no push. Others, such as make, take several.
		if c.program == "git" && len(c.words) > 0 && !startsWith(args, c.words[0]) {
			continue
		}
		// What follows a later start also follows this one.
		return containsInOrder(args, c.words) && !slices.ContainsFunc(c.flags, func(flag string) bool { return !hasFlag(args, flag) })
	}
	return false
}

// startsWith reports whether only flags, and what may be their values, come before the word.
func startsWith(args []string, word string) bool {
	for i, arg := range args {
		if wildcard.Match(word, arg) {
			return true
		}
		if !isFlag(arg) && (i == 0 || !isFlag(args[i-1])) {
			return false
		}
	}
	return false
}

func containsInOrder(args, words []string) bool {
	for _, arg := range args {
		if len(words) > 0 && wildcard.Match(words[0], arg) {
			words = words[1:]
		}
	}
	return len(words) == 0
}

// hasFlag finds -rf in "-fr" and in "-r -f" too.
func hasFlag(args []string, flag string) bool {
	if slices.ContainsFunc(args, func(arg string) bool {
		return isFlag(arg) && wildcard.Match(strings.TrimLeft(flag, "-"), strings.TrimLeft(arg, "-"))
	}) {
		return true
	}
	isShort := func(word string) bool { return isFlag(word) && word[1] != '-' }
	return isShort(flag) && !strings.ContainsFunc(flag[1:], func(letter rune) bool {
		return !slices.ContainsFunc(args, func(arg string) bool { return isShort(arg) && strings.ContainsRune(arg, letter) })
	})
}

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' }

// splitFlags folds words, and splits --flag=value in two.
func splitFlags(words []string) (split []string) {
	for _, word := range words {
		word = need.FoldText(word)
		if flag, value, ok := strings.Cut(word, "="); ok && isFlag(flag) {
			split = append(split, flag, value)
		} else {
			split = append(split, word)
		}
	}
	return split
}

func getProgramName(word string) string {
	return strings.TrimSuffix(word[strings.LastIndexAny(word, `/\`)+1:], ".exe")
}
