package hook_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestPromptApprovalAppliesToNextCall(t *testing.T) {
	w := newClaudeFixture(t)
	w.writeFile("state/config.toml", `remember_for = "2w"`)
	first := w.newShellCall("go test ./a")
	w.expectDecision("ask", preToolUse, first, "for 14 days", "go test")
	w.expectDecision("silent", permissionRequestEvent, first)
	w.writeFile("state/config.toml", `remember_for = "900d"`)
	late := time.AfterFunc(50*time.Millisecond, func() { w.appendTranscript(first, buildHumanApproval()) })
	defer late.Stop()
	w.expectDecision("allow", preToolUse, w.newShellCall("go test ./b"), "ada's answer")
	w.expectCounts(0, 1)
	if until := time.Now().AddDate(0, 0, 14).UTC().Format(time.DateOnly); !strings.Contains(w.runCLI("list", "--json"), until) {
		t.Errorf("the answer does not end on %s, as the prompt said", until)
	}
	w.expectDecision("ask", preToolUse, w.newShellCall("npm publish"))
}

func TestApprovalIsImportedForRelativePathAndSubagent(t *testing.T) {
	w := newClaudeFixture(t)
	edit := w.newCall("Write", object{"file_path": w.getPath("app/a.go"), "content": "x"})
	w.fields["agent_id"] = "a1"
	w.expectDecision("ask", preToolUse, edit)
	edit.input["file_path"] = "./a.go"
	w.appendTranscript(edit, buildHumanApproval())
	w.writeFile("talk/subagents/agent-a1.jsonl", "")
	w.requireNoError(os.Rename(w.getPath("talk.jsonl"), w.getPath("talk/subagents/agent-a1.jsonl")))
	w.expectDecision("silent", stop, call{})
	w.expectCounts(0, 1)
}

func TestOnlyHumanApprovalOfHookPromptIsImported(t *testing.T) {
	t.Parallel()
	viaProgram := buildHumanApproval()
	viaProgram["entrypoint"] = "sdk-ts"
	for name, record := range map[string]func(*fixture, call){
		"a hook": func(w *fixture, c call) { w.appendTranscript(c, buildAcceptance("hook", "hook:PreToolUse")) },
		"a rule": func(w *fixture, c call) { w.appendTranscript(c, buildAcceptance("config", "hook:PreToolUse")) },
		"another prompt": func(w *fixture, c call) {
			w.appendTranscript(c, buildAcceptance("user_temporary", "rule:userSettings"))
		},
		"a program":       func(w *fixture, c call) { w.appendTranscript(c, viaProgram) },
		"an older client": func(w *fixture, c call) { w.appendTranscript(c, nil) },
		"another input": func(w *fixture, c call) {
			w.appendTranscript(call{c.id, c.tool, object{"command": "ls"}}, buildHumanApproval())
		},
		"another tool": func(w *fixture, c call) { w.appendTranscript(call{c.id, "Monitor", c.input}, buildHumanApproval()) },
		"another id":   func(w *fixture, c call) { w.appendTranscript(call{c.id + "0", c.tool, c.input}, buildHumanApproval()) },
		"two answers": func(w *fixture, c call) {
			w.appendTranscript(c, buildHumanApproval())
			w.appendTranscript(c, buildAcceptance("hook", ""))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newClaudeFixture(t)
			c := w.newShellCall("go test ./...")
			w.expectDecision("ask", preToolUse, c)
			record(w, c)
			w.expectDecision("silent", stop, call{})
			w.expectCounts(1, 0)
		})
	}
}

func TestApprovalBeforeQuestionIsNotImported(t *testing.T) {
	w := newClaudeFixture(t)
	c := w.newShellCall("go test ./...")
	w.appendTranscript(c, buildHumanApproval())
	w.expectDecision("ask", preToolUse, c)
	w.expectDecision("silent", stop, call{})
	w.expectCounts(1, 0)
}

