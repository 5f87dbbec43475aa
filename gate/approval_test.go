package gate_test

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

func TestOnceRunsThatExactCallOnce(t *testing.T) {
	w := newFixture(t)
	w.approve(w.expectPending(writeA), once)
	reworded := w.buildReading(writeA)
	reworded.Digest = "other content"
	v, err := w.Decide(t.Context(), reworded)
	requireNoError(t, err)
	assertEqual(t, "the same need in another call", v.Allowed, false)
	w.withAgent("other").expectPending(writeA)
	w.expect(writeA, gate.Approved)
	w.expectPending(writeA)
	assertEqual(t, "remembered", len(w.listAnswers()), 0)
}

func TestOnceLastsAnHour(t *testing.T) {
	w := newFixture(t)
	w.approve(w.expectPending(writeA), once)
	w.approve(w.expectPending(writeB), once)
	w.advanceClock(hour - 1000)
	w.expectAllowed(writeA)
	w.advanceClock(1000)
	w.expectPending(writeB)
}

func TestOneTimeAnswersSupersedeNothing(t *testing.T) {
	w := newFixture(t)
	w.denyCall(writeA, suggested)
	w.approve(w.expectRefused(writeA).ID, once)
	w.expectAllowed(writeA)
	w.expectRefused(writeA)

	first, second := w.expectPending(writeDocs), w.expectPending("write:project/docs/b")
	w.approve(first, suggested)
	_, err := w.Deny(t.Context(), second, person, once)
	requireNoError(t, err)
	w.expectAllowed("write:project/docs/c")
	w.advanceClock(hour)
	w.expectAllowed("write:project/docs/b")
}

func TestAOneTimeRefusalBlocksItsCallAgainstAWiderApproval(t *testing.T) {
	w := newFixture(t)
	w.denyCall(writeA, gate.Choice{Once: true, Reason: "not yet"})
	w.approveCall(writeB, suggested)
	w.grant(writeSrc, gate.GrantSpec{})
	if v := w.check(writeA); v.Pending == "" || !strings.Contains(v.Message, "not yet") {
		t.Fatalf("the agent does not hear the no: %+v", v)
	}
	w.approveCall(writeA, once)
	w.expectAllowed(writeA)
}

func TestAPartNeverRemembersWhatWasLeftOut(t *testing.T) {
	w := newFixture(t)
	w.approve(w.expectPending(writeA+" "+writeB), gate.Choice{Only: []string{"1"}})
	w.expectAllowed(writeA)
	w.expectPending(writeB)
}

func TestAOneTimeRefusalIsAskedAgain(t *testing.T) {
	w := newFixture(t)
	w.denyCall(writeA, once)
	w.expectPending(writeA)
	w.expectPending(writeB)
}

func TestRememberedApprovalGivesEachCallItsOwnMarkedGrant(t *testing.T) {
	w := newFixture(t)
	id := w.approveCall(writeA, suggested)
	trace := w.getTrace(w.expect(writeB, gate.AutoApproved).ID)
	d := trace.Decisions[0]
	assertEqual(t, "matcher", d.Matcher, "within")
	assertEqual(t, "granted", strings.Join(d.Capabilities, " "), writeB)
	assertEqual(t, "cited", d.Cited[0].ID, id)
	assertEqual(t, "person", gate.Person{Name: d.Cited[0].Person, Channel: d.Cited[0].Channel}, person)
	event := w.listEvents(gate.AutoDecided)[0]
	assertEqual(t, "cited request", event.CitedRequestIDs[0], d.Cited[0].Widths[0].RequestID)
	assertEqual(t, "cited answer", event.CitedAnswers[0], d.Cited[0].AnswerID)

	card, err := w.Card(t.Context(), gate.CardRequest{Agent: w.agent, Purpose: w.project})
	requireNoError(t, err)
	assertEqual(t, "standing authority", len(card.Reach), 0)
	assertEqual(t, "remembered", len(card.Remembered), 1)
}

func TestRememberedApprovalIsForOneAgentProjectWidthAndMonth(t *testing.T) {
	w := newFixture(t)
	w.approveCall(writeA, suggested)
	w.withAgent("other").expectPending(writeB)
	w.withPurpose("other").expectPending(writeB)
	w.expectPending(writeDocs)
	w.expectPending(readA)
	w.expectPending("write:project/SRC/b")
	w.advanceClock(30*gate.Day - 1000)
	w.expectAllowed(writeB)
	w.advanceClock(1000)
	w.expectPending(writeB)
}

func TestAskingForExactlyTheWidthIsAnExactMatch(t *testing.T) {
	w := newFixture(t)
	w.approveCall(writeA, suggested)
	d := w.getTrace(w.expectAllowed(writeSrc).ID).Decisions[0]
	assertEqual(t, "matcher", d.Matcher, "exact")
	assertEqual(t, "match", d.Match, kernel.MatchExact)
}

func TestUsesCapsCallsAndNotNeeds(t *testing.T) {
	w := newFixture(t)
	w.approveCall(writeA, gate.Choice{Uses: new(2)})
	w.expectAllowed(writeB + " " + writeC)
	w.expectAllowed(writeB)
	w.expectPending(writeB)
	assertEqual(t, "state", w.listAnswers()[0].State, gate.UsedUp)
}

