package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/need"
)

// helpSegment starts the path of a need to show a program's help.
const helpSegment = "(help)"

// machineGroup is the one group that spans programs: those that show processes and ports.
const machineGroup = "machine"

// highRiskWords mark a task, subcommand or wrapped program whose suggested width is exact.
var highRiskWords = []string{
	"deploy*", "publish*", "release*", "ship", "promote", "rollout", "rollback", "push", "upload", "sync",
	"apply", "migrat*", "seed", "restore", "delete*", "destroy", "drop*", "remove", "rm", "purge", "prune",
	"wipe", "erase", "reset", "nuke", "truncate", "uninstall", "teardown", "down", "flush*", "kill", "stop",
	"terminate", "restart", "reboot", "shutdown", "scale", "send", "pay", "transfer", "refund", "charge",
	"buy", "sell", "merge", "close", "cancel", "approve", "grant", "revoke", "secret*", "token*", "password*",
	"credential*", "login", "prod", "production", "live", "force", "cleanup", "clear", "overwrite", "disable",
	"expire", "evict", "revert", "undo", "withdraw", "ban", "notify", "update", "upgrade", "downgrade", "up",
	"stamp", "del", "archive", "suspend", "deactivate", "reject", "abandon", "strip", "sms", "donate",
	"staging", "tunnel", "funnel", "expose", "cp", "mv", "ln", "tee", "dd", "shred", "unlink", "chmod",
	"chown", "trash", "rimraf", "srm", "rename",
	"wallet", "bank", "tip", "bid", "deposit", "fund", "topup", "spend", "stake", "credit", "debit",
}

func hasHighRiskWord(words ...string) bool {
	return slices.ContainsFunc(words, func(text string) bool {
		return slices.ContainsFunc(redact.SplitName(text), func(word string) bool {
			return table.MatchesAny(word, highRiskWords...)
		})
	})
}

func (c *invocation) addRunNeeds(env []string) {
	action := need.Run
	switch c.effect {
	case table.Unusual:
		action = need.RunUnusual
	case table.Destructive:
		action = need.RunDestructive
		c.width = "once"
	case table.Privileged:
		action = need.RunPrivileged
		c.width = "once"
	}
	selectors, unusual, rest := c.partitionArguments()
	// A width that the table or an analyzer has fixed is never learned.
	canLearn := action == need.Run && c.width == ""
	shape, shaped := c.buildShape()
	if c.width == "" && c.isHighRisk(shape) {
		c.width, c.group = "exact", ""
	}
	if slices.ContainsFunc(c.args, func(a argument) bool { return !a.isStatic() && !a.roles.Has(table.Prose) }) ||
		(c.width != "" && c.width != "any" && !c.input.terminal) {
		// No exact width can say what this is given.
		rest = append(rest, "#"+c.getScriptDigest())
		if c.width != "" && c.width != "any" {
			c.addOpaqueNeed(formatCommand(c.words))
		}
	}
	if c.entry.Reader == "shell" && !c.untrusted && len(c.names) == 1 && filepath.Ext(c.names[0]) == ".sh" &&
		len(c.form) == 0 && !c.hasFlagClass(table.DefaultFlag) {
		// A script is the same program with or without its shell in front.
		c.program = c.names
		c.names = nil
	}
	if shaped {
		c.group = ""
	}
	// An approval of a dry run must not cover the real run.
	for _, arg := range c.args {
		if arg.flag != nil && arg.flag.Class == table.DefaultFlag && arg.flag.HasName("--dry-run") {
			c.form = append(c.form, strings.TrimSuffix("--dry-run="+arg.text, "="))
			c.group = ""
		}
	}
	c.form = append(c.form, c.listProductionArguments()...)
	form := need.PlainForm
	switch flags := slices.Concat(c.form, unusual); {
	case shaped:
		form = c.buildSegment(need.InShape, slices.Concat(flags, shape))
	case len(flags) > 0:
		form = c.buildSegment(need.WithFlags, flags)
	case c.kind != "":
		form = need.Segment(need.OfKind + c.kind)
	}
	if form != need.PlainForm && c.kind != "" && !strings.HasPrefix(form, need.OfKind) {
		c.width = "exact"
	}
	if c.targets != nil && action == need.Run && c.width == "" && !c.hasFlagClass(table.DefaultFlag) {
		for _, target := range c.targets {
			c.addNeeds(c.buildRunNeed(action, slices.Concat(env, c.program, selectors), c.names, form, []string{target}))
		}
		return
	}
	if c.repeatedNames == nil {
		program := slices.Concat(env, c.program, selectors)
		n := c.buildRunNeed(action, program, c.names, form, rest)
		if canLearn {
			n.Usage = c.buildUsage(program, c.form)
		}
		c.addNeeds(n)
	}
	for _, name := range c.repeatedNames {
		if c.consumeBudget(1 + len(rest)) {
			c.addNeeds(c.buildRunNeed(action, slices.Concat(env, c.program, selectors),
				append(slices.Clip(c.names), name), form, rest))
		}
	}
}

func (c *invocation) isHighRisk(shape []string) bool {
	if c.group != "" {
		return slices.ContainsFunc(c.words, func(w word) bool {
			return c.entry.File == "cloud" && (w.unknown || strings.Contains(strings.ToLower(w.text), "secret"))
		})
	}
	if !c.known && hasHighRiskWord(filepath.Base(c.words[0].text)) {
		return true
	}
	return hasHighRiskWord(shape...) || hasHighRiskWord(c.names...) || hasHighRiskWord(c.repeatedNames...) ||
		(strings.Contains(c.entry.Key, "*") && hasHighRiskWord(c.key[1:]...))
}

