package gate_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
)

func TestQuestionLimitEvictsOldestAndBoundsStorage(t *testing.T) {
	w := newFixture(t)
	w.configure("max_open_questions = 2")
	agent, _ := w.authenticateAs(agentToken)
	other, _ := w.authenticateAs(gate.TokenSpec{Role: gate.RoleAgent, Name: "other", Owner: "owner"})
	ids := []string{other.expectPending(readA)}
	for i := range 20 {
		id := agent.expectPending(fmt.Sprintf("write:project/file%d", i))
		if i < 10 {
			requireNoError(t, agent.Cancel(t.Context(), id, person))
		} else if i >= 18 {
			ids = append(ids, id)
		}
	}
	open, err := w.OpenQuestions(t.Context())
	requireNoError(t, err)
	assertEqual(t, "open questions", fmt.Sprint(open), fmt.Sprint(ids))
	var export bytes.Buffer
	requireNoError(t, w.Export(t.Context(), &export))
	assertEqual(t, "cancelled rows", strings.Count(export.String(), `,"cancelled",`), 2)
	for _, event := range w.listEvents() {
		requireNoError(t, getError(w.Why(t.Context(), event.ID)))
	}
	requireNoError(t, getError(w.Backtest(t.Context(), "within")))
	requireNoError(t, getError(w.VerifyAudit(t.Context(), "")))
}

func TestQuestionLimitKeepsOneTimeRefusalInForce(t *testing.T) {
	w := newFixture(t)
	w.configure("max_open_questions = 2")
	agent, _ := w.authenticateAs(agentToken)
	requireNoError(t, getError(w.Deny(t.Context(), agent.expectPending(writeA), person, once)))
	retry := agent.expectPending(writeA)
	w.approve(agent.expectPending(writeB), suggested)
	for i := range 10 {
		agent.expectPending(fmt.Sprintf("delete:project/file%d", i))
	}
	assertEqual(t, "question", agent.expectPending(writeA), retry)

	requireNoError(t, getError(w.Deny(t.Context(), agent.expectPending(readA), person, once)))
	agent.expectPending(readA)
	requireErrorIs(t, getError(agent.Decide(t.Context(), w.buildReading("delete:project/last"))), gate.ErrTooManyQuestions)
}
