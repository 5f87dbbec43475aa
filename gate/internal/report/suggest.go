package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/assess"
	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/store"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

// A Cluster is a [Suggestion] with the approved needs that lie inside its width.
type Cluster struct {
	api.Suggestion
	capability kernel.Capability
	// from is where the newest of the calls came from.
	from         *toolcall.Reading
	requestIDs   map[string]bool
	coveredCount int
}

const (
	// minClusterSize is how many different things make a cluster.
	minClusterSize    = 3
	suggestLookback   = 90 * api.Day
	maxScannedAnswers = 2000
)

// Suggestions finds where people repeatedly approve related needs, the most questions saved first. It changes nothing.
func Suggestions(ctx context.Context, g *txn.Scope, f api.Filter) ([]api.Suggestion, error) {
	return txn.View(ctx, g, api.ReadRoles, func(t *txn.Txn) ([]api.Suggestion, error) {
		clusters, err := FindClusters(t, f)
		var suggestions []api.Suggestion
		for _, c := range clusters {
			suggestions = append(suggestions, c.Suggestion)
		}
		return suggestions, err
	})
}

// FindClusters returns the widths worth suggesting, the most questions saved first.
func FindClusters(t *txn.Txn, f api.Filter) (suggested []Cluster, err error) {
	filter, err := t.BuildFilter(api.Filter{Agent: f.Agent, Purpose: f.Purpose, NewestFirst: true, Limit: f.Limit})
	if err != nil {
		return nil, err
	}
	filter.Limit = maxScannedAnswers
	approvals, err := t.Tx.Answers(store.AnswerFilter{Filter: filter, Outcome: string(kernel.Approved), Unforgotten: true})
	if err != nil {
		return nil, err
	}
	widths := map[string]*Cluster{}
	for _, a := range approvals {
		if a.Kind != string(api.Part) && a.DecidedAt > t.NowPlus(-suggestLookback) {
			if err := gatherWidths(t, widths, a.QuestionID); err != nil {
				return nil, err
			}
		}
	}
	var clusters []*Cluster
	for _, s := range widths {
		s.Saved = s.coveredCount - 1
		if len(s.requestIDs) >= minClusterSize && s.Saved > 0 {
			clusters = append(clusters, s)
		}
	}
	// The narrowest width that contains a cluster is the one to offer.
	slices.SortFunc(clusters, func(a, b *Cluster) int {
		return cmp.Or(len(b.capability.Resource.Path)-len(a.capability.Resource.Path), cmp.Compare(a.ID, b.ID))
	})
	offered := map[string]bool{}
	for _, s := range clusters {
		fresh := 0
		for id := range s.requestIDs {
			if !offered[id] {
				fresh++
			}
		}
		if fresh < minClusterSize {
			continue
		}
		c := assess.NewCall(t, s.Owner, s.BuildReading())
		if err := c.LoadAndEvaluate(); err != nil {
			return nil, err
		}
		for id := range s.requestIDs {
			offered[id] = true
		}
		// Not what is covered already, or overlaps a refusal or the ceiling.
		if c.Result.Reason == api.NoPrecedent {
			suggested = append(suggested, *s)
		}
	}
	slices.SortStableFunc(suggested, func(a, b Cluster) int { return b.Saved - a.Saved })
	return suggested[:min(len(suggested), cmp.Or(f.Limit, len(suggested)))], nil
}

// gatherWidths adds a question to each wider width of its open needs. What is never remembered unasked, such as a payment, has none.
func gatherWidths(t *txn.Txn, widths map[string]*Cluster, id int64) error {
	q, err := t.Tx.Question(id)
	if err != nil {
		return err
	}
	c, err := assess.FromQuestion(t, q)
	if err != nil {
		return err
	}
	for _, n := range c.Asked {
		// A need with a usage gets its wider width from learning.
		if n.SuggestsOnce() || n.Usage != nil {
			continue
		}
		for _, w := range n.Wider {
			if need.IsDerivedWidth(w.Capability) || addsMutatingAction(w.Capability, n.Action()) {
				continue
			}
			request := c.Input.Context.Request(w.Capability).ID
			s := widths[request]
			if s == nil {
				s = &Cluster{
					ID: request, Owner: q.Owner, Agent: q.Agent, Purpose: q.Purpose, Permission: assess.ToPermission(w.Capability),
					capability: w.Capability, from: c.Reading, requestIDs: map[string]bool{},
				}
				widths[request] = s
			}
			s.requestIDs[n.Request.ID] = true
			if s.Questions == nil || s.Questions[len(s.Questions)-1] != rowid.Question.Format(id) {
				s.Questions = append(s.Questions, rowid.Question.Format(id))
				if !slices.ContainsFunc(c.Asked, func(other *decision.Need) bool {
					return other.SuggestsOnce() || !decision.IsWithin(other.Capability, w.Capability)
				}) {
					s.coveredCount++
				}
			}
		}
	}
	return nil
}

// addsMutatingAction reports whether width has an action, other than approvedAction, that is not read-only.
// The agent may have written the width, and the gate must not suggest an action that nobody approved.
func addsMutatingAction(width kernel.Capability, approvedAction string) bool {
	return slices.ContainsFunc(width.Actions, func(action string) bool {
		return !slices.Contains([]string{approvedAction, need.List, need.Read, need.Fetch}, action)
	})
}

// BuildReading returns the reading of a call that needs the cluster's width.
func (s *Cluster) BuildReading() *toolcall.Reading {
	r := &toolcall.Reading{
		Agent: s.Agent, Purpose: s.Purpose, Checkout: s.from.Checkout, Home: s.from.Home, Elsewhere: s.from.Elsewhere,
		Tool: api.SuggestionTool, Digest: api.SuggestionTool,
		Summary: fmt.Sprintf("%d things inside this width were approved one by one. It would have saved %d questions.", len(s.requestIDs), s.Saved),
	}
	for _, c := range decision.SplitActions([]kernel.Capability{s.capability}) {
		r.Needs = append(r.Needs, need.Need{Capability: c})
	}
	return r
}
