package gate_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
)

func TestARefusalCoversAllAgentsOfTheProjectForAMonth(t *testing.T) {
	w := newFixture(t)
	w.denyCall(writeA, gate.Choice{Reason: "it is generated"})
	if v := w.expect(writeA, gate.AutoRefused); !strings.Contains(v.Message, "it is generated") {
		t.Fatalf("the agent is not told why: %s", v.Message)
	}
	w.withAgent("other").expectRefused(writeA)
	w.expectRefused("write:project/SRC/A")
	w.expectRefused(readA + " " + writeA)
	w.withPurpose("other").expectPending(writeA)
	w.expectPending(writeB)
	w.advanceClock(30 * gate.Day)
	w.expect(writeA, gate.NoPrecedent)
}

func TestARefusalCanBeWider(t *testing.T) {
	w := newFixture(t)
	w.denyCall(writeA, gate.Choice{Width: "folder"})
	w.expectRefused(writeB)
	w.expectPending(writeDocs)
}

func TestSeveralNeedsAreRefusedAsOneRequest(t *testing.T) {
	w := newFixture(t)
	both := readA + " " + writeDocs
	w.denyCall(both, suggested)
	w.expectRefused(writeDocs + " " + writeB + " " + readA)
	w.approveCall(readA, exactly)
	w.approveCall(writeDocs, exactly)
	id := w.expectRefused(both).ID
	w.approve(id, exactly)
	w.expect(both, gate.Approved)
	w.expect(both, gate.AutoApproved)
}

func TestARefusalOfVeryManyNeedsApplies(t *testing.T) {
	w := newFixture(t)
	var call strings.Builder
	for i := range 100 {
		fmt.Fprintf(&call, "write:project/src/%d ", i)
	}
	w.denyCall(call.String(), suggested)
	w.expectRefused(call.String())
}

func TestARefusalOverridesWiderAuthority(t *testing.T) {
	for name, widen := range map[string]func(*fixture){
		"a later approval": func(w *fixture) { w.approveCall(writeB, suggested) },
		"a standing grant": func(w *fixture) { w.grant(writeSrc, gate.GrantSpec{}) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newFixture(t)
			w.denyCall(writeA, suggested)
			widen(w)
			w.expectAllowed(writeC)
			w.expectRefused(writeA)
			w.expect(writeSrc, gate.RefusedBefore)

			_, err := w.Revoke(t.Context(), person, gate.Rollback{Matcher: "exact"})
			requireNoError(t, err)
			w.expect(writeA, gate.RefusedBefore)
		})
	}
}

func TestARefusalVoidsAnEarlierOnce(t *testing.T) {
	w := newFixture(t)
	w.approve(w.expectPending(writeA), once)
	w.denyCall(writeB, gate.Choice{Width: "folder"})
	w.expectRefused(writeA)
}

func TestApprovalToATreeDoesNotLiftARefusalInsideIt(t *testing.T) {
	w := newFixture(t)
	w.denyCall(writeA, suggested)
	w.approveCall(writeSrc, suggested)
	w.expect(writeSrc, gate.AutoApproved)
	w.expectRefused(writeA)
}

func TestAnAutomaticRefusalStaysVisibleAndIsOverriddenInOneStep(t *testing.T) {
	w := newFixture(t)
	refusal := w.denyCall(writeA, suggested)
	w.denyCall(writeB, suggested)
	id := w.expectRefused(writeA).ID
	assertEqual(t, "repeat", w.expectRefused(writeA).ID, id)
	visible, err := w.Questions(t.Context(), gate.StateAutoRefused, gate.Filter{})
	requireNoError(t, err)
	assertEqual(t, "listed", visible[0].ID, id)
	assertEqual(t, "cited", w.getTrace(id).Decisions[0].Cited[0].ID, refusal)

	w.approve(id, suggested)
	w.approve(w.expectRefused(writeB).ID, suggested)
	for range 2 {
		w.expectAllowed(writeA)
		w.expectAllowed(writeB)
	}
}

func TestOverridingIsForThatNeedAndThatAgent(t *testing.T) {
	w := newFixture(t)
	other := w.withAgent("other")
	other.approveCall(writeC, suggested)
	w.denyCall(writeA, gate.Choice{Width: "all"})
	overturned := w.expectRefused(writeB).ID
	w.approve(overturned, suggested)
	w.expectAllowed(writeB)
	w.expectAllowed(writeB)
	w.expectRefused(writeC)
	other.expectRefused(writeB)
	w.forget(overturned)
	w.expectRefused(writeB)
}

func TestSupersedingARefusalFreesNoOtherAgent(t *testing.T) {
	w := newFixture(t)
	other := w.withAgent("other")
	other.approveCall(writeB, suggested)
	w.denyCall(writeA, suggested)
	w.approve(w.expectRefused(writeA).ID, exactly)
	other.expect(writeA, gate.RefusedBefore)
	late := w.withAgent("late")
	late.approveCall(writeB, suggested)
	late.expect(writeA, gate.RefusedBefore)
}

