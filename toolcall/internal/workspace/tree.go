package workspace

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

const (
	// maxTreeEntries bounds the search for guarded files in one call.
	maxTreeEntries = 1_000_000
	// tooLargeMarker ends the path of the need that says why a whole tree is taken as guarded.
	tooLargeMarker = "(too large to check)"
	// maxEntries bounds the directory entries that one call's globs read, past the first freeEntries of each.
	maxEntries        = 200_000
	minEntriesPerGlob = 1_000
	// maxGuardedFiles is how many guarded files are named before the whole tree is taken as guarded.
	maxGuardedFiles = 16
	// maxBraces bounds a glob, since each pair multiplies the work.
	maxBraces = 4
)

// TreeOptions say which files of a tree a program skips. The zero value reaches them all.
type TreeOptions struct {
	// SkipHidden skips names that start with a dot.
	SkipHidden bool
	// Gitignore skips what the repository's ignore files list.
	Gitignore bool
	// TrackedOnly reaches only the files in git's index.
	TrackedOnly bool
	// FollowSymlinks follows the links inside the tree too.
	FollowSymlinks bool
	// Include, if it is not empty, reaches only files that match. As in ripgrep, a match beats
	// SkipHidden and Gitignore. A glob with no slash is for a file's name; braces and ** work.
	Include []string
	// Exclude skips the files and directories that match, unless Include matches too.
	// A glob that ends in a slash is for directories only.
	Exclude []string
	// ExcludeFiles skips the files whose names match, and no directory.
	ExcludeFiles []string
}

// BuildTreeReadNeeds returns the needs of reading a tree's contents, and the secrets that this would plainly reach.
func (p *Workspace) BuildTreeReadNeeds(dir, path string, o TreeOptions) []need.Need {
	return p.BuildTreeNeeds(need.Read, dir, path, o)
}

// BuildTreeNeeds returns the needs of an action on a tree, and on the guarded files that it would reach.
// If the tree is too large to look through, it is taken to contain some.
func (p *Workspace) BuildTreeNeeds(action, dir, path string, o TreeOptions) []need.Need {
	t := p.resolve(dir, path, action != need.Delete)
	if info, err := os.Lstat(t.path); err == nil && !info.IsDir() && filepath.IsAbs(t.path) {
		return p.buildTargetNeeds(action, t, kernel.Exact)
	}
	w := walk{Workspace: p, TreeOptions: o, action: action, fromCwd: t.path == dir && !o.FollowSymlinks, seen: map[string]bool{}}
	w.walkTree(t)
	if w.isIncomplete {
		for _, guarded := range (secretKind | settingsKind).listGuardedActions(action) {
			w.needs = append(w.needs, p.newExactNeed(guarded, t.path, kernel.Descendants))
			if w.overLimit {
				w.needs = append(w.needs, p.newExactNeed(guarded, filepath.Join(t.path, tooLargeMarker), kernel.Exact))
			}
		}
	}
	return w.needs
}

type walk struct {
	*Workspace
	TreeOptions
	action string
	// fromCwd says that the tree is the directory that the program runs in.
	fromCwd bool

	needs        []need.Need
	seen         map[string]bool
	guardedCount int
	isIncomplete bool
	// overLimit says that the size of the tree left the walk unfinished.
	overLimit bool
}

func (w *walk) walkTree(t target) {
	if w.seen[t.path] {
		return
	}
	w.seen[t.path] = true
	own := w.buildTargetNeeds(w.action, t, kernel.Descendants)
	w.needs = append(w.needs, own...)
	if t.path != w.Checkout && containsPath(t.path, w.Checkout) {
		// What was refused in the project must apply from above it too.
		w.needs = append(w.needs, w.buildTargetNeeds(w.action, target{path: w.Checkout}, kernel.Descendants)...)
	}
	if w.action == need.List && !w.FollowSymlinks {
		return
	}
	if !filepath.IsAbs(t.path) {
		w.isIncomplete = true
		return
	}
	if w.stateDir != t.path && containsPathFold(t.path, w.stateDir) && w.action != need.List && w.reachesState(t.path) {
		w.needs = append(w.needs, w.newExactNeed(need.TouchState, w.stateDir, kernel.Descendants))
	}
	if len(own) == 0 || (own[0].Action() != w.action && own[0].Action() != need.WriteSettings) {
		return
	}
	if w.TrackedOnly && w.findTracked(t.path) {
		return
	}
	var ignored ignoreSet
	if w.Gitignore {
		ignored = w.loadInheritedIgnores(t.path)
	}
	w.walkDir(t.path, "", ignored)
}