func (c *invocation) buildRunNeed(action string, program, names []string, form string, rest []string) need.Need {
	narrow := c.width == "exact" || c.width == "once"
	var path []string
	// Where an approval is narrow, as for a deployment, the subdirectory says what is acted on.
	if directory := c.normalizeProjectPath("."); !c.isInProject() ||
		(narrow && directory != "." && !slices.Contains([]string{"git", "system", "network", "remote"}, c.entry.File)) {
		path = append(path, need.Segment(need.InDirectory+directory))
	}
	var group []string
	if c.group == machineGroup && action == need.Run && len(program) == 1 && !c.untrusted {
		path = []string{need.MachineTools}
		group = slices.Clone(path)
	}
	path = append(path, c.buildSegment("", program))
	complete := slices.Clone(path)
	if c.group != "" && c.group != machineGroup && action == need.Run {
		path = append(path, need.Segment(need.InGroup+c.group))
		group = slices.Clone(path)
	}
	for _, name := range slices.Concat(c.key[1:], names[:min(len(names), maxNames)]) {
		path = append(path, c.buildSegment("", []string{name}))
	}
	if len(names) > maxNames {
		path = append(path, c.buildSegment("", names[maxNames:]))
	}
	if c.impliedNarrows {
		path = append(path, c.buildSegment(need.Implied, c.implied))
	}
	path = append(path, form)
	command := slices.Clone(path)
	if len(rest) > 0 {
		path = append(path, c.buildSegment("", rest))
	}
	if c.implied != nil && !c.impliedNarrows {
		path = append(path, c.buildSegment(need.Implied, c.implied))
	}

	n := need.Need{Capability: need.Exactly(action, need.Shell, path...)}
	if action == need.Run || action == need.RunUnusual {
		n.Wider = []need.Width{{Name: "command", Capability: buildShellSubtree(action, command)}}
	}
	if group != nil {
		n.Wider = append(n.Wider, need.Width{Name: "group", Capability: buildShellSubtree(action, group)})
	}
	if !narrow {
		n.Suggested = len(n.Wider)
	} else if c.width == "once" {
		n.Suggested = need.Once
	}
	if action == need.Run && c.group != machineGroup {
		n.Wider = append(n.Wider, need.Width{Name: "program", Capability: buildShellSubtree(action, complete)})
	}
	return n
}

// maxNames is how many names have a segment each.
const maxNames = 8

// partitionArguments returns, in canonical form, the flags that choose what is acted on, those
// that are unusual, and all that an exact width adds to the command's name.
func (c *invocation) partitionArguments() (selectors, unusual, rest []string) {
	var flags [][]string
	var operands []string
	for _, arg := range c.args {
		text := arg.text
		isFile := arg.roles.Has(table.List, table.Read, table.Tree, table.Write, table.Fill, table.Delete) && text != "-"
		if arg.isStatic() && (isFile || (arg.roles.Has(table.Path, table.Change) &&
			(isPathLike(text) || c.fileExists(c.dir, text)))) {
			// A bare word stays bare, or a command that creates its own operand would be another command the second time.
			if short := c.normalizeProjectPath(text); isFile || short != "./"+text {
				text = short
			}
		}
		if arg.flag == nil {
			if !arg.roles.Has(table.Name, table.Script, table.Prose, table.Dir) {
				operands = append(operands, text)
			}
			continue
		}
		flagWords := []string{arg.flag.Name}
		if arg.roles != nil {
			flagWords = append(flagWords, text)
		}
		switch class := arg.flag.Class; {
		case class == table.SelectingFlag:
			selectors = append(selectors, flagWords...)
			continue
		case class == table.UnknownFlag || class == table.UnusualFlag:
			unusual = append(unusual, flagWords...)
			if class == table.UnknownFlag && !arg.flag.Attached {
				flagWords = flagWords[:1]
			}
		case class == table.IgnoredFlag || arg.roles.Has(table.Prose, table.Dir, table.Name):
			continue
		}
		flags = append(flags, flagWords)
	}
	// The order of one flag's uses is kept, since the last often wins.
	slices.SortStableFunc(flags, func(a, b []string) int { return strings.Compare(a[0], b[0]) })
	rest = slices.Concat(slices.CompactFunc(flags, slices.Equal)...)
	if c.hasFlagClass(table.UnknownFlag) {
		// It is not known what belongs to what, so only the order given is exact.
		return selectors, unusual, c.listArgumentsInOrder()
	}
	if slices.ContainsFunc(operands, func(text string) bool { return strings.HasPrefix(text, "-") }) &&
		c.doubleDashIndex >= 0 {
		rest = append(rest, "--")
	}
	return selectors, unusual, append(rest, operands...)
}

func (c *invocation) listArgumentsInOrder() []string {
	var words []string
	for _, arg := range c.args {
		switch {
		case arg.roles.Has(table.Prose, table.Name, table.Script):
		case arg.flag == nil:
			words = append(words, arg.text)
		case arg.roles == nil || (arg.flag.Class == table.UnknownFlag && !arg.flag.Attached):
			words = append(words, arg.flag.Name)
		default:
			words = append(words, arg.flag.Name+"="+arg.text)
		}
	}
	return words
}
