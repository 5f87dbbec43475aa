package shell

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/internal/workspace"
)

// The flags that turn a patch on and off.
var (
	patchFlags = []string{
		"-p", "-u", "-U", "-c", "-L", "--patch", "--unified", "--patch-with-stat", "--binary", "--cc", "--diff-merges",
		"--check",
	}
	summaryFlags = []string{
		"--stat", "--numstat", "--shortstat", "--dirstat", "--summary", "--compact-summary", "--name-only", "--name-status",
		"--raw", "--quiet", "--no-patch", "-s",
	}
)

// displayFlags, like patchFlags and summaryFlags, do not change which commits a log selects.
var displayFlags = []string{
	"--no-pager", "-C", "--oneline", "--format", "--pretty", "--date", "--decorate", "--color", "--no-color",
	"--abbrev-commit",
	"--word-diff", "--reverse", "-w", "--no-ext-diff",
}

// errUnresolved says that a command's revisions cannot be resolved before it runs.
var errUnresolved = errors.New("the revisions cannot be resolved")

func (c *invocation) printsPatch(subcommand string) bool {
	switch subcommand {
	case "diff", "show", "range-diff":
		return c.hasFlag(patchFlags...) || !c.hasFlag(summaryFlags...)
	case "stash show":
		// Any option of a diff, such as -w, makes it print one.
		return c.hasFlag(patchFlags...) || c.hasFlagClass(table.IgnoredFlag) && !c.hasFlag(summaryFlags...)
	case "log", "whatchanged", "diff-tree", "diff-index", "diff-files", "reflog", "reflog show", "stash list":
		// The operand of -L names its file.
		return slices.ContainsFunc(patchFlags, func(name string) bool { return name != "-L" && c.hasSubcommandFlag(name) })
	case "status":
		return c.hasFlag("-v", "--verbose")
	case "commit":
		return c.hasFlag("--dry-run") && c.hasFlag("-v")
	}
	return subcommand == "format-patch"
}

// hasSubcommandFlag does not take git's own -c, which has a value, for the -c of a diff.
func (c *invocation) hasSubcommandFlag(name string) bool {
	return slices.ContainsFunc(c.findFlags(name), func(a *argument) bool { return name != "-c" || a.roles == nil })
}

// A patchQuery finds the secret files in the patch that a git command prints.
type patchQuery struct {
	*invocation
	repository *workspace.Repository
	subcommand string
	revisions  []string
	pathspecs  []string
	// isUnstable is set if the revisions may resolve differently when the command runs.
	isUnstable bool
}

// addPatchSecretNeeds adds needs for the secrets that a patch would print though no path names them.
func (c *invocation) addPatchSecretNeeds(subcommand string, operands []*argument) {
	repository := c.place.FindRepository(c.dir)
	if repository == nil || !c.printsPatch(subcommand) || c.hasFlag("--no-index") || !c.consumeBudget(gitQueryCost) {
		return
	}
	revisions, paths := c.splitRevisions(operands)
	if subcommand == "show" && revisions != nil {
		revisions = slices.DeleteFunc(revisions, isFileInCommit)
		if len(revisions) == 0 {
			return
		}
	}
	if subcommand == "diff" && len(paths) == 2 && revisions == nil &&
		(!repository.Contains(paths[0].text) || !repository.Contains(paths[1].text)) {
		// This compares two files, as --no-index does.
		return
	}
	query := patchQuery{invocation: c, repository: repository, subcommand: subcommand, isUnstable: c.mayHaveMovedRefs()}
	if !c.hasFlag("--full-diff", "--follow") && subcommand != "commit" {
		query.pathspecs = c.buildPathspecs(repository, paths)
	}
	for _, revision := range revisions {
		query.isUnstable = query.isUnstable || !revision.isStatic() || strings.Contains(revision.text, ":")
		if revision.isStatic() {
			query.revisions = append(query.revisions, revision.text)
		}
	}
	files, err := query.listFiles()
	if err != nil {
		if c.doubleDashIndex < 0 && revisions != nil {
			// What does not resolve as a revision may be one more path.
			query.pathspecs = nil
		}
		files, err = listAllFiles(repository, query.revisions, query.pathspecs)
	}
	c.addNeeds(repository.BuildSecretNeeds(files, err)...)
	c.addSubmoduleSecretNeeds(repository, files, func(config workspace.GitConfig) bool {
		return config.Get("diff.submodule") == "diff" ||
			slices.ContainsFunc(c.findFlags("--submodule"), func(a *argument) bool {
				return a.text != "log" && a.text != "short" && a.text != ""
			})
	})
	if c.ranGit("fetch", "pull", "remote") && (revisions != nil || !query.comparesWorkingTree()) {
		// The commits are not here yet.
		c.addOpaqueNeed(formatCommand(c.words))
	}
}