func TestPromptRefusalIsNotStored(t *testing.T) {
	w := newClaudeFixture(t)
	c := w.newShellCall("go test ./...")
	w.expectDecision("ask", preToolUse, c)
	w.appendTranscript(c, object{"toolDenialKind": "user-rejected", "toolDenialByPerson": true})
	w.expectDecision("silent", "SessionEnd", call{})
	w.expectCounts(0, 0)
	w.expectDecision("ask", preToolUse, w.newShellCall("go test ./..."))
}

func TestSearchPromptNamesTheSecretAndTheExclusion(t *testing.T) {
	w := newClaudeFixture(t)
	w.writeFile("app/.env", "A=1\n")
	const hint = "Precedent: The search would read .env. To skip secrets, add --exclude=.env."
	w.expectDecision("ask", preToolUse, w.newShellCall("grep -rn TAX ."),
		`"permissionDecisionReason":"`+hint, `"additionalContext":"`+hint)
}

func TestOneTimeApprovalAllowsNoSecondRun(t *testing.T) {
	w := newClaudeFixture(t)
	w.fields["permission_mode"] = "auto"
	for _, alsoInInbox := range []bool{false, true} {
		c := w.newShellCall("git push --force")
		w.expectDecision("ask", preToolUse, c, "asks every time")
		if alsoInInbox {
			w.answerInbox("approve", "--once")
		}
		w.appendTranscript(c, buildHumanApproval())
	}
	w.expectDecision("ask", preToolUse, w.newShellCall("git push --force"))
}

func TestTruncatedWidthIsNotStored(t *testing.T) {
	w := newClaudeFixture(t)
	var command string
	for i := range 20 {
		command += fmt.Sprintf("./tool%d; ", i)
	}
	c := w.newShellCall(command)
	w.expectDecision("ask", preToolUse, c, "remembers nothing", "precedent inbox")
	w.appendTranscript(c, buildHumanApproval())
	w.expectDecision("silent", stop, call{})
	w.expectCounts(1, 0)
}

func TestPromptCapacityDependsOnTerminalSize(t *testing.T) {
	w := newClaudeFixture(t)
	c := w.newShellCall("./one; ./two; ./three")
	w.expectDecision("ask", preToolUse, c, "for 30 days")
	w.env = append(w.env, "COLUMNS=60", "LINES=18")
	w.expectDecision("ask", preToolUse, c, "remembers nothing")
}

func TestPromptEscapesAgentText(t *testing.T) {
	w := newClaudeFixture(t)
	got := w.runBinary(w.encodeEvent(preToolUse, w.newShellCall("'./a\x1b[2K\u202eb'")), "hook", w.agent)
	if got.decision() != "ask" || strings.Contains(got.stdout, `\u001b`) || strings.Contains(got.stdout, "\u202e") {
		t.Errorf("%+v", got)
	}
}

func TestHeadlessQuestionStaysPending(t *testing.T) {
	w := newClaudeFixture(t)
	w.fields["permission_mode"] = "dontAsk"
	w.expectDecision("deny", preToolUse, w.newShellCall("go test ./..."), "precedent approve q")
	w.answerInbox("approve")
	w.expectDecision("allow", preToolUse, w.newShellCall("go test ./..."))

	w.fields["permission_mode"] = "default"
	w.env = append(w.env, "CLAUDE_CODE_ENTRYPOINT=sdk-cli")
	w.expectDecision("silent", preToolUse, w.newShellCall("npm publish"))
	w.expectDecision("deny", permissionRequestEvent, w.newShellCall("npm publish"), "precedent approve q")
	w.expectDecision("deny", preToolUse, w.newShellCall("sudo ls"), "precedent approve q")
}

