package shell

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/internal/weburl"
	"github.com/precedent/precedent/toolcall/internal/workspace"
	"github.com/precedent/precedent/toolcall/need"
)

// diskChanges records how earlier parts of the command may have changed the file system.
type diskChanges struct {
	wrote bool
	// removed is set once a directory may be gone, as after any program of which little is known.
	removed bool
	// createdFlagName is set by a file whose name a glob would turn into a flag.
	createdFlagName bool
	// createdSplitName is set by a file whose name xargs would not pass on whole.
	createdSplitName bool
	// head is the last change of branch, and tagged is set once a tag may have been made.
	head   head
	tagged bool
}

// A link is one that the command itself makes or moves.
type link struct {
	name, target string
	command      []string
}

// maxSiblings is how many files of one directory are read by name before the need is for the directory.
const maxSiblings = 32

// newShallowOptions makes a need on a tree without looking through it.
func newShallowOptions() *workspace.TreeOptions {
	return &workspace.TreeOptions{Exclude: []string{"*"}}
}

// addFileNeed records action on file, or on the tree at file if tree is not nil.
func (w *walker) addFileNeed(action, dir string, file word, tree *workspace.TreeOptions) {
	reads := action == need.Read || action == need.List
	if file.unknown || (file.placeholder && !reads) || (dir == "" && !filepath.IsAbs(file.text)) {
		w.addOpaqueNeed(file.text)
		return
	}
	if file.text == "" || file.text == substitutedFile || !w.consumeBudget(1) {
		return
	}
	if file.glob != "" {
		w.addFileNeed(action, dir, word{text: file.glob, placeholder: file.placeholder}, tree)
	}
	if file.within != nil && tree == nil {
		tree = file.within
	} else if file.within != nil {
		tree = &workspace.TreeOptions{FollowSymlinks: tree.FollowSymlinks || file.within.FollowSymlinks}
	}
	needs := w.buildFileNeeds(action, dir, file.text, tree)
	if reads && tree == nil && len(needs) == 1 && needs[0].Action() == action && needs[0].Aliases == nil {
		directory := filepath.Dir(w.place.Resolve(dir, file.text))
		w.readCountByDir[directory]++
		if w.readCountByDir[directory] > maxSiblings {
			needs = w.buildFileNeeds(action, "", directory, newShallowOptions())
		}
	}
	for i := range needs {
		// The need is for the whole tree, and the person sees only some of it deleted.
		if file.within != nil && action == need.Delete {
			needs[i].Suggested = need.Once
		}
	}
	w.addNeeds(needs...)
	if !reads && len(needs) > 0 {
		w.disk.wrote = true
		w.disk.removed = w.disk.removed || action == need.Delete
		w.disk.createdFlagName = w.disk.createdFlagName || strings.Contains("/"+file.text, "/-")
		w.disk.createdSplitName = w.disk.createdSplitName ||
			(action != need.Delete && strings.ContainsAny(file.text, xargsSyntax))
	}
}

func (w *walker) buildFileNeeds(action, dir, path string, tree *workspace.TreeOptions) []need.Need {
	delete(w.unusedMatches, path)
	paths := []string{path}
	for _, l := range w.links {
		if rest, ok := strings.CutPrefix(w.place.Resolve(dir, path)+"/", l.name+"/"); ok && l.target != "" &&
			(rest != "" || action != need.Delete) {
			paths = append(paths, filepath.Join(l.target, rest))
		}
	}
	var needs []need.Need
	for _, path := range paths {
		if tree == nil {
			needs = append(needs, w.place.BuildNeeds(action, dir, path, false)...)
		} else {
			needs = append(needs, w.place.BuildTreeNeeds(action, dir, path, *tree)...)
		}
	}
	return needs
}

// addGlobListNeeds adds needs for the names outside the project that a glob reveals, as in echo ~/*.
func (w *walker) addGlobListNeeds() {
	listed := map[[2]string]bool{}
	for _, match := range slices.Sorted(maps.Keys(w.unusedMatches)) {
		dir := w.unusedMatches[match]
		directory, _ := filepath.Split(strings.TrimRight(match, "/"))
		if key := [2]string{dir, directory}; !listed[key] {
			listed[key] = true
			if _, inside := w.place.RelativePath(w.place.Resolve(dir, directory+".")); !inside {
				w.addFileNeed(need.List, dir, newLiteral(directory+"."), nil)
			}
		}
	}
}

func (w *walker) recordWrittenFile(dir string, file word) {
	if file.isStatic() && file.text != "/dev/null" {
		w.written[w.place.Resolve(dir, file.text)] = true
	}
}

// markOpaqueIfWritten takes a script that the command itself wrote for inline code, which is what the person read.
func (c *invocation) markOpaqueIfWritten(script string) {
	if len(c.written) > 0 && c.written[c.place.Resolve(c.dir, script)] {
		c.addOpaqueNeed(formatCommand(c.words))
	}
}

// markOpaqueIfGlobMatchesFlag makes a command opaque if one of its globs could turn a file that it makes into a flag.
func (w *walker) markOpaqueIfGlobMatchesFlag() {
	if w.globbed && w.disk.createdFlagName {
		w.addOpaqueNeed(w.script)
	}
}

