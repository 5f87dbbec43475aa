package hook_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestAutoModeKeepsItsSafetyCheckForCode(t *testing.T) {
	w := newClaudeFixture(t)
	edit := w.newCall("Write", object{"file_path": w.getPath("app/a.go"), "content": ""})
	w.storeAnswer(edit, "approve")
	w.storeAnswer(w.newShellCall("make check"), "approve")
	w.expectDecision("allow", preToolUse, w.newShellCall("make check"))
	w.fields["permission_mode"] = "auto"
	w.expectDecision("silent", preToolUse, w.newShellCall("make check"))
	w.expectDecision("silent", permissionRequestEvent, w.newShellCall("make  check"))
	w.expectDecision("allow", preToolUse, edit)
}

func TestForeignClientsAreOnlyDenied(t *testing.T) {
	w := newClaudeFixture(t)
	w.storeAnswer(w.newShellCall("make check"), "approve")
	w.storeAnswer(w.newShellCall("make release"), "deny")
	w.fields = object{"cwd": w.getPath("app"), "timestamp": "2027-01-01T00:00:00Z"}
	w.expectDecision("silent", preToolUse, w.newShellCall("make check"))
	w.expectDecision("deny", preToolUse, w.newShellCall("make release"), "ada said")
	w.expectDecision("silent", preToolUse, w.newCall("Edit", object{"path": w.getPath("app/a"), "old_str": "a", "new_str": "b"}))
	w.expectDecision("deny", preToolUse, w.newCall("Read", object{"path": w.getPath("app/.env")}), "precedent approve")
	w.expectDecision("deny", preToolUse, w.newCall("Grep", object{"pattern": "a", "paths": []string{"a", ".env"}}), "precedent approve")
	for _, event := range []object{{"hookName": "permissionRequest"}, {"hookEventName": "pre_tool_use"}} {
		event["cwd"], event["toolName"], event["toolInput"] = w.getPath("app"), "Bash", object{"command": "make check"}
		if got := w.runBinary(w.encode(event), "hook", w.agent); got != (outcome{}) {
			t.Errorf("%v: expected no output, got %+v", event, got)
		}
	}
}

func TestSandboxWithoutAutoAllowStillAsks(t *testing.T) {
	w := newClaudeFixture(t)
	w.writeFile(".claude/settings.json", `{"sandbox":{"enabled":true}}`)
	w.expectDecision("ask", preToolUse, w.newShellCall("make check"), "remembers")
	w.writeFile(".claude/settings.json", `{"sandbox":{"enabled":true,"autoAllowBashIfSandboxed":true}}`)
	w.expectDecision("silent", preToolUse, w.newShellCall("make lint"))
}

func TestSessionOnlyApprovalIsNotRemembered(t *testing.T) {
	w := newClaudeFixture(t)
	edit := w.newCall("Write", object{"file_path": w.getPath("app/a.go"), "content": "x"})
	w.expectDecision("ask", preToolUse, edit, "30 days")
	result := buildHumanApproval()
	result["permissionDecision"].(object)["grantScope"] = "session"
	w.appendTranscript(edit, result)
	w.expectDecision("silent", stop, call{})
	w.expectCounts(0, 0)
}

func TestUnreadableCommandCannotHideADenial(t *testing.T) {
	const computed = "P=$(which helm); $P uninstall api"
	w := newClaudeFixture(t)
	w.fields["permission_mode"] = "bypassPermissions"
	w.expectDecision("silent", preToolUse, w.newShellCall(computed))
	w.writeFile("state/config.toml", `deny = ["run:helm uninstall"]`)
	w.expectDecision("deny", preToolUse, w.newShellCall(computed))
	w.expectDecision("deny", preToolUse, w.newShellCall("touch f{1..300}; touch g{1..300}; helm uninstall api"))
	w.expectDecision("silent", preToolUse, w.newShellCall("helm list"))

	w = newFixture(t, w.agent)
	w.storeAnswer(w.newShellCall("helm upgrade api"), "deny")
	w.fields["permission_mode"] = "auto"
	w.expectDecision("ask", preToolUse, w.newShellCall("$(cat program) $(cat arguments)"))
}

