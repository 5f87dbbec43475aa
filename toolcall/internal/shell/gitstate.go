package shell

import (
	"errors"
	"slices"
	"strings"

	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/internal/workspace"
	"github.com/precedent/precedent/toolcall/need"
)

// ranCommand reports whether an earlier command that does more than read matches.
func (c *invocation) ranCommand(matches func(command []string) bool) bool {
	return slices.ContainsFunc(c.needs, func(n need.Need) bool {
		return n.Capability.Resource.Namespace == need.Shell && slices.ContainsFunc(n.Commands(), matches)
	})
}

// ranGit reports whether an earlier command is one of these subcommands of git.
func (c *invocation) ranGit(subcommands ...string) bool {
	return c.ranCommand(func(command []string) bool {
		return len(command) > 1 && command[0] == "git" && slices.Contains(subcommands, command[1])
	})
}

// mayHaveMovedRefs reports whether an earlier command may have changed what a revision or the index contains.
func (c *invocation) mayHaveMovedRefs() bool {
	return c.disk.head != head{} || c.ranGit(
		"am", "apply", "bisect", "branch", "checkout", "cherry-pick", "commit", "fetch", "merge", "mv", "pull", "read-tree",
		"rebase", "replace", "reset", "restore", "revert", "rm", "sparse-checkout", "stash", "tag", "update-index",
		"update-ref")
}

// mayHaveChangedIgnores reports whether an earlier command may have changed a .gitignore file.
func (c *invocation) mayHaveChangedIgnores() bool {
	writesIgnoreFile := slices.ContainsFunc(c.needs, func(n need.Need) bool {
		return (n.Action() == need.Write || n.Action() == need.Delete) &&
			slices.Contains(n.Capability.Resource.Path, ".gitignore")
	})
	return writesIgnoreFile || c.ranCommand(func(command []string) bool {
		// A new branch with no start point keeps the working tree.
		switches := len(command) > 1 && command[0] == "git" && (command[1] == "checkout" || command[1] == "switch")
		creates := slices.Contains(command, "-b") || slices.Contains(command, "-c")
		return switches && (!creates || len(slices.DeleteFunc(slices.Clone(command), func(word string) bool {
			return strings.HasPrefix(word, "-")
		})) > 3 && !slices.Contains(command, "-C"))
	})
}

