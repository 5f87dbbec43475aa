package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/need"
)

// onTargetPrefix starts the path of a need for a secret file on a host or in a container.
const onTargetPrefix = "(on) "

// commandSeparators precede the command that a launcher starts.
var commandSeparators = []string{"--", "-c", "--command", "--run"}

// analyzeLauncher analyses the command that the program runs on a host, in a container or in an environment.
// The program's own need stays, and names that target.
func (c *invocation) analyzeLauncher() {
	if c.entry.Nests == "" && (!c.hasOperandRole(table.Argument) || c.isCheckTask()) {
		return
	}
	if c.entry.Nests == table.Environment {
		c.walkInEnvironment()
	}
	if c.nestedSeen != nil {
		// The outermost launcher collects the needs.
		c.analyzeNested(c)
		return
	}
	if len(c.args) == 0 {
		return
	}
	remote := c.newRemoteWalker()
	isOpaque := remote.analyzeNested(c)
	c.chargeWork(remote)
	for _, n := range remote.needs {
		c.inheritAction(n)
	}
	switch {
	case !isOpaque || c.inline:
	case c.isSelfContained():
		c.addInlineCodeNeed(c.listEnvironment(false))
	default:
		c.addOpaqueNeed(formatCommand(c.words))
	}
}

// isRemoteLauncher reports whether the nested command sees another file system.
func (c *invocation) isRemoteLauncher() bool {
	return c.entry.Nests == table.Host || c.entry.Nests == table.Container
}

// newRemoteWalker returns a walker that shares the work limits, and sees no local file.
func (c *invocation) newRemoteWalker() *walker {
	remote := (&Analyzer{c.table}).newWalker(c.place.Remote(), "", c.script)
	remote.masks, remote.digest, remote.scanned = c.masks, c.getScriptDigest(), true
	remote.depth = c.depth
	remote.work = c.work
	remote.expandedBytes = c.expandedBytes
	remote.input = c.input
	remote.nestedSeen = map[string]bool{}
	return remote
}

// chargeWork takes over the work counts of a walker from newRemoteWalker.
func (c *invocation) chargeWork(remote *walker) {
	c.work = remote.work
	c.expandedBytes = remote.expandedBytes
	c.limitExceeded = c.limitExceeded || remote.limitExceeded
}

// analyzeNested records the needs of each command among launcher's arguments. An unknown flag may hide where the
// command starts, so every argument that names a known program is tried. It reports whether the command
// at the expected index is opaque.
func (w *walker) analyzeNested(launcher *invocation) (isOpaque bool) {
	commands, calls, jumps := w.commands, w.callDepth, w.jumps
	defer func() {
		w.commands = commands
		w.callDepth = calls
		w.jumps = jumps
	}()
	w.callDepth = 0

	words := launcher.words[1:]
	if start := launcher.findCommandIndex(); start >= 0 && launcher.isRemoteLauncher() {
		if launcher.entry.Nests == table.Host {
			// A remote shell gets the words joined.
			w.analyzeScript(strings.Join(listTexts(words[start:]), " "))
		} else {
			w.analyzeCommand(words[start:])
		}
		isOpaque = slices.ContainsFunc(w.needs, func(n need.Need) bool { return n.Action() == need.RunOpaque })
	} else if text := w.input.text; text != nil && launcher.entry.Nests == table.Host {
		w.analyzeScript(text.text)
	}
	for i, arg := range words {
		text := arg.text
		if _, value, attached := strings.Cut(text, "="); attached && strings.HasPrefix(text, "-") {
			text = value
		}
		switch name, _, isScript := strings.Cut(text, " "); {
		case w.limitExceeded || launcher.isProse(text):
		case isScript && (launcher.entry.Nests != "" || w.isKnownProgram(name)):
			w.analyzeScript(text)
		case !isScript && i+1 < len(words) && w.isKnownProgram(arg.text):
			w.analyzeCommand(words[i:])
		}
	}
	return isOpaque
}

func (w *walker) isKnownProgram(name string) bool { return w.table.Find(filepath.Base(name)) != nil }

func (c *invocation) isProse(text string) bool {
	return slices.ContainsFunc(c.args, func(a argument) bool { return a.roles.Has(table.Prose) && a.text == text })
}

func (w *walker) analyzeCommand(words []word) {
	if key := formatCommand(words); w.consumeBudget(1+len(words)/16) && !w.nestedSeen[key] {
		w.nestedSeen[key], w.commands = true, nil
		w.walkProgram(words, state{dirs: []string{w.place.Cwd}}, launchContext{})
	}
}

func (w *walker) analyzeScript(text string) { w.walkRemoteScript(text, w.place.Cwd) }

