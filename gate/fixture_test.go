package gate_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/match"
	"github.com/precedent/precedent/test/pgtest"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

var person = gate.Person{Name: "owner", Channel: "test"}

// A fixture is a gate on a real store, with a clock that the test moves.
type fixture struct {
	*gate.Gate
	t    testing.TB
	home string
	// database is empty on SQLite.
	database string
	now      *time.Time
	// agent and project are where the next calls come from.
	agent, project string
}

func newFixture(t testing.TB, matchers ...match.Matcher) *fixture {
	w := &fixture{t: t, home: t.TempDir(), now: new(time.Date(2030, 5, 1, 9, 0, 0, 0, time.UTC)), agent: "coder", project: "app"}
	if pgtest.Current != nil {
		w.database = pgtest.Current.URL(t)
	}
	g, err := gate.Open(t.Context(), gate.Options{Home: w.home, Database: w.database, Now: w.clock, Matchers: matchers})
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, g.Close()) })
	w.Gate = g
	return w
}

func (w *fixture) clock() time.Time { return *w.now }

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func assertEqual[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s = %v, want %v", what, got, want)
	}
}

func requireErrorIs(t testing.TB, err, kind error) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Fatalf("error = %v, want %v", err, kind)
	}
}

func (w *fixture) withAgent(agent string) *fixture {
	other := *w
	other.agent = agent
	return &other
}

func (w *fixture) withPurpose(project string) *fixture {
	other := *w
	other.project = project
	return &other
}

func (w *fixture) withGate(g *gate.Gate) *fixture {
	other := *w
	other.Gate = g
	return &other
}

func (w *fixture) advanceClock(d gate.Duration) { *w.now = w.now.Add(time.Duration(d)) }

const (
	minute = gate.Duration(time.Minute)
	hour   = gate.Duration(time.Hour)
)

func (w *fixture) configure(text string) {
	path := filepath.Join(w.home, gate.ConfigFile)
	requireNoError(w.t, os.WriteFile(path, []byte(text+"\n"), 0o600))
	// An old modification time skips the debounce of a config that removes a rule.
	requireNoError(w.t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Minute)))
}

func parseCapabilities(literals string) (parsed []kernel.Capability) {
	for literal := range strings.FieldsSeq(literals) {
		c, err := need.Parse(literal)
		if err != nil {
			panic(err)
		}
		parsed = append(parsed, c)
	}
	return parsed
}

// buildReading makes a call out of capability literals. Each need can be remembered for
// its first directory, which is suggested, or for its whole namespace.
func (w *fixture) buildReading(literals string) toolcall.Reading {
	r := toolcall.Reading{Agent: w.agent, Purpose: w.project, Checkout: "/app", Tool: "tool", Summary: literals, Digest: literals}
	for _, c := range parseCapabilities(literals) {
		r.Needs = append(r.Needs, need.Need{Capability: c, Suggested: 1, Wider: []need.Width{
			{Name: "folder", Capability: need.Under(c.Actions, c.Resource.Namespace, c.Resource.Path[0])},
			{Name: "all", Capability: need.Under(c.Actions, c.Resource.Namespace)},
		}})
	}
	return r
}

func (w *fixture) check(call string) gate.Verdict {
	w.t.Helper()
	v, err := w.Decide(w.t.Context(), w.buildReading(call))
	requireNoError(w.t, err)
	return v
}

func (w *fixture) expect(call string, reason gate.Reason) gate.Verdict {
	w.t.Helper()
	v := w.check(call)
	assertEqual(w.t, call, v.Reason, reason)
	return v
}

func (w *fixture) expectAllowed(call string) gate.Verdict {
	w.t.Helper()
	v := w.check(call)
	if !v.Allowed || v.Pending != "" {
		w.t.Fatalf("%s does not run: %+v", call, v)
	}
	return v
}

func (w *fixture) expectPending(call string) string {
	w.t.Helper()
	v := w.check(call)
	if v.Allowed || v.Pending == "" {
		w.t.Fatalf("%s is not asked: %+v", call, v)
	}
	return v.Pending
}

func (w *fixture) expectRefused(call string) gate.Verdict {
	w.t.Helper()
	v := w.check(call)
	if v.Allowed || v.Pending != "" {
		w.t.Fatalf("%s is not refused: %+v", call, v)
	}
	return v
}

func (w *fixture) approve(id string, choice gate.Choice) gate.Answered {
	w.t.Helper()
	a, err := w.Approve(w.t.Context(), id, person, choice)
	requireNoError(w.t, err)
	return a
}

// approveCall asks, approves and runs a call, and returns its question.
func (w *fixture) approveCall(call string, choice gate.Choice) string {
	w.t.Helper()
	id := w.expectPending(call)
	w.approve(id, choice)
	w.expect(call, gate.Approved)
	return id
}

func (w *fixture) denyCall(call string, choice gate.Choice) string {
	w.t.Helper()
	id := w.expectPending(call)
	_, err := w.Deny(w.t.Context(), id, person, choice)
	requireNoError(w.t, err)
	return id
}

func (w *fixture) forget(id string) gate.Revoked {
	w.t.Helper()
	r, err := w.Forget(w.t.Context(), person, gate.Forgetting{ID: id})
	requireNoError(w.t, err)
	return r
}

func (w *fixture) grant(literals string, spec gate.GrantSpec) string {
	w.t.Helper()
	spec.Agent, spec.Capabilities = w.agent, parseCapabilities(literals)
	g, err := w.Grant(w.t.Context(), person, spec)
	requireNoError(w.t, err)
	return g.ID
}

func (w *fixture) listEvents(types ...gate.EventType) []gate.Event {
	w.t.Helper()
	events, err := w.Events(w.t.Context(), gate.EventFilter{Types: types})
	requireNoError(w.t, err)
	return events
}

func (w *fixture) listOpenQuestions() []gate.Question {
	w.t.Helper()
	questions, err := w.Questions(w.t.Context(), gate.StateOpen, gate.Filter{})
	requireNoError(w.t, err)
	return questions
}

func (w *fixture) listAnswers() []gate.Answer {
	w.t.Helper()
	answers, err := w.Answers(w.t.Context(), gate.AnswerFilter{})
	requireNoError(w.t, err)
	return answers
}

func (w *fixture) getTrace(id string) gate.Trace {
	w.t.Helper()
	trace, err := w.Why(w.t.Context(), id)
	requireNoError(w.t, err)
	return trace
}

// checkTool sends a real tool call.
func (w *fixture) checkTool(name, input string) gate.Verdict {
	w.t.Helper()
	v, err := w.Check(w.t.Context(), toolcall.Call{Agent: w.agent, Cwd: "/app", Tool: name, Input: json.RawMessage(input)})
	requireNoError(w.t, err)
	return v
}

// The calls of most tests.
const (
	writeA    = "write:project/src/a"
	writeB    = "write:project/src/b"
	writeC    = "write:project/src/c"
	writeSrc  = "write:project/src/**"
	writeDocs = "write:project/docs/a"
	readA     = "read:project/src/a"
)

var (
	suggested = gate.Choice{}
	once      = gate.Choice{Once: true}
	exactly   = gate.Choice{Width: "exact"}
)

// Reading a call looks at the home directory, and the tests must not depend on the real one.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "home")
	if err != nil {
		panic(err)
	}
	if err := os.Setenv("HOME", home); err != nil {
		panic(err)
	}
	code := pgtest.OnBothEngines(m)
	_ = os.RemoveAll(home)
	os.Exit(code)
}
