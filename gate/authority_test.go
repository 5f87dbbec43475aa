package gate_test

import (
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/toolcall/need"
)

func TestGrantDelegatedAfterRefusalExpiresDoesNotAllowCall(t *testing.T) {
	w := newFixture(t)
	root := w.withAgent("lead").grant(writeSrc, gate.GrantSpec{Depth: 1})
	w.denyCall(writeA, gate.Choice{For: hour})
	w.advanceClock(2 * hour)
	w.grant(writeSrc, gate.GrantSpec{Parent: root})
	w.expect(writeB, gate.StandingGrant)
	w.expect(writeA, gate.RefusedBefore)
}

func TestApprovalDatedInFutureIsNotCited(t *testing.T) {
	w := newFixture(t)
	w.advanceClock(hour)
	w.approveCall(writeA, suggested)
	w.advanceClock(-hour)
	w.expect(writeB, gate.NoPrecedent)
	w.advanceClock(hour)
	w.expect(writeC, gate.AutoApproved)
}

func TestAutomaticGrantHasOnlyTheNeed(t *testing.T) {
	const directory = "write:project/src/lib/**"
	w := disableBuiltInMatchers(t)
	cited := w.approveCall(writeA, suggested)
	// The kernel keeps both capabilities, because each is within the request and the narrower one comes first.
	admission := w.propose(w.expectPending(directory), 1, cited, "write:project/src/lib/a "+directory)
	assertEqual(t, "admitted", admission.Admitted, true)
	assertEqual(t, "capability count", len(admission.Decision.Capabilities), 1)
	assertEqual(t, "capability", need.Format(admission.Decision.Capabilities[0]), directory)
}
