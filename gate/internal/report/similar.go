package report

import (
	"context"
	"slices"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/assess"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/store"
)

// Similar returns how the latest questions like this one were answered, one-time answers included.
func Similar(ctx context.Context, g *txn.Scope, id string, limit int) ([]api.Answer, error) {
	return txn.View(ctx, g, api.ReadRoles, func(t *txn.Txn) ([]api.Answer, error) {
		q, err := t.FindQuestion(id)
		if err != nil {
			return nil, err
		}
		c, err := assess.FromQuestion(t, q)
		if err != nil {
			return nil, err
		}
		rows, err := c.FindSimilarAnswers(max(limit, 0) + 1)
		if err != nil {
			return nil, err
		}
		rows = slices.DeleteFunc(rows, func(a store.Answer) bool { return a.QuestionID == q.ID })
		return DescribeAnswers(t, rows[:min(len(rows), max(limit, 0))])
	})
}
