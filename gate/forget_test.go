package gate_test

import (
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
)

func TestTheNewestAnswerIsThePrecedentAndTheOldNeverReturns(t *testing.T) {
	w := newFixture(t)
	first, second := w.expectPending(writeA), w.expectPending(writeB)
	w.approve(first, suggested)
	w.approve(second, gate.Choice{For: hour})
	assertEqual(t, "remembered", len(w.listAnswers()), 1)
	assertEqual(t, "state", w.getTrace(first).Answer.State, gate.Superseded)
	_, err := w.Renew(t.Context(), first, person, 0)
	requireErrorIs(t, err, gate.ErrConflict)
	w.forget(second)
	w.expectPending(writeC)
}

func TestAnAutomaticDecisionIsNeverAPrecedent(t *testing.T) {
	w := newFixture(t)
	id := w.approveCall(writeA, suggested)
	w.expectAllowed(writeB)
	assertEqual(t, "remembered", len(w.listAnswers()), 1)
	w.forget(id)
	w.expectPending(writeB)
}

func TestForgettingRevokesAllThatCitedTheAnswer(t *testing.T) {
	w := newFixture(t)
	id := w.expectPending(writeA)
	w.approve(id, suggested)
	call := w.expectAllowed(writeB + " " + writeC).ID

	previewed, err := w.Forget(t.Context(), person, gate.Forgetting{ID: id, DryRun: true})
	requireNoError(t, err)
	assertEqual(t, "would revoke", previewed.Decisions, 2)
	assertEqual(t, "revoked by a dry run", w.getTrace(call).Decisions[0].RevokedAt.IsZero(), true)

	r := w.forget(id)
	assertEqual(t, "decisions and calls", [2]int{r.Decisions, r.CallsRun}, [2]int{2, 1})
	assertEqual(t, "still allowed", len(r.StillAllowed), 0)
	assertEqual(t, "revoked at", w.getTrace(call).Decisions[0].RevokedAt, *w.now)
	w.expectPending(writeA)
	_, err = w.Forget(t.Context(), person, gate.Forgetting{ID: id})
	requireErrorIs(t, err, gate.ErrConflict)
}

func TestForgettingSaysWhatStillAllowsTheCall(t *testing.T) {
	w := newFixture(t)
	narrow := w.approveCall(writeA, exactly)
	wide := w.approveCall(writeB, suggested)
	if said := w.forget(narrow).StillAllowed[narrow]; !strings.Contains(said, wide) {
		t.Fatalf("%q does not name %s", said, wide)
	}
}

func TestForgettingARefusalReopensWhatItRefused(t *testing.T) {
	w := newFixture(t)
	id := w.denyCall(writeA, suggested)
	refused := w.expectRefused(writeA).ID
	assertEqual(t, "reopened", strings.Join(w.forget(id).Reopened, " "), refused)
	assertEqual(t, "question", w.expectPending(writeA), refused)
}

func TestForgettingTheLastAnswerOrAPersons(t *testing.T) {
	w := newFixture(t)
	leaver := gate.Person{Name: "leaver"}
	w.approveCall(writeA, suggested)
	_, err := w.Approve(t.Context(), w.expectPending(readA), leaver, suggested)
	requireNoError(t, err)
	_, err = w.Grant(t.Context(), leaver, gate.GrantSpec{Agent: w.agent, Capabilities: parseCapabilities("list:project/**")})
	requireNoError(t, err)
	w.approveCall(writeDocs, suggested)

	_, err = w.Forget(t.Context(), person, gate.Forgetting{Last: true})
	requireNoError(t, err)
	w.expectPending(writeDocs)
	w.expectAllowed(readA)
	_, err = w.Forget(t.Context(), person, gate.Forgetting{Person: "leaver"})
	requireNoError(t, err)
	w.expectPending(readA)
	w.expectPending("list:project/src")
	w.expectAllowed(writeA)

	_, err = w.Forget(t.Context(), person, gate.Forgetting{})
	requireErrorIs(t, err, gate.ErrInvalid)
	_, err = w.Forget(t.Context(), person, gate.Forgetting{Person: "stranger"})
	requireErrorIs(t, err, gate.ErrNotFound)
}

func TestRenewingExtendsAndNeverShortens(t *testing.T) {
	w := newFixture(t)
	id := w.approveCall(writeA, gate.Choice{For: hour})
	w.advanceClock(2 * hour)
	w.expectPending(writeB)
	for _, d := range []gate.Duration{0, minute} {
		_, err := w.Renew(t.Context(), id, person, d)
		requireNoError(t, err)
	}
	w.advanceClock(29 * gate.Day)
	w.expectAllowed(writeB)
	w.advanceClock(gate.Day)
	w.expectPending(writeB)

	_, err := w.Renew(t.Context(), w.approveCall(writeDocs, once), person, 0)
	requireErrorIs(t, err, gate.ErrConflict)
}

func TestAClockSetBackRevivesNothing(t *testing.T) {
	w := newFixture(t)
	w.approveCall(writeA, gate.Choice{For: hour})
	w.grant(readA, gate.GrantSpec{For: hour})
	w.approve(w.expectPending(writeDocs), once)
	revoked := w.approveCall("list:project/src", suggested)
	w.advanceClock(2 * hour)
	w.forget(revoked)
	w.denyCall("delete:project/src/a", suggested)
	w.advanceClock(-2 * hour)
	for _, call := range []string{writeA, readA, writeDocs, "list:project/src"} {
		w.expectPending(call)
	}
	w.expectRefused("delete:project/src/a")
	w.approveCall(writeB, suggested)
	w.expectAllowed(writeC)
}

func TestDurationsReadAndWriteAlike(t *testing.T) {
	for text, want := range map[string]string{"30d": "30d", "2W": "14d", "36h": "36h", "90m": "1h30m", "1.5d": "36h", "10s": "10s", "10m": "10m"} {
		d, err := gate.ParseDuration(text)
		requireNoError(t, err)
		assertEqual(t, text, d.String(), want)
	}
	for _, text := range []string{"", "0", "0d", "-1h", "d", "30", "soon", "4000d", "99999999999w", "1h2d"} {
		_, err := gate.ParseDuration(text)
		requireErrorIs(t, err, gate.ErrInvalid)
	}
}
