package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/need"
)

// toolchainFiles are the table files of test runners, linters, compilers and package managers.
var toolchainFiles = []string{"node", "python", "go", "build"}

// addLauncherNeeds records a launcher's needs at the widths of the command that it starts.
// It returns false, and records nothing, if the launcher needs its usual width.
func (c *invocation) addLauncherNeeds(env []string) bool {
	if c.nestedSeen != nil || c.unresolved || c.width == "once" || getSeverity(c.effect) > getSeverity(table.Unusual) {
		return false
	}
	switch {
	case c.entry.Nests == table.Environment:
		return c.addEnvironmentNeeds(env)
	case c.entry.Launches != "":
		return c.addPackageLauncherNeeds(env)
	}
	return c.addRemoteNeeds(env)
}

// addEnvironmentNeeds omits the launcher's own run need. The nested command's need already names the launcher
// and its arguments.
func (c *invocation) addEnvironmentNeeds(env []string) bool {
	start := c.findCommandIndex()
	if start < 0 || c.inline || c.width != "" || getSeverity(c.effect) != getSeverity(table.Run) {
		return false
	}
	launcher := listTexts(c.words[:1+start])
	// Without a separator, most launchers also read their own flags among the command's.
	stopsAtCommand := slices.Contains(commandSeparators, launcher[start]) ||
		slices.Contains([]string{"conda", "mamba", "micromamba", "direnv", "asdf", "pyenv", "rbenv"}, c.key[0])
	if !stopsAtCommand || hasHighRiskWord(launcher...) || !c.isToolchain(c.words[1+start].text) ||
		slices.ContainsFunc(c.words[:1+start], func(w word) bool { return !w.isStatic() }) {
		return false
	}
	for _, n := range c.collectNeeds(func() { c.addRunNeeds(env) }) {
		if n.Action() != need.Run {
			c.addNeeds(n)
		}
	}
	return true
}

// addPackageLauncherNeeds binds the launcher's unusual flags and the program, as in uv run --with a pytest.
// The program's arguments are in its own need.
func (c *invocation) addPackageLauncherNeeds(env []string) bool {
	first := slices.IndexFunc(c.args, func(a argument) bool { return a.roles.Has(table.Command) })
	if first < 0 || c.inline || c.untrusted || c.effect != table.Unusual || c.hasFlagClass(table.UnknownFlag) ||
		!c.isToolchain(c.args[first].text) {
		return false
	}
	c.names = append(c.names, c.args[first].text)
	c.width = ""
	c.addRunNeeds(env)
	return true
}

func (w *walker) isToolchain(program string) bool {
	entry := w.table.Find(filepath.Base(program))
	return entry != nil && slices.Contains(toolchainFiles, entry.File) && !strings.ContainsAny(program, " \t\n")
}

// collectNeeds returns the needs that record adds, and leaves the walker's needs as they were.
func (w *walker) collectNeeds(record func()) []need.Need {
	count, indexes := len(w.needs), w.needIndexes
	w.needIndexes = map[string]int{}
	record()
	collected := slices.Clone(w.needs[count:])
	w.needs = w.needs[:count]
	w.needIndexes = indexes
	return collected
}