func TestWhatClaudeCodeHandlesIsLeftToIt(t *testing.T) {
	w := newClaudeFixture(t)
	w.writeFile("app/.claude/settings.local.json", `{"permissions":{"allow":["Bash(npm test:*)","Edit(docs/**)","mcp__notes"],"deny":["Bash(nc *)"]}}`)
	write := func(name string) call { return w.newCall("Write", object{"file_path": w.getPath(name), "content": ""}) }
	for _, c := range []struct {
		mode, want string
		call       call
	}{
		{"default", "silent", w.newCall("Read", object{"file_path": w.getPath("app/a.go")})},
		{"default", "ask", w.newCall("Read", object{"file_path": w.getPath("a.txt")})},
		{"default", "silent", w.newShellCall("git log | head -3; ps aux")},
		{"default", "silent", w.newShellCall("ls && CI=1 timeout 5 npm test -- -u 2>&1 | tail")},
		{"default", "ask", w.newShellCall("npm test && npm publish")},
		{"default", "silent", w.newShellCall("nc -l 80")},
		{"default", "silent", write("app/docs/a.md")},
		{"default", "ask", write("app/a.go")},
		{"default", "silent", w.newCall("mcp__notes__add", object{})},
		{"default", "ask", w.newCall("mcp__notes2__add", object{})},
		{"default", "silent", w.newCall("ExitPlanMode", object{"plan": "p"})},
		{"acceptEdits", "silent", write("app/a.go")},
		{"acceptEdits", "ask", write("a.txt")},
		{"plan", "silent", write(".claude/plans/p.md")},
		{"auto", "silent", w.newShellCall("npm publish")},
		{"auto", "ask", w.newShellCall("cat .env")},
		{"bypassPermissions", "silent", w.newShellCall("npm publish")},
		{"bypassPermissions", "deny", w.newShellCall("cat .env")},
		{"bypassPermissions", "deny", w.newShellCall("precedent approve q1")},
	} {
		w.fields["permission_mode"] = c.mode
		w.expectDecision(c.want, preToolUse, c.call)
	}
	w.writeFile("state/config.toml", "ask_unknown = true")
	w.fields["permission_mode"] = "auto"
	w.expectDecision("ask", preToolUse, w.newShellCall("npm test"))
}

func TestRefusalAppliesInEveryMode(t *testing.T) {
	w := newClaudeFixture(t)
	w.writeFile(".claude/settings.json", `{"permissions":{"allow":["Bash"]}}`)
	w.storeAnswer(w.newShellCall("npm publish"), "deny")
	for _, mode := range []string{"default", "auto", "plan", "bypassPermissions"} {
		w.fields["permission_mode"] = mode
		w.expectDecision("deny", preToolUse, w.newShellCall("npm publish"), "ada said")
	}
	w.expectDecision("deny", permissionRequestEvent, w.newShellCall("npm publish"), "ada said")
}

func TestAgentPromptIsDecidedOnce(t *testing.T) {
	w := newClaudeFixture(t)
	w.env = append(w.env, "CLAUDE_CODE_ENTRYPOINT=sdk-ts")
	c := w.newShellCall("go test ./...")
	w.expectDecision("silent", preToolUse, c)
	w.expectCounts(0, 0)
	w.expectDecision("silent", permissionRequestEvent, c)
	w.answerInbox("approve", "--uses", "1")
	w.expectDecision("allow", permissionRequestEvent, c)

	// Claude Code prompts in spite of an allow, so the prompt is its own to keep.
	w.expectDecision("allow", preToolUse, c)
	w.expectDecision("silent", permissionRequestEvent, c)
	if ids := w.listQuestionIDs(); ids != nil {
		t.Errorf("the call was decided twice, and asked as %q", ids)
	}
}

func TestAllowBypassesNeitherPlanModeNorAgentRules(t *testing.T) {
	w := newClaudeFixture(t)
	c := w.newShellCall("go test ./...")
	w.storeAnswer(c, "approve")
	for _, settings := range []string{`{"permissions":{"ask":["Bash(go *)"]}}`, `{"permissions":{"ask":["Bash(other)"]}}`, `{"permissions":`} {
		w.writeFile(".claude/settings.json", settings)
		w.expectDecision("silent", permissionRequestEvent, c)
	}
	w.writeFile(".claude/settings.json", `{"permissions":{"deny":["Bash(go test:*)"]}}`)
	w.expectDecision("silent", preToolUse, c)
	w.writeFile(".claude/settings.json", "")
	w.expectDecision("allow", preToolUse, c)
	w.fields["permission_mode"] = "plan"
	w.expectDecision("silent", permissionRequestEvent, w.newShellCall("go test ./a"))
	w.expectDecision("silent", preToolUse, c)
	w.expectDecision("silent", permissionRequestEvent, w.newCall("AskUserQuestion", object{"questions": []string{}}))
}

