package client

import (
	"context"
	"time"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/internal/httpapi"
)

// Score sums up a matcher's time in shadow. With a version, it counts that version alone.
func (c *Client) Score(ctx context.Context, matcher, version string) (api.Score, error) {
	return exchange(ctx, c, httpapi.Score, target{id: matcher}, httpapi.ScoreQuery{Version: version})
}

// Backtest has the server put its past questions to a matcher. That may take up to an hour, on top of the client's timeout.
func (c *Client) Backtest(ctx context.Context, matcher string) (api.Backtest, error) {
	patient := *c
	patient.timeout += httpapi.MaxBacktest
	return exchange(ctx, &patient, httpapi.Backtest, target{id: matcher}, httpapi.None{})
}

// Stats counts since a time, or since the beginning for the zero time. The filter's Agent and Purpose narrow it.
func (c *Client) Stats(ctx context.Context, f api.Filter, since time.Time) (api.Stats, error) {
	q := httpapi.StatsQuery{Agent: f.Agent, Purpose: f.Purpose}
	if !since.IsZero() {
		q.Since = since.UTC().Format(time.RFC3339Nano)
	}
	return exchange(ctx, c, httpapi.Stats, target{}, q)
}

// Suggestions finds where people repeatedly approve related needs, the most questions saved first.
func (c *Client) Suggestions(ctx context.Context, f api.Filter) ([]api.Suggestion, error) {
	page, err := exchange(ctx, c, httpapi.Suggestions, target{}, httpapi.SuggestionQuery{Agent: f.Agent, Purpose: f.Purpose, Limit: min(f.Limit, httpapi.MaxPageSize)})
	return page.Items, err
}

// Offer puts a suggestion to its owner as a question.
func (c *Client) Offer(ctx context.Context, suggestionID string) (api.Question, error) {
	return exchange(ctx, c, httpapi.Offer, target{id: suggestionID}, httpapi.None{})
}
