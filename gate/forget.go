package gate

import (
	"cmp"
	"context"
	"slices"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/assess"
	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/gate/internal/report"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/store"
)

// Forget revokes answers, with every automatic decision that cited them, all or nothing.
func (g *Gate) Forget(ctx context.Context, by api.Person, f api.Forgetting) (api.Revoked, error) {
	by, err := g.scope.ResolveActor(by)
	if err = cmp.Or(err, api.ValidateText("person", f.Person)); err != nil {
		return api.Revoked{}, err
	} else if f.DryRun || f.CountTo != 0 {
		return g.previewForget(ctx, f)
	}
	return txn.Update(ctx, g.scope, api.RevokeRoles, txn.Operation{"forget", f}, func(t *txn.Txn) (api.Revoked, error) {
		p, err := planForget(t, f)
		if err != nil {
			return api.Revoked{}, err
		}
		if err := recordForget(t, p, by); err != nil {
			return api.Revoked{}, err
		}
		return applyForget(t, p)
	})
}

// previewForget takes the write lock only if there are questions to evaluate again.
func (g *Gate) previewForget(ctx context.Context, f api.Forgetting) (api.Revoked, error) {
	p, err := txn.View(ctx, g.scope, api.RevokeRoles, func(t *txn.Txn) (*forgetPlan, error) { return planForget(t, f) })
	if err != nil {
		return api.Revoked{}, err
	} else if p.questionsToRecheck == nil {
		return p.report.Revoked, nil
	}
	return txn.RunAndRollBack(ctx, g.scope, api.RevokeRoles, func(t *txn.Txn) (api.Revoked, error) { return applyForget(t, p) })
}

// A forgetPlan is all that forgetting reads before it changes anything.
type forgetPlan struct {
	// report lacks only what is still allowed.
	report revocation
	// Each answer has a batch, and each grant a family.
	answers  []store.Answer
	batches  []decisionBatch
	grants   []store.Grant
	families [][]int64
	// questionsToRecheck are the answers' questions whose calls something else may allow.
	questionsToRecheck []*store.Question
}

func planForget(t *txn.Txn, f api.Forgetting) (_ *forgetPlan, err error) {
	p := &forgetPlan{report: revocation{StillAllowed: map[string]string{}, countTo: f.CountTo}}
	if p.answers, p.grants, err = findForgetTargets(t, f); err != nil {
		return nil, err
	}
	if p.families, err = t.Tx.ListGrantDescendants(t.Scope.Namespace, p.grants); err != nil {
		return nil, err
	}
	p.report.Grants = len(slices.Concat(p.families...))
	if p.batches, err = record.MapAll(p.answers, func(a *store.Answer) (decisionBatch, error) {
		a.ForgottenAt = t.NowStored()
		return findDecisions(t, store.CitationFilter{Namespace: t.Scope.Namespace, AnswerID: a.ID}, &p.report)
	}); err != nil {
		return nil, err
	}
	if p.report.Answers, err = report.DescribeAnswers(t, p.answers); err != nil {
		return nil, err
	}
	return p, cmp.Or(findQuestionsToRecheck(t, p), summarizeRevocation(t, &p.report))
}

func (p *forgetPlan) answerIDs() []int64 {
	ids := make([]int64, len(p.answers))
	for i, a := range p.answers {
		ids[i] = a.ID
	}
	return ids
}

// findQuestionsToRecheck skips each call to which nothing applies except what is being revoked.
func findQuestionsToRecheck(t *txn.Txn, p *forgetPlan) error {
	// Answers and grants take their ids from one sequence.
	gone := map[int64]bool{}
	for _, id := range append(slices.Concat(p.families...), p.answerIDs()...) {
		gone[id] = true
	}
	for _, a := range p.answers {
		q, err := t.Tx.Question(a.QuestionID)
		if err != nil {
			return err
		}
		c, err := assess.FromQuestion(t, q)
		if err != nil {
			return err
		}
		if err := c.LoadHistory(); err != nil {
			return err
		}
		if c.Input.Proposals != nil || (c.Input.Answer != nil && !gone[c.Input.Answer.ID]) ||
			slices.ContainsFunc(c.Input.Approvals, func(e *decision.Precedent) bool { return !gone[e.Answer.ID] }) ||
			slices.ContainsFunc(c.Standing, func(g *record.StandingGrant) bool { return !gone[g.Row.ID] }) {
			p.questionsToRecheck = append(p.questionsToRecheck, q)
		}
	}
	return nil
}

