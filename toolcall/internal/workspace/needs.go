package workspace

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// BuildNeeds returns what it takes to list, read, write or delete a path from dir, and with
// tree all that lies below it. An empty dir is an unknown one: a relative path then
// matches only itself. Deleting a symbolic link is about the link.
func (p *Workspace) BuildNeeds(action, dir, path string, tree bool) []need.Need {
	if tree {
		return p.BuildTreeNeeds(action, dir, path, TreeOptions{})
	}
	if p.isRemote {
		return p.buildTargetNeeds(action, target{path: toRemotePath(dir, path)}, kernel.Exact)
	}
	return p.buildTargetNeeds(action, p.resolve(dir, path, action != need.Delete), kernel.Exact)
}

func (p *Workspace) buildTargetNeeds(action string, t target, scope kernel.Scope) []need.Need {
	if isStream(action, t.path) {
		return nil
	}
	aliases := p.listAliases(t)
	k := p.classifyPath(t.path)
	for _, alias := range aliases {
		k |= p.classifyPath(alias)
	}
	var needs []need.Need
	for _, guarded := range k.listGuardedActions(action) {
		needs = append(needs, p.newExactNeed(guarded, t.path, scope))
	}
	if needs == nil {
		needs = append(needs, p.buildPlainNeed(action, t.path, scope))
	}
	if needs[0].Capability.Resource.Namespace == need.Scratch && p.isWholeScratchRoot(action, t.path) {
		// The width for deleting temporary files does not contain this second need.
		outside := need.Need{Capability: needs[0].Capability}
		outside.Capability.Resource.Namespace = need.Files
		needs = append(needs, outside)
	}
	for i := range needs {
		for _, alias := range aliases {
			needs[i].Aliases = append(needs[i].Aliases, encodeSegments(splitPath(alias)))
		}
	}
	// Some writers replace a link instead of following it, and this one is not the project's.
	if action == need.Write && t.lastLink != "" && !containsPath(p.Checkout, t.lastLink) {
		needs = append(needs, p.buildTargetNeeds(action, target{path: t.lastLink}, kernel.Exact)...)
	}
	return needs
}

// newExactNeed returns a need that has no wider width.
func (p *Workspace) newExactNeed(action, path string, scope kernel.Scope) need.Need {
	namespace := p.getNamespace(action, path)
	c := need.Exactly(action, namespace, p.getResourcePath(namespace, path)...)
	c.Scope = scope
	return need.Need{Capability: c}
}

func (p *Workspace) getNamespace(action, path string) string {
	switch {
	case !containsPath(p.Checkout, path):
		if p.isScratch(path) {
			return need.Scratch
		}
		return need.Files
	case p.options.Absolute, isMutation(action) && p.isInNestedWorktree(path):
		return need.Files
	}
	return need.Project
}

func (p *Workspace) getResourcePath(namespace, path string) []string {
	switch {
	case namespace == need.Project:
		return encodeSegments(splitPath(strings.TrimPrefix(path, p.Checkout)))
	case !filepath.IsAbs(path):
		// No absolute path starts with this name.
		return encodeSegments(append([]string{"."}, splitPath(path)...))
	}
	return encodeSegments(splitPath(path))
}

// encodeSegments masks a secret in a name, and keeps two such names apart.
func encodeSegments(names []string) []string {
	path := need.Path(names...)
	for i := range path {
		name := names[i]
		if i == len(path)-1 {
			name = strings.Join(names[i:], "/")
		}
		if display := redact.Text(name); display != name {
			path[i] = need.NewHashedSegment(display, name)
		}
	}
	return path
}

func isMutation(action string) bool {
	return action != need.List && action != need.Read && action != need.ReadSecret
}

// isStream reports whether the access touches no file. Writing to standard input is not
// one of these: on Linux it would open for writing a file that was only redirected in.
func isStream(action, path string) bool {
	sources := []string{"/dev/null", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0", "/dev/zero", "/dev/random", "/dev/urandom"}
	sinks := []string{"/dev/null", "/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2", "/proc/self/fd/1", "/proc/self/fd/2"}
	if isMutation(action) {
		return action == need.Write && slices.Contains(sinks, path)
	}
	return slices.Contains(sources, path)
}
