package function

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall/internal/workspace"
	"github.com/precedent/precedent/toolcall/need"
)

// maxPathComponents leaves room in a capability for the arguments around a path.
const maxPathComponents = 40

// pathMetacharacters make a path a possible URL, glob or command.
const pathMetacharacters = "?#%*$:;|&\\\n"

type pathArgument struct {
	*value
	words []string // of its key
	depth int
}

// getSinglePath returns the call's one path, if a width can offer its directory.
func (a *arguments) getSinglePath() *value {
	if len(a.paths) != 1 || a.paths[0].depth != 1 || a.paths[0].key == "" || a.paths[0].pathComponents == nil || a.paths[0].free {
		return nil
	}
	return a.paths[0].value
}

// listDirectories returns the call's own directory, then any that its arguments name.
func (a *arguments) listDirectories(p *workspace.Workspace) []string {
	dirs := []string{p.Cwd}
	if at := slices.IndexFunc(a.paths, pathArgument.isDirectory); at >= 0 {
		dirs = append(dirs, p.Resolve(p.Cwd, toLocalPath(p, a.paths[at].text)))
	}
	return dirs
}

// findWorkingDir returns where the call's commands would run.
func (a *arguments) findWorkingDir(p *workspace.Workspace) string {
	at := slices.IndexFunc(a.paths, func(arg pathArgument) bool { return workingKeys.hasAny(arg.words) })
	if at < 0 {
		at = slices.IndexFunc(a.paths, func(arg pathArgument) bool { return arg.isDirectory() && !outputKeys.hasAny(arg.words) })
	}
	if at < 0 {
		return p.Cwd
	}
	return p.Resolve(p.Cwd, toLocalPath(p, a.paths[at].text))
}

// resolvePaths rewrites each path as where it leads, and returns the needs of the guarded files among them, and of the others.
func (t *tool) resolvePaths(p *workspace.Workspace, args *arguments) (guarded, ordinary []need.Need) {
	dirs, seen := args.listDirectories(p), map[string]bool{}
	for _, arg := range args.paths {
		from := dirs
		if arg.isDirectory() {
			from = dirs[:1]
		}
		// A directory beside other paths, or one to work in, is only where things are.
		tree := t.isRecursive(arg) && (!arg.isDirectory() || len(args.paths) == 1 && !t.runs)
		needs := buildPathNeeds(p, t.inferActions(arg), from, toLocalPath(p, arg.text), tree)
		for _, n := range needs {
			switch literal := need.Format(n.Capability); {
			case !need.IsGuarded(n.Action()):
				ordinary = append(ordinary, need.Need{Capability: n.Capability, Aliases: n.Aliases, IndirectNeeds: n.IndirectNeeds})
			case !seen[literal]:
				seen[literal] = true
				guarded = append(guarded, n)
			}
		}
		t.resolveValue(p, arg.value, t.reads && !args.hasSideEffects && t.isInputPath(arg, args))
		// From the directory in another argument, the path may resolve outside the project.
		arg.isProjectFile = arg.isProjectFile && !slices.ContainsFunc(needs, isOutsideProject)
	}
	return guarded, ordinary
}

func isOutsideProject(n need.Need) bool { return n.Capability.Resource.Namespace != need.Project }

func (a pathArgument) isDirectory() bool {
	return directoryKeys.hasAny(a.words) || slices.Contains(a.words, "repo")
}

