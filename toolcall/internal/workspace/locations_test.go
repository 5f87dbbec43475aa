package workspace

import (
	"slices"
	"testing"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// An access is an action on a path, from ~/app.
type access struct{ action, path string }

// isCoveredBy reports whether the suggested widths of approved contain every need of requested.
func (w *fixture) isCoveredBy(approved, requested access) bool {
	p := w.findWorkspace("~/app")
	var remembered []kernel.Capability
	for _, n := range p.BuildNeeds(approved.action, p.Cwd, w.expandHome(approved.path), false) {
		remembered = append(remembered, n.Widths()[n.Suggested].Capability)
	}
	return !slices.ContainsFunc(p.BuildNeeds(requested.action, p.Cwd, w.expandHome(requested.path), false), func(n need.Need) bool {
		return !slices.ContainsFunc(remembered, func(c kernel.Capability) bool { return n.Capability.Within(c, kernel.Address{}) })
	})
}

func TestSuggestedWidthsOutsideTheCheckout(t *testing.T) {
	w := newFixture(t, `git worktree add -q ../fix; git worktree add -q ../next; git init -q ../fix/foreign
		git init -q ../dotfiles; git init -q ../bin; mkdir ../forged; cp ../fix/.git ../forged`)
	read := func(path string) access { return access{need.Read, path} }
	write := func(path string) access { return access{need.Write, path} }
	remove := func(path string) access { return access{need.Delete, path} }
	for _, c := range []struct {
		approved           access
		covered, uncovered []access
	}{
		{read("src/a.go"), []access{read("~/fix/src/b.go"), {need.List, "~/next"}},
			[]access{read("~/fix/.env"), read("~/fix/foreign/a"), read("~/forged/a"), read("~/other/a"), write("~/fix/a")}},
		{write("src/a.go"), []access{write(".claude/tmp/run/trace.json")},
			[]access{write("~/fix/a"), write(".claude/tmp/../settings.json"), write(".claude/tmp/.env"), write(".codex/tmp/arg0/run")}},
		{write("~/fix/src/a.go"), []access{write("~/fix/b")},
			[]access{write("~/next/b"), write("b"), write("~/fix/.git"), write("~/fix/.mcp.json"), remove("~/fix/b")}},
		{write("~/other/src/a.go"), []access{write("~/other/b")},
			[]access{write("~/other/.git/hooks/pre-push"), write("~/other/.env"), remove("~/other/b"), write("~/b")}},
		{write("~/dotfiles/vimrc"), nil, []access{write("~/dotfiles/zshrc")}},
		{write("~/bin/a.sh"), nil, []access{write("~/bin/git")}},
		{write("~/work/bin/a.sh"), nil, []access{write("~/work/bin/git")}},
		{write("~/.config/tool/a.toml"), nil, []access{write("~/.config/tool/b.toml")}},
		{write("/usr/local/lib/a.so"), nil, []access{write("/usr/local/lib/b.so")}},
		{write("~/a.txt"), nil, []access{write("~/b.txt")}},
		{write("~/work/a.txt"), nil, []access{write("~/work/b.txt")}},
		{write("~/work/clients/new"), nil, []access{write("~/work/clients/old/a.txt")}},
		{write("~/work/paper/a.tex"), []access{write("~/work/paper/b.tex")}, []access{write("~/work/b.tex")}},
		{read("~/.codex/plugins/cache/m/a/1/skills/a/SKILL.md"), []access{read("~/.codex/plugins/cache/n/b/2/README.md")},
			[]access{read("~/.codex/auth.json"), read("~/.codex/config.toml"), read("~/.codex/sessions/a.jsonl"),
				read("~/.codex/plugins/data/a/state.json"), read("~/.codex/plugins/cache/m/.env"), write("~/.codex/plugins/cache/a.md")}},
		{read("~/.agent/skills/a/SKILL.md"), []access{read("~/.agent/skills/b/SKILL.md")},
			[]access{read("~/.agent/config.json"), write("~/.agent/skills/a/SKILL.md")}},
		{write("~/.agent/skills/a/SKILL.md"), nil, []access{write("~/.agent/skills/a/run.sh")}},
		{read("~/.cargo/registry/src/index/a-1/lib.rs"), []access{read("~/.cargo/registry/src/index/b-2/lib.rs")},
			[]access{read("~/.cargo/config.toml"), write("~/.cargo/registry/src/index/a-1/lib.rs")}},
		{write("~/.claude-work/projects/p/memory/a.md"), []access{read("~/.claude-work/projects/p/memory/b.md")},
			[]access{read("~/.claude-work/projects/p/session.jsonl"), write("~/.claude-work/settings.json")}},
		{write("~/.claude/jobs/1/tmp/a.json"), []access{write("~/.claude/jobs/1/out/b.json"), write("~/.claude/jobs/1/notes.md")},
			[]access{write("~/.claude/jobs/1/state.json"), write("~/.claude/jobs/2/tmp/a.json")}},
		{remove("/var/tmp/a.log"), []access{remove("/var/tmp/b/c"), remove("/var/tmp/run-*")},
			[]access{remove("/var/tmp"), remove("/var/tmp/*"), remove("/var/tmp/.*"), remove("/var/tmp/a/.env"), remove("src/a.go"), remove("~/a")}},
		{remove("/var/tmp/*"), nil, []access{remove("/var/tmp/a")}},
	} {
		for _, requested := range slices.Concat(c.covered, c.uncovered) {
			expected := slices.Contains(c.covered, requested)
			if actual := w.isCoveredBy(c.approved, requested); actual != expected {
				t.Errorf("approval of %v covers %v: got %t, expected %t", c.approved, requested, actual, expected)
			}
		}
	}
}

func TestWorktreeInAgentDirectory(t *testing.T) {
	w := newFixture(t, `for dir in .claude/trees/a .claude/skills/b .claude/c .codex; do git worktree add -q --detach $dir; done
		git init -q .claude/trees/foreign`)
	p := w.findWorkspace("~/app")
	for path, expected := range map[string]kind{
		".claude/trees/a/src/a.go":              0,
		".claude/trees/a/.claude/settings.json": settingsKind,
		".claude/trees/a/.git":                  settingsKind,
		".claude/trees/a/.env":                  secretKind,
		".claude/trees/unregistered/a.go":       settingsKind,
		".claude/trees/foreign/a.go":            settingsKind,
		".claude/skills/b/SKILL.md":             settingsKind,
		".claude/c/a.js":                        settingsKind,
		".codex/config.toml":                    settingsKind,
	} {
		if actual := p.classifyPath(p.Resolve(p.Cwd, path)); actual != expected {
			t.Errorf("%s has kind %d, expected %d", path, actual, expected)
		}
	}
}

func TestGivenWorktrees(t *testing.T) {
	p := Find(Options{Home: "/gone/me"}, "/gone/me/fix", "/gone/me/fix")
	p.SetWorktrees([]string{"/gone/me", "/tmp", "/gone/me/app", "/gone/me/app/trees/a", "/gone/me/fix"})
	for path, expected := range map[string]string{
		"/gone/me/app/a": "/gone/me/app", "/gone/me/app/trees/a/b": "/gone/me/app/trees/a",
		"/gone/me/fix/a": "", "/gone/me/other/a": "", "/tmp/a": "",
	} {
		if actual := p.FindOtherWorktree(path); actual != expected {
			t.Errorf("FindOtherWorktree(%q) = %q, expected %q", path, actual, expected)
		}
	}
}
