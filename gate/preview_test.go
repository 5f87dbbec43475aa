package gate_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/precedent/precedent/gate"
)

func TestAQuickCountStopsEarlyAndRevokesNothing(t *testing.T) {
	w, ctx, by := newFixture(t), t.Context(), gate.Person{Name: "ada"}
	id := w.expectPending("write:project/folder/a")
	w.approve(id, suggested)
	for range 3 {
		_, err := w.Decide(ctx, w.buildReading("write:project/folder/b"))
		requireNoError(t, err)
	}
	for _, countTo := range []int{2, 4} {
		forgotten, err := w.Forget(ctx, by, gate.Forgetting{ID: id, CountTo: countTo})
		requireNoError(t, err)
		rolledBack, err := w.Revoke(ctx, by, gate.Rollback{Matcher: "within", CountTo: countTo})
		requireNoError(t, err)
		for _, r := range []gate.Revoked{forgotten, rolledBack} {
			if r.Decisions != min(countTo, 3) || r.AtLeast != (countTo < 3) {
				t.Errorf("counting to %d gives %d, at least: %t", countTo, r.Decisions, r.AtLeast)
			}
		}
	}
	if v, err := w.Decide(ctx, w.buildReading("write:project/folder/b")); err != nil || !v.Allowed {
		t.Errorf("after the previews: %v, %v", v, err)
	}
	cited, err := w.Citing(ctx, id, gate.Filter{})
	if err != nil || len(cited) != 4 || !cited[3].RevokedAt.IsZero() {
		t.Errorf("what leaned on it: %v, %v", cited, err)
	}
}

// previewForget takes something back, and checks that a dry run had foretold the result and changed nothing.
func (w *fixture) previewForget(takeBack func(dryRun bool) (gate.Revoked, error)) gate.Revoked {
	w.t.Helper()
	before := w.export()
	foretold, err := takeBack(true)
	requireNoError(w.t, err)
	assertEqual(w.t, "the store is unchanged", w.export() == before, true)
	r, err := takeBack(false)
	requireNoError(w.t, err)
	if !reflect.DeepEqual(foretold, r) {
		w.t.Fatalf("foretold %+v\ngot %+v", foretold, r)
	}
	return r
}

func TestForgettingNamesEachKindOfThingThatStillAllowsACall(t *testing.T) {
	bob := gate.Person{Name: "bob", Channel: "test"}
	for name, c := range map[string]struct {
		want  string
		allow func(w *fixture)
	}{
		"nothing":       {"", func(*fixture) {}},
		"an own answer": {"", func(w *fixture) { w.approveCall(writeB, suggested) }},
		"an own grant":  {"", func(w *fixture) { w.grant(writeSrc, gate.GrantSpec{}) }},
		"another answer": {"bob's answer", func(w *fixture) {
			requireNoError(w.t, getError(w.Approve(w.t.Context(), w.expectPending(writeB), bob, suggested)))
		}},
		"another grant": {"grant g", func(w *fixture) {
			requireNoError(w.t, getError(w.Grant(w.t.Context(), bob, gate.GrantSpec{Agent: w.agent, Capabilities: parseCapabilities(writeSrc)})))
		}},
		"a later yes to the call": {"bob approved this call", func(w *fixture) {
			w.advanceClock(2 * hour)
			requireNoError(w.t, getError(w.Approve(w.t.Context(), w.expectPending(writeA), bob, once)))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newFixture(t)
			id := w.approveCall(writeA, gate.Choice{Width: "exact", For: hour})
			c.allow(w)
			said := w.previewForget(func(dryRun bool) (gate.Revoked, error) {
				return w.Forget(t.Context(), person, gate.Forgetting{Person: person.Name, DryRun: dryRun})
			}).StillAllowed[id]
			if !strings.Contains(said, c.want) || (said == "") != (c.want == "") {
				t.Fatalf("still allowed: %q, want %q", said, c.want)
			}
		})
	}
}

func TestForgettingCountsEachLiveGrantOfAFamilyAndReopensAQuestionOnce(t *testing.T) {
	w := newFixture(t)
	root := w.withAgent("lead").grant("read:wiki/**", gate.GrantSpec{Depth: 2})
	w.withAgent("third").grant("read:wiki/a/**", gate.GrantSpec{Parent: w.withAgent("second").grant("read:wiki/**", gate.GrantSpec{Parent: root, Depth: 1})})
	w.forget(w.withAgent("gone").grant("read:wiki/**", gate.GrantSpec{Parent: root}))
	w.denyCall(writeA, suggested)
	w.denyCall(writeB, suggested)
	refused := w.expectRefused(writeA + " " + writeB).ID
	r := w.previewForget(func(dryRun bool) (gate.Revoked, error) {
		return w.Forget(t.Context(), person, gate.Forgetting{Person: person.Name, DryRun: dryRun})
	})
	assertEqual(t, "grants, decisions, reopened", fmt.Sprint(r.Grants, r.Decisions, r.Reopened), "3 2 ["+refused+"]")
	assertEqual(t, "grants in the log", w.listEvents(gate.GrantRevoked)[1].Revoked, 3)
	w.withAgent("third").expectPending("read:wiki/a/b")
}

func TestARollbackListsAQuestionOnceThoughItHasAProposalToo(t *testing.T) {
	w := disableBuiltInMatchers(t)
	refusal, id := w.denyCall(writeA, suggested), w.expectPending(writeB)
	w.propose(id, 1, refusal, "")
	r := w.previewForget(func(dryRun bool) (gate.Revoked, error) {
		return w.Revoke(t.Context(), person, gate.Rollback{All: true, DryRun: dryRun})
	})
	assertEqual(t, "reopened", strings.Join(r.Reopened, " "), id)
}

func TestCallsGoOnDuringAPreview(t *testing.T) {
	w := newFixture(t)
	id := w.approveCall(writeA, suggested)
	var during []error
	// A gate reads its clock inside its transaction.
	g, err := gate.Open(t.Context(), gate.Options{Home: w.home, Database: w.database, Now: func() time.Time {
		during = append(during, getError(w.Decide(t.Context(), w.buildReading(writeB))))
		return w.clock()
	}})
	requireNoError(t, err)
	defer g.Close()
	requireNoError(t, getError(g.Forget(t.Context(), person, gate.Forgetting{ID: id, DryRun: true})))
	requireNoError(t, getError(g.Revoke(t.Context(), person, gate.Rollback{All: true, DryRun: true})))
	assertEqual(t, "the calls' errors", fmt.Sprint(during), "[<nil> <nil>]")
}
