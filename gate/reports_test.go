package gate_test

import (
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/kernel"
)

func TestNarrowingOnlyTakesAway(t *testing.T) {
	w := newFixture(t)
	id := w.approveCall(writeA+" "+readA, gate.Choice{Width: "all"})
	requireNoError(t, getError(w.Narrow(t.Context(), id, person, "folder,once")))
	w.expectAllowed(writeB)
	w.expectPending(writeDocs)
	w.expectPending(readA)
	requireErrorIs(t, getError(w.Narrow(t.Context(), id, person, "all")), gate.ErrInvalid)
	requireErrorIs(t, getError(w.Narrow(t.Context(), id, person, "once")), gate.ErrInvalid)
	requireNoError(t, getError(w.Narrow(t.Context(), id, person, "exact")))
	w.expectAllowed(writeA)
	w.expectPending(writeB)
	w.expectPending(readA)
	requireErrorIs(t, getError(w.Narrow(t.Context(), w.denyCall(writeC, gate.Choice{Width: "folder"}), person, "exact")), gate.ErrConflict)
}

func TestNarrowingOverridesNoRefusal(t *testing.T) {
	w := newFixture(t)
	first, refusal := w.expectPending(writeA), w.expectPending(writeA+" "+writeA)
	w.approve(first, suggested)
	requireNoError(t, getError(w.Deny(t.Context(), refusal, person, suggested)))
	requireNoError(t, getError(w.Narrow(t.Context(), first, person, "exact")))
	w.expectRefused(writeA)
}

func TestAnswersAreFoundByTheirWords(t *testing.T) {
	w := newFixture(t)
	yes, no := w.approveCall(writeA, suggested), w.denyCall(writeDocs, gate.Choice{Reason: "100% Généré"})
	for search, want := range map[string]string{"SRC": yes, "docs coder": no, "gÉnÉrÉ": no, "%": no, "_": "", "src docs": "", "app": yes + no} {
		found, err := w.Answers(t.Context(), gate.AnswerFilter{Search: search})
		requireNoError(t, err)
		got := ""
		for _, a := range found {
			got += a.ID
		}
		assertEqual(t, search, got, want)
	}
}

func TestSimilarAnswersStayInTheProject(t *testing.T) {
	w := newFixture(t)
	older, newer := w.approveCall(writeA, once), w.denyCall(writeB, suggested)
	w.approveCall(readA, once)
	w.approveCall(writeDocs, once)
	w.withPurpose("other").approveCall(writeA, once)
	similar, err := w.Similar(t.Context(), w.expectPending(writeC), 3)
	requireNoError(t, err)
	assertEqual(t, "count", len(similar), 2)
	assertEqual(t, "newest first", similar[0].ID+similar[1].ID, newer+older)
}

func TestActivityIsFilteredPagedAndCounted(t *testing.T) {
	w := newFixture(t)
	other := w.withAgent("other")
	w.approveCall(writeA, suggested)
	w.denyCall(writeDocs, suggested)
	w.expectAllowed(writeB + " " + writeSrc)
	w.advanceClock(gate.Day)
	other.expectRefused(writeDocs)
	w.expectAllowed(writeC)
	list := func(f gate.ActivityFilter) (text, last string) {
		found, err := w.Activity(t.Context(), f)
		requireNoError(t, err)
		var decided []string
		for _, a := range found {
			decided = append(decided, a.Capabilities[0])
			last = a.ID
			assertEqual(t, "overturnable", a.Overturnable, !a.Allowed)
		}
		return strings.Join(decided, " "), last
	}
	_, second := list(gate.ActivityFilter{Limit: 2})
	for filter, want := range map[gate.ActivityFilter]string{
		{Limit: 2}: writeC + " " + writeDocs, {Before: second}: writeSrc + " " + writeB, {Matcher: "exact"}: writeSrc,
		{Outcome: kernel.Refused}: writeDocs, {Agent: "other", Outcome: kernel.Approved}: "", {Purpose: "elsewhere"}: "",
	} {
		got, _ := list(filter)
		assertEqual(t, "activity", got, want)
	}

	o, err := w.Overview(t.Context(), gate.Filter{}, 3)
	requireNoError(t, err)
	for i, want := range [][3]int{{0, 0, 0}, {2, 1, 0}, {0, 1, 1}} {
		assertEqual(t, "day", [3]int{o.Days[i].Asked, o.Days[i].AutoApproved, o.Days[i].AutoRefused}, want)
	}
	assertEqual(t, "agents", strings.Join(o.Agents, " "), "coder other")
	stranger, err := w.For("stranger").Activity(t.Context(), gate.ActivityFilter{})
	requireNoError(t, err)
	assertEqual(t, "another owner's", len(stranger), 0)
}