func TestExpiryNeverTurnsARefusalIntoAnApproval(t *testing.T) {
	for name, widen := range map[string]func(*fixture) string{
		"an approval":      func(w *fixture) string { return w.approveCall(writeB, suggested) },
		"a standing grant": func(w *fixture) string { return w.grant(writeSrc, gate.GrantSpec{}) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newFixture(t)
			w.denyCall(writeA, gate.Choice{For: hour})
			older := widen(w)
			w.advanceClock(2 * hour)
			w.expect(writeA, gate.RefusedBefore)
			w.forget(older)
			w.approveCall(writeC, suggested)
			w.expectAllowed(writeA)
		})
	}
}

func TestAnApprovalAfterAnExpiredRefusalIsRemembered(t *testing.T) {
	w := newFixture(t)
	w.denyCall(writeA, gate.Choice{For: hour})
	w.approveCall(writeB, gate.Choice{Width: "all"})
	w.advanceClock(2 * hour)
	w.approveCall(writeA, suggested)
	w.expect(writeA, gate.AutoApproved)
}

func TestAnExpiredRefusalStillVoidsAnEarlierOnce(t *testing.T) {
	w := newFixture(t)
	w.approve(w.expectPending(writeA), once)
	w.denyCall(writeB, gate.Choice{Width: "folder", For: minute})
	w.advanceClock(2 * minute)
	w.expectPending(writeA)
}

func TestOverridingSuggestsOneException(t *testing.T) {
	w := newFixture(t)
	w.denyCall(writeA, gate.Choice{Width: "folder"})
	first, second := w.expectRefused(writeB).ID, w.expectRefused(writeB+" "+readA).ID
	w.approve(first, suggested)
	w.approve(second, suggested)
	w.expectAllowed(writeB)
	w.expectAllowed(writeB)
	w.approve(w.expectRefused(writeA).ID, gate.Choice{Width: "folder"})
	w.expectAllowed(writeC)
}

func TestWhenAnExceptionEndsTheNeedGoesToAPerson(t *testing.T) {
	w := newFixture(t)
	w.denyCall(writeA, suggested)
	w.approveCall(writeB, suggested)
	w.approve(w.expectRefused(writeA).ID, gate.Choice{For: 2 * hour})
	w.expectAllowed(writeA)
	w.expectAllowed(writeA)
	w.advanceClock(2 * hour)
	w.expect(writeA, gate.RefusedBefore)
}

func TestARefusalReachesOutsideTheSandboxAndNotBack(t *testing.T) {
	w := newFixture(t)
	w.denyCall(writeA, suggested)
	w.approveCall("write:unsandboxed-project/src/b", suggested)
	w.expectRefused("write:unsandboxed-project/src/a")
	w.denyCall("write:unsandboxed-project/docs/a", suggested)
	w.expectPending(writeDocs)
}

func TestOnceIsNotAWidthOfARefusal(t *testing.T) {
	w := newFixture(t)
	_, err := w.Deny(t.Context(), w.expectPending(writeA), person, gate.Choice{Width: "once"})
	requireErrorIs(t, err, gate.ErrInvalid)
}

func TestARefusalToAFileReachesAToolThatNamesIt(t *testing.T) {
	w := newFixture(t)
	w.approve(w.checkTool("mcp__fs__write_file", `{"path":"/app/a","content":"x"}`).Pending, gate.Choice{Width: "tool"})
	_, err := w.Deny(t.Context(), w.checkTool("Write", `{"file_path":"/app/b"}`).Pending, person, suggested)
	requireNoError(t, err)
	assertEqual(t, "another file", w.checkTool("mcp__fs__write_file", `{"path":"/app/c","content":"x"}`).Reason, gate.AutoApproved)
	assertEqual(t, "that file", w.checkTool("mcp__fs__write_file", `{"path":"/app/b","content":"x"}`).Reason, gate.RefusedBefore)
}

func TestWhatWasSeenBlocksOnlyAnApprovalThatWouldOverrideSomething(t *testing.T) {
	yes, no := (*gate.Gate).Approve, (*gate.Gate).Deny
	allowFolder := func(w *fixture) { w.approveCall(writeB, suggested) }
	refuseFolder := func(w *fixture) { w.denyCall(writeB, gate.Choice{Width: "folder"}) }
	for name, c := range map[string]struct {
		meanwhile func(*fixture)
		answer    func(*gate.Gate, context.Context, string, gate.Person, gate.Choice) (gate.Answered, error)
		want      error
	}{
		"a yes after a no":  {refuseFolder, yes, gate.ErrConflict},
		"a yes after a yes": {allowFolder, yes, nil},
		"a no after a yes":  {allowFolder, no, nil},
		"a no after a no":   {refuseFolder, no, nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newFixture(t)
			id := w.expectPending(writeA)
			seen := w.listOpenQuestions()[0].Situation
			c.meanwhile(w)
			requireErrorIs(t, getError(c.answer(w.Gate, t.Context(), id, person, gate.Choice{Seen: seen})), c.want)
		})
	}
}
