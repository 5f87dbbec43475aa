//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	claudePrompt = "Do you want to"
	codexPrompt  = "Would you like to run"
)

func TestOneApprovalInClaudeCodeEndsThePrompts(t *testing.T) {
	t.Parallel()
	c := newClaudeCode(t)
	term := c.startInteractive(build, build)
	expectText(t, term.waitFor(claudePrompt), build, "30 days")
	c.expectRan()

	term.press("Enter", func() bool { return c.readFile("app/ran") != "" })
	// The script cannot finish while a second prompt waits, and the audit shows that no stray key answered one.
	term.waitFor(finished)
	c.expectRan(build, build)
	c.expectRows(1, "audit", "--type", "escalation.requested")
	c.expectRows(1, "audit", "--type", "escalation.auto_decided")
	c.expectRows(1, "list")
	c.expectRows(0, "inbox")

	term = c.startInteractive(build, publish)
	expectText(t, term.waitFor(claudePrompt), publish)
	c.expectRan(build, build, build)
}

func TestEscapeInClaudeCodeRemembersNothing(t *testing.T) {
	t.Parallel()
	c := newClaudeCode(t)
	term := c.startInteractive(build)
	expectText(t, term.waitFor(claudePrompt), "Precedent")
	term.press("Escape", func() bool { return !strings.Contains(term.screen(), claudePrompt) })

	// It was neither an approval nor a refusal: the same call asks again.
	c.startInteractive(build).waitFor(claudePrompt)
	c.expectRan()
	c.expectRows(0, "list")
}

func TestAnotherHooksApprovalInClaudeCodeStoresNothing(t *testing.T) {
	t.Parallel()
	c := newClaudeCode(t)
	yes := encode(object{"hookSpecificOutput": object{"hookEventName": "PermissionRequest", "decision": object{"behavior": "allow"}}})
	// A project's hook cannot answer what the user's hook asks.
	c.writeFile(".claude/settings.json", encode(object{"hooks": object{"PermissionRequest": []object{
		{"hooks": []object{{"type": "command", "command": "echo '" + yes + "'"}}},
	}}}))
	c.runPrecedent("install", "claude-code")
	c.startInteractive(build, build).waitFor(finished)
	c.expectRan(build, build)
	c.expectRows(0, "list", "--all")
	c.getQuestionID()
}

// Codex shows no width and does not record who answered.
func TestCodexApprovalIsStoredOnlyFromTheInbox(t *testing.T) {
	t.Parallel()
	c := newCodex(t)
	term := c.startInteractive(build)
	term.waitFor(codexPrompt)
	term.press("y", func() bool { return c.readFile("app/ran") != "" })
	term.waitFor(finished)
	c.expectRows(0, "list", "--all")

	c.runPrecedent("approve", c.getQuestionID())
	c.startInteractive(build, build).waitFor(finished)
	c.expectRan(build, build, build)
}

func (c *claudeCode) create(name string, lines int) toolUse {
	return toolUse{"Write", object{"file_path": filepath.Join(c.project, name), "content": strings.Repeat("text\n", lines)}}
}

func (c *claudeCode) exists(name string) bool {
	_, err := os.Stat(filepath.Join(c.project, name))
	return err == nil
}

func TestEditApprovalInClaudeCodeCoversTheProject(t *testing.T) {
	t.Parallel()
	c := newClaudeCode(t)
	term := c.startWithScript(c.create("first.txt", 3), c.create("second.txt", 200))
	expectText(t, term.waitFor(claudePrompt), "edit anything in this project")
	term.press("Enter", func() bool { return c.exists("first.txt") })
	term.waitFor(finished)
	if !c.exists("second.txt") {
		t.Fatal("the second file was not written")
	}
	c.expectRows(1, "audit", "--type", "escalation.requested")
}

// The dialog has Precedent's words above the change, and loses its top when it is taller than the terminal.
func TestLongEditApprovalInClaudeCodeStoresNothing(t *testing.T) {
	t.Parallel()
	c := newClaudeCode(t)
	term := c.startWithScript(c.create("first.txt", 200), c.create("second.txt", 3))
	if screen := term.waitFor(claudePrompt); strings.Contains(screen, "Precedent") {
		t.Fatalf("Claude Code now keeps a hook's words on the screen:\n%s", screen)
	}
	term.press("Enter", func() bool { return c.exists("first.txt") })
	if !waitUntil(func() bool { return c.exists("second.txt") || strings.Contains(term.screen(), "create second.txt?") }) || c.exists("second.txt") {
		t.Fatalf("want a prompt for the second file:\n%s", term.screen())
	}
	c.expectRows(0, "list")
}
