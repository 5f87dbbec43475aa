package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/need"
)

func (c *invocation) analyzeAwk() {
	for _, arg := range c.listOperands() {
		if name, _, assigns := strings.Cut(arg.text, "="); arg.roles.Has(table.Read) && assigns &&
			syntax.ValidName(name) && arg.isStatic() {
			arg.markConsumed()
		}
	}
}

func (c *invocation) analyzeSed() {
	edits := c.findFlags("-i")
	if edits == nil {
		return
	}
	// The sed of BSD takes the backup's suffix as the next word.
	if operands := c.listOperands(); len(operands) > 1 && operands[0].text == "" && operands[0].isStatic() {
		if operands[0].roles.Has(table.Sed) {
			// To GNU's, that word is the first file.
			if c.fileExists(c.dir, operands[1].text) {
				c.addFileNeed(need.Write, c.dir, operands[1].word, nil)
			}
			operands[1].roles = operands[0].roles
		}
		operands[0].markConsumed()
	}
	suffix := edits[len(edits)-1]
	if !suffix.flag.Attached {
		c.analyzeBSDSedScript()
	}
	c.unresolved = c.unresolved || suffix.unknown || strings.ContainsAny(suffix.text, "/*")
	for _, file := range c.listOperands() {
		if backup := file.word; suffix.text != "" && file.roles.Has(table.Write) && backup.within == nil {
			backup.text += suffix.text
			c.addFileNeed(need.Write, c.dir, backup, nil)
		}
	}
}

func (c *invocation) analyzeGrep() {
	c.tree.FollowSymlinks = c.hasFlag("-R")
	if c.defaulted && !c.hasFlagClass(table.RecursiveFlag) {
		c.args = c.args[:len(c.args)-1]
	}
	// With a leading --exclude, a file that matches no --include is searched all the same.
	if first := slices.IndexFunc(c.args, func(a argument) bool {
		return a.flag != nil && a.roles.Has(table.Include, table.Exclude) && a.flag.Name != "--exclude-dir"
	}); first >= 0 && c.args[first].roles.Has(table.Exclude) {
		for _, include := range c.findFlags("--include") {
			include.markConsumed()
		}
	}
	// --exclude-dir skips no file, and --exclude skips no directory. Braces are literal to grep.
	for _, directory := range c.findFlags("--exclude-dir") {
		if directory.isStatic() && !strings.ContainsAny(directory.text, "/{") {
			c.tree.Exclude = append(c.tree.Exclude, directory.text+"/")
		}
		directory.markConsumed()
	}
	for _, exclude := range c.findFlags("--exclude") {
		if exclude.isStatic() && !strings.ContainsAny(exclude.text, "/{") && !c.hasFlag("--include") {
			c.tree.ExcludeFiles = append(c.tree.ExcludeFiles, exclude.text)
		}
		exclude.markConsumed()
	}
}

func (c *invocation) analyzeRipgrep() {
	unrestricted := len(c.findFlags("-u"))
	c.tree.SkipHidden = !c.hasFlag("--hidden") && unrestricted < 2
	c.tree.Gitignore = !c.hasFlag("--no-ignore") && unrestricted < 1
	c.tree.FollowSymlinks = c.hasFlag("-L")
	c.applyRipgrepTypes()
	for _, glob := range c.findFlags("-g") {
		if pattern, excludes := strings.CutPrefix(glob.text, "!"); excludes && glob.isStatic() {
			c.tree.Exclude = append(c.tree.Exclude, pattern)
			glob.markConsumed()
		}
	}
	if c.defaulted && c.input.piped && !c.hasFlag("--files") {
		c.args = c.args[:len(c.args)-1]
	}
}

// enableFollowSymlinks is for a program that follows the links inside a tree.
func (c *invocation) enableFollowSymlinks() { c.tree.FollowSymlinks = true }

func (c *invocation) analyzeEnv() {
	for _, name := range c.findFlags("-u") {
		c.unresolved = c.unresolved || name.unknown
		c.unsetVariable(&c.state, name.text)
		c.state.putVariable(name.text, variable{unset: true, exported: true})
	}
	for _, arg := range c.listOperands() {
		name, text, assigns := strings.Cut(arg.text, "=")
		if !assigns || arg.splits || (arg.unknown && !strings.Contains(arg.knownPrefix, "=")) {
			c.unresolved = c.unresolved || arg.text == "-"
			return
		}
		c.unresolved = c.unresolved || !syntax.ValidName(name)
		c.exportVariable(&c.state, name, value{text: text, unknown: !arg.isStatic()})
		arg.markConsumed()
	}
	// With no command it prints the environment, secrets and all.
	c.raiseEffect(table.Unusual)
	c.width = "exact"
}

func (c *invocation) analyzePrintenv() {
	if len(c.listOperands()) == 0 || slices.ContainsFunc(c.args, func(a argument) bool {
		return a.unknown || isSecretVariable(a.text)
	}) {
		c.raiseEffect(table.Unusual)
	}
}

