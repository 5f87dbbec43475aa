package gate

import (
	"context"
	"slices"
	"time"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/store"
)

// Revoke undoes all that a matcher decided in the namespace and switches it off, all
// or nothing. People's answers are untouched.
func (g *Gate) Revoke(ctx context.Context, by api.Person, which api.Rollback) (api.Revoked, error) {
	if which.All == (which.Matcher != "") {
		return api.Revoked{}, api.Errorf(api.ErrInvalid, "name one matcher to revoke, or all")
	}
	by, err := g.scope.ResolveActor(by)
	if err != nil {
		return api.Revoked{}, err
	}
	if which.DryRun || which.CountTo != 0 {
		return txn.View(ctx, g.scope, api.ManageRoles, func(t *txn.Txn) (api.Revoked, error) {
			_, revoked, err := planRollback(t, which)
			return revoked, err
		})
	}
	return txn.Update(ctx, g.scope, api.ManageRoles, txn.Operation{"revoke", which}, func(t *txn.Txn) (api.Revoked, error) {
		plans, revoked, err := planRollback(t, which)
		if err != nil {
			return api.Revoked{}, err
		}
		for _, plan := range plans {
			if err := applyRollback(t, plan, which.Since, by); err != nil {
				return api.Revoked{}, err
			}
		}
		return revoked, nil
	})
}

// A rollbackPlan is what rolling back one matcher changes.
type rollbackPlan struct {
	matcher string
	batch   decisionBatch
	// questionsWithProposals are reopened, which drops their proposals, so that enabling the matcher revives nothing.
	questionsWithProposals []int64
}

// planRollback only reads.
func planRollback(t *txn.Txn, which api.Rollback) ([]rollbackPlan, api.Revoked, error) {
	matchers, err := t.ListMatchers()
	if err != nil {
		return nil, api.Revoked{}, err
	}
	matchers = slices.DeleteFunc(matchers, func(m api.Matcher) bool { return !which.All && m.ID != which.Matcher })
	if len(matchers) == 0 {
		return nil, api.Revoked{}, api.Errorf(api.ErrNotFound, "there is no matcher %.80q", which.Matcher)
	}
	r := revocation{countTo: which.CountTo}
	plans, err := record.MapAll(matchers, func(m *api.Matcher) (plan rollbackPlan, err error) {
		plan.matcher = m.ID
		filter := store.CitationFilter{Namespace: t.Scope.Namespace, Matcher: m.ID, Since: store.At(which.Since)}
		if plan.batch, err = findDecisions(t, filter, &r); err != nil {
			return plan, err
		}
		plan.questionsWithProposals, err = findQuestionsWithProposals(t, m.ID, &r)
		return plan, err
	})
	if err != nil {
		return nil, api.Revoked{}, err
	}
	err = summarizeRevocation(t, &r)
	return plans, r.Revoked, err
}

func findQuestionsWithProposals(t *txn.Txn, matcher string, r *revocation) (ids []int64, err error) {
	questions, err := t.Tx.QuestionsWithProposals(t.Scope.Namespace, t.NowStored())
	if err != nil {
		return nil, err
	}
	for _, q := range questions {
		var proposals []decision.Proposal
		if err := record.DecodeStored(q.Proposals, &proposals); err != nil {
			return nil, err
		}
		if t.IsAnswerable(&q) && slices.ContainsFunc(proposals, func(p decision.Proposal) bool { return p.Matcher == matcher }) {
			ids = append(ids, q.ID)
			listReopened(t, q.ID, q.Owner, r)
		}
	}
	return ids, nil
}

func applyRollback(t *txn.Txn, plan rollbackPlan, since time.Time, by api.Person) error {
	if err := reopenQuestions(t, slices.Concat(plan.batch.refused, plan.questionsWithProposals)); err != nil {
		return err
	}
	if err := revokeCitations(t, plan.batch); err != nil {
		return err
	}
	if err := t.Tx.Set(t.Scope.Namespace, txn.ModeSetting+plan.matcher, string(api.Off)); err != nil {
		return err
	}
	detail := api.Detail{Mode: api.Off, Revoked: plan.batch.decisions, Since: since}
	_, err := t.AppendEvent(api.MatcherRevoked, txn.Subject{Matcher: plan.matcher}, by.WithActor(detail))
	return err
}