func TestForgetLastIncludesThePromptAnswer(t *testing.T) {
	w := newClaudeFixture(t)
	w.storeAnswer(w.newShellCall("make release"), "deny")
	c := w.newShellCall("make check")
	w.expectDecision("ask", preToolUse, c)
	if got := w.runBinary("", "forget", "--last"); got.code == 0 || !strings.Contains(got.stderr, "not recorded yet") {
		t.Fatalf("expected an error while the call runs, got %+v", got)
	}
	w.appendTranscript(c, buildHumanApproval())
	w.writeFile(".claude/settings.json", `{"permissions":{"allow":["Bash(make *)"]}}`)
	if output := w.runCLI("forget", "--last"); !strings.Contains(output, "make check") || !strings.Contains(output, "still matches") {
		t.Errorf("unexpected output: %s", output)
	}
	w.expectDecision("deny", preToolUse, w.newShellCall("make release"))
}

func TestDeletedStateBlocksUntilReinstall(t *testing.T) {
	w := newClaudeFixture(t)
	w.runCLI("install", w.agent)
	w.requireNoError(os.RemoveAll(w.getPath("state")))
	if got := w.runBinary("", "doctor"); got.code != 1 || !strings.Contains(got.stdout, "missing") {
		t.Errorf("doctor: %+v", got)
	}
	w.runBinary("", "list")
	// The port is out of range, so serve exits even without the check.
	if got := w.runBinary("", "serve", "--listen", "127.0.0.1:99999"); !strings.Contains(got.stderr, "is missing") {
		t.Errorf("serve: %+v", got)
	}
	w.expectDecision("block", preToolUse, w.newShellCall("ls"), "is missing", "precedent install")
	w.runCLI("install", w.agent)
	w.expectDecision("silent", preToolUse, w.newShellCall("ls"))
}

func TestImportRestoresDeletedStore(t *testing.T) {
	w := newClaudeFixture(t)
	w.runCLI("install", w.agent)
	w.storeAnswer(w.newShellCall("make release"), "deny")
	backup := w.runCLI("export")
	w.requireNoError(os.RemoveAll(w.getPath("state")))
	if got := w.runBinary(backup[:len(backup)/2], "import", "-"); got.code == 0 {
		t.Fatalf("expected a truncated backup to fail, got %+v", got)
	}
	w.expectDecision("block", preToolUse, w.newShellCall("make release"), "is missing")
	if got := w.runBinary(backup, "import", "-"); got.code != 0 {
		t.Fatalf("import: %+v", got)
	}
	w.expectDecision("deny", preToolUse, w.newShellCall("make release"), "ada said")
}

func TestPromptApprovalAgainstARefusalIsAudited(t *testing.T) {
	w := newClaudeFixture(t)
	c := w.newShellCall("make release")
	w.expectDecision("ask", preToolUse, c)
	w.answerInbox("deny")
	w.appendTranscript(c, buildHumanApproval())
	w.expectDecision("deny", preToolUse, w.newShellCall("make release"))
	if log := w.runCLI("audit", "--json"); strings.Count(log, "call.overridden") != 1 {
		t.Errorf("expected one call.overridden event:\n%s", log)
	}
}

func TestLaterOfInboxApprovalAndPromptRefusalWins(t *testing.T) {
	t.Parallel()
	for expected, offset := range map[string]time.Duration{"ask": time.Minute, "allow": -time.Minute} {
		w := newFixture(t, "claude-code")
		c := w.newShellCall("git push --force")
		w.expectDecision("ask", preToolUse, c)
		w.answerInbox("approve")
		w.appendTranscript(c, object{"toolDenialByPerson": true, "timestamp": time.Now().Add(offset)})
		w.expectDecision(expected, preToolUse, w.newShellCall("git push --force"))
	}
}

func TestTranscriptScanResumesAtItsCheckpoint(t *testing.T) {
	w := newClaudeFixture(t)
	c := w.newShellCall("make check")
	w.expectDecision("ask", preToolUse, c)
	w.writeFile("talk.jsonl", strings.Repeat("{}\n", 100_000))
	w.expectDecision("silent", stop, call{})
	paths, err := filepath.Glob(w.getPath("state/hook/asked/*"))
	w.requireNoError(err)
	record, err := os.ReadFile(paths[0])
	if err != nil || !strings.Contains(string(record), `"offset":300000`) {
		t.Errorf("record: %s, %v", record, err)
	}
	w.appendTranscript(c, buildHumanApproval())
	w.expectDecision("allow", preToolUse, w.newShellCall("make check"))
}
