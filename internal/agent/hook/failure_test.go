package hook_test

import (
	"bytes"
	"context"
	"database/sql"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/agent"
	"github.com/precedent/precedent/internal/agent/claude"
	"github.com/precedent/precedent/internal/agent/codex"
	"github.com/precedent/precedent/internal/agent/hook"
)

// getFailureDecisions is how each agent must hear of a failure.
func getFailureDecisions(agent string) map[string]string {
	if agent == codex.Name {
		return map[string]string{preToolUse: "block", permissionRequestEvent: "block", stop: "silent"}
	}
	return map[string]string{preToolUse: "block", permissionRequestEvent: "deny", stop: "silent"}
}

func TestEveryFailureBlocksInTheWayThatTheEventHonours(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func(w *fixture, event string) outcome{
		"cut off":      func(w *fixture, e string) outcome { return w.runBinary(e[:len(e)-1], "hook", w.agent) },
		"repeated key": func(w *fixture, e string) outcome { return w.runBinary(`{"cwd":"/",`+e[1:], "hook", w.agent) },
		"in the input": func(w *fixture, e string) outcome {
			return w.runBinary(strings.Replace(e, `{"command"`, `{"command":"","command"`, 1), "hook", w.agent)
		},
		"too large": func(w *fixture, e string) outcome { return w.runBinary(e+strings.Repeat(" ", 11<<20), "hook", w.agent) },
		"no tool": func(w *fixture, e string) outcome {
			return w.runBinary(strings.Replace(e, "tool_name", "name", 1), "hook", w.agent)
		},
		"unknown flag": func(w *fixture, e string) outcome { return w.runBinary(e, "hook", w.agent, "--fast") },
		"damaged store": func(w *fixture, e string) outcome {
			w.writeFile("state/precedent.db", "junk")
			return w.runBinary(e, "hook", w.agent)
		},
		"bad config": func(w *fixture, e string) outcome {
			w.writeFile("state/config.toml", "denny = []")
			return w.runBinary(e, "hook", w.agent)
		},
	} {
		for _, agent := range []string{claude.Name, codex.Name} {
			w := newFixture(t, agent)
			for event, want := range getFailureDecisions(agent) {
				if got := fail(w, w.encodeEvent(event, w.newShellCall("ls"))); got.decision() != want {
					t.Errorf("%s, %s, %s: want %s, got %+v", name, agent, event, want, got)
				}
			}
		}
	}
}

func TestWhatNamesNoEventOrAgentBlocks(t *testing.T) {
	w := newClaudeFixture(t)
	for _, stdin := range []string{"", "null", "[]", "{}", "text", `{"hook_event_name":"Stop","hook_event_name":"PreToolUse"}`, w.encodeEvent("BeforeTool", w.newShellCall("ls"))} {
		if got := w.runBinary(stdin, "hook", w.agent); got.decision() != "block" {
			t.Errorf("%q: %+v", stdin, got)
		}
	}
	for _, args := range [][]string{{"hook"}, {"hook", "claude"}} {
		if got := w.runBinary(w.encodeEvent(preToolUse, w.newShellCall("ls")), args...); got.decision() != "block" || !strings.Contains(got.stderr, "claude-code or codex") {
			t.Errorf("%q: %+v", args, got)
		}
	}
	w.expectDecision("silent", "SomethingNew", call{})
}

// runInProcess runs the hook with options that the command does not offer.
func (w *fixture) runInProcess(o hook.Options, stdin io.Reader) outcome {
	adapter, err := agent.Find(w.agent)
	w.requireNoError(err)
	o.Agent = adapter
	o.StateDir = w.getPath("state")
	o.UserHome = w.home
	if o.Open == nil {
		o.Open = func(ctx context.Context) (hook.Gate, error) {
			return gate.Open(ctx, gate.Options{Home: o.StateDir, UserHome: w.home})
		}
	}
	if o.Reader, err = gate.NewReader(gate.Options{Home: o.StateDir, UserHome: w.home}); err != nil {
		w.Fatal(err)
	}
	var stdout, stderr bytes.Buffer
	code := hook.Run(w.Context(), o, stdin, &stdout, &stderr)
	return outcome{code, stdout.String(), stderr.String()}
}

func TestAPanicOrAnOpenStdinBlocks(t *testing.T) {
	w := newClaudeFixture(t)
	for event, want := range getFailureDecisions(w.agent) {
		stdin := w.encodeEvent(event, w.newShellCall("ls"))
		panics := hook.Options{Open: func(context.Context) (hook.Gate, error) { panic("oops") }}
		if got := w.runInProcess(panics, strings.NewReader(stdin)); got.decision() != want {
			t.Errorf("a panic in %s: %+v", event, got)
		}
		never, end := io.Pipe()
		got := w.runInProcess(hook.Options{Deadline: 200 * time.Millisecond}, io.MultiReader(strings.NewReader(stdin), never))
		end.CloseWithError(io.ErrClosedPipe)
		if got.decision() != want {
			t.Errorf("an open stdin in %s: %+v", event, got)
		}
	}
}

func TestALockedStoreBlocksByTheDeadline(t *testing.T) {
	w := newClaudeFixture(t)
	w.runCLI("list")
	db, err := sql.Open("sqlite3", w.getPath("state/precedent.db"))
	w.requireNoError(err)
	defer db.Close()
	_, err = db.Exec("BEGIN IMMEDIATE")
	w.requireNoError(err)
	closed := make(chan struct{})
	got := w.runInProcess(hook.Options{Deadline: 300 * time.Millisecond, Open: func(context.Context) (hook.Gate, error) {
		g, err := gate.Open(t.Context(), gate.Options{Home: w.getPath("state"), UserHome: w.home})
		return watchedGate{g, closed}, err
	}}, strings.NewReader(w.encodeEvent(permissionRequestEvent, w.newShellCall("ls"))))
	if got.decision() != "deny" || !strings.Contains(got.stdout, "locked") {
		t.Errorf("%+v", got)
	}
	w.requireNoError(db.Close())
	<-closed
}

// A watchedGate tells when the work that missed its deadline has ended.
type watchedGate struct {
	*gate.Gate
	closed chan struct{}
}

func (g watchedGate) Close() error {
	defer close(g.closed)
	return g.Gate.Close()
}

func TestPromptApprovalIsOneTimeWithServer(t *testing.T) {
	for _, name := range []string{"CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR"} {
		t.Setenv(name, "")
	}
	w := newFixture(t, claude.Name)
	c := w.newShellCall("go test ./...")
	got := w.runInProcess(hook.Options{InboxRemembers: true}, strings.NewReader(w.encodeEvent(preToolUse, c)))
	if got.decision() != "ask" || !strings.Contains(got.stdout, "once and remembers nothing") {
		t.Errorf("%+v", got)
	}
	w.appendTranscript(c, buildHumanApproval())
	w.expectDecision("silent", stop, call{})
	w.expectCounts(1, 0)
}