// markOpaqueIfLinked makes a command opaque if it does anything beside making a link, since
// a pipeline, a loop or a glob can lead through one in ways that are not followed.
func (w *walker) markOpaqueIfLinked() {
	for _, l := range w.links {
		for _, n := range w.needs {
			if n.Action() != need.List && !slices.ContainsFunc(n.Commands(), func(c []string) bool {
				return slices.Equal(c, l.command)
			}) {
				w.addOpaqueNeed(strings.Join(l.command, " "))
				return
			}
		}
	}
}

// addFileNeedIfGuarded is for an argument that may or may not name a file or an address. What a
// program does with the project's ordinary files is covered by running it; anything else needs its own cover.
// It reports whether the argument had such a need.
func (w *walker) addFileNeedIfGuarded(action, dir string, arg word) (guarded bool) {
	if arg.within != nil || (arg.placeholder && action != need.Read) {
		w.addFileNeed(action, dir, arg, nil)
		return true
	}
	if arg.unknown || len(arg.text) > 4096 || strings.Contains(arg.text, "\n") {
		return false
	}
	if i := strings.Index(arg.text, "://"); i >= 0 {
		scheme := strings.LastIndexAny(arg.text[:i], "=+@ ") + 1
		if n, ok := weburl.Need(need.Fetch, arg.text[scheme:]); ok {
			w.addNeeds(n)
		} else if arg.text[scheme:i] == "file" {
			w.addFileNeed(action, dir, newLiteral(arg.text[i+len("://"):]), nil)
		}
		return true
	}
	for _, path := range findPossiblePaths(arg.text) {
		path = w.place.ExpandHome(path)
		if (dir == "" && !filepath.IsAbs(path)) || path == substitutedFile || !w.consumeBudget(1) {
			continue
		}
		for _, n := range w.buildFileNeeds(action, dir, path, nil) {
			_, inside := w.place.RelativePath(w.place.Resolve(dir, path))
			if n.Action() != action || (!inside && (isPathLike(path) || w.fileExists(dir, path))) {
				guarded = true
				w.addNeeds(n)
			}
		}
	}
	return guarded
}

// findPossiblePaths finds the paths in forms such as --file=PATH, -IPATH, @PATH, REV:PATH and PATH:MOUNT.
func findPossiblePaths(text string) []string {
	paths := strings.FieldsFunc(text, func(r rune) bool { return r == '=' || r == ':' || r == ',' })
	if len(paths) > 8 {
		paths = paths[:8]
	}
	for i, path := range paths {
		if len(path) > 2 && path[0] == '-' && strings.ContainsAny(path[2:3], "/.~") {
			path = path[2:]
		}
		paths[i] = strings.TrimPrefix(path, "@")
	}
	if len(paths) > 1 && strings.Contains(text, "/..") {
		paths = append(paths, text)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" || path[0] == '-' })
}

func isPathLike(text string) bool {
	return text == "." || text == ".." || filepath.IsAbs(text) || strings.HasPrefix(text, "./") ||
		strings.HasPrefix(text, "../") || strings.Contains(text, "/..")
}

func (w *walker) fileExists(dir, path string) bool {
	_, err := os.Lstat(w.place.Resolve(dir, path))
	return err == nil && path != ""
}

func (w *walker) isDir(dir, path string) bool {
	info, err := os.Stat(w.place.Resolve(dir, path))
	return err == nil && info.IsDir()
}

// normalizePath returns the canonical form of path: from the checkout if it is inside, else from the root.
func (w *walker) normalizePath(dir, path string) string {
	resolved := w.place.Resolve(dir, path)
	switch rel, inside := w.place.RelativePath(resolved); {
	case !filepath.IsAbs(resolved):
		return "?/" + path
	case !inside:
		return resolved
	case rel == ".":
		return rel
	default:
		return "./" + rel
	}
}

// findProjectRoot returns the checkout that the command runs in, or "" if it runs outside the project. Another
// worktree counts as the project, except for a command that is destructive, privileged or opaque.
func (c *invocation) findProjectRoot() string {
	directory := c.place.Resolve(c.dir, ".")
	if _, inside := c.place.RelativePath(directory); inside {
		return c.place.Checkout
	}
	if c.effect == table.Destructive || c.effect == table.Privileged || c.effect == table.Opaque {
		return ""
	}
	return c.place.FindOtherWorktree(directory)
}

// normalizeProjectPath is [walker.normalizePath] from the command's directory, relative to the worktree that it runs in.
func (c *invocation) normalizeProjectPath(path string) string {
	root := c.findProjectRoot()
	if root == "" || root == c.place.Checkout {
		return c.normalizePath(c.dir, path)
	}
	resolved := c.place.Resolve(c.dir, path)
	rel, err := filepath.Rel(root, resolved)
	switch {
	case err != nil || c.place.FindOtherWorktree(resolved) != root:
		return resolved
	case rel == ".":
		return rel
	}
	return "./" + filepath.ToSlash(rel)
}

func buildShellSubtree(action string, path []string) kernel.Capability {
	return need.Under([]string{action}, need.Shell, path...)
}
