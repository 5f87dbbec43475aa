package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/internal/workspace"
	"github.com/precedent/precedent/toolcall/need"
)

// safeGitSettings can be given with -c and start no program.
var safeGitSettings = []string{
	"color.*", "advice.*", "core.quotepath=*", "core.abbrev=*", "core.pager=cat", "core.pager=",
	"core.editor=true", "core.editor=:", "core.fsmonitor=false", "user.name=*", "user.email=*",
	"commit.gpgsign=false", "init.defaultbranch=*", "diff.renames=*", "diff.noprefix=*", "log.date=*",
	"log.showsignature=false", "status.short=*", "gc.auto=0", "protocol.version=*", "merge.conflictstyle=*",
}

func (c *invocation) analyzeGit() {
	for _, setting := range c.findFlags("-c") {
		if setting.flag.Class == table.UnusualFlag && setting.isStatic() &&
			table.MatchesAny(strings.ToLower(setting.text), safeGitSettings...) {
			setting.setFlagClass(table.IgnoredFlag)
		}
	}
	if c.isInBareRepository() {
		c.raiseEffect(table.Unusual)
		c.width = "exact"
	}
	operands := c.listOperands()
	c.recordBranchChanges(operands)
	subcommand := strings.Join(c.key[1:], " ")
	if table.MatchesAny(subcommand, "diff", "log", "show", "whatchanged", "diff-*", "add", "stage", "commit") ||
		c.printsPatch(subcommand) {
		c.consumeExclusions(operands)
	}
	if subcommand == "cat-file" || subcommand == "grep" || c.printsPatch(subcommand) {
		c.analyzeObjectIDs(operands)
	}
	c.addPatchSecretNeeds(subcommand, operands)
	c.addStagedSecretNeeds(subcommand, operands)
	switch subcommand {
	case "push":
		c.analyzePush(operands)
	case "checkout":
		c.analyzeCheckout(operands)
	case "restore":
		if !c.hasFlag("--staged") || c.hasFlag("--worktree") {
			c.raiseEffect(table.Destructive)
		}
	case "fetch", "pull":
		// A refspec with a destination moves a local branch, and a plus forces it.
		if slices.ContainsFunc(operands[min(1, len(operands)):], func(a *argument) bool {
			return strings.HasPrefix(a.text, "+")
		}) {
			c.raiseEffect(table.Destructive)
		}
		if len(operands) == 0 {
			c.names = []string{"origin"}
		}
	case "remote", "remote get-url":
		if c.hasFlag("-v") || subcommand == "remote get-url" {
			// A remote's URL can contain a credential.
			c.addFileNeedIfGuarded(need.Read, c.dir, newLiteral(filepath.Join(c.findRepositoryRoot(), ".git", "config")))
		}
	case "config":
		c.analyzeGitConfig(operands)
	case "grep":
		c.analyzeGitGrep(operands)
	case "apply", "am":
		c.analyzeGitApply(operands)
	case "diff":
		for _, arg := range operands {
			// Given a path outside the repository, it compares any two trees.
			if _, inside := c.place.RelativePath(c.place.Resolve(c.dir, arg.text)); !inside && isPathLike(arg.text) &&
				c.isDir(c.dir, arg.text) {
				for _, side := range operands {
					side.roles = table.Roles{table.Tree}
				}
				break
			}
		}
	case "ls-files":
		if !slices.ContainsFunc(c.args, func(a argument) bool {
			return a.flag != nil && a.flag.Class != table.IgnoredFlag || strings.Contains(a.text, "..") ||
				strings.HasPrefix(a.text, ":") || filepath.IsAbs(a.text)
		}) && c.dir == c.state.dir() {
			c.output = stream{names: []word{{text: ".", within: &workspace.TreeOptions{TrackedOnly: true}}}}
		}
	case "merge-base", "describe":
		c.setCommitOutput()
	case "rev-parse":
		if len(operands) == 1 && len(c.args) == 1 && table.MatchesAny(operands[0].text, "HEAD", "HEAD~*", "HEAD^") {
			c.setCommitOutput()
		}
		if len(c.args) == 1 && c.hasFlag("--show-toplevel") && len(c.listEnvironment(false)) == 0 &&
			c.fileExists(c.place.Checkout, ".git") && c.findRepositoryRoot() == c.place.Checkout {
			c.output = stream{text: &value{text: c.place.Checkout}}
		}
	}
}

