package function

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/precedent/precedent/toolcall/internal/workspace"
	"github.com/precedent/precedent/toolcall/need"
)

// isShell is true for a tool that passes text to a shell, as start_process does and process_document does not.
func (t *tool) isShell() bool {
	at := slices.Index(t.words, "process")
	return !t.reads && (!t.aboutFiles || !t.writesFile) && (shellWords.hasAny(t.words) || shellWords.hasAny(t.server) ||
		at > 0 || at == 0 && len(t.words) > 1 && processWords.has(t.words[1]))
}

// recordCommand records a member of an object that a shell may be given, with the args beside it.
func (c *classifier) recordCommand(v, args *value, r role) {
	noun := getCommandNoun(r.words)
	isCommand := isProgramKey(noun, args) || shellInputKeys.hasNoun(noun) && c.isShell()
	switch {
	case !isCommand, c.reads && searchingVerbs.has(c.verb):
	case v.kind == '[' && strings.HasSuffix(noun, "s"):
		for _, command := range v.items {
			c.addCommand(command, nil)
		}
	default:
		c.addCommand(v, args)
	}
}

// getCommandNoun is the last word of a key, or the one before in the likes of commandLine.
func getCommandNoun(key []string) string {
	if lastWord(key) == "line" && len(key) > 1 {
		return key[len(key)-2]
	}
	return lastWord(key)
}

// isProgramKey reports whether a member contains a command, given the args beside it, if there are any.
func isProgramKey(noun string, args *value) bool {
	return commandKeys.hasNoun(noun) || args != nil && programKeys.has(noun)
}

func (c *classifier) addCommand(program, args *value) {
	// Read alone, arguments would not show which of them their program takes for a secret.
	text := program.formatCommand(program == args)
	if text == "" || c.commandBytes > maxCommandBytes || len(c.commands) > MaxPaths {
		return
	}
	if args != nil && args != program {
		text += " " + args.formatCommand(false)
	}
	c.commands = append(c.commands, text)
	c.commandBytes += len(text)
}

// findCommandArguments returns the member of an object that contains the arguments of a command, if there is one.
func findCommandArguments(object *value) *value {
	at := slices.IndexFunc(object.items, func(v *value) bool { return v.key == "args" || v.key == "arguments" || v.key == "argv" })
	if at < 0 {
		return nil
	}
	return object.items[at]
}

// formatCommand spells a string, or a list of words, for a shell.
func (v *value) formatCommand(isRedacted bool) string {
	text := func(v *value) string {
		if isRedacted && v.placeholder != "" {
			return v.placeholder
		}
		return v.text
	}
	if v.kind == '"' {
		return text(v)
	}
	var words []string
	for _, word := range v.items {
		if v.kind == '[' && !word.isContainer() {
			words = append(words, "'"+strings.ReplaceAll(text(word), "'", `'\''`)+"'")
		}
	}
	return strings.Join(words, " ")
}

// buildCommandNeeds returns what the commands among the arguments would need in a shell: the guarded needs, and the others.
func (t *tool) buildCommandNeeds(c Call, p *workspace.Workspace, dir string, commands []string) (guarded, ordinary []need.Need) {
	if c.Shell == nil {
		return nil, nil
	}
	remote := remoteWords.hasAny(t.words) || remoteWords.hasAny(t.server)
	for _, command := range commands {
		// The ~ or / of another machine does not contain Precedent's state, and nobody could lift that refusal.
		missesState := remote && !strings.Contains(need.FoldText(command), need.FoldText(filepath.Base(p.StateDir())))
		for _, n := range c.Shell(dir, command) {
			switch {
			case missesState && n.Action() == need.TouchState:
			case need.IsGuarded(n.Action()):
				guarded = append(guarded, n)
			default:
				// These become indirect needs, which cannot have indirect needs of their own.
				ordinary = append(ordinary, n.IndirectNeeds...)
				n.Wider, n.Suggested = nil, 0
				n.IndirectNeeds, n.Usage = nil, nil
				ordinary = append(ordinary, n)
			}
		}
	}
	return guarded, ordinary
}
