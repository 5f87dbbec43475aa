package gate_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/match"
	"github.com/precedent/precedent/toolcall/need"
)

func TestABacktestKnowsOnlyWhatWasKnownAtEachMoment(t *testing.T) {
	var offered []string
	w := newFixture(t, scriptedMatcher(func(ctx context.Context, q match.Query) (*match.Suggestion, error) {
		var widths []string
		for _, p := range q.Precedents {
			widths = append(widths, need.Format(p.Request.Capabilities[0]))
		}
		offered = append(offered, fmt.Sprint(need.Format(q.Request.Capabilities[0]), widths))
		return repeatFirst(ctx, q)
	}))
	w.setMode("jaccard", gate.Off)
	brief := w.approveCall(writeA, gate.Choice{For: hour, Uses: new(2)})
	w.approveCall(writeDocs, once)
	w.advanceClock(2 * hour)
	w.approveCall("write:project/docs/b", once)
	requireNoError(t, getError(w.Renew(t.Context(), brief, person, 0)))
	w.expectAllowed(writeB + " " + writeC)
	refusal := w.denyCall("write:project/docs/c", suggested)
	w.expectAllowed(writeB)
	w.denyCall("write:project/docs/d", once)
	wide := w.approveCall("write:project/docs/e", gate.Choice{Width: "all"})
	w.forget(refusal)
	requireNoError(t, getError(w.Narrow(t.Context(), wide, person, "folder")))
	w.expectPending("write:project/lib/a")

	live, err := w.Score(t.Context(), "scripted", "")
	requireNoError(t, err)
	atTheTime, events := slices.Clone(offered), len(w.listEvents())
	offered = nil
	b, err := w.Backtest(t.Context(), "scripted")
	requireNoError(t, err)
	assertEqual(t, "what the matcher was shown", strings.Join(offered, "\n"), strings.Join(atTheTime, "\n"))
	assertEqual(t, "consultations", len(offered), 5)
	assertEqual(t, "questions, saved, disagreed", [3]int{b.Questions, b.Saved, b.Disagreed}, [3]int{7, 1, 1})
	assertEqual(t, "disagreement", b.Disagreements[0].ID, wide)
	assertEqual(t, "inadmissible", fmt.Sprint(b.Inadmissible), fmt.Sprint(live.Inadmissible))
	assertEqual(t, "events", len(w.listEvents()), events)
	requireErrorIs(t, getError(w.Backtest(t.Context(), "unknown")), gate.ErrNotFound)
}

func (w *fixture) listSuggestions() []gate.Suggestion {
	found, err := w.Suggestions(w.t.Context(), gate.Filter{})
	requireNoError(w.t, err)
	return found
}

func TestASuggestionWidensNothingUntilAPersonApproves(t *testing.T) {
	w := newFixture(t)
	w.approveCall(writeA, exactly)
	w.approveCall(writeB, once)
	w.approveCall(writeB, once)
	assertEqual(t, "suggestions for two things", len(w.listSuggestions()), 0)
	w.approveCall(writeC, exactly)
	found := w.listSuggestions()
	assertEqual(t, "suggestions", len(found), 1)
	assertEqual(t, "width", found[0].Capability, writeSrc)
	assertEqual(t, "saved", found[0].Saved, 3)

	q, err := w.Offer(t.Context(), found[0].ID)
	requireNoError(t, err)
	requireNoError(t, getError(w.Deny(t.Context(), q.ID, person, suggested)))
	w.expectAllowed(writeA)
	w.advanceClock(hour)
	q, err = w.Offer(t.Context(), found[0].ID)
	requireNoError(t, err)
	w.expectPending(writeB)
	w.approve(q.ID, suggested)
	w.expectAllowed("write:project/src/d")
	w.expectPending(writeDocs)
	assertEqual(t, "suggestions once it is covered", len(w.listSuggestions()), 0)
}

func TestAFoundSuggestionIsOfferedOnlyWhereItWasFound(t *testing.T) {
	w := newFixture(t)
	for _, call := range []string{writeA, writeB, writeC} {
		w.approveCall(call, exactly)
	}
	found := w.listSuggestions()[0]
	requireErrorIs(t, getError(w.In("other").Offer(t.Context(), found.ID)), gate.ErrNotFound)
	requireErrorIs(t, getError(w.For("stranger").Offer(t.Context(), found.ID)), gate.ErrNotFound)
	q, err := w.Offer(t.Context(), found.ID)
	requireNoError(t, err)
	assertEqual(t, "what is asked", q.Needs[0].Capability, writeSrc)
}

func TestNothingIsSuggestedAroundARefusalOrUnderTheCeiling(t *testing.T) {
	w := newFixture(t)
	for _, name := range []string{"a", "b", "c"} {
		w.approveCall("write:project/src/"+name, exactly)
		w.approveCall("read-secret:project/keys/"+name, suggested)
	}
	w.denyCall("write:project/src/d", suggested)
	assertEqual(t, "suggestions", len(w.listSuggestions()), 0)
}

func TestPruningKeepsWhatDecidesAndASoundChain(t *testing.T) {
	w := newFixture(t)
	w.denyCall(writeA, gate.Choice{For: hour})
	live := w.approveCall(writeB, gate.Choice{For: 90 * gate.Day})
	expired := w.approveCall(readA, gate.Choice{For: hour})
	w.expectAllowed(readA)
	w.forget(w.approveCall(writeDocs, suggested))
	w.expectPending("list:project/src")
	w.grant("list:project/docs/**", gate.GrantSpec{})
	early, err := w.VerifyAudit(t.Context(), "")
	requireNoError(t, err)
	w.expectAllowed(writeC)
	dropped := len(w.listEvents())
	w.advanceClock(10 * gate.Day)
	cutoff, recent := *w.now, w.expectAllowed(writeC).ID
	head, err := w.VerifyAudit(t.Context(), "")
	requireNoError(t, err)

	requireErrorIs(t, getError(w.Prune(t.Context(), person, cutoff.Add(time.Hour), false)), gate.ErrInvalid)
	for _, want := range []gate.Pruned{{Events: int64(dropped), Questions: 3, Answers: 2}, {}} {
		pruned, err := w.Prune(t.Context(), person, cutoff, false)
		requireNoError(t, err)
		assertEqual(t, "pruned", pruned, want)
	}
	chain, err := w.VerifyAudit(t.Context(), head.Head)
	requireNoError(t, err)
	assertEqual(t, "events left", int(chain.Events), len(w.listEvents()))
	requireErrorIs(t, getError(w.VerifyAudit(t.Context(), early.Head)), gate.ErrBrokenChain)
	requireErrorIs(t, getError(w.Why(t.Context(), expired)), gate.ErrNotFound)
	assertEqual(t, "cited", w.getTrace(recent).Decisions[0].Cited[0].ID, live)
	w.expectAllowed(writeC + " list:project/docs/a")
	w.expect(writeA, gate.RefusedBefore)
	requireNoError(t, getError(w.Backtest(t.Context(), "jaccard")))
	requireNoError(t, getError(newFixture(t).Import(t.Context(), strings.NewReader(w.export()))))

	w.tamper("DELETE FROM events WHERE id = " + recent[1:])
	requireErrorIs(t, getError(w.VerifyAudit(t.Context(), "")), gate.ErrBrokenChain)
}
