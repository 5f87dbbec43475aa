package gate_test

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

func TestACallIsOneQuestionAndEachNeedItsOwnRequest(t *testing.T) {
	w := newFixture(t)
	w.expectPending(writeA + " " + readA)
	assertEqual(t, "questions", len(w.listOpenQuestions()), 1)
	assertEqual(t, "requests", len(w.listEvents(gate.EscalationRequested)[0].RequestIDs), 2)
}

func TestSeparateAnswersCoverOneCall(t *testing.T) {
	w := newFixture(t)
	w.approveCall(writeA, suggested)
	w.approveCall(readA, suggested)
	v := w.expect(writeB+" read:project/src/b", gate.AutoApproved)
	assertEqual(t, "decisions", len(w.getTrace(v.ID).Decisions), 2)
}

func TestTheSameCallJoinsItsQuestion(t *testing.T) {
	w := newFixture(t)
	id := w.expectPending(writeA)
	assertEqual(t, "repeat", w.expectPending(writeA), id)
	assertEqual(t, "events", len(w.listEvents()), 1)
	w.withAgent("other").expectPending(writeA)
	w.withPurpose("other").expectPending(writeA)
	assertEqual(t, "questions", len(w.listOpenQuestions()), 3)
}

func TestACallWhoseNeedsChangedIsAnotherCall(t *testing.T) {
	w := newFixture(t)
	w.approve(w.expectPending(writeA), once)
	relinked := w.buildReading(writeDocs)
	relinked.Digest = writeA
	v, err := w.Decide(t.Context(), relinked)
	requireNoError(t, err)
	assertEqual(t, "reason", v.Reason, gate.NoPrecedent)

	reaching := w.buildReading(writeA)
	reaching.Needs[0].IndirectNeeds = w.buildReading(writeDocs).Needs
	v, err = w.Decide(t.Context(), reaching)
	requireNoError(t, err)
	assertEqual(t, "reason once it reaches elsewhere", v.Reason, gate.NoPrecedent)
}

func TestUnansweredQuestionsExpire(t *testing.T) {
	w := newFixture(t)
	id := w.expectPending(writeA)
	w.advanceClock(gate.Day)
	assertEqual(t, "questions", len(w.listOpenQuestions()), 0)
	_, err := w.Approve(t.Context(), id, person, suggested)
	requireErrorIs(t, err, gate.ErrConflict)
	if w.expectPending(writeA) == id {
		t.Fatal("the call joined an expired question")
	}
}

func TestCancellingIsNeitherApprovalNorRefusal(t *testing.T) {
	w := newFixture(t)
	id := w.expectPending(writeA)
	requireNoError(t, w.Cancel(t.Context(), id, person))
	_, err := w.Approve(t.Context(), id, person, suggested)
	requireErrorIs(t, err, gate.ErrConflict)
	w.expect(writeA, gate.NoPrecedent)
}

func TestNothingIsSpentUnlessEveryNeedIsCovered(t *testing.T) {
	w := newFixture(t)
	w.approveCall(writeA, gate.Choice{Uses: new(1)})
	w.grant(readA, gate.GrantSpec{Uses: new(1)})
	id := w.expectPending(writeB + " " + readA + " " + writeDocs)
	assertEqual(t, "automatic decisions", len(w.listEvents(gate.AutoDecided)), 0)
	needs := w.getTrace(id).Question.Needs
	assertEqual(t, "open", [3]bool{needs[0].Open, needs[1].Open, needs[2].Open}, [3]bool{false, false, true})
	w.expectAllowed(writeB + " " + readA)
	w.expectPending(writeB)
	w.expectPending(readA)
}

func TestAnAnswerClearsTheQuestionsThatItCovers(t *testing.T) {
	w := newFixture(t)
	first, second, unrelated := w.expectPending(writeA), w.expectPending(writeB), w.expectPending(writeDocs)
	assertEqual(t, "covered", strings.Join(w.approve(first, suggested).Covered, " "), second)
	assertEqual(t, "left", w.listOpenQuestions()[0].ID, unrelated)
	_, err := w.Deny(t.Context(), second, person, suggested)
	requireNoError(t, err)
	w.expectRefused(writeB)
}

func TestRacingAnswersLeaveOne(t *testing.T) {
	w := newFixture(t)
	id := w.expectPending(writeA)
	var racers sync.WaitGroup
	var accepted atomic.Int32
	for i := range 16 {
		racers.Go(func() {
			answer := w.Approve
			if i%2 == 0 {
				answer = w.Deny
			}
			if _, err := answer(t.Context(), id, person, suggested); err == nil {
				accepted.Add(1)
			}
		})
	}
	racers.Wait()
	assertEqual(t, "accepted", accepted.Load(), 1)
	assertEqual(t, "answers", len(w.listAnswers()), 1)
}

