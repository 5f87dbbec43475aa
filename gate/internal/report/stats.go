package report

import (
	"context"
	"time"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/store"
)

// Stats counts since a time, or since the beginning for the zero time. The filter's Agent and Purpose narrow it.
func Stats(ctx context.Context, g *txn.Scope, f api.Filter, since time.Time) (api.Stats, error) {
	return txn.View(ctx, g, api.ReadRoles, func(t *txn.Txn) (s api.Stats, err error) {
		filter, err := t.BuildFilter(f)
		if err != nil {
			return s, err
		}
		if err := countEvents(&s, t.Tx, filter, store.At(since)); err != nil || t.Scope.Owners != nil {
			return s, err
		}
		failures, err := t.Scope.ListFailures(since)
		for i, failure := range failures {
			s.LastFailure = &failures[i]
			if failure.Kind == api.MatcherFailed {
				s.MatcherFailures++
			} else {
				s.CheckFailures++
			}
		}
		return s, err
	})
}

func countEvents(s *api.Stats, tx *store.Tx, filter store.Filter, since store.Time) error {
	all := func(kind api.EventType, total *int) store.EventCount {
		return store.EventCount{Type: string(kind), Events: total}
	}
	// A call's detail starts with its reason.
	because := func(kind api.EventType, reason api.Reason, total *int) store.EventCount {
		return store.EventCount{Type: string(kind), DetailStart: `{"reason":"` + string(reason) + `"`, Events: total}
	}
	var allowed, denied int
	err := tx.CountEvents(filter, since, []store.EventCount{
		all(api.EscalationRequested, &s.Questions), all(api.EscalationResolved, &s.Answered), all(api.CallLeftToAgent, &s.LeftToAgent),
		all(api.CallDenied, &denied), because(api.CallDenied, api.AutoRefused, &s.AutoRefused),
		all(api.CallAllowed, &allowed), because(api.CallAllowed, api.AutoApproved, &s.AutoApproved),
		because(api.CallAllowed, api.StandingGrant, &s.StandingGrant), because(api.CallAllowed, api.NoNeeds, &s.NoNeeds),
	})
	s.PolicyDenials = denied - s.AutoRefused
	s.Approved = allowed - s.AutoApproved - s.StandingGrant - s.NoNeeds
	return err
}
