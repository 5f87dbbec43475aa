package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/internal/workspace"
)

// sharedBranches are those that an approval of pushing one's own work does not mean.
var sharedBranches = []string{
	"main", "master", "mainline", "trunk", "default", "develop", "development", "dev", "next", "stable",
	"staging", "stage", "live", "prod", "production", "prod/*", "qa", "uat", "test", "testing", "preprod",
	"pre-prod", "preview", "canary", "beta", "nightly", "integration", "env/*", "stable/*", "stable-*",
	"staging/*", "production/*", "*/main", "*/master", "release", "release/*", "release-*", "releases/*",
	"deploy", "deploy/*", "gh-pages", "head", "@", "tag", "refs/*", "heads/*", "tags/*",
}

// gitQueryCost is what one query of git counts as.
const gitQueryCost = 200

// A head is a branch that the command itself checks out. An empty branch is unknown.
type head struct{ repository, branch string }

func (h head) String() string { return h.repository + "\x00" + h.branch }

func (c *invocation) analyzePush(operands []*argument) {
	if c.isHelpRequest() || !c.consumeBudget(gitQueryCost) {
		return
	}
	config := c.readPushConfig()
	if len(operands) < 2 {
		c.analyzeImplicitPush(config, operands)
		return
	}
	remote, refspecs := operands[0].text, operands[1:]
	c.applyRemoteConfig(config, remote)
	var sources, targets []string
	for _, arg := range refspecs {
		if arg.isStatic() && arg.text != "HEAD" && arg.text != "@" && !strings.Contains(arg.text, ":") {
			arg.text = c.resolveRefspec(config, remote, arg.text)
		}
		if strings.HasPrefix(arg.text, "+") || strings.HasPrefix(arg.text, ":") {
			c.raiseEffect(table.Destructive)
		}
		if arg.text == "HEAD" || arg.text == "@" {
			if branch := c.resolveCurrentBranch(); branch != "" {
				arg.text = branch
			}
		}
		from, to, moves := strings.Cut(arg.text, ":")
		from = strings.TrimPrefix(from, "refs/heads/")
		if !moves || from == strings.TrimPrefix(to, "refs/heads/") {
			arg.text = from
		}
		sources = append(sources, from)
		targets = append(targets, getDestination(arg.text))
	}
	remoteDefault := c.readDefaultBranch(remote)
	if slices.ContainsFunc(refspecs, func(a *argument) bool { return !a.isStatic() }) ||
		slices.ContainsFunc(targets, func(branch string) bool { return isSharedBranch(branch, remoteDefault) }) ||
		c.disk.tagged || c.hasAnyTag(sources) {
		return
	}
	// Each branch is a need, so that a refusal of one applies whichever other branches and sources are given.
	c.targets, c.kind = targets, "any branch but main and its like"
	for _, arg := range refspecs {
		arg.markConsumed()
	}
}

// analyzeImplicitPush records the branch that a push sends, and where to. A shared destination has widths of its own.
func (c *invocation) analyzeImplicitPush(config workspace.GitConfig, operands []*argument) {
	if c.hasFlag("--tags", "--all", "--mirror") {
		return
	}
	branch := c.resolveCurrentBranch()
	remote := cmp.Or(config.Get("branch."+branch+".pushremote"), config.Get("remote.pushdefault"),
		config.Get("branch."+branch+".remote"), "origin")
	if len(operands) > 0 {
		remote = operands[0].text
	}
	c.applyRemoteConfig(config, remote)
	configured := config["remote."+remote+".push"]
	if slices.ContainsFunc(configured, func(refspec string) bool { return strings.HasPrefix(refspec, "+") }) {
		c.raiseEffect(table.Destructive)
	}
	switch {
	case configured != nil:
		c.implied = slices.Concat([]string{remote, branch}, configured)
		c.impliedNarrows = true
	case config.Get("push.default") == "matching":
		// This sends every branch that the remote has too.
		c.implied = []string{remote, ":"}
		c.impliedNarrows = true
		c.addOneTimeNeed()
	case branch != "":
		refspec := c.resolveRefspec(config, remote, branch)
		destination := getDestination(refspec)
		c.implied = []string{remote, refspec}
		c.impliedNarrows = isSharedBranch(destination, c.readDefaultBranch(remote)) ||
			len(operands) == 0 && remote != "origin"
	}
}

// getDestination returns the remote ref that refspec updates.
func getDestination(refspec string) string {
	if _, destination, found := strings.CutLast(refspec, ":"); found {
		return destination
	}
	return refspec
}

// resolveRefspec adds to a branch name the destination that git's settings give it, if that is another name.
func (c *invocation) resolveRefspec(config workspace.GitConfig, remote, name string) string {
	branch := strings.TrimPrefix(strings.TrimPrefix(name, "refs/"), "heads/")
	format := func(force bool, ref string) string {
		refspec := name
		if destination := strings.TrimPrefix(ref, "refs/heads/"); destination != branch && destination != "" {
			refspec += ":" + destination
		}
		if force {
			return "+" + refspec
		}
		return refspec
	}
	for _, refspec := range config["remote."+remote+".push"] {
		refspec, force := strings.CutPrefix(refspec, "+")
		source, destination, _ := strings.Cut(refspec, ":")
		prefix, suffix, isPattern := strings.Cut(source, "*")
		rest, hasPrefix := strings.CutPrefix("refs/heads/"+branch, prefix)
		matched, hasSuffix := strings.CutSuffix(rest, suffix)
		if destination != "" && hasPrefix && hasSuffix && (isPattern || rest == "") {
			return format(force, strings.Replace(destination, "*", matched, 1))
		}
	}
	if mode := config.Get("push.default"); mode != "upstream" && mode != "tracking" {
		return name
	}
	if c.disk.head != (head{}) || c.ranGit("branch", "worktree") {
		// An earlier command may have set the upstream.
		c.addOneTimeNeed()
	}
	return format(false, config.Get("branch."+branch+".merge"))
}

