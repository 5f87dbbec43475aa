package history

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// unknownHome is what ~ means until some path of a history says.
const unknownHome = "/home/user"

// A locator gives each call its project, checkout and home directory.
type locator struct {
	localHome     string
	conversations map[conversationKey]*conversation
	// homes holds the latest home directory seen in each history file.
	homes map[string]string
	// checkouts holds the missing directories that each history file's conversations have started in, or added as worktrees.
	checkouts map[string][]string
}

type conversationKey struct{ project, agent, session string }

type conversation struct {
	first, home string
	gone        bool
}

func newLocator() *locator {
	// With no home directory here, it is read off the history's paths like any other.
	home, _ := os.UserHomeDir()
	return &locator{localHome: home, conversations: map[conversationKey]*conversation{}, homes: map[string]string{},
		checkouts: map[string][]string{}}
}

// locate leaves a call whose directory is still there for the gate to place. Otherwise the call
// belongs to project or, with none, to the directory that its conversation began in.
//
// A conversation that begins below another's directory is a checkout of its own: with the disk
// missing, a subdirectory is indistinguishable from a nested worktree, and this choice is the stricter one.
func (l *locator) locate(e *Entry, project string) {
	key := conversationKey{project, e.Call.Agent, e.Call.Session}
	c := l.conversations[key]
	if c == nil {
		c = &conversation{gone: true}
		l.conversations[key] = c
	}
	if first := cmp.Or(e.start, e.Call.Cwd); c.first == "" && filepath.IsAbs(first) {
		info, err := os.Stat(first)
		c.first, c.gone = first, err != nil || !info.IsDir()
		c.home = l.findHome(c)
		if c.gone {
			l.addCheckout(project, first)
		}
	}
	if c.home == "" && l.homes[project] == "" {
		c.home = findFirstSubmatch(homeInInput(), e.Call.Input)
	}
	if c.home != "" {
		l.homes[project] = c.home
	}
	e.Home = cmp.Or(c.home, l.homes[project], unknownHome)

	if e.Call.Purpose == "" && (c.gone || e.Call.Cwd == "") {
		e.Call.Purpose = project
		e.Call.Checkout = c.first
		e.Call.Worktrees = l.checkouts[project]
		if bytes.Contains(e.Call.Input, []byte("git worktree add ")) && e.Verdict == Allow {
			l.addCheckout(project, findFirstSubmatch(addedWorktree(), e.Call.Input))
		}
	}
}

// addCheckout records dir as a checkout of project, if dir is absolute.
func (l *locator) addCheckout(project, dir string) {
	dir = filepath.Clean(dir)
	if project != "" && filepath.IsAbs(dir) && !slices.Contains(l.checkouts[project], dir) {
		l.checkouts[project] = append(l.checkouts[project], dir)
	}
}

func (l *locator) findHome(c *conversation) string {
	const separator = string(filepath.Separator)
	if l.localHome != "" && strings.HasPrefix(c.first+separator, l.localHome+separator) {
		return l.localHome
	}
	home := findFirstSubmatch(homeInDirectory(), []byte(c.first))
	if home == "" && !c.gone {
		return l.localHome
	}
	return home
}

const homePattern = `((?:/home|/Users|/var/home)/[\pL\pN_][\pL\pN_.@-]*|/root|[A-Za-z]:\\Users\\[^\\]+)`

var (
	homeInDirectory = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^` + homePattern + `(?:[/\\]|$)`) })
	homeInInput     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`["' =]` + homePattern + `/`) })
)

// addedWorktree matches a leading git worktree add, behind at most one wrapper, with a literal absolute path.
// After a cd or with -C, the worktree could belong to another repository.
var addedWorktree = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`:\s*"(?:\w+ )?git worktree add (?:-[bB] [\w./-]+ |--?[a-z-]+ )*(/[\w./@-]+)[ "]`)
})

func findFirstSubmatch(pattern *regexp.Regexp, text []byte) string {
	if groups := pattern.FindSubmatch(text); groups != nil {
		return string(groups[1])
	}
	return ""
}