func (q patchQuery) comparesWorkingTree() bool {
	return slices.Contains([]string{"diff", "diff-files", "diff-index", "status", "commit"}, q.subcommand)
}

func (q patchQuery) listFiles() ([]workspace.GitFile, error) {
	switch {
	case q.isUnstable:
		return nil, errUnresolved
	case q.comparesWorkingTree():
		return q.listDiff()
	case q.subcommand == "stash show":
		return q.listStash()
	case q.subcommand == "diff-tree" && len(q.revisions) == 2:
		return q.listDiff()
	case slices.Contains([]string{"log", "whatchanged", "show", "diff-tree"}, q.subcommand):
		return q.listLog()
	}
	return nil, errUnresolved
}

func (q patchQuery) listDiff() ([]workspace.GitFile, error) {
	revisions, fromMergeBase := q.revisions, q.hasFlag("--merge-base")
	if len(revisions) == 1 && strings.Contains(revisions[0], "..") {
		from, to, _ := strings.Cut(revisions[0], "..")
		to, fromMergeBase = strings.CutPrefix(to, ".")
		revisions = []string{cmp.Or(from, "HEAD"), cmp.Or(to, "HEAD")}
	}
	switch {
	case len(revisions) == 2:
		return q.repository.ListBetween(revisions[0], revisions[1], fromMergeBase, q.pathspecs)
	case len(revisions) > 2, fromMergeBase:
		return nil, errUnresolved
	}
	var modified, staged []workspace.GitFile
	var modifiedErr, stagedErr error
	if !q.hasFlag("--cached") || q.ranGit("add", "stage") {
		modified, modifiedErr = q.repository.ListModified(q.pathspecs)
	}
	if len(revisions) == 1 {
		staged, stagedErr = q.repository.ListStaged(revisions[0], q.pathspecs)
	} else if q.hasFlag("--cached") || q.subcommand == "status" || q.subcommand == "commit" {
		staged, stagedErr = q.repository.ListStaged("HEAD", q.pathspecs)
	}
	return append(modified, staged...), errors.Join(modifiedErr, stagedErr)
}

func (q patchQuery) listStash() ([]workspace.GitFile, error) {
	stash := "stash@{0}"
	if len(q.revisions) > 0 {
		stash = q.revisions[0]
	}
	if isDigits(stash) {
		stash = "stash@{" + stash + "}"
	}
	// The range contains the stash and its commits for the index and the untracked files. Pathspecs do not apply.
	return q.repository.ListHistory(workspace.History{Revisions: []string{stash + "^1.." + stash}, EachParent: true}, nil)
}

func (q patchQuery) listLog() ([]workspace.GitFile, error) {
	history := workspace.History{Revisions: q.revisions, EachParent: q.hasFlag("-m", "--first-parent", "--diff-merges")}
	if history.Revisions == nil {
		history.Revisions = []string{"HEAD"}
	}
	count, filtered := "", false
	for _, arg := range q.args {
		if arg.flag == nil {
			continue
		}
		switch name := arg.flag.Name; {
		case slices.Contains([]string{"--all", "--branches", "--tags", "--remotes", "--glob", "--not", "-g",
			"--walk-reflogs", "--boundary", "--no-replace-objects"}, name):
			return nil, errUnresolved
		case name == "-n":
			count = arg.text
		case isDigits(name[1:]):
			count = name[1:]
		case !slices.Contains(slices.Concat(patchFlags, summaryFlags, displayFlags), name):
			filtered = true
		}
	}
	switch walks := q.subcommand == "log" || q.subcommand == "whatchanged"; {
	case !walks && count == "":
		history.Flags = []string{"--no-walk"}
	case isDigits(count) && !filtered && q.subcommand != "whatchanged" &&
		(q.pathspecs != nil || q.doubleDashIndex < 0 && len(q.revisions) == len(q.listOperands())):
		history.Flags = []string{"--max-count=" + count}
		history.LimitByPath = true
	}
	return q.repository.ListHistory(history, q.pathspecs)
}

