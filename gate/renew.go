package gate

import (
	"cmp"
	"context"
	"strings"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/report"
	"github.com/precedent/precedent/gate/internal/txn"
)

// Renew extends a remembered answer, live or expired, to last for d from now. With zero
// it takes the usual lifetime. It never shortens an answer, or gives it more uses.
func (g *Gate) Renew(ctx context.Context, id string, by api.Person, d api.Duration) (api.Answer, error) {
	by, err := g.scope.ResolveActor(by)
	if err = cmp.Or(err, d.Validate()); err != nil {
		return api.Answer{}, err
	}
	return txn.Update(ctx, g.scope, api.AnswerRoles, txn.Operation{"renew", id, d}, func(t *txn.Txn) (api.Answer, error) {
		a, err := t.FindAnswer(id)
		if err != nil {
			return api.Answer{}, err
		}
		before, err := report.DescribeAnswer(t, a)
		switch {
		case err != nil:
			return api.Answer{}, err
		case before.Kind == api.Once:
			return api.Answer{}, api.Errorf(api.ErrConflict, "%s was answered once, so there is nothing to renew", before.ID)
		case before.State != api.Live && before.State != api.Expired:
			return api.Answer{}, api.Errorf(api.ErrConflict, "the answer to %s is %s and cannot be renewed; answer again when the call comes", before.ID,
				strings.ReplaceAll(string(before.State), "_", " "))
		}
		a.ExpiresAt = max(a.ExpiresAt, t.NowPlus(cmp.Or(d, t.Rules.RememberFor)))
		if err := t.Tx.SaveAnswer(a); err != nil {
			return api.Answer{}, err
		}
		if _, err := t.AppendEvent(api.AnswerRenewed, txn.NewAnswerSubject(a), by.WithActor(api.Detail{Question: before.ID, Answer: before.AnswerID, ExpiresAt: a.ExpiresAt.Time()})); err != nil {
			return api.Answer{}, err
		}
		return report.DescribeAnswer(t, a)
	})
}
