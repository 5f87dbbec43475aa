package assess

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/config"
	"github.com/precedent/precedent/internal/store"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/match"
)

// Bounds on what one question costs the matchers that run outside the transaction.
const (
	maxQueriedNeeds = 16
	MaxCandidates   = 100
	// killGracePeriod lets a command be killed before this process, which may be a hook, exits.
	killGracePeriod = 50 * time.Millisecond
)

// A MatcherQuery is one query to one matcher.
type MatcherQuery struct {
	matcher match.Matcher
	need    int
	query   match.Query
}

// A QueryBatch is the queries for the matchers that run outside the transaction.
type QueryBatch struct {
	Queries []MatcherQuery
	Timeout api.Duration
}

// BuildQueryBatch returns an empty batch unless [Call.Record] opened a new question.
func (c *Call) BuildQueryBatch() (QueryBatch, error) {
	if !c.Result.Reason.IsPending() || c.joined {
		return QueryBatch{}, nil
	}
	matchers, err := listActiveMatchers(c.Txn)
	if err != nil {
		return QueryBatch{}, err
	}
	queries, err := c.BuildQueriesFrom((*Call).ListLatestPrecedents, matchers)
	return QueryBatch{queries, c.Txn.Rules.MatcherTimeout}, err
}

// A candidateSource returns the latest precedents of a tree, newest first.
type candidateSource func(*Call, store.PathKey) ([]*decision.Precedent, error)

// ListLatestPrecedents returns the newest precedents under root.
func (c *Call) ListLatestPrecedents(root store.PathKey) ([]*decision.Precedent, error) {
	rows, err := c.Txn.Tx.LatestPrecedentsIn(root, MaxCandidates)
	if err != nil {
		return nil, err
	}
	return record.DecodePrecedents(rows)
}

// BuildQueriesFrom returns a query for each matcher and open need, with candidates from listLatest.
func (c *Call) BuildQueriesFrom(listLatest candidateSource, matchers []match.Matcher) (queries []MatcherQuery, err error) {
	if len(matchers) == 0 || len(c.askedNeeds.Open) > maxQueriedNeeds {
		return nil, nil
	}
	for _, i := range c.askedNeeds.Open {
		n := &c.Input.Needs[i]
		candidates, err := c.findCandidates(n, listLatest)
		if err != nil {
			return nil, err
		}
		query, err := decision.BuildQuery(&c.Input, n, candidates)
		if err != nil {
			return nil, err
		}
		if len(query.Precedents) == 0 {
			continue // A proposal must cite something.
		}
		for _, matcher := range matchers {
			queries = append(queries, MatcherQuery{matcher, n.Number, query})
		}
	}
	return queries, nil
}

// findCandidates returns the project's latest refusals, and this agent's approvals, about the same kind of resource as n.
func (c *Call) findCandidates(n *decision.Need, listLatest candidateSource) (candidates []*decision.Precedent, err error) {
	for _, outcome := range []kernel.Outcome{kernel.Refused, kernel.Approved} {
		latest, err := listLatest(c, BuildPrecedentKey(c.Input.Context, outcome, n.Capability).Root())
		if err != nil {
			return nil, err
		}
		candidates = append(candidates, latest...)
	}
	return candidates, nil
}

// A matcherReply is what came of a consultation.
type matcherReply struct {
	proposal *decision.Proposal
	err      error
}

// QueryMatchers runs the queries concurrently, and waits no longer than timeout. A matcher
// that timed out, failed or sent an invalid reply proposes nothing, and is reported.
func QueryMatchers(ctx context.Context, queries []MatcherQuery, timeout api.Duration) (proposals []decision.Proposal, failures []error) {
	waiting, deadline := context.WithTimeout(ctx, time.Duration(timeout)+killGracePeriod)
	defer deadline()
	ctx, cancel := context.WithTimeout(ctx, time.Duration(timeout))
	defer cancel()
	replies := make([]chan matcherReply, len(queries))
	for i, a := range queries {
		replies[i] = make(chan matcherReply, 1)
		go func() { replies[i] <- a.execute(ctx) }()
	}
	for i, a := range queries {
		r := matcherReply{err: context.DeadlineExceeded}
		select {
		case r = <-replies[i]:
		case <-waiting.Done():
			if len(replies[i]) > 0 {
				r = <-replies[i]
			}
		}
		if r.err != nil {
			failures = append(failures, fmt.Errorf("matcher %s: %w", a.matcher.Name(), r.err))
		} else if r.proposal != nil {
			proposals = append(proposals, *r.proposal)
		}
	}
	return proposals, failures
}

func (a MatcherQuery) execute(ctx context.Context) (r matcherReply) {
	defer func() {
		if cause := recover(); cause != nil {
			r = matcherReply{err: fmt.Errorf("its Propose method panicked: %v", cause)}
		}
	}()
	suggestion, err := a.matcher.Propose(ctx, a.query)
	if err = cmp.Or(ctx.Err(), err); err != nil || suggestion == nil {
		return matcherReply{err: err}
	}
	return matcherReply{proposal: &decision.Proposal{
		Need: a.need, Matcher: a.matcher.Name(), Version: a.matcher.Version(), Suggestion: *suggestion,
	}}
}

// listActiveMatchers returns those that are in shadow, or are on and have not run inside the transaction.
func listActiveMatchers(t *txn.Txn) (active []match.Matcher, err error) {
	for _, m := range slices.Concat(config.BuiltInMatchers, t.Rules.Matchers) {
		if mode, err := t.GetCurrentMode(m.Name()); err != nil {
			return nil, err
		} else if mode == api.Shadow || (mode == api.On && !config.IsBuiltIn(m.Name())) {
			active = append(active, m)
		}
	}
	return active, nil
}
