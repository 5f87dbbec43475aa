package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/precedent/precedent/toolcall/internal/shell/script"
	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/internal/weburl"
	"github.com/precedent/precedent/toolcall/internal/workspace"
	"github.com/precedent/precedent/toolcall/need"
)

// applyArgumentRoles records what the program does with each argument, by its role.
func (c *invocation) applyArgumentRoles() {
	var command []word
	var sedProgram []string
	for _, arg := range c.args {
		switch {
		case arg.unknown:
		case arg.roles.Has(table.Include):
			c.tree.Include = append(c.tree.Include, arg.text)
		case arg.roles.Has(table.Exclude):
			c.tree.Exclude = append(c.tree.Exclude, arg.text)
		}
	}
	if slices.ContainsFunc(c.args, func(a argument) bool { return a.unknown && a.roles.Has(table.Include) }) {
		c.tree.Include = []string{"*"}
	}
	c.recursive = c.hasFlagClass(table.RecursiveFlag)
	c.analyzeTrailingFlags()
	for _, arg := range c.args {
		switch {
		case arg.roles.Has(table.Command):
			command = append(command, arg.word)
			continue
		case arg.unknown:
			c.unresolved = c.unresolved || !c.canIgnoreValue(arg)
			continue
		case !arg.isStatic() && !arg.roles.Has(table.List, table.Read, table.Tree, table.Write, table.Delete,
			table.Path, table.Change, table.Text):
			c.unresolved = true
		case arg.roles.Has(table.Sed) && !arg.roles.Has(table.Read):
			sedProgram = append(sedProgram, arg.text)
		}
		for _, role := range arg.roles {
			c.applyRole(role, arg)
		}
	}
	if sedProgram != nil {
		c.analyzeSedScript(strings.Join(sedProgram, "\n"))
	}
	c.analyzeInput()
	if command != nil {
		c.walkWrappedCommand(command)
	}
}

// canIgnoreValue reports whether an argument's value makes no difference to the needs.
func (c *invocation) canIgnoreValue(arg argument) bool {
	if arg.splits || (arg.flag != nil && (arg.flag.Class == table.UnknownFlag || arg.flag.Class >= table.SelectingFlag)) {
		return false
	}
	return !slices.ContainsFunc(arg.roles, func(role table.Role) bool {
		isText := role == table.Data && arg.knownPrefix != "" && !strings.ContainsAny(arg.knownPrefix[:1], "@<") &&
			strings.ContainsAny(arg.knownPrefix, `{[:"`)
		return !isText && !table.Roles{table.Prose, table.Text, table.Pattern, table.Include, table.Exclude}.Has(role)
	})
}

func (c *invocation) applyRole(role table.Role, arg argument) {
	var tree *workspace.TreeOptions
	if c.recursive && arg.flag == nil {
		tree = &c.tree
	}
	if arg.text == "-" && (role == table.Read || role == table.Tree || (role == table.Write && arg.flag != nil)) &&
		!c.fileExists(c.dir, "-") {
		return
	}
	// Compilers and checkers take more flags from a file named so.
	if arg.flag == nil && (role == table.Path || role == table.Change) && strings.HasPrefix(arg.text, "@") &&
		slices.Contains([]string{"build", "node", "python"}, c.entry.File) {
		c.inline = true
	}
	if (role == table.Path || role == table.Change) && c.isRemote(arg) {
		// An approval to fetch the URL must not cover building or running its contents.
		c.form = append(c.form, arg.text)
	}
	// Many programs pipe their output to the shell command that follows a "|" in place of a file.
	if arg.flag != nil && (role == table.Write || role == table.Change) &&
		strings.HasPrefix(strings.TrimSpace(arg.text), "|") {
		c.inline = true
		return
	}
	switch role {
	case table.List:
		c.addFileNeed(need.List, c.dir, arg.word, tree)
	case table.Read:
		c.addFileNeed(need.Read, c.dir, arg.word, tree)
		// Code in a file cannot be analyzed.
		c.unresolved = c.unresolved || arg.roles.Has(table.Sed, table.Awk, table.Jq, table.SQL)
	case table.Tree:
		c.addFileNeed(need.Read, c.dir, arg.word, &c.tree)
	case table.Write:
		c.addFileNeed(need.Write, c.dir, arg.word, tree)
		if c.key[0] == "tee" {
			c.recordWrittenFile(c.dir, arg.word)
		}
	case table.Fill:
		c.addFileNeed(need.Write, c.dir, arg.word, &c.tree)
	case table.Delete:
		c.addFileNeed(need.Delete, c.dir, arg.word, tree)
	case table.Change:
		c.addFileNeedIfGuarded(need.Write, c.dir, arg.word)
	case table.Path:
		c.addFileNeedIfGuarded(need.Read, c.dir, arg.word)
	case table.Name, table.Script:
		c.applyName(arg)
	case table.Data:
		for _, file := range findDataFiles(arg) {
			if file != "-" {
				c.addFileNeed(need.Read, c.dir, newLiteral(file), nil)
			}
		}
	case table.URL:
		c.addURLNeed(need.Fetch, arg)
	case table.Code:
		c.inline = true
	case table.ShellCode:
		c.analyzeShellCode(arg.text)
	case table.Awk:
		c.inline = c.inline || (!arg.roles.Has(table.Read) && !script.IsAwkFilter(arg.text))
	case table.Jq:
		c.inline = c.inline || (!arg.roles.Has(table.Read) && !script.IsJqFilter(arg.text))
	case table.SQL:
		c.analyzeSQL(arg.text)
	}
}

