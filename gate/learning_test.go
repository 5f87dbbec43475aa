package gate_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

// checkTicket decides a call to a tool with a bound queue and a ticket that may be freed.
func (w *fixture) checkTicket(queue, ticket string) gate.Verdict {
	w.t.Helper()
	usage := &need.Usage{Family: []string{"triage"}, Arguments: []need.Argument{
		{Name: "queue", Value: queue}, {Name: "ticket", Value: ticket, Type: need.Identifier},
	}}
	verdict, err := w.Decide(w.t.Context(), toolcall.Reading{
		Agent: w.agent, Purpose: w.project, Tool: "triage", Summary: queue + " " + ticket, Digest: queue + " " + ticket,
		Needs: []need.Need{{Capability: need.Exactly(need.Call, need.Tool, "triage", queue, ticket), Usage: usage}},
	})
	requireNoError(w.t, err)
	return verdict
}

func (w *fixture) getSuggestedWidth(questionID string) gate.Width {
	w.t.Helper()
	q, err := w.Question(w.t.Context(), questionID)
	requireNoError(w.t, err)
	widths := q.Needs[0].Widths
	return widths[slices.IndexFunc(widths, func(width gate.Width) bool { return width.Suggested })]
}

// approveTickets approves each ticket as suggested, spends its one run, and returns the questions.
func (w *fixture) approveTickets(tickets ...string) (questions []string) {
	w.t.Helper()
	for _, ticket := range tickets {
		id := w.checkTicket("bugs", ticket).Pending
		w.approve(id, gate.Choice{})
		assertEqual(w.t, "the approved call", w.checkTicket("bugs", ticket).Reason, gate.Approved)
		questions = append(questions, id)
	}
	return questions
}

func TestThirdQuestionSuggestsALearnedWidthThatOnlyAnApprovalCreates(t *testing.T) {
	w := newFixture(t)
	behind := w.approveTickets("t1", "t2")
	third := w.checkTicket("bugs", "t3").Pending
	width := w.getSuggestedWidth(third)
	assertEqual(t, "the width's text", width.Text, "call `triage` with \"bugs\" as `queue`, any identifier as `ticket`, "+
		"and no other arguments (learned from the approvals "+strings.Join(behind, ", ")+")")
	assertEqual(t, "another ticket, before the approval", w.checkTicket("bugs", "t4").Reason, gate.NoPrecedent)

	answered := w.approve(third, gate.Choice{})
	assertEqual(t, "the stored width", answered.Widths[0].Capability, width.Capability)
	allowed := w.checkTicket("bugs", "t5")
	assertEqual(t, "another ticket", allowed.Reason, gate.AutoApproved)
	assertEqual(t, "the citation", w.getTrace(allowed.ID).Decisions[0].Cited[0].ID, third)
	assertEqual(t, "another queue", w.checkTicket("billing", "t5").Reason, gate.NoPrecedent)
	assertEqual(t, "another agent", w.withAgent("other").checkTicket("bugs", "t5").Reason, gate.NoPrecedent)

	w.forget(third)
	assertEqual(t, "after forgetting", w.checkTicket("bugs", "t6").Reason, gate.NoPrecedent)
}

func TestOnlyActiveRememberedApprovalsAreLearnedFrom(t *testing.T) {
	for name, invalidate := range map[string]func(w *fixture){
		"a one-time approval": func(w *fixture) { w.approve(w.checkTicket("bugs", "t2").Pending, once) },
		"a forgotten one":     func(w *fixture) { w.forget(w.approveTickets("t2")[0]) },
		"another agent's":     func(w *fixture) { w.withAgent("other").approveTickets("t2") },
		"expired ones":        func(w *fixture) { w.approveTickets("t2"); w.advanceClock(31 * gate.Day) },
		"a refusal in the family": func(w *fixture) {
			w.approveTickets("t2")
			_, err := w.Deny(w.t.Context(), w.withAgent("other").checkTicket("billing", "t9").Pending, person, gate.Choice{})
			requireNoError(w.t, err)
		},
	} {
		w := newFixture(t)
		w.approveTickets("t1")
		invalidate(w)
		assertEqual(t, "the suggestion after "+name, w.getSuggestedWidth(w.checkTicket("bugs", "t3").Pending).Name, need.ExactWidth)
	}
}