// addStagedSecretNeeds adds needs for the secrets that a command copies from the working tree into the repository.
func (c *invocation) addStagedSecretNeeds(subcommand string, operands []*argument) {
	var untracked, ignored bool
	switch subcommand {
	case "add", "stage":
		if c.hasFlag("-n") || len(operands) == 0 && !c.hasFlag("-A", "-u", "-p", "--renormalize") &&
			!c.hasFlagClass(table.UnknownFlag) {
			return
		}
		untracked = !c.hasFlag("-u", "-p")
		ignored = c.hasFlag("-f")
	case "commit":
		if !c.hasFlag("-a") && len(operands) == 0 && !c.hasFlagClass(table.UnknownFlag) {
			return
		}
	case "stash", "stash push", "stash save":
		// A stash of tracked files alone stays local, and any patch of it is checked when it is printed.
		untracked = true
		ignored = c.hasFlag("-a")
		if !c.hasFlag("-u", "-a") {
			return
		}
		if subcommand == "stash save" {
			operands = nil
		}
	default:
		return
	}
	namesOnlyFiles := len(operands) > 0 && !slices.ContainsFunc(operands, func(a *argument) bool {
		return !a.isStatic() || !c.fileExists(c.dir, a.text) || c.isDir(c.dir, a.text) ||
			strings.ContainsAny(a.text, `*?[:\`)
	})
	if c.dir == "" || c.isHelpRequest() || namesOnlyFiles && !c.hasFlag("-a") || !c.consumeBudget(gitQueryCost) {
		return
	}
	repository := c.place.FindRepository(c.dir)
	if repository == nil {
		// An earlier git init may create the repository.
		for _, n := range c.place.BuildTreeReadNeeds(c.dir, ".", workspace.TreeOptions{}) {
			if n.Action() == need.ReadSecret && c.ranGit("init") {
				c.addNeeds(n)
			}
		}
		return
	}
	pathspecs := c.buildPathspecs(repository, operands)
	listTracked := repository.ListModified
	if c.hasFlag("--renormalize") {
		listTracked = repository.ListTracked
	}
	files, err := listTracked(pathspecs)
	if untracked {
		others, othersErr := repository.ListUntracked(pathspecs, ignored || c.mayHaveChangedIgnores())
		files = append(files, others...)
		err = errors.Join(err, othersErr)
	}
	// Staging a deletion copies nothing.
	files = slices.DeleteFunc(files, func(file workspace.GitFile) bool { return !file.IsOnDisk() })
	c.addNeeds(repository.BuildSecretNeeds(files, err)...)
}

// analyzeGitGrep adds needs for the secrets in the revisions and submodules that git grep searches.
func (c *invocation) analyzeGitGrep(operands []*argument) {
	c.tree.TrackedOnly = !c.hasFlag("--untracked", "--no-index")
	repository := c.place.FindRepository(c.dir)
	var revisions, paths []*argument
	for i, arg := range operands {
		switch {
		case arg.roles.Has(table.Pattern):
		case arg.isStatic() && !c.fileExists(c.dir, arg.text) &&
			(c.doubleDashIndex < 0 && !strings.ContainsAny(arg.text, "*?[") && !isExclusion(arg.text) ||
				i < c.doubleDashIndex):
			arg.roles = table.Roles{table.Path}
			revisions = append(revisions, arg)
		default:
			paths = append(paths, arg)
			c.unresolved = c.unresolved || arg.placeholder && !c.fileExists(c.dir, arg.text)
		}
	}
	patterns := slices.DeleteFunc(slices.Clone(paths), func(a *argument) bool {
		return !a.isStatic() || c.fileExists(c.dir, a.text)
	})
	for _, pattern := range patterns {
		pattern.roles = table.Roles{table.Path}
	}
	if len(patterns) > 0 || revisions != nil {
		tree := newShallowOptions()
		if repository == nil || !c.tree.TrackedOnly {
			tree = &c.tree
		}
		c.addFileNeed(need.Read, c.dir, newLiteral("."), tree)
	}
	if repository == nil || !c.tree.TrackedOnly || !c.consumeBudget(gitQueryCost) {
		return
	}
	pathspecs := c.buildPathspecs(repository, paths)
	if paths == nil {
		pathspecs = []string{"."}
	}
	files, err := repository.ListTracked(pathspecs)
	for _, revision := range revisions {
		listed, listErr := repository.ListRevision(revision.text, pathspecs)
		if listErr != nil || strings.Contains(revision.text, ":") || c.mayHaveMovedRefs() {
			listed, listErr = listAllFiles(repository, []string{revision.text}, nil)
		}
		files = append(files, listed...)
		err = errors.Join(err, listErr)
	}
	c.addNeeds(repository.BuildSecretNeeds(files, err)...)
	c.addSubmoduleSecretNeeds(repository, files, func(config workspace.GitConfig) bool {
		return config.IsTrue("submodule.recurse") || c.hasFlagClass(table.UnknownFlag)
	})
}

// analyzeObjectIDs asks about a blob that is named by its id, since no path says whether it is a secret.
func (c *invocation) analyzeObjectIDs(operands []*argument) {
	var ids []string
	for _, arg := range operands {
		id, _, _ := strings.Cut(arg.text, "^{")
		if len(id) >= 4 && strings.Trim(id, "0123456789abcdefABCDEF") == "" {
			ids = append(ids, id)
		}
	}
	repository := c.place.FindRepository(c.dir)
	if ids == nil || repository == nil || c.key[1] == "cat-file" && c.hasFlag("-t", "-s", "-e") {
		return
	}
	if isBlob, err := repository.HasAnyBlob(ids); isBlob || err != nil {
		c.addNeeds(repository.BuildSecretNeeds(nil, errUnresolved)...)
	}
}