// isRemote reports whether an address stands where a program takes a file.
func (c *invocation) isRemote(arg argument) bool {
	if getSeverity(c.effect) < getSeverity(table.Run) || (arg.flag != nil && arg.flag.Class != table.DefaultFlag) {
		return false
	}
	// To docker, a bare github.com/ is an address too.
	return table.MatchesAny(strings.ToLower(arg.text), "http://*", "https://*", "git://*", "ssh://*", "oci://*",
		"git@*", "npm:*", "jsr:*") ||
		(c.entry.File == "cloud" && strings.HasPrefix(arg.text, "github.com/"))
}

func (c *invocation) applyName(arg argument) {
	name := arg.text
	// A package such as example.com/tool@v1 is no file.
	first, _, _ := strings.Cut(name, "/")
	remote := strings.ContainsAny(name, "@:") || (first != name && strings.Contains(strings.TrimLeft(first, "."), "."))
	isScript := arg.roles.Has(table.Script)
	if isScript && table.MatchesAny(name, "-", "/dev/*", "/proc/*") {
		c.scriptOnInput = true
		c.unresolved = c.unresolved || (name != "-" && name != "/dev/stdin")
		return
	}
	if isScript {
		c.markOpaqueIfWritten(name)
	}
	c.addFileNeedIfGuarded(need.Read, c.dir, arg.word)
	if isPathLike(name) || (isScript && (!remote || c.fileExists(c.dir, name))) {
		name = c.normalizePath(c.dir, name)
	}
	if last := c.getOperandSpecs()[len(c.getOperandSpecs())-1]; arg.flag == nil && last.Repeats &&
		last.Roles.Has(table.Name) && len(c.names) >= len(c.getOperandSpecs())-1 {
		c.repeatedNames = append(c.repeatedNames, name)
	} else {
		c.names = append(c.names, name)
	}
}

// findDataFiles finds the files in "@file", "name=@file", "name=<file" and "name@file". The input is "-".
func findDataFiles(arg argument) (files []string) {
	text, marks := arg.text, "@"
	if arg.flag != nil && arg.flag.Name == "--form" {
		marks = "@<"
	}
	at := strings.IndexAny(text, marks)
	if at < 0 || strings.ContainsAny(strings.TrimSuffix(text[:at], "="), `={":& `) {
		return nil
	}
	if marks == "@" {
		return []string{text[at+1:]}
	}
	for file := range strings.FieldsFuncSeq(text[at+1:], func(r rune) bool { return r == ';' || r == ',' }) {
		file = strings.Trim(file, `"`)
		if !table.MatchesAny(file, "type=*", "filename=*") {
			files = append(files, file[strings.LastIndexAny(file, "@<")+1:])
		}
	}
	return files
}

func (c *invocation) addURLNeed(action string, arg argument) {
	address := arg.text
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	if n, ok := weburl.Need(action, address); ok && arg.isStatic() {
		c.addNeeds(n)
		return
	}
	c.addFileNeedIfGuarded(need.Read, c.dir, arg.word)
	c.unresolved = true
}

