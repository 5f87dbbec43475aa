package agent_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/precedent/precedent/internal/agent"
	"github.com/precedent/precedent/internal/agent/claude"
	"github.com/precedent/precedent/internal/agent/codex"
	"github.com/precedent/precedent/internal/agent/rules"
)

// createHome makes a home directory that has these files, and a repository in app.
func createHome(t *testing.T, files map[string]string) string {
	t.Helper()
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR", "CODEX_HOME"} {
		t.Setenv(name, "")
	}
	home := t.TempDir()
	files["app/.git/HEAD"] = ""
	for name, text := range files {
		path := filepath.Join(home, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return home
}

func TestFilesAreReadHoweverTheyAreSaved(t *testing.T) {
	for _, save := range []func(string) string{
		strings.TrimSpace, func(text string) string { return "\ufeff\r\n" + strings.ReplaceAll(text, "\n", "\r\n") },
	} {
		home := createHome(t, map[string]string{
			"claude/settings.json":            save("{\n\"permissions\": {\"allow\": [\"Read\"]}, \"model\": 1}\n"),
			"app/.claude/settings.json":       save(""),
			"app/.claude/settings.local.json": save(`{"permissions": {"ask": ["Edit"], "deny": ["Bash"]}}`),
			"codex/rules/a.rules": save("# prefix_rule(pattern=[\"no\"])\nprefix_rule(\n  pattern = ['git', [\"push\", \"a)#\"]],\n  decision = \"prompt\",\n)\n" +
				`prefix_rule(pattern=["ls"], justification="decision")`),
		})
		t.Setenv("CLAUDE_CONFIG_DIR", filepath.Join(home, "claude"))
		t.Setenv("CODEX_HOME", filepath.Join(home, "codex"))
		for name, want := range map[string]string{claude.Name: "allow Read [];ask Edit [];deny Bash [];", codex.Name: "ask Bash [[git] [push a)#]];allow Bash [[ls]];"} {
			settings, err := agent.LoadRules(name, home, filepath.Join(home, "app", "src"))
			var got string
			for _, r := range settings.Rules {
				if rules.IsInside(r.File, home) {
					got += fmt.Sprintf("%s %s %v;", r.List, r.Tool, r.Prefix)
				}
			}
			if got != want || err != nil {
				t.Errorf("%s: got %s, %v", name, got, err)
			}
		}
	}
}

func TestUnreadableFileErrorNamesPath(t *testing.T) {
	home := createHome(t, map[string]string{".claude/settings.json": "{", ".codex/rules/a.rules": `prefix_rule(pattern=NAMES, decision="prompt")`})
	for name, want := range map[string]string{claude.Name: "settings.json", codex.Name: "a.rules", "other": "other"} {
		if _, err := agent.LoadRules(name, home, home); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
