package assess

import (
	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/store"
)

// enforceQuestionLimit makes room for one more question from a token's agent, by cancelling its oldest.
// An agent whose prompts are answered in a terminal never closes them, so the limit must not block it.
func (c *Call) enforceQuestionLimit() error {
	if c.Txn.Scope.Token == nil {
		return nil
	}
	filter := store.Filter{Namespace: c.Txn.Scope.Namespace, Owners: []string{c.Input.Context.Owner.ID}, Agent: c.Reading.Agent}
	open, err := c.Txn.Tx.QuestionIDs(filter, string(api.StateOpen), c.Txn.NowStored())
	if err != nil {
		return err
	}
	count, limit := len(open), c.Txn.Rules.MaxOpenQuestions
	for _, id := range open {
		if count < limit {
			break
		}
		evicted, err := c.evictQuestion(id)
		if err != nil {
			return err
		}
		if evicted {
			count--
		}
	}
	if count >= limit {
		return api.Errorf(api.ErrTooManyQuestions, "this agent has %d open questions about calls that a person refused once, "+
			"and max_open_questions is %d; answer or cancel some", count, limit)
	}
	return c.Txn.Tx.DropOldCancelled(filter, c.Txn.NowStored(), limit)
}

// evictQuestion frees a question's slot, unless the question is what keeps a one-time refusal in force.
func (c *Call) evictQuestion(id int64) (evicted bool, err error) {
	if c.Question != nil && c.Question.ID == id {
		return true, nil // newQuestion replaces it.
	}
	q, err := c.Txn.Tx.Question(id)
	if err != nil {
		return false, err
	}
	var body record.AskedNeeds
	if err := record.DecodeStored(q.Body, &body); err != nil || body.Declined {
		return false, err
	}
	q.State = string(api.StateCancelled)
	if err := c.Txn.Tx.SaveQuestion(q); err != nil {
		return false, err
	}
	about := txn.Subject{Owner: q.Owner, Agent: q.Agent, Purpose: q.Purpose}
	_, err = c.Txn.AppendEvent(api.EscalationCancelled, about, api.Detail{Question: rowid.Question.Format(id)})
	return true, err
}