// applyRemoteConfig applies the settings that stand for flags of git push.
func (c *invocation) applyRemoteConfig(config workspace.GitConfig, remote string) {
	if config.IsTrue("remote." + remote + ".mirror") {
		c.raiseEffect(table.Destructive)
	}
	if config.IsTrue("push.followtags") {
		c.raiseEffect(table.Unusual)
	}
}

// queryRepository runs query if there is a repository. If it fails, the target is unknown, so the approval is for one call.
func queryRepository[T any](c *invocation, query func(*workspace.Repository) (T, error)) T {
	var result T
	if repository := c.place.FindRepository(c.dir); repository != nil {
		var err error
		if result, err = query(repository); err != nil && c.group == "" {
			c.addOneTimeNeed()
		}
	}
	return result
}

func (c *invocation) readPushConfig() workspace.GitConfig {
	if slices.ContainsFunc(c.findFlags("-c"), func(a *argument) bool { return a.flag.Class == table.UnusualFlag }) {
		// The setting may change the destination.
		c.width = "exact"
	}
	return queryRepository(c, (*workspace.Repository).ReadConfig)
}

func (c *invocation) readDefaultBranch(remote string) string {
	return queryRepository(c, func(r *workspace.Repository) (string, error) { return r.ReadDefaultBranch(remote) })
}

func (c *invocation) hasAnyTag(names []string) bool {
	return queryRepository(c, func(r *workspace.Repository) (bool, error) { return r.HasAnyTag(names) })
}

func isSharedBranch(branch, remoteDefault string) bool {
	folded := strings.ToLower(branch)
	return table.MatchesAny(folded, sharedBranches...) || isVersion(folded) || strings.Contains(branch, "*") ||
		strings.EqualFold(branch, remoteDefault)
}

// isVersion reports whether a name reads as a release: 1.2, v2, api/v1.2 or app@1.2.
func isVersion(name string) bool {
	number := strings.TrimPrefix(name, "v")
	if number != name && isDigits(number) || strings.IndexAny(number, "0123456789") == 0 && strings.Contains(number, ".") {
		return true
	}
	return slices.ContainsFunc([]string{"/v", "-v", "_v", "@"}, func(mark string) bool {
		_, after, marked := strings.CutLast(name, mark)
		major, _, dotted := strings.Cut(after, ".")
		return marked && dotted && isDigits(major)
	})
}

// resolveCurrentBranch returns the branch that is checked out by this point. Where the command
// may have changed to another, it is opaque.
func (c *invocation) resolveCurrentBranch() string {
	last := c.disk.head
	// A directory that the command itself makes may be a worktree or a clone, on any branch.
	isNew := !c.isDir(c.dir, ".") && c.isDir(c.startDir, ".")
	if last == (head{}) && !isNew {
		return queryRepository(c, (*workspace.Repository).ReadCurrentBranch)
	}
	branch, ok := c.findSwitchedBranch()
	if !ok {
		c.addOpaqueNeed(formatCommand(c.words))
	}
	return branch
}

// findSwitchedBranch returns the branch that the command has checked out in this repository on every path to here.
func (c *invocation) findSwitchedBranch() (branch string, ok bool) {
	last, v := c.disk.head, c.state.vars[headName]
	if last.branch == "" || v.unknown || v.text != last.String() || last.repository != c.findRepositoryRoot() {
		return "", false
	}
	return last.branch, true
}

// recordBranchChanges analyzes the git commands that change what a later push would send.
func (c *invocation) recordBranchChanges(operands []*argument) {
	switch subcommand := strings.Join(c.key[1:], " "); {
	case subcommand == "tag":
		c.disk.tagged = c.disk.tagged || len(operands) > 0 && !c.hasFlag("--list", "--contains")
	case subcommand == "checkout" && c.doubleDashIndex >= 0 && c.doubleDashIndex < len(operands):
		// This restores files, and stays on its branch.
	case subcommand == "checkout", subcommand == "switch":
		named := c.findFlags("-b", "-B", "--orphan")
		if named == nil && !c.hasFlag("-t", "-d", "-p") && c.doubleDashIndex < 0 &&
			!slices.ContainsFunc(operands, c.mayBeFile) {
			named = operands
		}
		c.disk.head = head{repository: c.findRepositoryRoot()}
		if len(named) == 1 && named[0].isStatic() && !table.MatchesAny(named[0].text, "-", "@*", "HEAD") {
			c.disk.head.branch = named[0].text
		}
	case subcommand == "rebase" && (len(operands) > 1 || c.hasFlag("--continue", "--abort", "--skip")),
		subcommand == "branch" && c.hasFlag("-m", "-M"),
		subcommand == "symbolic-ref" && len(operands) > 1, slices.Contains([]string{"stash branch", "bisect reset"},
			subcommand):
		c.disk.head = head{repository: c.findRepositoryRoot()}
	}
}

// walkExternalCommand runs a program, and keeps the branch that it has checked out if it succeeds.
func (w *walker) walkExternalCommand(args []word, s, env state) outcome {
	before := w.disk.head
	out := outcome{s, s, w.walkProgram(args, env, launchContext{})}
	if out.output.names != nil {
		out.output.namesDir = w.findNamesDir(args, s)
	}
	if w.disk.head != before && args[0].text == "git" {
		out.ok.putVariable(headName, variable{text: w.disk.head.String()})
	}
	return out
}
