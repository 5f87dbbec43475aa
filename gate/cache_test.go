package gate_test

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/precedent/precedent/gate"
)

// A busy gate answers from its index, and an explanation from the store. Whatever another node does, they agree.
func TestACachingGateSeesEveryChangeAtOnce(t *testing.T) {
	busy := newFixture(t)
	node, err := gate.Open(t.Context(), gate.Options{Home: busy.home, Database: busy.database, Now: busy.clock})
	requireNoError(t, err)
	defer node.Close()
	other, random, ctx := busy.withGate(node), rand.New(rand.NewPCG(5, 6)), t.Context()
	calls := []string{writeA, writeB, writeSrc, writeDocs}
	var taken []string
	anyTaken := func() string { return taken[random.IntN(len(taken))] }
	answer := func(give func(id string) (gate.Answered, error)) func() error {
		return func() error {
			id := other.check(calls[random.IntN(len(calls))]).ID
			_, err := give(id)
			if err == nil {
				taken = append(taken, id)
			}
			return err
		}
	}
	yes := func(c gate.Choice) func() error {
		return answer(func(id string) (gate.Answered, error) { return node.Approve(ctx, id, person, c) })
	}
	no := answer(func(id string) (gate.Answered, error) { return node.Deny(ctx, id, person, gate.Choice{For: hour}) })
	forget := func() error { _, err := node.Forget(ctx, person, gate.Forgetting{ID: anyTaken()}); return err }
	changes := []func() error{
		yes(gate.Choice{For: hour}), yes(gate.Choice{For: hour}), yes(gate.Choice{For: hour, Uses: new(25)}), no, forget, forget,
		func() error { _, err := node.Narrow(ctx, taken[len(taken)-1], person, "exact"); return err },
		func() error { _, err := node.Renew(ctx, taken[len(taken)-1], person, 2*hour); return err },
		func() error {
			taken = append(taken, other.grant(writeDocs, gate.GrantSpec{For: hour, Uses: []*int{nil, new(9)}[random.IntN(2)]}))
			return nil
		},
		func() error { busy.advanceClock(40 * minute); return nil },
		func() error { busy.advanceClock(40 * minute); return nil },
	}
	taken = append(taken, other.approveCall(writeA, gate.Choice{For: hour}))
	seen := map[gate.Reason]int{}
	for step := range 90 {
		if err := changes[random.IntN(len(changes))](); !errors.Is(err, gate.ErrConflict) && !errors.Is(err, gate.ErrNotFound) && !errors.Is(err, gate.ErrInvalid) {
			requireNoError(t, err)
		}
		for i := range 4 * len(calls) {
			call := calls[i%len(calls)]
			want, err := busy.ExplainReading(ctx, busy.buildReading(call))
			requireNoError(t, err)
			if got := busy.check(call); got.Reason != want.Reason {
				t.Fatalf("step %d: %s is %s, and the store says %s", step, call, got.Reason, want.Reason)
			}
			seen[want.Reason]++
		}
	}
	for _, reason := range []gate.Reason{gate.AutoApproved, gate.AutoRefused, gate.StandingGrant, gate.NoPrecedent} {
		if seen[reason] < 20 {
			t.Errorf("the sequence reached %q only %d times", reason, seen[reason])
		}
	}
}

func TestACachingGateSeesAnotherProcesssChangesAtOnce(t *testing.T) {
	busy := newFixture(t)
	g, err := gate.Open(t.Context(), gate.Options{Home: busy.home, Database: busy.database, Now: busy.clock})
	requireNoError(t, err)
	defer g.Close()
	other := busy.withGate(g)
	id := other.grant(writeSrc, gate.GrantSpec{})
	other.grant(readA, gate.GrantSpec{Uses: new(2)})
	other.grant("list:project/**", gate.GrantSpec{For: hour})
	for range 20 {
		busy.expectAllowed(writeA + " list:project/src")
	}
	busy.expectAllowed(readA)
	other.expectAllowed(readA)
	busy.expectPending(readA)
	busy.advanceClock(hour)
	busy.expectPending("list:project/src")
	other.denyCall(writeA+" "+writeDocs, gate.Choice{Width: "all"})
	busy.expectRefused(writeA)
	_, err = other.Forget(t.Context(), person, gate.Forgetting{Last: true})
	requireNoError(t, err)
	busy.expectAllowed(writeA)
	other.forget(id)
	busy.expectPending(writeA)
}

func TestACachingGateFindsARefusalBelowATreeUntilTheApprovalAboveItEnds(t *testing.T) {
	w := newFixture(t)
	w.denyCall(writeA, gate.Choice{For: hour})
	w.approveCall(writeB, gate.Choice{For: 2 * hour})
	w.advanceClock(hour)
	for range 20 {
		w.expect(writeSrc, gate.RefusedBefore)
	}
	w.advanceClock(hour)
	w.expect(writeSrc, gate.NoPrecedent)
}

func TestACachingGateAgreesWithTheStoreAfterItsClockRanAhead(t *testing.T) {
	w := newFixture(t)
	w.approveCall(writeA, gate.Choice{For: hour})
	w.grant(readA, gate.GrantSpec{For: hour})
	w.expectPending(writeDocs + " read:project/docs/a")
	w.advanceClock(2 * hour)
	// Joining a question is no event, so the store keeps no trace of this time.
	for range 20 {
		w.expectPending(writeDocs + " read:project/docs/a")
	}
	w.advanceClock(-2 * hour)
	for _, call := range []string{writeB, readA} {
		want, err := w.ExplainReading(t.Context(), w.buildReading(call))
		requireNoError(t, err)
		w.expect(call, want.Reason)
	}
}
