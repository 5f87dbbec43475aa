package gate

import (
	"context"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/assess"
	"github.com/precedent/precedent/gate/internal/report"
	"github.com/precedent/precedent/gate/internal/txn"
)

// Narrow replaces a remembered approval's widths with narrower ones from its question. The width is written as in a
// [Choice], where "once" drops a need. It never widens, extends or overrides anything.
func (g *Gate) Narrow(ctx context.Context, id string, by api.Person, width string) (api.Answer, error) {
	by, err := g.scope.ResolveActor(by)
	if err != nil {
		return api.Answer{}, err
	}
	return txn.Update(ctx, g.scope, api.RevokeRoles, txn.Operation{"narrow", id, width}, func(t *txn.Txn) (api.Answer, error) {
		a, err := t.FindAnswer(id)
		if err != nil {
			return api.Answer{}, err
		}
		q, err := t.Tx.Question(a.QuestionID)
		if err != nil {
			return api.Answer{}, err
		}
		c, open, err := assess.EvaluateQuestion(t, q)
		if err != nil {
			return api.Answer{}, err
		}
		narrower, err := c.NarrowAnswer(a, open, width)
		if err != nil {
			return api.Answer{}, err
		}
		result, err := report.DescribeAnswer(t, a)
		if err != nil {
			return api.Answer{}, err
		}
		if _, err := t.AppendEvent(api.AnswerNarrowed, txn.NewAnswerSubject(a), by.WithActor(api.Detail{Question: result.ID, Answer: result.AnswerID, Capabilities: assess.FormatAll(narrower)})); err != nil {
			return api.Answer{}, err
		}
		return result, c.IndexForSearch(&result, a.ID)
	})
}
