package gate_test

import (
	"testing"

	"github.com/precedent/precedent/gate"
)

func TestOnlyAnUnknownCallIsLeftToTheAgent(t *testing.T) {
	w := newFixture(t)
	w.denyCall(writeA, suggested)
	w.approveCall(writeB, suggested)
	for call, want := range map[string]gate.Reason{
		writeDocs: gate.LeftToAgent, writeC: gate.AutoApproved, writeA: gate.AutoRefused, writeSrc: gate.RefusedBefore,
		"read-secret:project/key": gate.CeilingAsks, "touch-state:files/db": gate.CeilingDenied,
	} {
		v, err := w.DecideKnown(t.Context(), w.buildReading(call))
		requireNoError(t, err)
		assertEqual(t, call, v.Reason, want)
		assertEqual(t, call+" runs", v.Allowed, want == gate.AutoApproved)
	}
	assertEqual(t, "questions", len(w.listOpenQuestions()), 2)
	assertEqual(t, "recorded", len(w.listEvents(gate.CallLeftToAgent)), 1)
}

func TestAnApprovalAtTheAgentsPromptGivesNoSecondRun(t *testing.T) {
	w := newFixture(t)
	w.approve(w.expectPending(writeA), gate.Choice{Once: true, Ran: true})
	assertEqual(t, "recorded", len(w.listEvents(gate.CallAllowed)), 1)
	w.approve(w.expectPending(writeA), gate.Choice{Ran: true})
	w.expect(writeA, gate.AutoApproved)
}

func TestPausingStopsEveryApprovalButAPersons(t *testing.T) {
	w := newFixture(t)
	w.approveCall(writeA, suggested)
	w.denyCall(writeDocs, suggested)
	w.grant(readA, gate.GrantSpec{})
	requireNoError(t, w.SetPaused(t.Context(), true, person))
	w.expectPending(readA)
	w.approveCall(writeB, once)
	w.expectRefused(writeDocs)
	requireNoError(t, w.SetPaused(t.Context(), false, person))
	w.expectAllowed(writeB + " " + readA)
}
