package gate

import (
	"context"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/assess"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/gate/internal/txn"
)

// RecordOverride audits that a person let the call of question id run at the agent's own prompt,
// although a refusal or the ceiling applies to it. It grants nothing and overrides nothing.
func (g *Gate) RecordOverride(ctx context.Context, id string, by api.Person) error {
	by, err := g.scope.ResolveActor(by)
	if err != nil {
		return err
	}
	_, err = txn.Update(ctx, g.scope, api.AnswerRoles, txn.Operation{"override", id}, func(t *txn.Txn) (int64, error) {
		q, err := t.FindQuestion(id)
		if err != nil {
			return 0, err
		}
		c, _, err := assess.EvaluateQuestion(t, q)
		if err != nil {
			return 0, err
		}
		detail := api.Detail{CallDetail: c.BuildDetail(), Note: "approved at the agent's prompt, and ran against a refusal or deny rule"}
		detail.Question = rowid.Question.Format(q.ID)
		return c.AppendEvent(api.CallOverridden, "", by.WithActor(detail))
	})
	return err
}