func (c *invocation) analyzeSedScript(program string) {
	reads, writes, ok := script.FindSedFiles(program)
	c.inline = c.inline || !ok
	for _, file := range reads {
		c.addFileNeed(need.Read, c.dir, newLiteral(file), nil)
	}
	for _, file := range writes {
		c.addFileNeed(need.Write, c.dir, newLiteral(file), nil)
	}
	for _, edited := range c.listOperands() {
		if writes != nil && edited.roles.Has(table.Write) {
			c.addFileNeed(need.Read, c.dir, edited.word, nil)
		}
	}
}

// readOnlyQueries is the kind of a database client's arguments if its SQL only reads.
const readOnlyQueries = "queries that only read"

func (c *invocation) analyzeSQL(text string) {
	switch {
	case script.IsReadOnlySQL(text):
		c.kind = readOnlyQueries
	case script.IsDestructiveSQL(text):
		c.raiseEffect(table.Destructive)
	default:
		c.inline = true
	}
}

func (c *invocation) analyzeShellCode(text string) {
	language := syntax.LangBash
	if slices.Contains([]string{"sh", "dash", "ash"}, c.key[0]) {
		language = syntax.LangPOSIX
	}
	var rest []word
	for _, arg := range c.listOperands() {
		if !arg.roles.Has(table.ShellCode) {
			rest = append(rest, arg.word)
		}
	}
	calls, jumps := c.callDepth, c.jumps
	c.callDepth = 0
	c.walkScript(text, language, withArguments(c.state.buildChildState().withDirs(c.dir), rest[min(1, len(rest)):]))
	c.callDepth, c.jumps = calls, jumps
}

// analyzeInput handles a program that may read code from standard input.
func (c *invocation) analyzeInput() {
	given := func(roles ...table.Role) bool {
		return slices.ContainsFunc(c.args, func(a argument) bool { return a.roles.Has(roles...) })
	}
	text := c.input.text
	switch {
	case c.hasOperandRole(table.Script) && (c.scriptOnInput || !given(table.Script, table.Command, table.Code)) &&
		!c.isHelpRequest():
		c.inline = true
		if text != nil && !text.unknown && c.entry.Reader == "shell" {
			c.analyzeShellCode(text.text)
		}
	case c.input.terminal:
	case (c.hasOperandRole(table.SQL) || c.entry.Reader == "sql") && !given(table.SQL) && text != nil && !text.unknown:
		c.analyzeSQL(text.text)
	case c.hasOperandRole(table.SQL) || c.entry.Reader == "sql", !c.known:
		c.inline = true
	}
}

// walkWrappedCommand runs the command that a wrapper was given.
func (c *invocation) walkWrappedCommand(command []word) {
	var l launchContext
	if c.entry.Launches != "" {
		l = launchContext{slices.Concat(c.program, c.key[1:], c.form), c.entry.Launches, c.untrusted}
	}
	outer := c.commands
	c.output = c.walkProgram(command, c.state.withDirs(c.dir), l)
	c.innermost = c.commands
	c.commands = outer
}

func (c *invocation) predictOutput() stream {
	plain := !slices.ContainsFunc(c.args, func(a argument) bool {
		return a.flag != nil && a.flag.Class != table.IgnoredFlag
	})
	switch prints := c.entry.Prints; {
	case prints == "" || c.effect == table.Unusual:
		return c.output
	case prints == "names":
		var names []word
		for _, arg := range c.listOperands() {
			if arg.roles.Has(table.List, table.Read, table.Tree) && arg.isStatic() {
				arg.within = &c.tree
				names = append(names, arg.word)
			} else if !arg.roles.Has(table.Pattern) {
				return stream{}
			}
		}
		return stream{names: names}
	case prints == "lines":
		if c.key[0] == "cat" && len(c.args) == 0 {
			return stream{text: c.input.text, names: c.input.names}
		}
		if plain && !slices.ContainsFunc(c.listOperands(), func(a *argument) bool { return !a.roles.Has(table.Pattern) }) {
			return stream{names: c.input.names}
		}
	case len(c.args) == 0 && len(c.listEnvironment(false)) == 0 && c.place.Home != "" && !c.hasCacheVariable():
		return stream{text: &value{text: c.place.ExpandHome(prints), placeholder: true}}
	}
	return stream{}
}

func (c *invocation) hasCacheVariable() bool {
	for name := range c.state.vars {
		if table.IsCacheVariable(name) {
			return true
		}
	}
	return false
}