func (c *invocation) analyzeDd() {
	for _, arg := range c.listOperands() {
		name, path, _ := strings.Cut(arg.text, "=")
		c.unresolved = c.unresolved || !arg.isStatic()
		switch name {
		case "if":
			c.addFileNeed(need.Read, c.dir, newLiteral(path), nil)
		case "of":
			c.addFileNeed(need.Write, c.dir, newLiteral(path), nil)
			if strings.HasPrefix(path, "/dev/") && path != "/dev/null" {
				c.raiseEffect(table.Destructive)
			}
		}
	}
}

func (c *invocation) analyzeApplyPatch() {
	patch := c.input.text
	if operands := c.listOperands(); len(operands) > 0 {
		patch = &operands[0].value
	}
	if patch == nil || patch.unknown || c.dir == "" {
		c.unresolved = true
		return
	}
	needs, ok := c.place.BuildPatchNeeds(c.dir, patch.text)
	c.commands[0] = c.key
	c.commands = c.commands[:1]
	c.addNeeds(needs...)
	c.disk.wrote = true
	c.disk.removed = true
	c.unresolved = !ok
}

// predictPathOutput works out what mktemp, dirname, basename and seq print.
func (c *invocation) predictPathOutput() {
	operands := c.listOperands()
	prints := func(text string) { c.output = stream{text: &value{text: text + "\n"}} }
	switch single := len(c.args) == 1 && len(operands) == 1 && operands[0].isStatic() && operands[0].text != "" &&
		filepath.Clean(operands[0].text) == operands[0].text; {
	case c.key[0] == "mktemp":
		// The name is new, so any will do for it.
		path := "/tmp/tmp.XXXXXXXXXX"
		if len(operands) > 0 && !c.hasFlag("-t") {
			path = operands[0].text
		}
		c.unresolved = c.unresolved || !areAllKnown(c.words) ||
			(len(operands) > 0 && c.hasFlag("-t") && strings.Contains(operands[0].text, "/"))
		c.addFileNeed(need.Write, c.dir, newLiteral(path), nil)
		prints(path)
	case c.key[0] == "dirname" && single:
		prints(filepath.Dir(operands[0].text))
	case c.key[0] == "basename" && single:
		prints(filepath.Base(operands[0].text))
	case c.key[0] == "seq" && len(operands) == len(c.args) &&
		!slices.ContainsFunc(operands, func(a *argument) bool { return !a.isNumber() }):
		c.output = stream{text: &value{unknown: true, number: true}}
	}
}

func (c *invocation) analyzeShell() {
	for _, option := range c.findFlags("-o") {
		if slices.Contains([]string{"pipefail", "errexit", "nounset"}, option.text) {
			option.setFlagClass(table.IgnoredFlag)
		}
	}
	// After "+" comes an option too, and the script follows it.
	if operands := c.listOperands(); len(operands) > 0 && strings.HasPrefix(operands[0].text, "+") {
		c.unresolved = true
	}
}

// analyzeJq adds needs for a lone operand, which yq takes for a file if there is one of that name.
func (c *invocation) analyzeJq() {
	if operands := c.listOperands(); len(operands) > 0 && operands[0].isStatic() &&
		c.fileExists(c.dir, operands[0].text) && !c.isDir(c.dir, operands[0].text) {
		c.addFileNeed(need.Read, c.dir, operands[0].word, nil)
	}
}

// analyzeDate distinguishes setting the clock, which any operand but a format does.
func (c *invocation) analyzeDate() {
	if slices.ContainsFunc(c.listOperands(), func(a *argument) bool { return !strings.HasPrefix(a.text, "+") }) &&
		!c.hasFlag("-j") {
		c.raiseEffect(table.Unusual)
	}
	if len(c.args) == 1 && c.args[0].isStatic() && slices.Contains([]string{"+%s", "+%s%N"}, c.args[0].text) {
		c.output = stream{text: &value{unknown: true, number: true}}
	}
}

// analyzeProcessListing distinguishes the forms of ps that print each process's environment.
func (c *invocation) analyzeProcessListing() {
	if c.key[0] == "ps" && (c.hasFlag("-E") || slices.ContainsFunc(c.listOperands(), func(a *argument) bool {
		return strings.Contains(a.text, "e") && !strings.Contains(a.text, ",")
	})) {
		c.raiseEffect(table.Unusual)
		c.width = "exact"
	}
}

// analyzePager analyzes +COMMAND, which is typed into the pager and can start a shell, an editor or a log.
func (c *invocation) analyzePager() {
	for _, arg := range c.listOperands() {
		keys, typed := strings.CutPrefix(arg.text, "+")
		if !typed {
			continue
		}
		// A control character or a dollar sign ends a search, and more keys may follow.
		searches := strings.HasPrefix(keys, "/") &&
			!strings.ContainsFunc(keys, func(r rune) bool { return r < ' ' || r > '~' || r == '$' })
		if moves := strings.Trim(keys, "0123456789gGFp%") == ""; !moves && !searches {
			c.inline = true
		}
	}
}
