package gate

import (
	"cmp"
	"context"
	"time"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/assess"
	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/store"
)

// Question returns one question, in any state.
func (g *Gate) Question(ctx context.Context, id string) (api.Question, error) {
	return txn.View(ctx, g.scope, api.AllRoles, func(t *txn.Txn) (api.Question, error) {
		q, err := t.FindQuestion(id)
		if err != nil {
			return api.Question{}, err
		}
		return assess.DescribeQuestion(t, q)
	})
}

// Wait returns a question once it is no longer open, or in its current state when timeout elapses.
// Then send the call again: only that says whether it may run.
func (g *Gate) Wait(ctx context.Context, id string, timeout time.Duration) (api.Question, error) {
	deadline := time.Now().Add(timeout)
	// It polls, since the answer may come through any process or node.
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		open, err := txn.View(ctx, g.scope, api.AllRoles, func(t *txn.Txn) (bool, error) {
			q, err := t.FindQuestionState(id)
			return err == nil && t.GetQuestionState(q) == api.StateOpen, err
		})
		if err != nil {
			return api.Question{}, err
		} else if !open || time.Now().After(deadline) {
			return g.Question(ctx, id)
		}
		select {
		case <-time.After(min(pause, time.Until(deadline))):
		case <-ctx.Done():
			return api.Question{}, ctx.Err()
		}
	}
}

// Questions lists the questions in a state that have not expired. The default state is open.
func (g *Gate) Questions(ctx context.Context, state api.QuestionState, f api.Filter) ([]api.Question, error) {
	return txn.View(ctx, g.scope, api.AllRoles, func(t *txn.Txn) ([]api.Question, error) {
		filter, err := t.BuildFilter(f)
		if err != nil {
			return nil, err
		}
		rows, err := t.Tx.Questions(filter, string(cmp.Or(state, api.StateOpen)), t.NowStored())
		if err != nil {
			return nil, err
		}
		return record.MapAll(rows, func(q *store.Question) (api.Question, error) { return assess.DescribeQuestion(t, q) })
	})
}

// OpenQuestions returns the ids of all open questions, oldest first. It is cheap enough to poll.
func (g *Gate) OpenQuestions(ctx context.Context) ([]string, error) {
	return txn.View(ctx, g.scope, api.ReadRoles, func(t *txn.Txn) ([]string, error) {
		ids, err := t.Tx.QuestionIDs(store.Filter{Namespace: t.Scope.Namespace, Owners: t.Scope.Owners}, string(api.StateOpen), t.NowStored())
		if err != nil {
			return nil, err
		}
		return record.MapAll(ids, func(id *int64) (string, error) { return rowid.Question.Format(*id), nil })
	})
}

// Cancel withdraws a question. That is neither an approval nor a refusal.
func (g *Gate) Cancel(ctx context.Context, id string, by api.Person) error {
	by, err := g.scope.ResolveActor(by)
	if err != nil {
		return err
	}
	_, err = txn.Update(ctx, g.scope, api.CancelRoles, txn.Operation{"cancel", id}, func(t *txn.Txn) (int64, error) {
		q, err := t.FindAnswerable(id)
		if err != nil {
			return 0, err
		}
		if c, _, err := assess.EvaluateQuestion(t, q); err != nil {
			return 0, err
		} else if (c.Input.RefusedOnce || q.State == string(api.StateAutoRefused)) && t.Scope.HasRole(api.CheckRoles...) {
			// It keeps a refusal visible, or is all that keeps the call from running on an older approval.
			return 0, api.Errorf(api.ErrForbidden, "a person said no to this call, so only a person can withdraw its question")
		}
		q.State = string(api.StateCancelled)
		if err := t.Tx.SaveQuestion(q); err != nil {
			return 0, err
		}
		return t.AppendEvent(api.EscalationCancelled, txn.Subject{Owner: q.Owner, Agent: q.Agent, Purpose: q.Purpose}, by.WithActor(api.Detail{Question: rowid.Question.Format(q.ID)}))
	})
	return err
}
