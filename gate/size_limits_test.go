package gate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
)

// largeBytes is a call of which two are as much as a person's change looks over.
const largeBytes = 8 << 20

// buildPaddedReading sends a call whose summary has that many bytes.
func (w *fixture) buildPaddedReading(call string, size int) gate.Verdict {
	w.t.Helper()
	r := w.buildReading(call)
	r.Summary = strings.Repeat("x", size)
	v, err := w.Decide(w.t.Context(), r)
	requireNoError(w.t, err)
	return v
}

func TestForgettingCountsLargeCallsButListsFew(t *testing.T) {
	w := newFixture(t)
	id := w.approveCall(writeA, suggested)
	for range 3 {
		assertEqual(t, "a large call", w.buildPaddedReading(writeB, largeBytes).Reason, gate.AutoApproved)
	}
	latest := w.expectAllowed(writeB).ID
	r := w.forget(id)
	assertEqual(t, "calls run", r.CallsRun, 4)
	assertEqual(t, "calls listed", len(r.Calls), 3)
	assertEqual(t, "the first listed", r.Calls[0].ID, latest)
	w.expectPending(writeB)
}

func TestAnAnswerLeavesLargeQuestionsToTheirNextCalls(t *testing.T) {
	w := newFixture(t)
	for i := range 3 {
		w.buildPaddedReading(fmt.Sprint(writeB, i), largeBytes)
	}
	assertEqual(t, "questions cleared", len(w.approve(w.expectPending(writeA), suggested).Covered), 2)
	w.expectAllowed(writeB + "0")
	assertEqual(t, "questions left", len(w.listOpenQuestions()), 0)
}

func TestAChangeIsMadeOnceEvenIfItsReplyIsTooLargeToKeep(t *testing.T) {
	w := newFixture(t)
	id := w.buildPaddedReading(writeA, 4*largeBytes).Pending
	w.approve(id, suggested)
	keyed := w.withGate(w.Idempotent("key"))
	keyed.forget(id)
	_, err := keyed.Forget(t.Context(), person, gate.Forgetting{ID: id})
	requireErrorIs(t, err, gate.ErrConflict)
	assertEqual(t, "it says that it was made", strings.Contains(err.Error(), "was made"), true)
	w.expectPending(writeB)
}

func TestListingsEndWithTheRowThatFillsThem(t *testing.T) {
	w := newFixture(t)
	const size = 10_000
	var ids []string
	for i := range 3 {
		ids = append(ids, w.buildPaddedReading(fmt.Sprint(writeA, i), size).Pending)
		w.grant(readA, gate.GrantSpec{Purposes: []string{strings.Repeat("a", size/3), strings.Repeat("b", size/3), strings.Repeat("c", size/3)}})
	}
	f := gate.Filter{MaxBytes: 2 * size}
	wantTwo := func(what string, rows int, err error) {
		requireNoError(t, err)
		assertEqual(t, what, rows, 2)
	}
	questions, err := w.Questions(t.Context(), gate.StateOpen, f)
	wantTwo("questions", len(questions), err)
	events, err := w.Events(t.Context(), gate.EventFilter{Filter: f, Types: []gate.EventType{gate.EscalationRequested}})
	wantTwo("events", len(events), err)
	grants, err := w.Grants(t.Context(), f)
	wantTwo("grants", len(grants), err)
	for _, id := range ids {
		w.approve(id, exactly)
	}
	answers, err := w.Answers(t.Context(), gate.AnswerFilter{Filter: f})
	wantTwo("answers", len(answers), err)
}
