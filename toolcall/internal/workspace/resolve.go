package workspace

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/precedent/precedent/toolcall/need"
)

const (
	separator = string(filepath.Separator)
	// maxLinks is more than any system follows in one path.
	maxLinks = 64
	// maxPathBytes is the longest path that a system call takes.
	maxPathBytes = 4096
)

// A target is where a path leads.
type target struct {
	// path is absolute, unless it was relative and there was no directory to start from.
	path string
	// aliases are the names that it had before each symbolic link was followed.
	aliases []string
	// lastLink is the link that the path's own last name is, if it is one.
	lastLink string
}

// Resolve returns the absolute path that the system would open from dir, whether or not
// the file exists. It does not expand "~". With an empty dir, a relative path stays relative.
func (p *Workspace) Resolve(dir, path string) string { return p.resolve(dir, path, true).path }

// ListPathVariants returns the paths that a tool, unlike a shell, may take this one for. Some trim
// spaces, and some drop "link/.." before the system could follow the link.
func (p *Workspace) ListPathVariants(dir, path string) []string {
	variants := []string{path}
	cleaned := filepath.Clean(p.ExpandHome(strings.TrimSpace(path)))
	if cleaned != path && p.Resolve(dir, cleaned) != p.Resolve(dir, path) {
		variants = append(variants, cleaned)
	}
	return variants
}

func (p *Workspace) followSymlinks(path string) string { return p.resolve("", path, true).path }

func (p *Workspace) resolveAbsolute(dir string) string {
	if !filepath.IsAbs(dir) {
		return ""
	}
	return p.followSymlinks(dir)
}

func (p *Workspace) resolve(dir, path string, followLast bool) target {
	if p.isRemote {
		return target{path: filepath.Join(remoteRoot, toRemotePath(dir, path))}
	}
	path = joinUncleaned(dir, path)
	if !filepath.IsAbs(path) {
		return target{path: filepath.Clean(path)}
	}
	followLast = followLast || os.IsPathSeparator(path[len(path)-1])
	var t target
	at, pending := splitRoot(path)
	// Nothing below a missing directory is a link, so the disk need not be asked.
	missing := ""
	for links := 0; len(pending) > 0; {
		next := joinName(at, pending[0])
		pending = pending[1:]
		if len(next) > maxPathBytes || isDescriptor(next) {
			// Where this leads cannot be seen from here, so a ".." after it must not climb out.
			t.path = strings.Join(append([]string{next}, pending...), separator)
			return t
		}
		destination := ""
		if !containsPath(missing, next) {
			var err error
			if destination, err = p.readLink(next, dir); errors.Is(err, fs.ErrNotExist) && next != "/proc" {
				missing = next
			}
		}
		if destination == "" || links == maxLinks || (len(pending) == 0 && !followLast) {
			at = next
			continue
		}
		links++
		if len(pending) == 0 {
			t.lastLink = cmp.Or(t.lastLink, next)
		}
		if !slices.Contains(pending, "..") {
			t.aliases = append(t.aliases, filepath.Join(next, filepath.Join(pending...)))
		}
		var first []string
		at, first = splitRoot(joinUncleaned(at, destination))
		pending = append(first, pending...)
	}
	t.path = at
	return t
}

// joinName is [filepath.Join] for a clean directory and one name, without cleaning the directory again.
func joinName(dir, name string) string {
	if name == "." || name == ".." || runtime.GOOS == "windows" {
		return filepath.Join(dir, name)
	}
	return strings.TrimSuffix(dir, separator) + separator + name
}

// joinUncleaned joins without cleaning, since ".." after a link is the parent of its target.
func joinUncleaned(dir, path string) string {
	switch {
	case filepath.IsAbs(path) || dir == "" || filepath.VolumeName(path) != "":
		return path
	case path != "" && os.IsPathSeparator(path[0]):
		return filepath.VolumeName(dir) + path
	}
	return dir + separator + path
}

func splitRoot(path string) (root string, rest []string) {
	volume := filepath.VolumeName(path)
	return volume + separator, splitPath(path[len(volume):])
}

// readLink returns a link's destination as the calling program, in cwd, would see it.
func (p *Workspace) readLink(path, cwd string) (string, error) {
	switch path {
	case "/proc/self", "/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr":
		return "", nil
	case "/proc/thread-self":
		return "/proc/self", nil
	case "/proc/self/cwd":
		return cwd, nil
	}
	s, known := p.readlinkCache[path]
	if !known {
		s.destination, s.err = os.Readlink(path)
		if len(p.readlinkCache) < maxReadlinkResults {
			p.readlinkCache[path] = s
		}
	}
	return s.destination, s.err
}

// A readlinkResult is what reading a path as a link gave. A call's paths mostly run through the same few directories.
type readlinkResult struct {
	destination string
	err         error
}

const maxReadlinkResults = 256

func isDescriptor(path string) bool {
	if !hasPrefix(path, "/dev/", "/proc/") {
		return false
	}
	switch dir := filepath.Dir(path); {
	case dir == "/dev/fd", path == "/dev/stdin", path == "/dev/stdout", path == "/dev/stderr":
		return true
	default:
		return strings.HasPrefix(dir, "/proc/") && filepath.Base(dir) == "fd"
	}
}

func splitPath(path string) []string {
	return strings.FieldsFunc(filepath.ToSlash(path), func(r rune) bool { return r == '/' })
}

// cutRoot returns path relative to root, if it is root or lies under it. Both are clean.
func cutRoot(root, path string) (rel string, ok bool) {
	if root == "" {
		return "", false
	}
	if path == root {
		return ".", true
	}
	return strings.CutPrefix(path, strings.TrimSuffix(root, separator)+separator)
}

func containsPath(root, path string) bool {
	_, ok := cutRoot(root, path)
	return ok
}

// containsPathFold ignores letter case, so it is only for restricting a call.
func containsPathFold(root, path string) bool {
	return containsPath(need.FoldText(root), need.FoldText(path))
}

func isDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}