// buildPathNeeds tries each way in which a server could read the path.
func buildPathNeeds(p *workspace.Workspace, actions, dirs []string, path string, tree bool) (needs []need.Need) {
	for _, dir := range dirs {
		variants := []string{path, filepath.Clean(path), filepath.Clean(strings.ReplaceAll(strings.TrimSpace(path), `\`, "/"))}
		if strings.ContainsAny(path, "*?[") {
			matches, _ := p.Glob(dir, path)
			variants = append(variants, matches...)
		}
		for _, variant := range slices.Compact(variants) {
			for _, action := range actions {
				// With no directory to start from there is no tree to look through.
				needs = append(needs, p.BuildNeeds(action, dir, variant, tree && (dir != "" || filepath.IsAbs(variant)))...)
			}
		}
	}
	return needs
}

func (t *tool) isRecursive(arg pathArgument) bool {
	walks := func(t *tool) bool { return slices.ContainsFunc(t.words, treeVerbs.has) }
	// In the payload of something that is run, / is the route of a request and not the whole disk.
	isRoute := arg.text == "/" && arg.depth > 1 && !slices.ContainsFunc(t.operations, walks)
	return t.removes || walks(t) || t.runs && !isRoute
}

// inferActions guesses what the tool does to a path. In doubt it both reads and writes.
func (t *tool) inferActions(arg pathArgument) []string {
	switch reads := t.reads || readingVerbs.has(t.verb) && !slices.ContainsFunc(t.words, actingVerbs.has); {
	case outputKeys.hasAny(arg.words):
		return []string{need.Write}
	case t.reads && slices.ContainsFunc(t.words, listingVerbs.has) && !slices.Contains(t.words, "content"):
		return []string{need.List}
	case reads || t.verb == "upload" || t.verb == "send":
		return []string{need.Read}
	case t.removes:
		return []string{need.Delete}
	case t.writesFile && len(arg.words) > 0 && arg.depth == 1 && t.aboutFiles && !pathKeysOfFileTools.hasAny(arg.words):
		return []string{need.Write}
	}
	return []string{need.Read, need.Write}
}

// toLocalPath reads a file: URL, and expands the home directory.
func toLocalPath(p *workspace.Workspace, text string) string {
	if u, err := url.Parse(text); err == nil && u.Scheme == "file" {
		text = u.Path + u.Opaque
	}
	if rest, found := strings.CutPrefix(text, "$HOME"); found {
		text = "~" + rest
	}
	return p.ExpandHome(text)
}

// resolveValue leaves alone what may be more than a path, since cleaning "/drop?x=/../list" would make it another.
// With isRead, a path in another worktree of the project is relative to that worktree.
func (t *tool) resolveValue(p *workspace.Workspace, v *value, isRead bool) {
	v.isProjectFile = isProjectFileURL(p, v.text)
	text := p.ExpandHome(v.text)
	if strings.ContainsAny(filepath.ToSlash(text[len(filepath.VolumeName(text)):]), pathMetacharacters) ||
		strings.Contains(text, " ") && strings.Contains(text, "..") || redact.Text(text) != text {
		return
	}
	resolved := p.Resolve(p.Cwd, text)
	if resolved != p.Resolve(p.Cwd, filepath.Clean(text)) {
		return // some servers take ".." before a link, and some after
	}
	if dir, name := filepath.Split(text); name != "" && name != ".." && (t.removes || t.verb == "move" || t.verb == "rename") {
		resolved = filepath.Join(p.Resolve(p.Cwd, dir+"."), name) // a link, and not what it points to
	}
	rel, inside := p.RelativePath(resolved)
	if isRead && !inside {
		rel, inside = resolveInOtherWorktree(p, resolved)
	}
	var steps []string
	if inside {
		v.text = "./" + rel
		steps = []string{"."}
	} else if v.text = filepath.ToSlash(resolved); strings.HasPrefix(v.text, "/") {
		steps = []string{"/"}
	}
	for name := range strings.SplitSeq(v.text, "/") {
		if name != "" && name != "." {
			steps = append(steps, name)
		}
	}
	if len(steps) <= maxPathComponents && !slices.Contains(steps, "..") {
		v.pathComponents = steps
		v.isProjectFile = len(steps) > 0 && steps[0] == "."
	}
}

// resolveInOtherWorktree returns a resolved path relative to the other worktree of the project that contains it.
func resolveInOtherWorktree(p *workspace.Workspace, resolved string) (rel string, ok bool) {
	worktree := p.FindOtherWorktree(resolved)
	if worktree == "" {
		return "", false
	}
	rel, err := filepath.Rel(worktree, resolved)
	return filepath.ToSlash(rel), err == nil
}
