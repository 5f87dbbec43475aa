package hook_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// sendEscalation sends both events of a command that asks to leave the sandbox.
func (w *fixture) sendEscalation(want, command string, words ...string) {
	w.Helper()
	w.expectDecision("silent", preToolUse, w.newShellCall(command))
	w.expectDecision(want, permissionRequestEvent, w.newCall("Bash", object{"command": command, "description": w.newShellCall("").id}), words...)
}

func TestCodexSpendsOneUseForBothEvents(t *testing.T) {
	w := newCodexFixture(t)
	w.sendEscalation("silent", "go test ./...")
	w.answerInbox("approve", "--uses", "2")
	for range 3 {
		w.sendEscalation("allow", "go test ./...")
	}
	w.sendEscalation("silent", "go test ./...")
}

func TestCodexSpendsOneUseForATool(t *testing.T) {
	w := newCodexFixture(t)
	c := w.newCall("mcp__notes__add", object{"id": 1})
	w.storeAnswer(c, "approve", "--uses", "1", "--width", "exact")
	for _, want := range []string{"allow", "silent"} {
		w.expectDecision("silent", preToolUse, c)
		w.expectDecision(want, permissionRequestEvent, c)
	}
}

func TestSandboxedApprovalDoesNotCoverEscalation(t *testing.T) {
	w := newCodexFixture(t)
	w.storeAnswer(w.newShellCall("go test ./..."), "approve")
	w.sendEscalation("silent", "go test ./...")
	w.expectDecision("silent", permissionRequestEvent, w.newShellCall("go test ./..."))
	w.expectDecision("silent", "PostToolUse", w.newShellCall("go test ./..."))
	w.expectDecision("silent", stop, call{})
	w.expectCounts(1, 1)
}

func TestSandboxedAttemptDoesNotSpendEscalation(t *testing.T) {
	w := newCodexFixture(t)
	w.writeFile("talk.jsonl", `{"type":"session_meta","payload":{"originator":"codex_exec"}}`)
	w.sendEscalation("deny", "go test ./...", "precedent approve q")
	w.answerInbox("approve", "--once")
	w.expectDecision("silent", preToolUse, w.newShellCall("go test ./..."))
	w.sendEscalation("allow", "go test ./...")
	w.sendEscalation("deny", "go test ./...")
}

func TestCodexDoesNotRunWhatNeedsAPerson(t *testing.T) {
	w := newCodexFixture(t)
	c := w.newShellCall("git push --force")
	w.expectDecision("deny", preToolUse, c, "precedent approve q")
	w.answerInbox("approve", "--once")
	w.expectDecision("silent", preToolUse, c)
	w.storeAnswer(w.newShellCall("npm publish"), "deny")
	w.expectDecision("deny", preToolUse, w.newShellCall("npm publish"), "ada said")
	w.expectDecision("deny", permissionRequestEvent, w.newShellCall("npm publish"), "ada said")
	w.expectDecision("deny", preToolUse, c)
}

func TestCodexKeepsItsOwnPromptRules(t *testing.T) {
	w := newCodexFixture(t)
	w.sendEscalation("silent", "go test ./...")
	w.answerInbox("approve")
	w.writeFile(".codex/rules/mine.rules", `prefix_rule(pattern=["git"], decision="prompt")`)
	w.sendEscalation("allow", "go test ./...")
	w.writeFile(".codex/rules/mine.rules", `prefix_rule(pattern=["go", "test"], decision="prompt")`)
	w.sendEscalation("silent", "go test ./...")
	w.sendEscalation("silent", "bash -c 'go test ./...'")
}

func TestAPatchThroughTheShellIsOneCall(t *testing.T) {
	w := newCodexFixture(t)
	w.writeFile("state/config.toml", "ask_unknown = true")
	patch := func(file string) string { return "*** Begin Patch\n*** Add File: " + file + "\n+x\n*** End Patch" }
	for file, want := range map[string]string{"a.txt": "silent", "other.txt": "deny"} {
		delete(w.fields, "parent_tool_use_id")
		shell := w.newShellCall("apply_patch <<'END'\n" + patch("a.txt") + "\nEND")
		w.expectDecision("deny", preToolUse, shell)
		ids := w.listQuestionIDs()
		w.runCLI("approve", "--once", ids[len(ids)-1])
		w.expectDecision("silent", preToolUse, shell)
		w.fields["parent_tool_use_id"] = shell.id
		inner := w.newCall("apply_patch", object{"command": patch(file)})
		w.expectDecision(want, preToolUse, inner)
		if want == "silent" {
			w.expectDecision("allow", permissionRequestEvent, inner)
		}
	}
}

func TestCodexIsToldOfACommandOnce(t *testing.T) {
	w := newCodexFixture(t)
	w.writeFile("talk.jsonl", `{"type":"session_meta","payload":{"originator":"codex_exec"}}`)
	w.sendEscalation("deny", "./deploy", "whether you may run exactly `./deploy`, outside the sandbox.")
}

func TestCodexRecordAllowsNothingWithoutTheGate(t *testing.T) {
	w := newCodexFixture(t)
	c := w.newCall("mcp__notes__add", object{"id": 1})
	w.storeAnswer(c, "approve", "--uses", "1", "--width", "exact")
	w.expectDecision("silent", preToolUse, c)
	paths, err := filepath.Glob(w.getPath("state/hook/decided/*"))
	if err != nil || len(paths) != 1 {
		t.Fatalf("expected one record, got %q, %v", paths, err)
	}
	// The only use is spent, and the gate has no verdict under this key.
	record := w.encode(object{"at": time.Now(), "key": "unknown-key"})
	w.requireNoError(os.WriteFile(paths[0], []byte(record), 0o600))
	w.expectDecision("silent", permissionRequestEvent, c)
	w.expectCounts(1, 1)
}