// consumeExclusions keeps a pathspec such as ':!.env' from counting as a read of that file.
func (c *invocation) consumeExclusions(operands []*argument) {
	for _, arg := range operands {
		if isExclusion(arg.text) && arg.isStatic() && !strings.Contains(arg.text, "..") && !c.fileExists(c.dir, arg.text) {
			arg.markConsumed()
		}
	}
}

// setCommitOutput sets a placeholder for output that names a commit, and so is neither a flag nor a path.
func (c *invocation) setCommitOutput() {
	if !c.hasFlag("--dirty", "--all", "-a") {
		c.output = stream{text: &value{text: "<commit>", placeholder: true}}
	}
}

// findRepositoryRoot returns the nearest directory that has a .git, or else the directory itself.
func (c *invocation) findRepositoryRoot() string {
	start := c.place.Resolve(c.dir, ".")
	for dir := start; filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		if c.fileExists(dir, ".git") {
			return dir
		}
	}
	return start
}

// isInBareRepository reports whether git would take its settings from ordinary files, which an agent may have written.
func (c *invocation) isInBareRepository() bool {
	for dir := c.dir; filepath.Dir(dir) != dir && filepath.Base(dir) != ".git" &&
		!c.fileExists(dir, ".git"); dir = filepath.Dir(dir) {
		if c.fileExists(dir, "HEAD") && (c.fileExists(dir, "objects") || c.fileExists(dir, "commondir")) {
			return true
		}
	}
	return false
}

// analyzeCheckout distinguishes switching branches from restoring files, which discards their changes.
func (c *invocation) analyzeCheckout(operands []*argument) {
	switch {
	case c.doubleDashIndex >= 0 && c.doubleDashIndex < len(operands), len(operands) > 1:
		c.raiseEffect(table.Destructive)
	case !c.hasFlag("-b", "--orphan") && slices.ContainsFunc(operands, c.mayBeFile):
		c.raiseEffect(table.Destructive)
	}
}

func (c *invocation) mayBeFile(a *argument) bool {
	extension := strings.TrimPrefix(filepath.Ext(a.text), ".")
	return !a.isStatic() || isPathLike(a.text) || c.fileExists(c.dir, a.text) || strings.ContainsAny(a.text, "*?[:") ||
		strings.HasSuffix(a.text, "/") ||
		(extension != "" && !strings.ContainsAny(extension, "0123456789-") && extension != "x")
}

// mayPrintConfigSecret reports whether git config may print a URL or a header, which can contain a credential.
func (c *invocation) mayPrintConfigSecret(operands []*argument) bool {
	return c.hasFlag("--list") || slices.ContainsFunc(c.words, func(w word) bool {
		return strings.Contains(w.text, "regexp")
	}) ||
		slices.ContainsFunc(operands, func(a *argument) bool {
			key := strings.ToLower(a.text)
			return key == "list" || strings.HasSuffix(key, "url") || strings.HasSuffix(key, "extraheader")
		})
}

func (c *invocation) analyzeGitConfig(operands []*argument) {
	reads := c.hasFlag("--get", "--list") || (len(operands) == 1 && strings.Contains(operands[0].text, ".")) ||
		(len(operands) > 0 && slices.Contains([]string{"get", "list"}, operands[0].text))
	file := filepath.Join(c.findRepositoryRoot(), ".git", "config")
	if c.hasFlag("--global") {
		file = c.place.ExpandHome("~/.gitconfig")
	}
	// git config takes no flag after its first operand, so there a flag is the value to set.
	first := slices.IndexFunc(c.args, func(a argument) bool { return a.flag == nil })
	if first >= 0 && !slices.Contains([]string{"get", "list"}, c.args[first].text) {
		isFlag := func(a argument) bool { return a.flag != nil }
		reads = reads && !slices.ContainsFunc(c.args[first:], isFlag) && c.doubleDashIndex <= 0
	}
	if reads && c.mayPrintConfigSecret(operands) {
		c.addFileNeedIfGuarded(need.Read, c.dir, newLiteral(file))
	}
	if !reads || c.hasFlag("--unset", "--add") {
		c.addFileNeed(need.Write, c.dir, newLiteral(file), nil)
		c.raiseEffect(table.Unusual)
	}
}
