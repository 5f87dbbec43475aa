package gate_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/match"
	"github.com/precedent/precedent/toolcall/need"
)

type scriptedMatcher func(context.Context, match.Query) (*match.Suggestion, error)

func (scriptedMatcher) Name() string    { return "scripted" }
func (scriptedMatcher) Version() string { return "2.0" }
func (s scriptedMatcher) Propose(ctx context.Context, q match.Query) (*match.Suggestion, error) {
	return s(ctx, q)
}

// repeatFirst answers every need as the first precedent was answered.
func repeatFirst(_ context.Context, q match.Query) (*match.Suggestion, error) {
	return match.Repeat(&q.Precedents[0], &q.Request), nil
}

func (w *fixture) setMode(matcher string, mode gate.Mode) {
	requireNoError(w.t, w.SetMode(w.t.Context(), matcher, mode, person))
}

func (w *fixture) getStats() gate.Stats {
	s, err := w.Stats(w.t.Context(), gate.Filter{}, time.Time{})
	requireNoError(w.t, err)
	return s
}

func TestAShadowMatcherDecidesNothingAndIsScored(t *testing.T) {
	w := newFixture(t, scriptedMatcher(repeatFirst))
	w.setMode("within", gate.Off)
	w.approveCall(writeA, suggested)
	w.approveCall(writeB, once)
	w.approveCall(writeDocs, once)
	refused := w.denyCall(writeC, once)
	w.expectPending("write:project/src/d")
	w.approveCall(writeB+" "+writeDocs, once)
	assertEqual(t, "automatic decisions", len(w.listEvents(gate.AutoDecided, gate.ProposalAdmitted)), 0)

	score, err := w.Score(t.Context(), "scripted", "2.0")
	requireNoError(t, err)
	assertEqual(t, "saved, disagreed, unanswered", [3]int{score.Saved, score.Disagreed, score.Unanswered}, [3]int{1, 1, 1})
	assertEqual(t, "disagreement", score.Disagreements[0].ID+" "+score.Disagreements[0].Would, refused+" allow")
	assertEqual(t, "inadmissible", score.Inadmissible[kernel.WiderThanPrecedent], 2)
	score, err = w.Score(t.Context(), "scripted", "1.0")
	requireNoError(t, err)
	assertEqual(t, "another version's", score.Saved, 0)
}

func TestAMatcherThatIsOnDecidesInTheSameCheckUnderItsStamp(t *testing.T) {
	w := newFixture(t, scriptedMatcher(repeatFirst))
	w.setMode("within", gate.Off)
	w.setMode("scripted", gate.On)
	w.approveCall(writeA, gate.Choice{Uses: new(2)})
	retried := w.withGate(w.Idempotent("key"))
	v := retried.expect(writeB, gate.AutoApproved)
	assertEqual(t, "retry", retried.expectAllowed(writeB).ID, v.ID)
	d := w.getTrace(v.ID).Decisions[0]
	assertEqual(t, "stamp", d.Matcher+" "+d.Version, "scripted 2.0")
	assertEqual(t, "questions", len(w.listOpenQuestions()), 0)
	w.expectAllowed(writeB)
	w.expectPending(writeB)
	requireErrorIs(t, getError(w.Propose(t.Context(), w.expectPending(writeB), "scripted", gate.Proposal{Need: 1})), gate.ErrInvalid)
}

func TestAMatcherRunsOutsideAnyTransaction(t *testing.T) {
	var w *fixture
	var cited string
	w = newFixture(t, scriptedMatcher(func(ctx context.Context, q match.Query) (*match.Suggestion, error) {
		_, err := w.Forget(ctx, person, gate.Forgetting{ID: cited})
		return match.Repeat(&q.Precedents[0], &q.Request), err
	}))
	w.setMode("within", gate.Off)
	w.setMode("scripted", gate.On)
	cited = w.approveCall(writeA, suggested)
	w.expectPending(writeB)
	assertEqual(t, "forgotten meanwhile", w.getTrace(cited).Answer.State, gate.Forgotten)
}