func TestRefusalsAndTheCeilingApplyInsideALearnedWidth(t *testing.T) {
	w := newFixture(t)
	refused := w.checkTicket("bugs", "t9").Pending
	w.approveTickets("t1", "t2")
	third := w.checkTicket("bugs", "t3").Pending
	_, err := w.Deny(t.Context(), third, person, gate.Choice{Width: need.Learned})
	requireErrorIs(t, err, gate.ErrInvalid)
	w.approve(third, gate.Choice{})

	_, err = w.Deny(t.Context(), refused, person, gate.Choice{})
	requireNoError(t, err)
	assertEqual(t, "the refused ticket", w.checkTicket("bugs", "t9").Reason, gate.AutoRefused)
	assertEqual(t, "another ticket", w.checkTicket("bugs", "t4").Reason, gate.AutoApproved)
	w.configure(`ask = ["call:triage"]`)
	assertEqual(t, "under an ask rule", w.checkTicket("bugs", "t5").Reason, gate.CeilingAsks)
}

func TestALearnedWidthCanBeNarrowedToItsCall(t *testing.T) {
	w := newFixture(t)
	third := w.approveTickets("t1", "t2", "t3")[2]
	_, err := w.Narrow(t.Context(), third, person, need.ExactWidth)
	requireNoError(t, err)
	assertEqual(t, "the same ticket", w.checkTicket("bugs", "t3").Reason, gate.AutoApproved)
	assertEqual(t, "another ticket", w.checkTicket("bugs", "t4").Reason, gate.NoPrecedent)
}

func TestAnAgentDeletesOnlyFilesThatItCreatedAndNobodyChanged(t *testing.T) {
	w := newFixture(t)
	directory := t.TempDir()
	requireNoError(t, os.Mkdir(filepath.Join(directory, ".git"), 0o700))
	check := func(w *fixture, command string) gate.Verdict {
		input, err := json.Marshal(map[string]string{"command": command})
		requireNoError(t, err)
		verdict, err := w.Check(t.Context(), toolcall.Call{Agent: w.agent, Cwd: directory, Tool: "Bash", Input: input})
		requireNoError(t, err)
		return verdict
	}
	writeFile := func(name string, modifiedAt time.Time) {
		path := filepath.Join(directory, name)
		requireNoError(t, os.WriteFile(path, []byte("text"), 0o600))
		requireNoError(t, os.Chtimes(path, modifiedAt, modifiedAt))
	}
	writeAsAgent := func(name string) {
		assertEqual(t, "writing "+name, check(w, "echo a >> "+name).Allowed, true)
		writeFile(name, w.clock())
	}
	w.approve(check(w, "echo a >> first.txt").Pending, gate.Choice{})
	writeAsAgent("first.txt")
	question := check(w, "rm first.txt").Pending
	assertEqual(t, "the suggestion", w.getSuggestedWidth(question).Text, "delete the files that it created itself in this project")
	w.approve(question, gate.Choice{})

	writeAsAgent("own.txt")
	w.advanceClock(gate.Day)
	writeAsAgent("own.txt")
	writeFile("appended.txt", w.clock())
	writeAsAgent("appended.txt")
	writeAsAgent("edited.txt")
	writeFile("edited.txt", w.clock().Add(time.Hour))
	writeAsAgent("replaced.txt")
	writeFile("replaced.txt", w.clock().Add(-time.Hour))

	for _, name := range []string{"appended.txt", "edited.txt", "replaced.txt"} {
		assertEqual(t, "deleting "+name, check(w, "rm "+name).Reason, gate.NoPrecedent)
	}
	assertEqual(t, "another agent deleting own.txt", check(w.withAgent("other"), "rm own.txt").Reason, gate.NoPrecedent)
	assertEqual(t, "deleting own.txt", check(w, "rm own.txt").Reason, gate.AutoApproved)
	assertEqual(t, "deleting a new file of that name", check(w, "rm own.txt").Reason, gate.NoPrecedent)
}
