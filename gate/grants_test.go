package gate_test

import (
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/kernel"
)

func TestAStandingGrantIsPlainAuthority(t *testing.T) {
	w := newFixture(t)
	id := w.grant(writeSrc, gate.GrantSpec{Purposes: []string{w.project}, For: hour})
	assertEqual(t, "traced", w.getTrace(w.expect(writeA, gate.StandingGrant).ID).Grants[0].ID, id)
	assertEqual(t, "automatic decisions", len(w.listEvents(gate.AutoDecided)), 0)
	w.withAgent("other").expectPending(writeA)
	w.withPurpose("other").expectPending(writeA)
	w.expectPending(writeDocs)
	w.advanceClock(hour)
	w.expectPending(writeA)
}

func TestRevokingAGrantEndsAllThatWasDelegatedFromIt(t *testing.T) {
	w := newFixture(t)
	helper, worker := w.withAgent("helper"), w.withAgent("worker")
	root := w.grant("write:project/**", gate.GrantSpec{Depth: 2, For: gate.Day})
	child := helper.grant(writeSrc, gate.GrantSpec{Parent: root, Depth: 1})
	leaf := worker.grant(writeA, gate.GrantSpec{Parent: child})
	chain := w.getTrace(worker.expectAllowed(writeA).ID).Grants
	assertEqual(t, "chain", len(chain), 3)
	assertEqual(t, "inherited expiry", chain[0].ExpiresAt, chain[2].ExpiresAt)
	worker.expectPending(writeB)

	assertEqual(t, "revoked", w.forget(child).Grants, 2)
	worker.expectPending(writeA)
	helper.expectPending(writeA)
	w.expectAllowed(writeA)
	_, err := w.Forget(t.Context(), person, gate.Forgetting{ID: leaf})
	requireErrorIs(t, err, gate.ErrConflict)
}

func TestDelegatingRefusesRatherThanClamps(t *testing.T) {
	w := newFixture(t)
	parent := w.grant(writeSrc, gate.GrantSpec{Depth: 1, For: hour, Purposes: []string{w.project}})
	revoked := w.grant(writeSrc, gate.GrantSpec{Depth: 1})
	w.forget(revoked)
	for reason, spec := range map[kernel.Reason]gate.GrantSpec{
		kernel.CapabilityNotWithinParent: {Parent: parent, Capabilities: parseCapabilities(writeDocs)},
		kernel.WindowNotWithinParent:     {Parent: parent, For: gate.Day},
		kernel.PurposeNotWithinParent:    {Parent: parent, Purposes: []string{"other"}},
		kernel.DepthNotWithinParent:      {Parent: parent, Depth: 1},
		kernel.ParentNotActive:           {Parent: revoked},
		kernel.ParentNotDelegable:        {Parent: w.grant(writeSrc, gate.GrantSpec{})},
		kernel.BoundedParentNotDelegable: {Parent: w.grant(writeSrc, gate.GrantSpec{Uses: new(5)})},
	} {
		spec.Agent = "helper"
		if spec.Capabilities == nil {
			spec.Capabilities = parseCapabilities(writeA)
		}
		_, err := w.Grant(t.Context(), person, spec)
		requireErrorIs(t, err, reason)
	}
	w.withAgent("helper").expectPending(writeA)
}

func TestMalformedGrantsAreRefused(t *testing.T) {
	w := newFixture(t)
	for _, spec := range []gate.GrantSpec{{Uses: new(0)}, {Purposes: []string{}}, {Depth: -1}, {For: -1}, {Uses: new(1), Depth: 1}} {
		spec.Agent, spec.Capabilities = w.agent, parseCapabilities(writeA)
		_, err := w.Grant(t.Context(), person, spec)
		requireErrorIs(t, err, gate.ErrInvalid)
	}
}

func TestReachIsWhatWouldRunNow(t *testing.T) {
	w := newFixture(t)
	w.denyCall(writeDocs, suggested)
	w.configure(`deny = ["delete"]`)
	w.grant(writeSrc+" "+writeDocs+" delete:project/**", gate.GrantSpec{})
	w.grant(readA, gate.GrantSpec{Uses: new(1)})
	w.grant("list:project/**", gate.GrantSpec{Parent: w.withAgent("lead").grant("list:project/**", gate.GrantSpec{Depth: 1})})
	reach := func() string {
		card, err := w.Card(t.Context(), gate.CardRequest{Agent: w.agent, Purpose: w.project})
		requireNoError(t, err)
		var current []string
		for _, h := range card.Reach {
			current = append(current, h.Capability)
		}
		return strings.Join(current, " ")
	}
	assertEqual(t, "reach", reach(), writeSrc+" "+readA+" list:project/**")
	w.expectAllowed(readA)
	assertEqual(t, "reach once spent", reach(), writeSrc+" list:project/**")
	w.advanceClock(60 * gate.Day)
	assertEqual(t, "reach once the no has expired", reach(), writeSrc+" list:project/**")
	requireNoError(t, w.SetPaused(t.Context(), true, person))
	assertEqual(t, "reach while paused", reach(), "")
}

func TestReadingAnotherAgentsCardNeedsAGrant(t *testing.T) {
	w := newFixture(t)
	request := gate.CardRequest{Agent: "lead", Reader: w.agent, Purpose: w.project}
	_, err := w.Card(t.Context(), request)
	requireErrorIs(t, err, gate.ErrForbidden)
	w.grant("read:sharedos/directory/lead", gate.GrantSpec{})
	_, err = w.Card(t.Context(), request)
	requireNoError(t, err)
}

func TestATurnRunsAllOrNothingAndAsksNobody(t *testing.T) {
	w := newFixture(t)
	w.grant(writeA, gate.GrantSpec{Uses: new(1)})
	turn := gate.Turn{Agent: w.agent, Purpose: w.project}
	for _, n := range w.buildReading(writeA + " " + readA).Needs {
		turn.Operations = append(turn.Operations, n.Operation())
	}
	v, err := w.RunTurn(t.Context(), turn)
	requireNoError(t, err)
	assertEqual(t, "reason", v.Reason, gate.NoMatchingGrant)
	assertEqual(t, "questions", len(w.listOpenQuestions()), 0)
	assertEqual(t, "denials", len(w.listEvents(gate.CallDenied)), 1)

	v, err = w.Escalate(t.Context(), gate.Escalation{Agent: w.agent, Purpose: w.project, Capabilities: v.Required})
	requireNoError(t, err)
	assertEqual(t, "remembered", w.approve(v.Pending, suggested).Widths[0].Capability, readA)
	for _, want := range []bool{true, false} {
		v, err = w.RunTurn(t.Context(), turn)
		requireNoError(t, err)
		assertEqual(t, "allowed", v.Allowed, want)
	}
}