func TestRacingCallsGetExactlyTheUses(t *testing.T) {
	w := newFixture(t)
	w.approveCall(writeA, gate.Choice{Uses: new(3)})
	w.grant(readA, gate.GrantSpec{Uses: new(2)})
	w.approve(w.expectPending(writeDocs), once)
	for call, want := range map[string]int32{writeB: 3, readA: 2, writeDocs: 1} {
		var racers sync.WaitGroup
		var ran atomic.Int32
		for range 32 {
			racers.Go(func() {
				v, err := w.Decide(t.Context(), w.buildReading(call))
				if err != nil {
					t.Error(err)
				} else if v.Allowed {
					ran.Add(1)
				}
			})
		}
		racers.Wait()
		assertEqual(t, call, ran.Load(), want)
	}
}

func TestWidthsAreChosenByNameOrNumber(t *testing.T) {
	for width, want := range map[string]string{
		"exact":      readA + " " + writeA,
		"ALL":        "read:project/** write:project/**",
		"2":          "read:project/src/** " + writeSrc,
		"exact, all": "read:project/** " + writeA,
		"once,1":     readA,
	} {
		w := newFixture(t)
		var got []string
		for _, remembered := range w.approve(w.expectPending(writeA+" "+readA), gate.Choice{Width: width}).Widths {
			got = append(got, remembered.Capability)
		}
		if strings.HasPrefix(got[0], "write") {
			got[0], got[1] = got[1], got[0]
		}
		assertEqual(t, width, strings.Join(got, " "), want)
	}
}

func TestBadChoicesLeaveTheQuestionOpen(t *testing.T) {
	w := newFixture(t)
	id := w.expectPending(writeA)
	for _, choice := range []gate.Choice{
		{Width: "galaxy"}, {Width: "4"}, {Width: "1,1"}, {Uses: new(0)}, {For: -hour}, {For: gate.MaxDuration + 1},
		{Once: true, For: hour}, {Only: []string{}}, {Only: []string{"2"}}, {Only: []string{writeSrc}}, {Reason: strings.Repeat("x", 5000)},
	} {
		_, err := w.Approve(t.Context(), id, person, choice)
		requireErrorIs(t, err, gate.ErrInvalid)
	}
	_, err := w.Approve(t.Context(), id, gate.Person{}, suggested)
	requireErrorIs(t, err, gate.ErrInvalid)
	assertEqual(t, "question", w.expectPending(writeA), id)
}

func TestANeedThatSuggestsOnceIsNotRememberedUnlessChosen(t *testing.T) {
	w := newFixture(t)
	payment := w.buildReading("call:tool/pay/ten")
	payment.Needs[0].Suggested = need.Once
	for choice, want := range map[string]gate.AnswerKind{"": gate.Once, "exact": gate.Remembered} {
		payment.Purpose = "for " + choice
		v, err := w.Decide(t.Context(), payment)
		requireNoError(t, err)
		assertEqual(t, "kind", w.approve(v.Pending, gate.Choice{Width: choice}).Kind, want)
	}
}

func TestApprovingPartOfACall(t *testing.T) {
	w := newFixture(t)
	call := writeA + " " + readA
	id := w.expectPending(call)
	w.approve(id, gate.Choice{Only: []string{"2"}, Width: "exact"})
	for range 2 {
		v := w.expect(call, gate.PartlyApproved)
		assertEqual(t, "granted", need.Format(v.Granted[0]), readA)
		assertEqual(t, "allowed", v.Allowed, false)
	}
	assertEqual(t, "questions", len(w.listOpenQuestions()), 0)
	w.expectAllowed(readA)
	w.expectPending(writeA)
	w.forget(id)
	w.expectPending(call)
}

func TestAnOutrightRequestCanBeApprovedInPart(t *testing.T) {
	w := newFixture(t)
	ask := func(literals, reason string) gate.Verdict {
		v, err := w.Escalate(t.Context(), gate.Escalation{Agent: w.agent, Purpose: w.project, Capabilities: parseCapabilities(literals), Reason: reason})
		requireNoError(t, err)
		return v
	}
	id := ask("read,write:project/**", "to refactor").Pending
	assertEqual(t, "reworded and reordered", ask("write,read:project/**", "please").Pending, id)
	w.approve(id, gate.Choice{Only: []string{"read:project/src/**"}})
	v := ask("read,write:project/**", "")
	assertEqual(t, "reason", v.Reason, gate.PartlyApproved)
	assertEqual(t, "the part alone", ask(need.Format(v.Granted[0]), "").Allowed, true)
	w.expectAllowed(readA)
	w.expectPending("read:project/docs/a")
	w.expectPending(writeA)
}

func TestOfTwoAnswersThatCoverACallTheLaterIsCited(t *testing.T) {
	w := newFixture(t)
	w.approveCall(writeA, gate.Choice{Width: "folder"})
	later := w.approveCall(writeDocs, gate.Choice{Width: "all"})
	if said := w.expectAllowed(writeB).Message; !strings.Contains(said, "answer to "+later) {
		t.Errorf("the call does not cite %s: %s", later, said)
	}
}
