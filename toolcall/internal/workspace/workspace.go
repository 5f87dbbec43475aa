// Package workspace finds the project that a call is made in, and turns paths into needs.
// It reads the disk, and never writes to it. The only program that it starts is git, for its plumbing commands.
package workspace

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/precedent/precedent/toolcall/need"
)

// Options describe the machine. Every directory is absolute, or empty if there is none.
type Options struct {
	Home, StateDir string
	// TempDir is scratch space, beside the system's usual directories.
	TempDir string
	// Secrets are more patterns of secret files, which [CheckSecretPattern] accepts.
	Secrets []string
	// Absolute makes nothing relative to the checkout, for a purpose that several projects share.
	Absolute bool
}

// A Workspace is where one call is made. It remembers some of what it saw on disk, so find a new one for each call,
// and use it from one goroutine.
type Workspace struct {
	// Cwd is empty for a call that comes from no directory.
	Cwd string
	// Checkout is the caller's own copy of the project. It is empty in the home directory and above.
	Checkout string
	// Project is the same for all checkouts of a repository. With no checkout it is Cwd.
	Project string
	Home    string
	// ScriptDigest stands for the contents of the scripts that the call runs. It is empty if there are none.
	ScriptDigest string
	// MayKeepVariables is set if an earlier call may have changed the variables that this one inherits.
	MayKeepVariables bool

	options           Options
	stateDir, tempDir string
	// foldedStateDirs is the state directory as it was given and as it resolves.
	foldedStateDirs []string
	links           func() []link
	readlinkCache   map[string]readlinkResult
	// globEntryCount counts the entries that long globs have read.
	globEntryCount int
	trees          treeCache
	git            gitCache
	// scriptBytes counts what [Workspace.NoteScript] has read.
	scriptBytes int
	// isRemote is set for another host or a container, whose files cannot be seen.
	isRemote bool
	// isCheckoutGiven is set if Checkout was not found on disk. givenWorktrees are then the project's other checkouts.
	isCheckoutGiven bool
	givenWorktrees  []string
}

// Find locates cwd. A checkout that is not empty is taken for the project without a look at the disk.
func Find(o Options, cwd, checkout string) *Workspace {
	p := &Workspace{options: o, readlinkCache: map[string]readlinkResult{}}
	p.Cwd, p.Home, p.stateDir, p.tempDir = p.resolveAbsolute(cwd), p.resolveAbsolute(o.Home), p.resolveAbsolute(o.StateDir), p.resolveAbsolute(o.TempDir)
	if p.stateDir != "" {
		for _, dir := range []string{p.stateDir, filepath.Clean(o.StateDir)} {
			p.foldedStateDirs = append(p.foldedStateDirs, need.FoldText(filepath.ToSlash(dir)))
		}
	}
	p.links = sync.OnceValue(p.findLinks)
	switch {
	case checkout != "":
		p.Checkout = p.resolveAbsolute(checkout)
		p.Project = p.Checkout
		p.isCheckoutGiven = true
	case p.Cwd != "":
		p.Checkout = p.findCheckout(p.Cwd)
		if p.Checkout == "" {
			p.Checkout = p.Cwd
		}
		p.Project = p.findProject(p.Checkout)
	}
	if p.Checkout != "" && p.containsHome(p.Checkout) {
		p.Checkout = ""
	}
	return p
}

// RelativePath returns a resolved path relative to the caller's own checkout, with forward
// slashes, and "." for the checkout itself. A worktree nested in the checkout is outside it.
func (p *Workspace) RelativePath(path string) (rel string, ok bool) {
	rel, ok = cutRoot(p.Checkout, path)
	if !ok || p.options.Absolute || p.isInNestedWorktree(path) {
		return "", false
	}
	return filepath.ToSlash(rel), true
}

func (p *Workspace) isInNestedWorktree(path string) bool {
	for dir := path; len(dir) > len(p.Checkout); dir = filepath.Dir(dir) {
		if p.findProject(dir) != dir {
			return true
		}
	}
	return false
}

// containsHome reports whether dir is the home directory or above. The root always is.
func (p *Workspace) containsHome(dir string) bool {
	return dir == filepath.Dir(dir) || containsPathFold(dir, p.Home)
}

// findCheckout returns the nearest checkout at or above path, if there is one below the home
// directory. Anyone can write to a temporary directory, so a .git there claims nothing below it.
func (p *Workspace) findCheckout(path string) string {
	for dir := path; !p.containsHome(dir) && p.findScratchRoot(dir) != dir; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(p.findGitDir(dir), "HEAD")); err == nil {
			return dir
		}
	}
	return ""
}

// findProject returns the main checkout of a worktree that its repository lists, else checkout.
func (p *Workspace) findProject(checkout string) string {
	own := p.findGitDir(checkout)
	if filepath.Base(filepath.Dir(own)) != "worktrees" {
		return checkout
	}
	common := p.readPathFile(own, "commondir", "")
	listed := p.readPathFile(own, "gitdir", "")
	if common != filepath.Dir(filepath.Dir(own)) || listed != filepath.Join(checkout, ".git") {
		return checkout
	}
	if filepath.Base(common) == ".git" && !p.containsHome(filepath.Dir(common)) {
		return filepath.Dir(common)
	}
	return common
}

// StateDir returns Precedent's own directory, if it has one.
func (p *Workspace) StateDir() string { return p.stateDir }

// findGitDir returns where git would keep the state of a checkout.
func (p *Workspace) findGitDir(checkout string) string {
	if dir := p.readPathFile(checkout, ".git", "gitdir: "); dir != "" {
		return dir
	}
	return filepath.Join(checkout, ".git")
}

// readPathFile reads one of git's files that contain a path, and resolves it.
func (p *Workspace) readPathFile(dir, name, prefix string) string {
	text, _ := readFile(filepath.Join(dir, name), maxPathBytes)
	path, ok := strings.CutPrefix(strings.TrimRight(string(text), "\r\n"), prefix)
	if !ok || path == "" {
		return ""
	}
	return p.resolve(dir, path, true).path
}

// maxTextBytes bounds a config or a certificate.
const maxTextBytes = 1 << 20

// readFile reads a regular file of at most limit bytes. Opening a pipe would block.
func readFile(path string, limit int64) ([]byte, bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > limit {
		return nil, false
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, false
	}
	defer f.Close()
	data := make([]byte, info.Size())
	_, err = io.ReadFull(f, data)
	return data, err == nil
}
