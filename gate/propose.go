package gate

import (
	"cmp"
	"context"
	"slices"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/assess"
	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/config"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/match"
)

// Propose puts an outside matcher's proposal to admission. A token fixes the matcher's
// name; with none, the caller vouches for it. An inadmissible proposal leaves no trace, and the question stays open.
func (g *Gate) Propose(ctx context.Context, id, matcher string, p api.Proposal) (kernel.Admission, error) {
	if g.scope.HasRole(api.RoleMatcher) {
		matcher = g.scope.Token.Name
	}
	return txn.Update(ctx, g.scope, api.ProposeRoles, txn.Operation{"propose", id, matcher, p}, func(t *txn.Txn) (kernel.Admission, error) {
		if err := cmp.Or(config.ValidateOutsideMatcherName(matcher), config.ValidateMatcherVersion(p.Version)); err != nil {
			return kernel.Admission{}, err
		}
		if slices.ContainsFunc(t.Rules.Matchers, func(m match.Matcher) bool { return m.Name() == matcher }) {
			return kernel.Admission{}, api.Errorf(api.ErrInvalid, "%q is the name of a configured matcher", matcher)
		}
		q, err := t.FindQuestion(id)
		if err != nil {
			return kernel.Admission{}, err
		}
		if state := t.GetQuestionState(q); state != api.StateOpen {
			return kernel.Admission{}, api.Errorf(api.ErrConflict, "question %s is %s, not open", rowid.Question.Format(q.ID), state)
		}
		c, _, err := assess.EvaluateQuestion(t, q)
		if err != nil {
			return kernel.Admission{}, err
		}
		if p.Need < 1 || p.Need > len(c.Result.Needs) {
			return kernel.Admission{}, api.Errorf(api.ErrInvalid, "the question has needs 1 to %d, not %d", len(c.Result.Needs), p.Need)
		}
		if !c.Result.Reason.IsPending() {
			return kernel.Admission{Reason: api.NeedNotOpen}, nil
		}
		admission, err := c.ApplyProposal(decision.Proposal{Need: p.Need, Matcher: matcher, Version: p.Version, Suggestion: p.Suggestion})
		if err != nil || !admission.Admitted {
			return admission, err
		}
		switch c.Result.Reason {
		case api.AutoRefused:
			_, err := c.Record()
			return admission, err
		case api.AutoApproved:
			c.Question.State = string(api.StateCovered)
		}
		detail := api.Detail{Question: rowid.Question.Format(q.ID), MatcherVersion: p.Version, CitedRequestIDs: admission.Decision.CitedRequestIDs}
		if _, err := c.AppendEvent(api.ProposalAdmitted, matcher, detail); err != nil {
			return kernel.Admission{}, err
		}
		return admission, t.Tx.SaveQuestion(c.Question)
	})
}