func TestExplainSpendsAndRecordsNothing(t *testing.T) {
	w := newFixture(t)
	id := w.approveCall(writeA, gate.Choice{Uses: new(1)})
	before := len(w.listEvents())
	for range 2 {
		e, err := w.ExplainReading(t.Context(), w.buildReading(writeB))
		requireNoError(t, err)
		assertEqual(t, "allowed", e.Allowed, true)
		assertEqual(t, "covered by", e.Needs[0].CoveredBy, id)
	}
	e, err := w.ExplainReading(t.Context(), w.buildReading(writeDocs))
	requireNoError(t, err)
	assertEqual(t, "asks", e.Asks, true)
	assertEqual(t, "events", len(w.listEvents()), before)
	assertEqual(t, "questions", len(w.listOpenQuestions()), 0)
}

func TestBookkeepingRunsAndIsAudited(t *testing.T) {
	w := newFixture(t)
	assertEqual(t, "reason", w.withAgent("codex").checkTool("TodoWrite", `{"todos":[]}`).Reason, gate.NoNeeds)
	assertEqual(t, "events", len(w.listEvents(gate.CallAllowed)), 1)
}

func TestMalformedReadingsAreRefused(t *testing.T) {
	w := newFixture(t)
	for name, spoil := range map[string]func(*toolcall.Reading){
		"blank agent":        func(r *toolcall.Reading) { r.Agent = " " },
		"NUL in the purpose": func(r *toolcall.Reading) { r.Purpose = "a\x00" },
		"two actions":        func(r *toolcall.Reading) { r.Needs[0].Capability.Actions = []string{"read", "write"} },
		"no action":          func(r *toolcall.Reading) { r.Needs[0].Capability.Actions = nil },
		"another owner":      func(r *toolcall.Reading) { r.Needs[0].Capability.Resource.Owner = kernel.Human("other") },
		"a width elsewhere":  func(r *toolcall.Reading) { r.Needs[0].Wider[0].Capability = parseCapabilities(writeDocs)[0] },
		"off the ladder":     func(r *toolcall.Reading) { r.Needs[0].Suggested = 3 },
		"too many needs":     func(r *toolcall.Reading) { r.Needs = make([]need.Need, toolcall.MaxNeeds+1) },
	} {
		t.Run(name, func(t *testing.T) {
			r := w.buildReading(writeA)
			spoil(&r)
			_, err := w.Decide(t.Context(), r)
			requireErrorIs(t, err, gate.ErrInvalid)
		})
	}
	assertEqual(t, "events", len(w.listEvents()), 0)
}

func TestOwnersAndNamespacesAreSealed(t *testing.T) {
	w := newFixture(t)
	mine := w.withGate(w.For("first"))
	id := mine.approveCall(writeA, suggested)
	open := mine.expectPending(writeDocs)
	for _, other := range []*fixture{w.withGate(w.For("second")), w.withGate(w.In("elsewhere").For("first"))} {
		assertEqual(t, "visible", len(other.listOpenQuestions())+len(other.listAnswers())+len(other.listEvents()), 0)
		_, err := other.Approve(t.Context(), open, person, suggested)
		requireErrorIs(t, err, gate.ErrNotFound)
		_, err = other.Forget(t.Context(), person, gate.Forgetting{ID: id})
		requireErrorIs(t, err, gate.ErrNotFound)
		_, err = other.Why(t.Context(), id)
		requireErrorIs(t, err, gate.ErrNotFound)
		other.expectPending(writeA)
	}
	w.withGate(w.For("reviewer", "first")).approve(open, once)
	mine.expectAllowed(writeDocs)
}

func TestTheDefaultOwnerOutlivesTheEnvironment(t *testing.T) {
	t.Setenv("USER", "first")
	w := newFixture(t)
	w.approveCall(writeA, suggested)
	t.Setenv("USER", "second")
	w.expectAllowed(writeB)
	assertEqual(t, "owner", w.listAnswers()[0].Owner, "first")
}

func TestAQuestionIsReplacedOnceMoreIsOpenThanItAsks(t *testing.T) {
	w := newFixture(t)
	covering := w.approveCall(writeA, suggested)
	stale := w.expectPending(writeA + " " + writeDocs)
	w.forget(covering)
	fresh := w.getTrace(w.expectPending(writeA + " " + writeDocs)).Question
	assertEqual(t, "open", fresh.Needs[0].Open, true)
	_, err := w.Deny(t.Context(), stale, person, suggested)
	requireErrorIs(t, err, gate.ErrConflict)
}
