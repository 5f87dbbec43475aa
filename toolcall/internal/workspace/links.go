package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A link gives a guarded name to a file or directory that lies elsewhere, as when
// ~/.zshrc points into a repository of dotfiles.
type link struct{ name, target string }

// listAliases returns the names that lead to t: those it was reached by, and guarded ones that were not used.
func (p *Workspace) listAliases(t target) []string {
	aliases := slices.Clone(t.aliases)
	for _, l := range p.links() {
		if rel, ok := cutRoot(l.target, t.path); ok && !slices.Contains(aliases, filepath.Join(l.name, rel)) {
			aliases = append(aliases, filepath.Join(l.name, rel))
		}
	}
	return aliases
}

// findLinks looks where guarded names usually are: at the top of the home directory and the checkout.
func (p *Workspace) findLinks() []link {
	var links []link
	var scan func(dir string, top bool)
	scan = func(dir string, top bool) {
		entries, _ := readDir(dir, minEntriesPerGlob)
		for _, entry := range entries {
			if top && !strings.HasPrefix(entry.Name(), ".") {
				continue
			}
			name := filepath.Join(dir, entry.Name())
			if entry.Type()&fs.ModeSymlink != 0 && p.classifyPath(name) != 0 {
				// A history file that points to /dev/null guards nothing.
				if to := p.followSymlinks(name); !p.containsHome(to) && !containsPath(to, p.Checkout) && to != os.DevNull {
					links = append(links, link{name, to})
				}
			}
			if top && slices.Contains([]string{".claude", ".codex", ".cursor", ".gemini", ".config", ".ssh", ".aws"}, entry.Name()) {
				scan(name, false)
			}
		}
	}
	if p.Home != "" {
		scan(p.Home, true)
	}
	if p.Checkout == "" {
		return links
	}
	scan(p.Checkout, true)
	git := filepath.Join(p.Project, ".git")
	hooks := filepath.Join(git, "hooks")
	scan(hooks, false)
	for _, to := range []string{p.followSymlinks(hooks), p.readHooksPath(git)} {
		if to != "" && to != hooks && to != os.DevNull && !containsPath(to, p.Checkout) {
			links = append(links, link{hooks, to})
		}
	}
	return links
}

// readHooksPath returns the directory that a repository's core.hooksPath names, if it is set.
func (p *Workspace) readHooksPath(git string) (dir string) {
	config, _ := readFile(filepath.Join(git, "config"), maxTextBytes)
	for line := range strings.Lines(string(config)) {
		if key, value, ok := strings.Cut(line, "="); ok && strings.EqualFold(strings.TrimSpace(key), "hooksPath") {
			dir = p.Resolve(p.Checkout, p.ExpandHome(strings.Trim(value, "\" \t\r\n")))
		}
	}
	return dir
}

// ExpandHome replaces a leading "~" with the home directory, if there is one.
func (p *Workspace) ExpandHome(path string) string {
	if p.Home != "" && (path == "~" || strings.HasPrefix(path, "~/")) {
		return p.Home + path[1:]
	}
	return path
}
