package hook_test

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/agent/claude"
	"github.com/precedent/precedent/internal/agent/codex"
	"github.com/precedent/precedent/test/bintest"
)

func TestMain(m *testing.M) { bintest.Main(m) }

type object = map[string]any

// A fixture is a home directory with one project, in which one agent calls the real binary.
type fixture struct {
	testing.TB
	binary, home, agent string
	env                 []string
	// fields go into every event.
	fields object
	calls  int
}

func newFixture(tb testing.TB, agent string) *fixture {
	tb.Helper()
	binary, buildErr := bintest.Precedent()
	home, err := filepath.EvalSymlinks(tb.TempDir())
	w := &fixture{TB: tb, binary: binary, home: home, agent: agent}
	w.requireNoError(errors.Join(buildErr, err))
	w.env = []string{"HOME=" + home, "USERPROFILE=" + home, "USER=ada", "PRECEDENT_HOME=" + w.getPath("state")}
	w.fields = object{"session_id": "s1", "cwd": w.getPath("app"), "permission_mode": "default", "transcript_path": w.getPath("talk.jsonl"), "new_field": 1}
	w.writeFile("app/.git/HEAD", "ref: refs/heads/main\n")
	return w
}

func (w *fixture) requireNoError(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *fixture) getPath(name string) string { return filepath.Join(w.home, name) }

func (w *fixture) writeFile(name, text string) {
	w.Helper()
	w.requireNoError(errors.Join(os.MkdirAll(filepath.Dir(w.getPath(name)), 0o700), os.WriteFile(w.getPath(name), []byte(text), 0o600)))
}

func (w *fixture) encode(value object) string {
	data, err := json.Marshal(value)
	w.requireNoError(err)
	return string(data)
}

type outcome struct {
	code           int
	stdout, stderr string
}

func (w *fixture) runBinary(stdin string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(w.binary, args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = w.getPath("app"), w.env, strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		w.Fatal(err)
	}
	return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func (w *fixture) runCLI(args ...string) string {
	w.Helper()
	got := w.runBinary("", args...)
	if got.code != 0 {
		w.Fatalf("precedent %q: %+v", args, got)
	}
	return got.stdout
}

// decision reads an outcome as the agent does.
func (o outcome) decision() string {
	var out struct {
		Specific struct {
			Decision string `json:"permissionDecision"`
			Prompt   struct {
				Behavior string `json:"behavior"`
			} `json:"decision"`
		} `json:"hookSpecificOutput"`
	}
	switch {
	case o.code == 2 && o.stderr != "" && o.stdout == "":
		return "block"
	case o.code == 0 && o.stdout == "":
		return "silent"
	case o.code != 0 || json.Unmarshal([]byte(o.stdout), &out) != nil:
		return "broken"
	}
	return out.Specific.Decision + out.Specific.Prompt.Behavior
}

type call struct {
	id, tool string
	input    object
}

func (w *fixture) newCall(name string, input object) call {
	w.calls++
	return call{fmt.Sprint("use-", w.calls), name, input}
}

func (w *fixture) newShellCall(command string) call {
	return w.newCall("Bash", object{"command": command})
}

const (
	preToolUse             = "PreToolUse"
	permissionRequestEvent = "PermissionRequest"
	stop                   = "Stop"
)

func (w *fixture) encodeEvent(name string, c call) string {
	event := maps.Clone(w.fields)
	event["hook_event_name"] = name
	if c.tool != "" {
		event["tool_name"], event["tool_input"] = c.tool, c.input
	}
	if c.tool != "" && name != permissionRequestEvent {
		event["tool_use_id"] = c.id
	}
	return w.encode(event)
}

// expectDecision sends an event, and checks the decision and some words of the reply.
func (w *fixture) expectDecision(decision, event string, c call, words ...string) {
	w.Helper()
	got := w.runBinary(w.encodeEvent(event, c), "hook", w.agent)
	if got.decision() != decision {
		w.Fatalf("%s of %v: want %s, got %+v", event, c, decision, got)
	}
	for _, word := range words {
		if !strings.Contains(got.stdout+got.stderr, word) {
			w.Fatalf("%s of %v: want %q in %+v", event, c, word, got)
		}
	}
}

func (w *fixture) listQuestionIDs() (ids []string) {
	for line := range strings.Lines(w.runCLI("inbox", "--json")) {
		var q gate.Question
		w.requireNoError(json.Unmarshal([]byte(line), &q))
		ids = append(ids, q.ID)
	}
	return ids
}

func (w *fixture) expectCounts(questions, answers int) {
	w.Helper()
	if q, a := len(w.listQuestionIDs()), strings.Count(w.runCLI("list", "--json"), "\n"); q != questions || a != answers {
		w.Fatalf("want %d questions and %d answers, got %d and %d", questions, answers, q, a)
	}
}

// answerInbox answers the only open question.
func (w *fixture) answerInbox(verb string, flags ...string) {
	w.Helper()
	ids := w.listQuestionIDs()
	if len(ids) != 1 {
		w.Fatalf("want one question, got %q", ids)
	}
	w.runCLI(append([]string{verb, ids[0]}, flags...)...)
}

// storeAnswer stores an answer to a call without the hook, and spends the one run that an approval grants.
func (w *fixture) storeAnswer(c call, verb string, flags ...string) {
	w.Helper()
	check := w.encode(object{"agent": w.agent, "cwd": w.getPath("app"), "tool": c.tool, "input": c.input})
	w.runBinary(check, "check")
	w.answerInbox(verb, flags...)
	w.runBinary(check, "check")
}

func buildAcceptance(source, cause string) object {
	return object{"entrypoint": "cli", "permissionDecision": object{"decision": "accept", "source": source, "reasonCode": cause}}
}

func buildHumanApproval() object { return buildAcceptance("user_temporary", "hook:PreToolUse") }

// appendTranscript adds a call and its result to Claude Code's transcript.
func (w *fixture) appendTranscript(c call, resultMarks object) {
	use := object{"type": "assistant", "message": object{"content": []object{{"type": "tool_use", "id": c.id, "name": c.tool, "input": c.input}}}}
	result := object{"type": "user", "message": object{"content": []object{{"type": "tool_result", "tool_use_id": c.id, "content": "ok"}}}}
	maps.Copy(result, resultMarks)
	file, err := os.OpenFile(w.getPath("talk.jsonl"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	w.requireNoError(err)
	_, err = fmt.Fprintf(file, "%s\n%s\n", w.encode(use), w.encode(result))
	w.requireNoError(errors.Join(err, file.Close()))
}

func newClaudeFixture(t *testing.T) *fixture {
	t.Parallel()
	return newFixture(t, claude.Name)
}

func newCodexFixture(t *testing.T) *fixture {
	t.Parallel()
	return newFixture(t, codex.Name)
}