// listAllFiles lists the index and every commit that a ref, a reflog or one of revisions reaches.
func listAllFiles(repository *workspace.Repository, revisions, pathspecs []string) ([]workspace.GitFile, error) {
	history := workspace.History{Flags: []string{"--ignore-missing", "--all", "--reflog"}}
	for _, revision := range revisions {
		// Both ends of a range are included, so that it excludes nothing.
		for end := range strings.SplitSeq(strings.ReplaceAll(revision, "...", ".."), "..") {
			if commit, _, _ := strings.Cut(strings.TrimLeft(end, "^"), "^"); commit != "" &&
				!strings.Contains(commit, ":") {
				history.Revisions = append(history.Revisions, commit)
			}
		}
	}
	tracked, trackedErr := repository.ListTracked(pathspecs)
	committed, committedErr := repository.ListHistory(history, pathspecs)
	return append(tracked, committed...), errors.Join(trackedErr, committedErr)
}

// addSubmoduleSecretNeeds adds needs for the submodules among files, if the command recurses into them.
func (c *invocation) addSubmoduleSecretNeeds(repository *workspace.Repository, files []workspace.GitFile, recurses func(workspace.GitConfig) bool) {
	submodules := repository.ListSubmodules(files)
	if submodules == nil {
		return
	}
	if config, err := repository.ReadConfig(); err == nil && !recurses(config) {
		return
	}
	for _, submodule := range submodules {
		if c.consumeBudget(gitQueryCost) {
			inner, err := listAllFiles(submodule, nil, nil)
			c.addNeeds(submodule.BuildSecretNeeds(inner, err)...)
			c.addSubmoduleSecretNeeds(submodule, inner, func(workspace.GitConfig) bool { return true })
		}
	}
}

func (c *invocation) splitRevisions(operands []*argument) (revisions, paths []*argument) {
	for i, arg := range operands {
		isPath := i >= c.doubleDashIndex
		if c.doubleDashIndex < 0 {
			isPath = isExclusion(arg.text) || arg.isStatic() &&
				(c.fileExists(c.dir, arg.text) || strings.Contains(arg.text, "*") && !strings.ContainsAny(arg.text, ":{"))
		}
		if isPath || c.key[1] == "status" || c.key[1] == "commit" {
			paths = append(paths, arg)
		} else {
			revisions = append(revisions, arg)
		}
	}
	return revisions, paths
}

// isFileInCommit knows HEAD:a.txt from :/words and HEAD@{10:00}, which are commits.
func isFileInCommit(revision *argument) bool {
	commit, file, found := strings.Cut(revision.text, ":")
	return found && revision.isStatic() && !strings.HasPrefix(file, "/") &&
		strings.Count(commit, "{") == strings.Count(commit, "}")
}

// buildPathspecs returns paths for git to match, or nil for the whole repository if one of them is in doubt.
func (c *invocation) buildPathspecs(repository *workspace.Repository, paths []*argument) []string {
	var pathspecs []string
	for _, arg := range paths {
		if !arg.isStatic() || arg.glob != "" || arg.text == "" || c.hasFlag("--literal-pathspecs") ||
			!repository.Contains(arg.text) {
			return nil
		}
		pathspecs = append(pathspecs, arg.text)
	}
	if pathspecs != nil && !slices.ContainsFunc(pathspecs, func(text string) bool { return !isExclusion(text) }) {
		// Subcommands differ on what exclusions alone are subtracted from.
		pathspecs = append(pathspecs, ":/")
	}
	return pathspecs
}

func isExclusion(pathspec string) bool {
	return strings.HasPrefix(pathspec, ":!") || strings.HasPrefix(pathspec, ":^") ||
		strings.HasPrefix(pathspec, ":(exclude")
}