func TestABrokenMatcherLeavesTheQuestionForAPerson(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	for name, broken := range map[string]scriptedMatcher{
		"stuck":  func(context.Context, match.Query) (*match.Suggestion, error) { <-release; return nil, nil },
		"dead":   func(context.Context, match.Query) (*match.Suggestion, error) { return nil, errors.New("down") },
		"panics": func(context.Context, match.Query) (*match.Suggestion, error) { panic("bug") },
	} {
		w := newFixture(t, broken)
		w.configure(`matcher_timeout = "200ms"`)
		w.setMode("jaccard", gate.Off)
		w.setMode("scripted", gate.On)
		w.approveCall(writeA, suggested)
		assertEqual(t, name, w.expectPending(writeDocs), w.expectPending(writeDocs))
		s := w.getStats()
		assertEqual(t, name+" failures", [3]int{s.MatcherFailures, s.CheckFailures, s.PolicyDenials}, [3]int{1, 0, 0})
	}
}

func TestOutsideMatchersByCommandAndByHTTP(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the command is a shell script")
	}
	t.Setenv("PRECEDENT_TOKEN", "withheld")
	for reply, refuses := range map[string]bool{
		`{"citedRequestIds":["ID"],"proposed":{"allowed":false}}`:                              true,
		`{"citedRequestIds":["ID"],"proposed":{}}`:                                             false,
		`{"citedRequestIds":["ID"],"proposed":{"allowed":false},"marker":{"matcher":"exact"}}`: false,
		`null`: false, ``: false, `<html>`: false,
	} {
		w := newFixture(t)
		id := w.getTrace(w.denyCall(writeA, suggested)).Answer.Widths[0].RequestID
		reply = strings.ReplaceAll(reply, "ID", id)
		server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			if query, _ := io.ReadAll(r.Body); strings.Contains(string(query), id) {
				fmt.Fprint(rw, reply)
			}
		}))
		t.Cleanup(server.Close)
		w.setMode("outside", gate.On)
		for call, config := range map[string]string{
			writeDocs: fmt.Sprintf("url = %q", server.URL),
			readA:     fmt.Sprintf(`command = ["sh", "-c", 'grep -q %s && test -z "$PRECEDENT_TOKEN" && echo "$0"', %q]`, id, reply),
		} {
			w.configure("matcher_timeout = '5s'\n[matchers.outside]\nversion = '3'\n" + config)
			v := w.check(call)
			assertEqual(t, reply+" from "+config, [2]bool{v.Reason == gate.AutoRefused, v.Pending == ""}, [2]bool{refuses, refuses})
		}
	}
}

func TestJaccardRefusesWhatResemblesARefusal(t *testing.T) {
	w := newFixture(t)
	w.setMode("jaccard", gate.On)
	w.approveCall("write:project/deploy/test/eu/values", exactly)
	w.denyCall("write:project/deploy/prod/eu/values", suggested)
	assertEqual(t, "matcher", w.getTrace(w.expectRefused("write:project/deploy/prod/us/values").ID).Decisions[0].Matcher, "jaccard")
	w.expectPending("write:project/deploy/test/us/values")
	w.expectPending("write:project/deploy/other/eu/values")
	w.expectPending("write:project/prod/notes")
	w.expectPending(writeA)
}

func TestJaccardTellsTheAgentWhichPartIsApproved(t *testing.T) {
	w := newFixture(t)
	w.setMode("jaccard", gate.On)
	reading := w.buildReading(readA)
	reading.Needs[0].Wider = reading.Needs[0].Wider[:1]
	reading.Needs[0].Wider[0].Capability.Actions = []string{"list", "read"}
	v, err := w.Decide(t.Context(), reading)
	requireNoError(t, err)
	w.approve(v.Pending, gate.Choice{Uses: new(1)})

	const everything = "read:project/**"
	tree := w.buildReading(readA)
	tree.Needs = []need.Need{{Capability: parseCapabilities(everything)[0]}}
	for range 2 {
		v, err = w.Decide(t.Context(), tree)
		requireNoError(t, err)
		assertEqual(t, "granted", need.Format(v.Granted[0]), "read:project/src/**")
		assertEqual(t, "allowed", v.Allowed, false)
	}
	w.expectAllowed("read:project/src/**")
	w.approve(v.ID, once)
}