// reachesState does not depend on the walk, which may stop early, or on whether the state exists yet.
func (w *walk) reachesState(root string) bool {
	parts := splitPath(w.stateDir)[len(splitPath(root)):]
	hidden := slices.ContainsFunc(parts, func(name string) bool { return name[0] == '.' })
	return !w.TrackedOnly && (!w.SkipHidden || !hidden || len(w.Include) > 0)
}

func (w *walk) walkDir(dir, rel string, ignored ignoreSet) {
	entries, ok := w.listCandidates(dir)
	if !ok {
		w.isIncomplete = true
		return
	}
	if w.Gitignore {
		ignored = ignored.enterDirectory(dir, entries)
	}
	for _, entry := range entries {
		if w.isIncomplete {
			return
		}
		name := entry.Name()
		file, rel := strings.TrimSuffix(dir, separator)+separator+name, rel+name
		isLink := entry.Type()&fs.ModeSymlink != 0
		follows := isLink && w.FollowSymlinks
		guarded := w.isGuarded(file)
		if (!guarded && !follows && !entry.IsDir()) || (isLink && !follows && !isMutation(w.action)) {
			continue
		}
		isDirectory := entry.IsDir() || (follows && isDir(w.followSymlinks(file)))
		if !w.isSelected(rel, isDirectory) {
			continue
		}
		if !matchesAny(w.Include, rel) && ((w.SkipHidden && name[0] == '.') || ignored.match(file, entry.IsDir())) {
			continue
		}
		switch {
		case follows && isDirectory:
			w.walkTree(w.resolve("", file, true))
		case follows:
			w.addTargetNeeds(w.resolve("", file, true), kernel.Exact)
		case !isDirectory:
			if isMutation(w.action) || !w.isPublic(file) {
				w.addTargetNeeds(target{path: file}, kernel.Exact)
			}
		case guarded && len(w.Include) == 0:
			w.addTargetNeeds(target{path: file}, kernel.Descendants)
		case name == ".git":
			if w.isSelected(rel+"/config", false) {
				w.addTargetNeeds(target{path: filepath.Join(file, "config")}, kernel.Exact)
			}
		case w.action == need.Read || !isDependencyDir(name):
			w.walkDir(file, rel+"/", ignored)
		}
	}
}

// treeCache contains the directories that one call has walked, so that each is read and counted once.
type treeCache struct {
	candidates map[string][]fs.DirEntry
	entryCount int
}

// listCandidates returns the entries of dir that can matter to any walk: all but the ordinary files.
func (w *walk) listCandidates(dir string) ([]fs.DirEntry, bool) {
	cache := &w.trees
	if entries, cached := cache.candidates[dir]; cached {
		return entries, true
	}
	limit := maxTreeEntries - cache.entryCount
	if limit <= 0 {
		w.overLimit = true
		return nil, false
	}
	entries, isComplete := readDir(dir, limit)
	cache.entryCount += len(entries) + 1
	if !isComplete {
		w.overLimit = len(entries) > limit
		return nil, false
	}
	// A write is guarded for every kind of file that a read is.
	writer := walk{Workspace: w.Workspace, action: need.Write}
	prefix := strings.TrimSuffix(dir, separator) + separator
	var candidates []fs.DirEntry
	for _, entry := range entries {
		name := entry.Name()
		if !entry.Type().IsRegular() || name[0] == '.' || writer.isGuarded(prefix+name) {
			candidates = append(candidates, entry)
		}
	}
	if cache.candidates == nil {
		cache.candidates = map[string][]fs.DirEntry{}
	}
	cache.candidates[dir] = candidates
	return candidates, true
}

