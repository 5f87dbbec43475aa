package gate_test

import (
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/kernel"
)

// disableBuiltInMatchers leaves every automatic answer to a matcher named "outside".
func disableBuiltInMatchers(t *testing.T) *fixture {
	w := newFixture(t)
	_, err := w.Revoke(t.Context(), person, gate.Rollback{All: true})
	requireNoError(t, err)
	requireNoError(t, w.SetMode(t.Context(), "outside", gate.On, person))
	return w
}

// propose cites the answer to a question. With no literals it proposes a deny.
func (w *fixture) propose(id string, need int, cited, literals string) kernel.Admission {
	w.t.Helper()
	citation := "capreq-unknown"
	if widths := w.getTrace(cited).Answer.Widths; len(widths) > 0 {
		citation = widths[0].RequestID
	}
	admission, err := w.Propose(w.t.Context(), id, "outside", gate.Proposal{Need: need,
		CitedRequestIDs: []string{citation}, Proposed: kernel.Proposed{Allowed: literals != "", Capabilities: parseCapabilities(literals)}})
	requireNoError(w.t, err)
	return admission
}

func TestProposalsRunACallOnlyOnceEveryNeedIsCovered(t *testing.T) {
	w := disableBuiltInMatchers(t)
	cited := w.approveCall(writeA, suggested)
	call := writeB + " " + writeC
	id := w.expectPending(call)
	admitted := w.propose(id, 1, cited, writeSrc)
	assertEqual(t, "granted", len(admitted.Decision.Capabilities[0].Resource.Path), 2)
	assertEqual(t, "still open", w.expectPending(call), id)
	w.expectPending(writeB)
	assertEqual(t, "admitted", w.propose(id, 2, cited, writeC).Admitted, true)
	assertEqual(t, "matcher", w.getTrace(w.expectAllowed(call).ID).Decisions[0].Matcher, "outside")
	w.expectPending(call)
}

func TestAnAdmittedProposalIsCheckedAgainWhenTheCallComes(t *testing.T) {
	for name, change := range map[string]func(w *fixture, cited string){
		"forgotten": func(w *fixture, cited string) { w.forget(cited) },
		"refused":   func(w *fixture, _ string) { w.denyCall(writeC, gate.Choice{Width: "all"}) },
		"ceiling":   func(w *fixture, _ string) { w.configure(`ask = ["write"]`) },
		"off":       func(w *fixture, _ string) { requireNoError(w.t, w.SetMode(w.t.Context(), "outside", gate.Off, person)) },
		"revoked and enabled": func(w *fixture, _ string) {
			_, err := w.Revoke(w.t.Context(), person, gate.Rollback{Matcher: "outside"})
			requireNoError(w.t, err)
			requireNoError(w.t, w.SetMode(w.t.Context(), "outside", gate.On, person))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := disableBuiltInMatchers(t)
			cited := w.approveCall(writeA, suggested)
			assertEqual(t, "admitted", w.propose(w.expectPending(writeB), 1, cited, writeB).Admitted, true)
			change(w, cited)
			w.expectPending(writeB)
		})
	}
}

func TestInadmissibleProposalsLeaveNoTrace(t *testing.T) {
	w := disableBuiltInMatchers(t)
	approval, onceOnly := w.approveCall(writeA, suggested), w.approveCall(writeDocs, once)
	elsewhere, theirs := w.withPurpose("other").approveCall(writeDocs, suggested), w.withAgent("other").approveCall(writeDocs, suggested)
	refusal := w.denyCall(writeB, suggested)
	w.configure(`ask = ["write:src/c"]`)
	for _, c := range []struct {
		call, cited, proposed string
		want                  kernel.Reason
	}{
		{writeDocs, approval, writeDocs, kernel.WiderThanPrecedent},
		{writeDocs, onceOnly, writeDocs, kernel.PrecedentUnavailable},
		{writeDocs, elsewhere, writeDocs, kernel.PrecedentUnavailable},
		{writeDocs, theirs, writeDocs, kernel.PrecedentNotThisRequester},
		{writeDocs, approval, "", gate.DenyCitesNoRefusal},
		{writeB, refusal, writeB, kernel.AllowCitesRefusal},
		{writeB, approval, writeB, gate.RefusalStands},
		{writeC, approval, writeC, kernel.HostPolicyDenied},
	} {
		id := w.expectPending(c.call)
		before := len(w.listEvents())
		assertEqual(t, "reason", w.propose(id, 1, c.cited, c.proposed).Reason, c.want)
		assertEqual(t, "question", w.expectPending(c.call), id)
		assertEqual(t, "events", len(w.listEvents()), before)
	}
}

func TestAProposalNamesAnOpenQuestionAndItsOwnMatcher(t *testing.T) {
	w := disableBuiltInMatchers(t)
	answered, open := w.approveCall(writeA, suggested), w.expectPending(writeB)
	_, err := w.Propose(t.Context(), answered, "outside", gate.Proposal{Need: 1})
	requireErrorIs(t, err, gate.ErrConflict)
	_, err = w.Propose(t.Context(), open, "outside", gate.Proposal{Need: 2})
	requireErrorIs(t, err, gate.ErrInvalid)
	_, err = w.Propose(t.Context(), open, "within", gate.Proposal{Need: 1})
	requireErrorIs(t, err, gate.ErrInvalid)
	admission, err := w.Propose(t.Context(), open, "newcomer", gate.Proposal{Need: 1})
	requireNoError(t, err)
	assertEqual(t, "reason", admission.Reason, gate.MatcherInShadow)
}

