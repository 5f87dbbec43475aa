package gate_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/match"
	"github.com/precedent/precedent/toolcall/need"
)

// The call is the same as before, but a link among its arguments now leads to something refused.
func TestAMatcherAnswersTheCallAsItIsNowAndNotAsItWasAsked(t *testing.T) {
	w := newFixture(t, scriptedMatcher(func(_ context.Context, q match.Query) (*match.Suggestion, error) {
		return match.Repeat(&q.Precedents[len(q.Precedents)-1], &q.Request), nil
	}))
	w.denyCall("read:files/keys/a", suggested)
	w.expectPending(writeB)
	assertEqual(t, "covered", len(w.approve(w.expectPending(writeA), suggested).Covered), 1)
	w.setMode("within", gate.Off)
	w.setMode("scripted", gate.On)
	moved := w.buildReading(writeB)
	moved.Needs[0].IndirectNeeds = []need.Need{{Capability: parseCapabilities("read:files/keys/a")[0]}}
	v, err := w.Decide(t.Context(), moved)
	requireNoError(t, err)
	assertEqual(t, "reason", v.Reason, gate.RefusedBefore)
	w.expectAllowed(writeC)
}

func TestACitationThatIsNoTextLeavesTheQuestionForAPerson(t *testing.T) {
	for _, cited := range []string{"capreq-\x00", "capreq-\xff"} {
		w := newFixture(t, scriptedMatcher(func(context.Context, match.Query) (*match.Suggestion, error) {
			return &match.Suggestion{CitedRequestIDs: []string{cited}}, nil
		}))
		w.approveCall(writeA, suggested)
		w.expectPending(writeDocs)
	}
}

func TestATimeoutEndsAllThatAMatcherStarted(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there are no process groups")
	}
	w := newFixture(t)
	w.approveCall(writeA, suggested)
	w.configure("matcher_timeout = '150ms'\n[matchers.slow]\ncommand = ['sh', '-c', '(sleep 0.5; touch survived) & wait']")
	w.expectPending(writeDocs)
	time.Sleep(700 * time.Millisecond)
	requireErrorIs(t, getError(os.Stat(filepath.Join(w.home, "survived"))), os.ErrNotExist)
}

func TestAMatcherSeesOnlyThisOwnersAnswersAndNoSecret(t *testing.T) {
	const secret = "ghp_" + "0123456789abcdefghijABCDEFGHIJ012345"
	var seen []match.Query
	w := newFixture(t, scriptedMatcher(func(_ context.Context, q match.Query) (*match.Suggestion, error) {
		seen = append(seen, q)
		return nil, nil
	}))
	call := func(w *fixture, host string) string {
		return w.checkTool("Bash", `{"command":"deploy --to `+host+` `+secret+`"}`).Pending
	}
	stranger := w.withGate(w.For("stranger"))
	stranger.approve(call(stranger, "theirs"), exactly)
	w.approve(call(w.withAgent("other"), "others"), exactly)
	w.approve(call(w, "mine"), exactly)
	call(w, "new")
	assertEqual(t, "queries", len(seen), 1)
	assertEqual(t, "precedents", len(seen[0].Precedents), 1)
	sent, err := json.Marshal(seen[0])
	requireNoError(t, err)
	assertEqual(t, "it has its own answer, and the secret", [2]bool{bytes.Contains(sent, []byte("mine")), bytes.Contains(sent, []byte(secret))}, [2]bool{true, false})
}

func TestASessionRollsBackEveryOwnersDecisionsAndSeesOnlyItsOwn(t *testing.T) {
	w := newFixture(t)
	stranger := w.withGate(w.For("stranger"))
	for _, owner := range []*fixture{w, stranger} {
		owner.approveCall(writeA, suggested)
		owner.expectAllowed(writeB)
		owner.denyCall(writeDocs, gate.Choice{Width: "folder"})
		owner.expectRefused(writeDocs)
	}
	code, err := w.NewSignInCode(t.Context(), person, "")
	requireNoError(t, err)
	r, err := w.signIn(code).Revoke(t.Context(), person, gate.Rollback{Matcher: "within"})
	requireNoError(t, err)
	assertEqual(t, "decisions, calls listed, questions listed", [3]int{r.Decisions, len(r.Calls), len(r.Reopened)}, [3]int{4, 1, 1})
	assertEqual(t, "the stranger's inbox", len(stranger.listOpenQuestions()), 1)
}

func TestSuggestionsRefuseANegativeLimit(t *testing.T) {
	requireErrorIs(t, getError(newFixture(t).Suggestions(t.Context(), gate.Filter{Limit: -1})), gate.ErrInvalid)
}

func TestABacktestOfAPrunedLogKnowsAnAnswerThatWasReplacedLater(t *testing.T) {
	w := newFixture(t, scriptedMatcher(repeatFirst))
	w.setMode("within", gate.Off)
	w.approveCall(writeA, suggested)
	w.advanceClock(hour)
	requireNoError(t, getError(w.Prune(t.Context(), person, *w.now, false)))
	w.advanceClock(hour)
	w.approveCall(writeB, suggested)
	b, err := w.Backtest(t.Context(), "scripted")
	requireNoError(t, err)
	assertEqual(t, "saved", b.Saved, 1)
}
