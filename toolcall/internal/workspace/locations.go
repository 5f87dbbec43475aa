package workspace

import (
	"path/filepath"
	"slices"
	"strings"
)

// findAgentDir returns the directory of an agent's working files that contains path, and its width's name.
// A suffix, as in .claude-work, is the usual way to name a second configuration directory.
func (p *Workspace) findAgentDir(path string) (dir, name string) {
	for _, location := range []struct {
		name     string
		patterns []string
	}{
		{"plans", []string{".claude/plans", ".claude-*/plans", ".cursor/plans", ".codex/plans", ".codex-*/plans"}},
		{"memory", []string{".claude/projects/*/memory", ".claude-*/projects/*/memory", ".claude/agent-memory/*",
			".codex/memories", ".codex-*/memories"}},
		{"job", []string{".claude/jobs/*"}},
		{"scratch", []string{".claude/tmp"}},
	} {
		if dir = matchPrefix(p.Home, path, location.patterns...); dir != "" {
			return dir, location.name
		}
	}
	return "", ""
}

// findSkillsDir returns the directory of installed skills or plugins that contains path, and its width's name.
// It is never a plugins directory itself, where agents also keep settings and the plugins' data.
func (p *Workspace) findSkillsDir(path string) (dir, name string) {
	rel, ok := cutRoot(p.Home, path)
	if !ok {
		return "", ""
	}
	parts := splitPath(rel)
	for i := 1; i < len(parts); i++ {
		dir = filepath.Join(p.Home, filepath.Join(parts[:i+1]...))
		switch {
		case parts[i] == "skills":
			return dir, "skills"
		case parts[i-1] == "plugins" && (parts[i] == "cache" || parts[i] == "marketplaces"):
			return dir, "plugins"
		}
	}
	return "", ""
}

// findPackage returns the installed package that contains path, and the directory of all such packages.
// Either may be empty. The second never includes the package manager's settings or credentials.
func (p *Workspace) findPackage(path string) (packageDir, storeDir string) {
	packageDir = matchPrefix(p.Home, path, ".cargo/registry/src/*/*", ".cargo/git/checkouts/*", ".rustup/toolchains/*",
		".gradle/caches/*/*/*", ".m2/repository/*/*", ".nuget/packages/*", ".pub-cache/hosted/*/*")
	storeDir = matchPrefix(p.Home, path, ".cargo/registry/src", ".cargo/git/checkouts", ".rustup/toolchains",
		".m2/repository", ".nuget/packages", ".pub-cache/hosted", "go/pkg/mod")
	if packageDir != "" {
		return packageDir, storeDir
	}
	for dir := path; !p.containsHome(dir); dir = filepath.Dir(dir) {
		parent := filepath.Dir(dir)
		if strings.Contains(filepath.Base(dir), "@v") && strings.Contains(filepath.ToSlash(dir), "/pkg/mod/") {
			return dir, storeDir
		}
		if slices.Contains([]string{"node_modules", "site-packages", "dist-packages"}, filepath.Base(parent)) {
			return dir, parent
		}
	}
	return "", storeDir
}

// findRepositoryRoot returns the repository that contains path, unless it is a home or settings directory.
func (p *Workspace) findRepositoryRoot(path string) string {
	dir := p.findCheckout(path)
	if dir == "" || p.isHomeOrAbove(dir) || p.isSettingsDir(dir) {
		return ""
	}
	return dir
}

// isSourceDir reports whether dir may be suggested for writing. It must be in the user's home directory,
// and be none of the directories that programs are started or loaded from.
func (p *Workspace) isSourceDir(dir string) bool {
	rel, ok := cutRoot(p.Home, dir)
	if !ok || p.isPersonalDir(dir) {
		return false
	}
	return !slices.ContainsFunc(splitPath(strings.ToLower(rel)), func(name string) bool {
		return name[0] == '.' || strings.Contains(name, "dotfiles") ||
			slices.Contains([]string{"bin", "sbin", "applications", "skills", "plugins"}, name)
	})
}

// isHomeOrAbove reports whether a directory is never offered: it is someone's home, or above.
func (p *Workspace) isHomeOrAbove(dir string) bool {
	return p.containsHome(dir) || isOneOf("/", dir, "home", "home/*", "Users", "Users/*", "root")
}

// isPersonalDir reports whether a directory is offered but not suggested, since it contains unrelated things.
func (p *Workspace) isPersonalDir(dir string) bool {
	return len(splitPath(dir)) < 2 || containsPath(dir, p.Checkout) || containsPath(dir, p.Project) || p.isSettingsDir(dir) ||
		isOneOf("/", dir, "mnt/*", "media/*", "media/*/*", "Volumes/*", "var/*", "private/*") ||
		isOneOf(p.Home, dir, "Desktop", "Documents", "Downloads", "Dropbox", "OneDrive*", "Pictures")
}

// isSettingsDir reports whether a directory is where programs keep settings, and so credentials by any name.
func (p *Workspace) isSettingsDir(dir string) bool {
	if matchPrefix(p.Home, dir, ".claude/projects/*") != "" {
		return false
	}
	return matchPrefix(p.Home, dir, ".*", "Library", "AppData") != "" ||
		matchPrefix("/", dir, "etc", "private/etc", "proc", "run", "dev", "home/*/.*", "Users/*/.*", "root/.*") != "" &&
			(!containsPath(p.Home, dir) || p.Home == "/")
}

// matchPrefix returns the directory at or above path that one of the patterns, relative to root, names.
func matchPrefix(root, path string, patterns ...string) string {
	rel, ok := cutRoot(root, path)
	if !ok || rel == "." {
		return ""
	}
	have := splitPath(rel)
	for _, pattern := range patterns {
		depth := strings.Count(pattern, "/") + 1
		if depth > len(have) {
			continue
		}
		prefix := filepath.Join(have[:depth]...)
		if matched, _ := filepath.Match(filepath.FromSlash(pattern), prefix); matched {
			return filepath.Join(root, prefix)
		}
	}
	return ""
}

func isOneOf(root, dir string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return matchPrefix(root, dir, pattern) == dir })
}