func TestAnOutsideDenyRefusesUntilItsMatcherIsRevoked(t *testing.T) {
	w := disableBuiltInMatchers(t)
	refusal := w.denyCall(writeA, suggested)
	id := w.expectPending(writeB)
	assertEqual(t, "admitted", w.propose(id, 1, refusal, "").Admitted, true)
	assertEqual(t, "question", w.expectRefused(writeB).ID, id)
	r, err := w.Revoke(t.Context(), person, gate.Rollback{Matcher: "outside"})
	requireNoError(t, err)
	assertEqual(t, "reopened", strings.Join(r.Reopened, " "), id)
	assertEqual(t, "question", w.expectPending(writeB), id)
}

func TestRevokingAMatcherUndoesItAloneUntilItIsEnabled(t *testing.T) {
	w := newFixture(t)
	w.approveCall(writeA, suggested)
	w.approveCall(writeDocs, exactly)
	byWithin, byExact := w.expectAllowed(writeB).ID, w.expectAllowed(writeDocs).ID
	r, err := w.Revoke(t.Context(), person, gate.Rollback{Matcher: "within"})
	requireNoError(t, err)
	assertEqual(t, "calls that ran", r.CallsRun, 1)
	assertEqual(t, "within's is live", w.getTrace(byWithin).Decisions[0].RevokedAt.IsZero(), false)
	assertEqual(t, "exact's is live", w.getTrace(byExact).Decisions[0].RevokedAt.IsZero(), true)
	assertEqual(t, "answers", len(w.listAnswers()), 2)
	w.expectPending(writeB)
	w.expectAllowed(writeDocs)

	requireNoError(t, w.SetMode(t.Context(), "within", gate.On, person))
	w.expectAllowed(writeB)
	_, err = w.Revoke(t.Context(), person, gate.Rollback{All: true})
	requireNoError(t, err)
	w.expectPending(writeB)
	w.expectPending(writeDocs)
	_, err = w.Revoke(t.Context(), person, gate.Rollback{Matcher: "withn"})
	requireErrorIs(t, err, gate.ErrNotFound)
}

// proposeAs asks a call of one need, and has a version of the matcher propose to allow it.
func (w *fixture) proposeAs(version, citation, call string) kernel.Admission {
	w.t.Helper()
	admission, err := w.Propose(w.t.Context(), w.expectPending(call), "outside", gate.Proposal{Need: 1, Version: version,
		CitedRequestIDs: []string{citation}, Proposed: kernel.Proposed{Allowed: true, Capabilities: parseCapabilities(call)}})
	requireNoError(w.t, err)
	return admission
}

func TestAProposalFromANewVersionIsInShadow(t *testing.T) {
	w := disableBuiltInMatchers(t)
	citation := w.getTrace(w.approveCall(writeA, suggested)).Answer.Widths[0].RequestID
	admits := func(version, call string) bool { return w.proposeAs(version, citation, call).Admitted }
	assertEqual(t, "the first version to propose", admits("1", writeB), true)
	w.expectAllowed(writeB)
	assertEqual(t, "a new version", admits("2", writeB), false)
	assertEqual(t, "listed", w.findMatcher("outside"), gate.Matcher{ID: "outside", Mode: gate.Shadow, Version: "2"})
	assertEqual(t, "the enabled version", admits("1", writeC), true)
	w.expectAllowed(writeC)
	assertEqual(t, "the new version again", admits("2", writeB), false)
	w.setMode("outside", gate.On)
	assertEqual(t, "the old version", admits("1", writeB), false)
	assertEqual(t, "the new version, enabled", admits("2", writeB), true)
	w.expectAllowed(writeB)
}

func TestAWaitingProposalGoesByTheModeOfItsOwnVersion(t *testing.T) {
	w := disableBuiltInMatchers(t)
	citation := w.getTrace(w.approveCall(writeA, suggested)).Answer.Widths[0].RequestID
	w.proposeAs("1", citation, writeB)
	w.proposeAs("2", citation, writeC)
	// A version in shadow decides nothing, so it holds nothing up either.
	w.expectAllowed(writeB)
}

func TestEnablingAVersionEndsTheWaitingProposalsOfAnother(t *testing.T) {
	w := disableBuiltInMatchers(t)
	citation := w.getTrace(w.approveCall(writeA, suggested)).Answer.Widths[0].RequestID
	assertEqual(t, "admitted", w.proposeAs("1", citation, writeB).Admitted, true)
	w.proposeAs("2", citation, writeC)
	w.setMode("outside", gate.On)
	w.expectPending(writeB)
}

func TestADecisionThatCitesTwoAnswersIsRevokedOnce(t *testing.T) {
	w := disableBuiltInMatchers(t)
	var citations []string
	for call, width := range map[string]string{writeA: "folder", writeDocs: "all"} {
		citations = append(citations, w.getTrace(w.approveCall(call, gate.Choice{Width: width})).Answer.Widths[0].RequestID)
	}
	requireNoError(t, getError(w.Propose(t.Context(), w.expectPending(writeB), "outside", gate.Proposal{Need: 1,
		CitedRequestIDs: citations, Proposed: kernel.Proposed{Allowed: true, Capabilities: parseCapabilities(writeB)}})))
	w.expectAllowed(writeB)
	rolledBack, err := w.Revoke(t.Context(), person, gate.Rollback{All: true, DryRun: true})
	requireNoError(t, err)
	assertEqual(t, "decisions rolled back", rolledBack.Decisions, 1)
	forgotten, err := w.Forget(t.Context(), person, gate.Forgetting{Person: person.Name})
	requireNoError(t, err)
	assertEqual(t, "decisions forgotten", forgotten.Decisions, 1)
}