func TestRollingBackSinceATimeReportsTheCallsThatRan(t *testing.T) {
	w := newFixture(t)
	w.approveCall(writeA, suggested)
	earlier := w.expectAllowed(writeB).ID
	w.advanceClock(hour)
	later := w.expectAllowed(writeB + " " + writeC).ID
	for _, dryRun := range []bool{true, false} {
		r, err := w.Revoke(t.Context(), person, gate.Rollback{Matcher: "within", Since: *w.now, DryRun: dryRun})
		requireNoError(t, err)
		assertEqual(t, "decisions and calls", [2]int{r.Decisions, r.CallsRun}, [2]int{2, 1})
		assertEqual(t, "call", r.Calls[0].ID, later)
		assertEqual(t, "live", w.getTrace(later).Decisions[0].RevokedAt.IsZero(), dryRun)
	}
	assertEqual(t, "the earlier one is live", w.getTrace(earlier).Decisions[0].RevokedAt.IsZero(), true)
	w.expectPending(writeB)
}

func TestStatsCountEachKindApart(t *testing.T) {
	w := newFixture(t)
	w.approveCall(writeA, suggested)
	w.expectAllowed(writeB + " " + writeC)
	w.denyCall(writeDocs, suggested)
	w.expectRefused(writeDocs)
	w.expectRefused("touch-state:files/db")
	w.grant(readA, gate.GrantSpec{})
	w.expectAllowed(readA)
	w.withAgent("codex").checkTool("TodoWrite", "{}")
	w.configure("not toml")
	if _, err := w.Decide(t.Context(), w.buildReading(writeB)); err == nil {
		t.Fatal("a bad config was accepted")
	}
	w.configure("")
	s := w.getStats()
	assertEqual(t, "kind", s.LastFailure.Kind, gate.CheckFailed)
	s.LastFailure = nil
	assertEqual(t, "stats", s, gate.Stats{
		Questions: 2, Answered: 2, Approved: 1, AutoApproved: 1, AutoRefused: 1, StandingGrant: 1, NoNeeds: 1, PolicyDenials: 1, CheckFailures: 1,
	})
	later, err := w.Stats(t.Context(), gate.Filter{}, w.now.Add(time.Second))
	requireNoError(t, err)
	assertEqual(t, "since", later, gate.Stats{})
}

// versionedMatcher is a matcher whose version a test changes.
type versionedMatcher struct {
	scriptedMatcher
	version *string
}

func (r versionedMatcher) Version() string { return *r.version }

func (w *fixture) findMatcher(matcher string) gate.Matcher {
	w.t.Helper()
	matchers, err := w.Matchers(w.t.Context())
	requireNoError(w.t, err)
	return matchers[slices.IndexFunc(matchers, func(m gate.Matcher) bool { return m.ID == matcher })]
}

func TestANewVersionOfAMatcherStartsInShadow(t *testing.T) {
	version := ""
	w := newFixture(t, versionedMatcher{repeatFirst, &version})
	w.setMode("within", gate.Off)
	w.setMode("scripted", gate.On)
	w.approveCall(writeA, suggested)
	w.expectAllowed(writeB)

	version = "2"
	assertEqual(t, "listed", w.findMatcher("scripted"), gate.Matcher{ID: "scripted", Mode: gate.Shadow, Version: "2"})
	w.approveCall(writeB, once)
	score, err := w.Score(t.Context(), "scripted", "2")
	requireNoError(t, err)
	assertEqual(t, "saved in shadow", score.Saved, 1)
	w.setMode("scripted", gate.On)
	w.expectAllowed(writeB)
	switches := w.listEvents(gate.MatcherModeSet)
	assertEqual(t, "version enabled", switches[len(switches)-1].MatcherVersion, "2")

	w.setMode("scripted", gate.Off)
	version = "3"
	assertEqual(t, "after being off", w.findMatcher("scripted").Mode, gate.Off)
}
