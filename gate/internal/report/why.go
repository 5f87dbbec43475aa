package report

import (
	"context"
	"errors"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/assess"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/store"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall"
)

// Why traces a question, answer, grant or event.
func Why(ctx context.Context, g *txn.Scope, id string) (api.Trace, error) {
	return txn.View(ctx, g, api.ReadRoles, func(t *txn.Txn) (api.Trace, error) {
		trace := api.Trace{ID: id}
		switch {
		case rowid.Grant.Matches(id):
			err := traceGrants(t, &trace, id)
			return trace, err
		case rowid.Event.Matches(id):
			err := traceEvent(t, &trace, id)
			if err == nil && trace.Event.Question != "" {
				err = traceQuestion(t, &trace, trace.Event.Question)
				if errors.Is(err, api.ErrNotFound) {
					return trace, nil // It was cancelled, and then deleted at the question limit.
				}
			}
			return trace, err
		case rowid.Answer.Matches(id):
			a, err := t.FindAnswer(id)
			if err != nil {
				return trace, err
			}
			id = rowid.Question.Format(a.QuestionID)
		}
		err := traceQuestion(t, &trace, id)
		return trace, err
	})
}

func traceQuestion(t *txn.Txn, trace *api.Trace, id string) error {
	q, err := t.FindQuestion(id)
	if err != nil {
		return err
	}
	question, err := assess.DescribeQuestion(t, q)
	if err != nil {
		return err
	}
	trace.Question = &question
	if a, err := t.Tx.AnswerTo(q.ID); err == nil {
		answer, err := DescribeAnswer(t, a)
		trace.Answer = &answer
		return err
	} else if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if trace.Event == nil && q.DecidedByEvent != 0 {
		return traceEvent(t, trace, rowid.Event.Format(q.DecidedByEvent))
	}
	return nil
}

// traceGrants adds the grants and all their ancestors.
func traceGrants(t *txn.Txn, trace *api.Trace, ids ...string) error {
	for _, id := range ids {
		for id != "" {
			row, err := t.FindGrant(id)
			if err != nil {
				return err
			}
			grant, err := toGrant(row)
			if err != nil {
				return err
			}
			trace.Grants = append(trace.Grants, grant)
			id = grant.Parent
		}
	}
	return nil
}

func traceEvent(t *txn.Txn, trace *api.Trace, id string) error {
	event, err := t.GetEvent(id)
	if err != nil {
		return err
	}
	if event.Type == api.AutoDecided {
		return traceEvent(t, trace, event.Call)
	}
	trace.Event = &event
	number, _ := rowid.Event.Parse(event.ID)
	// A call's automatic decisions follow it directly in the log.
	following, err := t.QueryEvents(api.EventFilter{After: event.ID, Before: rowid.Event.Format(number + toolcall.MaxNeeds + 1), Types: []api.EventType{api.AutoDecided}})
	if err != nil {
		return err
	}
	for i := 0; i < len(following) && following[i].Call == event.ID; i++ {
		decision, err := describeDecision(t, &following[i])
		if err != nil {
			return err
		}
		trace.Decisions = append(trace.Decisions, decision)
	}
	return traceGrants(t, trace, event.Grants...)
}

func describeDecision(t *txn.Txn, e *api.Event) (api.Decision, error) {
	d := api.Decision{ID: e.ID, Matcher: e.Matcher, Version: e.MatcherVersion, Granted: e.Granted, Allowed: e.Allowed != nil && *e.Allowed, Match: e.Match, Capabilities: e.Capabilities}
	switch {
	case !d.Allowed && d.Granted == nil:
		d.Rule = "R1: a refusal creates no authority, so similar evidence may carry it"
	case d.Match == kernel.MatchExact:
		d.Rule = "R2, R3: the very question that was answered, and no wider or longer than that answer"
	default:
		d.Rule = "R1, R2, R3: narrowed to what was asked, strictly inside the answer, and no longer than it"
	}
	event, _ := rowid.Event.Parse(e.ID)
	for _, id := range e.CitedAnswers {
		a, err := t.FindAnswer(id)
		if err != nil {
			return d, err
		}
		cited, err := DescribeAnswer(t, a)
		if err != nil {
			return d, err
		}
		revokedAt, err := t.Tx.CitationRevokedAt(a.ID, event)
		if err != nil {
			return d, err
		}
		d.Cited = append(d.Cited, cited)
		if revokedAt != 0 {
			d.RevokedAt = revokedAt.Time()
		}
	}
	return d, nil
}
