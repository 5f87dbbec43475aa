package workspace

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// addWidths adds the wider widths to a plain need on path.
func (p *Workspace) addWidths(n need.Need, path string) need.Need {
	if !filepath.IsAbs(path) {
		return n
	}
	action, namespace := n.Action(), n.Capability.Resource.Namespace
	actions := []string{action}
	if !isMutation(action) {
		actions = []string{need.List, need.Read}
	}
	under := func(actions []string, dir string) kernel.Capability {
		return need.Under(actions, namespace, p.getResourcePath(namespace, dir)...)
	}
	directory := path
	if action == need.Delete || (action != need.List && n.Capability.Scope == kernel.Exact && !isDir(path)) {
		directory = filepath.Dir(path)
	}
	isSuggested := action != need.Delete

	switch own, ownName := p.findAgentDir(path); {
	case containsPath(p.Checkout, path) && (!isMutation(action) || !p.isInNestedWorktree(path)):
		if containsPath(p.Checkout, directory) && directory != p.Checkout {
			addWidth(&n, "folder", under(actions, directory), false)
		}
		addWidth(&n, "project", under(actions, p.Checkout), isSuggested)
	case namespace == need.Scratch:
		if root := p.findScratchRoot(path); len(directory) > len(root) {
			addWidth(&n, "folder", under(actions, directory), false)
		}
		addWidth(&n, "scratch", need.Under(listWorkingActions(action), namespace), !p.isWholeScratchRoot(action, path))
	case own != "":
		addWidth(&n, ownName, under(listWorkingActions(action), own), isSuggested)
	default:
		p.addOutsideWidths(&n, actions, path, directory)
	}
	return n
}

// addOutsideWidths adds the widths of a path that is in neither the checkout nor a working directory of the agent.
func (p *Workspace) addOutsideWidths(n *need.Need, actions []string, path, directory string) {
	action, namespace := n.Action(), n.Capability.Resource.Namespace
	isRead := !isMutation(action)
	type root struct {
		name, dir   string
		isSuggested bool
	}
	var roots []root
	packageDir, storeDir := p.findPackage(path)
	skillsDir, skillsName := p.findSkillsDir(path)
	worktree, repository := p.FindOtherWorktree(path), p.findRepositoryRoot(path)
	switch {
	case worktree != "":
		// A worktree that contains the caller's own checkout usually contains the other worktrees too.
		roots = []root{{"repository", worktree, action == need.Write && !containsPath(worktree, p.Checkout)}}
	case packageDir != "" || storeDir != "":
		roots = []root{{"package", packageDir, isRead}, {"packages", storeDir, isRead}}
	case repository != "":
		roots = []root{{"repository", repository, isRead || (action == need.Write && p.isSourceDir(repository))}}
	case skillsDir != "":
		roots = []root{{skillsName, skillsDir, isRead}}
	}
	roots = slices.DeleteFunc(roots, func(r root) bool { return r.dir == "" })

	if !p.isHomeOrAbove(directory) && (len(roots) == 0 || (directory != roots[0].dir && containsPath(roots[0].dir, directory))) {
		// An approval of seeing a directory's names is not an approval of reading its files.
		directoryActions := actions
		if action == need.List {
			directoryActions = []string{need.List}
		}
		isSuggested := isRead && !p.isPersonalDir(directory)
		// A name with no extension may be a new directory, whose siblings are unrelated projects.
		if action == need.Write && len(roots) == 0 && n.Capability.Scope == kernel.Exact && filepath.Ext(path) != "" {
			isSuggested = filepath.Dir(directory) != p.Home && p.isSourceDir(directory)
		}
		addWidth(n, "folder", need.Under(directoryActions, namespace, p.getResourcePath(namespace, directory)...), isSuggested)
	}
	for _, r := range roots {
		addWidth(n, r.name, need.Under(actions, namespace, p.getResourcePath(namespace, r.dir)...), r.isSuggested)
	}
}

// addWidth adds a width, unless it is no wider than the last.
func addWidth(n *need.Need, name string, c kernel.Capability, suggest bool) {
	last := n.Widths()[len(n.Wider)].Capability
	if !last.Within(c, kernel.Address{}) {
		return
	}
	if !c.Within(last, kernel.Address{}) {
		n.Wider = append(n.Wider, need.Width{Name: name, Capability: c})
	}
	if suggest {
		n.Suggested = len(n.Wider)
	}
}

// listWorkingActions are what an approval covers in a directory that is there for the agent to work in.
func listWorkingActions(action string) []string {
	switch action {
	case need.Write:
		return []string{need.List, need.Read, need.Write}
	case need.Delete:
		return []string{need.List, need.Read, need.Write, need.Delete}
	}
	return []string{need.List, need.Read}
}

// findScratchRoot returns the temporary directory that contains path, if one does.
func (p *Workspace) findScratchRoot(path string) string {
	for _, root := range []string{"/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp"} {
		if containsPath(root, path) {
			return root
		}
	}
	if root := matchPrefix("/", path, "var/folders/*/*/T", "private/var/folders/*/*/T"); root != "" {
		return root
	}
	if containsPath(p.tempDir, path) && !p.containsHome(p.tempDir) {
		return p.tempDir
	}
	return ""
}

// isWholeScratchRoot reports whether action deletes a temporary directory itself, or entries of it by a pattern
// that has no literal prefix. Such a deletion includes the files of other programs.
func (p *Workspace) isWholeScratchRoot(action, path string) bool {
	rel, ok := cutRoot(p.findScratchRoot(path), path)
	return action == need.Delete && ok && (rel == "." || strings.IndexAny(strings.TrimPrefix(rel, "."), "*?[") == 0)
}

// isScratch leaves out what only happens to lie in a temporary directory: the home directory,
// the project's checkouts, and the directories above them.
func (p *Workspace) isScratch(path string) bool {
	root := p.findScratchRoot(path)
	if root == "" {
		return false
	}
	for _, excludedDir := range []string{p.Home, p.Checkout, p.Project} {
		if containsPathFold(root, excludedDir) && excludedDir != root && (containsPathFold(excludedDir, path) || containsPathFold(path, excludedDir)) {
			return false
		}
	}
	other := p.findCheckout(path)
	return other == "" || p.findProject(other) != p.Project
}