func findForgetTargets(t *txn.Txn, f api.Forgetting) (answers []store.Answer, grants []store.Grant, err error) {
	mine := store.Filter{Namespace: t.Scope.Namespace, Owners: t.Scope.Owners}
	switch {
	case (f.ID != "" && (f.Last || f.Person != "")) || (f.ID == "" && f.Last == (f.Person != "")):
		return nil, nil, api.Errorf(api.ErrInvalid, "name one thing to forget: an id, the last answer, or a person's answers")
	case rowid.Grant.Matches(f.ID):
		g, err := t.FindGrant(f.ID)
		if err != nil {
			return nil, nil, err
		} else if g.RevokedAt != 0 {
			return nil, nil, api.Errorf(api.ErrConflict, "grant %s is already revoked", f.ID)
		}
		return nil, []store.Grant{*g}, nil
	case f.ID != "":
		a, err := t.FindAnswer(f.ID)
		if err != nil {
			return nil, nil, err
		} else if a.ForgottenAt != 0 {
			return nil, nil, api.Errorf(api.ErrConflict, "the answer to %s is already forgotten", rowid.Question.Format(a.QuestionID))
		}
		return []store.Answer{*a}, nil, nil
	case f.Last:
		mine.NewestFirst, mine.Limit = true, 1
	default:
		if grants, err = listGrantsMadeBy(t, mine, f.Person); err != nil {
			return nil, nil, err
		}
	}
	answers, err = t.Tx.Answers(store.AnswerFilter{Filter: mine, Person: f.Person, Unforgotten: true})
	if err == nil && len(answers)+len(grants) == 0 {
		err = api.Errorf(api.ErrNotFound, "there is no such answer to forget")
	}
	return answers, grants, err
}

func listGrantsMadeBy(t *txn.Txn, f store.Filter, person string) (made []store.Grant, err error) {
	live, err := t.Tx.Grants(f, t.NowStored())
	for _, g := range live {
		if g.Person == person && g.ParentID == 0 {
			made = append(made, g)
		}
	}
	return made, err
}

// recordForget writes the part of a plan that bears on no later call: its events, and the marks on past decisions.
func recordForget(t *txn.Txn, p *forgetPlan, by api.Person) error {
	for i, g := range p.grants {
		detail := api.Detail{Grants: []string{rowid.Grant.Format(g.ID)}, Revoked: len(p.families[i])}
		if _, err := t.AppendEvent(api.GrantRevoked, txn.Subject{Owner: g.Owner, Agent: g.Agent}, by.WithActor(detail)); err != nil {
			return err
		}
	}
	for i, a := range p.answers {
		detail := api.Detail{Question: rowid.Question.Format(a.QuestionID), Answer: rowid.Answer.Format(a.ID), Revoked: p.batches[i].decisions}
		if _, err := t.AppendEvent(api.AnswerForgotten, txn.NewAnswerSubject(&a), by.WithActor(detail)); err != nil {
			return err
		}
		if err := revokeCitations(t, p.batches[i]); err != nil {
			return err
		}
	}
	return nil
}

// applyForget ends a plan's answers and grants, and completes its report.
func applyForget(t *txn.Txn, p *forgetPlan) (r api.Revoked, err error) {
	var refused []int64
	for _, u := range p.batches {
		refused = append(refused, u.refused...)
	}
	if err := t.Tx.RevokeGrants(t.Scope.Namespace, slices.Concat(p.families...), t.NowStored()); err != nil {
		return r, err
	}
	if err := t.Tx.ForgetAnswers(t.Scope.Namespace, p.answerIDs(), t.NowStored()); err != nil {
		return r, err
	}
	if err := reopenQuestions(t, refused); err != nil {
		return r, err
	}
	r = p.report.Revoked
	r.StillAllowed, err = findStillAllowed(t, p.questionsToRecheck)
	return r, err
}

func findStillAllowed(t *txn.Txn, questions []*store.Question) (map[string]string, error) {
	allowed := map[string]string{}
	for _, q := range questions {
		c, _, err := assess.EvaluateQuestion(t, q)
		if err != nil {
			return nil, err
		}
		if c.Result.Reason.Allows() {
			verdict, err := c.BuildVerdict()
			if err != nil {
				return nil, err
			}
			allowed[rowid.Question.Format(q.ID)] = verdict.Message
		}
	}
	return allowed, nil
}