func (w *walker) walkRemoteScript(text, dir string) {
	w.walkScript(text, syntax.LangBash, state{dirs: []string{dir}})
}

// findCommandIndex returns the index in c.words[1:] at which the nested command is expected, or -1.
func (c *invocation) findCommandIndex() int {
	words := listTexts(c.words[1:])
	first := slices.IndexFunc(c.args, func(a argument) bool {
		return a.flag == nil && a.roles.Has(table.Argument, table.Code)
	})
	if first < 0 {
		return -1
	}
	// Each argument from there on is one word, except the flags that ssh takes after its host.
	start := max(0, len(words)-(len(c.args)-first))
	if words[start] != c.args[first].text {
		start = slices.Index(words, c.args[first].text)
	}
	if start < 0 || c.entry.Nests == table.Host && c.args[first].roles.Has(table.Code) {
		return start
	}
	for i := start; i < len(words); i++ {
		isFlagValue := i > start && strings.HasPrefix(words[i-1], "-") && !strings.Contains(words[i-1], "=")
		switch {
		case c.endsLauncherArguments(words[i:]) && i+1 < len(words):
			return i + 1
		case c.hasOperandRole(table.Name) || (!isFlagValue && c.isKnownProgram(words[i])):
			return i
		}
	}
	return -1
}

// endsLauncherArguments reports whether words[0] separates a launcher's arguments from its command.
func (c *invocation) endsLauncherArguments(words []string) bool {
	if words[0] == "-c" && slices.Contains(words, "--") && !c.isKnownProgram(words[1]) {
		return false // it selects a container or a configuration
	}
	return slices.Contains(commandSeparators, words[0])
}

// walkInEnvironment records the needs of a command that runs on this machine, under the launcher's name.
func (c *invocation) walkInEnvironment() {
	start := c.findCommandIndex()
	if start < 0 {
		return
	}
	outer, input := c.commands, c.input
	defer func() { c.commands, c.input = outer, input }()
	command := c.words[1+start:]
	if len(command) == 1 && strings.Contains(command[0].text, " ") {
		command = []word{newLiteral("bash"), newLiteral("-c"), command[0]}
	}
	launcher := slices.Concat(c.listEnvironment(false), c.program, listTexts(c.words[1:1+start]))
	c.walkProgram(command, c.state.withDirs(c.dir),
		launchContext{launcher: launcher, language: string(table.Environment), untrusted: true})
}

// inheritAction gives the launcher the action of a nested command's need, if that action is asked each time.
func (c *invocation) inheritAction(n need.Need) {
	switch action := n.Action(); {
	case action == need.RunDeciding && c.entry.Nests != "":
		c.addNeeds(n)
	case action == need.RunPrivileged:
		c.raiseEffect(table.Privileged)
	case action == need.RunDestructive, action == need.Delete && c.entry.Nests != table.Environment && deletesTree(n):
		c.raiseEffect(table.Destructive)
	case (action == need.ReadSecret || action == need.WriteSecret) && c.isRemoteLauncher():
		target := c.buildSegment(onTargetPrefix, slices.Concat(c.program, c.key[1:], c.listTargetNames()))
		file := need.Segment(need.Text(n.Capability.Resource.Path[len(n.Capability.Resource.Path)-1]))
		c.addNeeds(need.Need{Capability: need.Exactly(action, need.Shell, target, file), Suggested: need.Once})
	case n.Suggested == need.Once && (action == need.Run || action == need.RunUnusual):
		c.width = "once"
	default:
		return
	}
	// The ceiling's rules for programs see the nested command too.
	c.commands = append(slices.Clip(c.commands), n.Commands()...)
}

func (c *invocation) listTargetNames() []string {
	var names []string
	for _, arg := range c.args {
		if arg.roles.Has(table.Name) {
			names = append(names, arg.text)
		}
	}
	return names
}

// deletesTree reports whether n deletes a directory tree that is not temporary.
func deletesTree(n need.Need) bool {
	return n.Capability.Scope == kernel.Descendants && !slices.Contains(n.Capability.Resource.Path, "tmp")
}

// isOutsideRemoteDirectory reports whether a nested command's argument is a URL, or a path outside its directory.
func isOutsideRemoteDirectory(text string) bool {
	return strings.Contains(text, "://") || slices.ContainsFunc(findPossiblePaths(text), func(path string) bool {
		return filepath.IsAbs(path) || strings.HasPrefix(path, "~") || slices.Contains(strings.Split(path, "/"), "..")
	})
}

// markUnlisted is for an entry that describes only nested commands or credentials. The program otherwise counts as unknown.
func (c *invocation) markUnlisted() { c.known = false }
