package gate

import (
	"cmp"
	"context"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/assess"
	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/gate/internal/report"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/kernel"
)

// Approve records a person's approval. It also overrides an automatic refusal.
func (g *Gate) Approve(ctx context.Context, id string, by api.Person, choice api.Choice) (api.Answered, error) {
	return g.recordAnswer(ctx, id, by, kernel.Approved, choice)
}

// Deny records a person's refusal. Never call it for silence, a timeout or an error.
func (g *Gate) Deny(ctx context.Context, id string, by api.Person, choice api.Choice) (api.Answered, error) {
	return g.recordAnswer(ctx, id, by, kernel.Refused, choice)
}

func (g *Gate) recordAnswer(ctx context.Context, id string, by api.Person, outcome kernel.Outcome, choice api.Choice) (api.Answered, error) {
	by, err := g.scope.ResolveActor(by)
	if err = cmp.Or(err, choice.Validate(outcome)); err != nil {
		return api.Answered{}, err
	}
	return txn.Update(ctx, g.scope, api.AnswerRoles, txn.Operation{outcome, id, by, choice, choice.Ran}, func(t *txn.Txn) (api.Answered, error) {
		q, err := t.FindAnswerable(id)
		if err != nil {
			return api.Answered{}, err
		}
		c, open, err := assess.EvaluateQuestion(t, q)
		if err != nil {
			return api.Answered{}, err
		}
		if outcome == kernel.Approved && choice.Seen != "" && choice.Seen != c.ComputeSituation(q) {
			return api.Answered{}, api.Errorf(api.ErrConflict,
				"another answer has affected question %s since it was shown; look at it again", id)
		}
		if n := c.Result.FindNeed((*decision.NeedResult).IsDenied); n != nil && outcome == kernel.Approved {
			return api.Answered{}, api.Errorf(api.ErrForbidden, "the ceiling rule %q denies this call, and no approval can change that", n.Rule)
		}
		choice := choice
		if outcome == kernel.Refused && c.Origin == api.OriginSuggestion {
			// To turn down a wider width is not to refuse all that was approved inside it.
			choice = api.Choice{Once: true, Reason: choice.Reason}
		}
		records, kind, err := decision.PlanAnswer(open, outcome, choice)
		if err != nil {
			return api.Answered{}, err
		}
		a := c.NewAnswer(q, by, outcome, kind, choice)
		if err := c.StoreAnswer(q, a, records); err != nil {
			return api.Answered{}, err
		}
		if choice.Ran && outcome == kernel.Approved {
			ran := c.BuildDetail()
			ran.Reason = api.Approved
			ran.Question, ran.Answer = rowid.Question.Format(q.ID), rowid.Answer.Format(a.ID)
			if _, err := c.AppendEvent(api.CallAllowed, "", ran); err != nil {
				return api.Answered{}, err
			}
		}
		var answered api.Answered
		if kind != api.Once {
			if answered.Covered, err = assess.CloseCoveredQuestions(t, q.Owner, "", q.Purpose); err != nil {
				return api.Answered{}, err
			}
		}
		if answered.Answer, err = report.DescribeAnswer(t, a); err != nil {
			return api.Answered{}, err
		}
		if err := c.IndexFamilies(a); err != nil {
			return api.Answered{}, err
		}
		if err := c.IndexForSimilarity(a.ID); err != nil {
			return api.Answered{}, err
		}
		return answered, c.IndexForSearch(&answered.Answer, a.ID)
	})
}