// isSelected applies the globs. A directory need not match Include, since its files may.
func (w *walk) isSelected(rel string, isDirectory bool) bool {
	if matchesAny(w.Include, rel) {
		return true
	}
	excluded := slices.ContainsFunc(w.Exclude, func(glob string) bool {
		glob, onlyDirectories := strings.CutSuffix(glob, "/")
		// Any other glob with a slash starts from the program's own directory.
		known := w.fromCwd || !strings.Contains(glob, "/") || strings.HasPrefix(glob, "**/")
		return known && (isDirectory || !onlyDirectories) && matchesGlob(glob, rel)
	})
	if !isDirectory && slices.ContainsFunc(w.ExcludeFiles, func(glob string) bool { return matchesGlob(glob, rel) }) {
		return false
	}
	return !excluded && (isDirectory || len(w.Include) == 0)
}

func (w *walk) isGuarded(file string) bool {
	k := w.classifyPath(file)
	for _, l := range w.links() {
		if l.target == file {
			k |= w.classifyPath(l.name)
		}
	}
	return k.listGuardedActions(w.action) != nil
}

func (w *walk) addTargetNeeds(t target, scope kernel.Scope) {
	for _, n := range w.buildTargetNeeds(w.action, t, scope) {
		if n.Action() == w.action && n.Capability.Within(w.needs[0].Capability, kernel.Address{}) {
			continue
		}
		w.needs = append(w.needs, n)
		w.guardedCount++
	}
	w.isIncomplete = w.isIncomplete || w.guardedCount > maxGuardedFiles
}

// isDependencyDir reports whether a directory contains published packages, whose sample keys and settings can be reinstalled.
func isDependencyDir(name string) bool {
	return name == "node_modules" || name == "site-packages" || name == "__pycache__"
}

// matchesAny errs toward a match, as Include must: it ignores letter case, and a glob that cannot be read matches all.
func matchesAny(globs []string, rel string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		if strings.Contains(glob, "/") {
			// Programs differ on which directory such a glob starts from, so only its last name counts.
			if strings.Contains(glob[:strings.LastIndex(glob, "/")], "{") {
				return true
			}
			glob = glob[strings.LastIndex(glob, "/")+1:]
		}
		return glob == "" || strings.Contains(glob, "[:") || strings.Count(glob, "{") > maxBraces ||
			!doublestar.ValidatePattern(glob) || matchesGlob(need.FoldText(glob), need.FoldText(rel))
	})
}

func matchesGlob(glob, rel string) bool {
	if !strings.Contains(glob, "/") {
		rel = rel[strings.LastIndex(rel, "/")+1:]
	}
	if strings.Count(glob, "{") > maxBraces {
		return false
	}
	matched, _ := doublestar.Match(glob, rel)
	return matched
}

// listDir reads a directory, unless that would pass the call's bound. One that cannot be opened is empty, as it is for the agent.
func (p *Workspace) listDir(dir string, entryCount *int) ([]fs.DirEntry, bool) {
	entries, isComplete := readDir(dir, max(maxEntries-p.globEntryCount, minEntriesPerGlob))
	*entryCount += len(entries) + 1
	if *entryCount > minEntriesPerGlob {
		p.globEntryCount += len(entries) + 1
		if p.globEntryCount > maxEntries {
			return nil, false
		}
	}
	return entries, isComplete
}

// readDir returns up to limit entries, sorted, and whether that is all of them.
func readDir(dir string, limit int) (entries []fs.DirEntry, isComplete bool) {
	// The trailing dot fails on anything but a directory, where opening a pipe would block.
	f, err := os.Open(dir + separator + ".")
	if err != nil {
		return nil, errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || (len(dir) < maxPathBytes/4 && !isDir(dir))
	}
	defer f.Close()
	entries, err = f.ReadDir(limit + 1)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, len(entries) <= limit && (err == nil || errors.Is(err, io.EOF))
}
