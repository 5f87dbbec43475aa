package assess

import (
	"slices"
	"strings"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/store"
)

// displaysAnotherCall reports whether a question with this call's digest showed the person a different
// tool or summary. A token holder chooses the digest that it sends, so it could otherwise get
// a harmless summary approved under the digest of a call that an honest host checks later.
func (c *Call) displaysAnotherCall(stored *record.QuestionHeader) bool {
	if !stored.Elsewhere {
		return false
	}
	// Outright requests with different reasons share one question.
	return stored.Tool != c.Reading.Tool || (stored.Tool != api.EscalationTool && stored.Summary != c.Reading.Summary)
}

// EvaluateQuestion evaluates a question's call as if it came again now. It also returns the needs that were asked about.
func EvaluateQuestion(t *txn.Txn, q *store.Question) (*Call, []*decision.NeedResult, error) {
	c, err := FromQuestion(t, q)
	if err != nil {
		return nil, nil, err
	}
	if err := c.LoadAndEvaluate(); err != nil {
		return nil, nil, err
	}
	var asked []*decision.NeedResult
	for _, n := range c.Asked {
		asked = append(asked, c.Result.Needs[n.Number-1])
	}
	return c, asked, nil
}

// FromQuestion is [NewCall] for the reading that a question stored.
func FromQuestion(t *txn.Txn, q *store.Question) (*Call, error) {
	var body record.QuestionBody
	if err := record.DecodeStored(q.Body, &body); err != nil {
		return nil, err
	}
	c := NewCall(t, q.Owner, &body.Reading)
	c.Origin = body.GetOrigin()
	for i := range c.Input.Needs {
		if slices.Contains(body.Open, i) {
			c.Asked = append(c.Asked, &c.Input.Needs[i])
		}
	}
	return c, nil
}

// DescribeQuestion returns q as a person sees it now.
func DescribeQuestion(t *txn.Txn, q *store.Question) (api.Question, error) {
	c, open, err := EvaluateQuestion(t, q)
	if err != nil {
		return api.Question{}, err
	}
	needs := c.DescribeNeeds()
	for i := range needs {
		needs[i].Open = slices.Contains(open, c.Result.Needs[i])
	}
	r := c.Reading
	return api.Question{
		ID: rowid.Question.Format(q.ID), State: t.GetQuestionState(q), Owner: q.Owner, Agent: q.Agent, Session: r.Session, Cwd: r.Cwd,
		Purpose: q.Purpose, Tool: r.Tool, Summary: r.Summary, AskedAt: q.AskedAt.Time(), ExpiresAt: q.ExpiresAt.Time(),
		Needs: needs, RememberFor: t.Rules.RememberFor, Situation: c.ComputeSituation(q), Origin: c.Origin,
	}, nil
}

// ComputeSituation names the question's state, and the refusals that an approval to it would override.
func (c *Call) ComputeSituation(q *store.Question) string {
	state := c.Txn.GetQuestionState(q)
	if state == api.StateCovered {
		// If a refusal covered it, that is named below. Another approval is nothing to override.
		state = api.StateOpen
	}
	marks := []string{string(state)}
	for _, n := range c.Result.Needs {
		if refusal := rowid.Answer.Format(n.NewestRefusalID()); refusal != "" && !slices.Contains(marks, refusal) {
			marks = append(marks, refusal)
		}
	}
	return strings.Join(marks, " ")
}

// maxRecheckedQuestions bounds the questions, and the needs, that one answer evaluates. The rest are decided when their calls come again.
const maxRecheckedQuestions = 500

// CloseCoveredQuestions takes out of the inbox the questions that are now decided without a person.
func CloseCoveredQuestions(t *txn.Txn, owner, agent, purpose string) (covered []string, err error) {
	open, err := t.Tx.Questions(store.Filter{
		Namespace: t.Scope.Namespace, Owners: []string{owner}, Agent: agent, Purpose: purpose, NewestFirst: true, Limit: maxRecheckedQuestions, MaxBytes: txn.MaxScannedBytes,
	}, string(api.StateOpen), t.NowStored())
	if err != nil {
		return nil, err
	}
	for i, needs := 0, 0; i < len(open) && needs < maxRecheckedQuestions; i++ {
		q := &open[i]
		c, _, err := EvaluateQuestion(t, q)
		if err != nil {
			return nil, err
		}
		needs += len(c.Result.Needs)
		if c.Result.Reason.IsPending() {
			continue
		}
		q.State, covered = string(api.StateCovered), append(covered, rowid.Question.Format(q.ID))
		if err := t.Tx.SaveQuestion(q); err != nil {
			return nil, err
		}
	}
	return covered, nil
}