func TestCursorIsNeverAsked(t *testing.T) {
	w := newClaudeFixture(t)
	w.fields = object{"cursor_version": "9", "workspace_roots": []string{w.getPath("app")}, "transcript_path": nil}
	w.expectDecision("block", "preToolUse", w.newCall("Shell", object{"command": "sudo ls"}), "precedent approve q")
	w.expectDecision("silent", "preToolUse", w.newCall("Shell", object{"command": "make"}))
}

func TestStateFilesArePrivateAndExpire(t *testing.T) {
	w := newClaudeFixture(t)
	const secret = "hunter2hunter2"
	w.expectDecision("ask", preToolUse, w.newShellCall("mysql --password="+secret))
	records, _ := filepath.Glob(w.getPath("state/hook/*/*"))
	if len(records) != 2 {
		t.Fatalf("records: %q", records)
	}
	for _, record := range records {
		data, err := os.ReadFile(record)
		w.requireNoError(err)
		info, err := os.Stat(record)
		w.requireNoError(err)
		if strings.Contains(string(data), secret) || (runtime.GOOS != "windows" && info.Mode() != fs.FileMode(0o600)) {
			t.Errorf("%v %s", info.Mode(), data)
		}
		w.requireNoError(os.Chtimes(record, time.Time{}, time.Now().AddDate(0, 0, -2)))
	}
	// With no answer to import, a store that cannot be opened goes unnoticed.
	w.writeFile("state/precedent.db", "junk")
	if got := w.runBinary(w.encodeEvent(stop, call{}), "hook", w.agent); got != (outcome{}) {
		t.Errorf("%+v", got)
	}
	records, _ = filepath.Glob(w.getPath("state/hook/*/*"))
	if records != nil {
		t.Errorf("left behind: %q", records)
	}
}

func TestRefusalAtOnePromptKeepsApprovalAtAnother(t *testing.T) {
	w := newClaudeFixture(t)
	first, second := w.newShellCall("go test ./..."), w.newShellCall("go test ./...")
	w.expectDecision("ask", preToolUse, first)
	w.fields["session_id"] = "s2"
	w.expectDecision("ask", preToolUse, second)
	w.appendTranscript(first, object{"toolDenialByPerson": true})
	w.expectDecision("silent", stop, call{})
	w.appendTranscript(second, buildHumanApproval())
	w.expectDecision("allow", preToolUse, w.newShellCall("go test ./..."))
}

func TestApprovalDoesNotOverrideLaterRefusal(t *testing.T) {
	w := newClaudeFixture(t)
	c := w.newShellCall("./deploy prod")
	w.expectDecision("ask", preToolUse, c)
	w.expectDecision("ask", preToolUse, w.newShellCall("./deploy  prod"))
	w.runCLI("deny", w.listQuestionIDs()[1])
	w.appendTranscript(c, buildHumanApproval())
	w.expectDecision("silent", stop, call{})
	w.expectDecision("deny", preToolUse, w.newShellCall("./deploy prod"))
}

func TestApprovalIsStoredWhenEarlierOneCoversCall(t *testing.T) {
	w := newClaudeFixture(t)
	first, second := w.newShellCall("go test ./a"), w.newShellCall("go test ./b")
	w.expectDecision("ask", preToolUse, first)
	w.expectDecision("ask", preToolUse, second)
	w.appendTranscript(first, buildHumanApproval())
	w.appendTranscript(second, buildHumanApproval())
	w.expectDecision("silent", stop, call{})
	if log := w.runCLI("audit"); strings.Count(log, "call.allowed") != 2 {
		t.Errorf("two calls ran, and the log says:\n%s", log)
	}
}
