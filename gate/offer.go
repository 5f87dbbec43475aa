package gate

import (
	"context"
	"slices"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/assess"
	"github.com/precedent/precedent/gate/internal/report"
	"github.com/precedent/precedent/gate/internal/txn"
)

// Offer puts a suggestion to its owner as a question. Only their approval to it creates the wider precedent.
func (g *Gate) Offer(ctx context.Context, suggestionID string) (api.Question, error) {
	found, err := txn.View(ctx, g.scope, api.ReadRoles, func(t *txn.Txn) ([]report.Cluster, error) { return report.FindClusters(t, api.Filter{}) })
	if err != nil {
		return api.Question{}, err
	}
	return txn.Update(ctx, g.scope, api.RevokeRoles, txn.Operation{"offer", suggestionID}, func(t *txn.Txn) (api.Question, error) {
		i := slices.IndexFunc(found, func(s report.Cluster) bool { return s.ID == suggestionID })
		if i < 0 {
			return api.Question{}, api.Errorf(api.ErrNotFound, "there is no suggestion %.80q", suggestionID)
		}
		s := &found[i]
		c := assess.NewCall(t, s.Owner, s.BuildReading())
		if err := c.LoadAndEvaluate(); err != nil {
			return api.Question{}, err
		} else if c.Result.Reason != api.NoPrecedent {
			return api.Question{}, api.Errorf(api.ErrConflict, "another answer has just decided suggestion %s", suggestionID)
		}
		c.Origin = api.OriginSuggestion
		if err := c.OpenQuestion(); err != nil {
			return api.Question{}, err
		}
		return assess.DescribeQuestion(t, c.Question)
	})
}
