package report

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/assess"
	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/store"
	"github.com/precedent/precedent/kernel"
)

const activityPage = 50

// Activity lists what was decided automatically. Its cost does not grow with the log.
func Activity(ctx context.Context, g *txn.Scope, f api.ActivityFilter) ([]api.Activity, error) {
	return txn.View(ctx, g, api.ReadRoles, func(t *txn.Txn) ([]api.Activity, error) {
		filter, err := t.BuildFilter(api.Filter{Agent: f.Agent, Purpose: f.Purpose, Before: f.Before, Limit: cmp.Or(f.Limit, activityPage)})
		if err != nil {
			return nil, err
		}
		streams, err := t.Tx.Streams(filter)
		if err != nil {
			return nil, err
		}
		var newest []int64
		for _, s := range streams {
			if len(newest) == filter.Limit && s.LastEvent < newest[len(newest)-1] {
				break
			} else if s.Kind == assess.AskedKind || cmp.Or(f.Matcher, s.Matcher) != s.Matcher || cmp.Or(string(f.Outcome), s.Kind) != s.Kind {
				continue
			}
			ids, err := t.Tx.DecisionsIn(s.Stream, cmp.Or(filter.Before, int64(store.Never)), filter.Limit)
			if err != nil {
				return nil, err
			}
			newest = append(newest, ids...)
			slices.SortFunc(newest, func(a, b int64) int { return cmp.Compare(b, a) })
			newest = newest[:min(len(newest), filter.Limit)]
		}
		return record.MapAll(newest, func(id *int64) (api.Activity, error) { return describeActivity(t, rowid.Event.Format(*id)) })
	})
}

// Citing lists the automatic decisions that cited an answer, newest first. The filter's Before and Limit page it.
func Citing(ctx context.Context, g *txn.Scope, id string, f api.Filter) ([]api.Activity, error) {
	return txn.View(ctx, g, api.ReadRoles, func(t *txn.Txn) ([]api.Activity, error) {
		filter, err := t.BuildFilter(f)
		if err != nil {
			return nil, err
		}
		a, err := t.FindAnswer(id)
		if err != nil {
			return nil, err
		}
		ids, err := t.Tx.DecisionsCiting(a.ID, cmp.Or(filter.Before, int64(store.Never)), cmp.Or(filter.Limit, activityPage))
		if err != nil {
			return nil, err
		}
		return record.MapAll(ids, func(id *int64) (api.Activity, error) { return describeActivity(t, rowid.Event.Format(*id)) })
	})
}

func describeActivity(t *txn.Txn, id string) (a api.Activity, err error) {
	decided, err := t.GetEvent(id)
	if err != nil {
		return a, err
	}
	if a.Decision, err = describeDecision(t, &decided); err != nil {
		return a, err
	}
	if a.Call, err = t.GetEvent(decided.Call); err != nil || a.Allowed {
		return a, err
	}
	q, err := t.FindQuestionState(a.Call.Question)
	if errors.Is(err, api.ErrNotFound) {
		return a, nil // It was cancelled, and then deleted at the question limit.
	}
	a.Overturnable = err == nil && t.IsAnswerable(q)
	return a, err
}

// Overview counts the calls of the last days, up to a year's. The filter's Agent and Purpose narrow the counts.
func Overview(ctx context.Context, g *txn.Scope, f api.Filter, days int) (api.Overview, error) {
	if days < 1 || days > 366 {
		return api.Overview{}, api.Errorf(api.ErrInvalid, "the period is %d days, expected 1 to 366", days)
	}
	return txn.View(ctx, g, api.ReadRoles, func(t *txn.Txn) (o api.Overview, err error) {
		filter, err := t.BuildFilter(f)
		if err != nil {
			return o, err
		}
		first := t.Now.Truncate(time.Duration(api.Day)).AddDate(0, 0, 1-days)
		for i := range days {
			o.Days = append(o.Days, api.DayCount{Day: first.AddDate(0, 0, i)})
		}
		tallies, err := t.Tx.Days(filter, store.At(first))
		if err != nil {
			return o, err
		}
		for _, tally := range tallies {
			day := &o.Days[min(int(tally.Day-int64(store.At(first)/store.MicrosPerDay)), days-1)]
			switch tally.Kind {
			case assess.AskedKind:
				day.Asked += tally.Calls
			case string(kernel.Approved):
				day.AutoApproved += tally.Calls
			case string(kernel.Refused):
				day.AutoRefused += tally.Calls
			}
		}
		streams, err := t.Tx.Streams(store.Filter{Namespace: t.Scope.Namespace, Owners: t.Scope.Owners})
		o.Agents = listDistinct(streams, func(s *store.DailyCount) string { return s.Agent })
		o.Purposes = listDistinct(streams, func(s *store.DailyCount) string { return s.Purpose })
		o.Matchers = listDistinct(streams, func(s *store.DailyCount) string { return s.Matcher })
		o.Allowed, o.Refused = countCallsByMatcher(streams, kernel.Approved), countCallsByMatcher(streams, kernel.Refused)
		return o, err
	})
}

func countCallsByMatcher(streams []store.DailyCount, outcome kernel.Outcome) map[string]int {
	calls := map[string]int{}
	for _, s := range streams {
		if s.Kind == string(outcome) {
			calls[s.Matcher] += s.Calls
		}
	}
	return calls
}

func listDistinct(streams []store.DailyCount, field func(*store.DailyCount) string) (values []string) {
	seen := map[string]bool{"": true}
	for i := range streams {
		if value := field(&streams[i]); !seen[value] {
			values = append(values, value)
			seen[value] = true
		}
	}
	return values
}
