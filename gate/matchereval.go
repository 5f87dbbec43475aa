package gate

import (
	"context"

	"github.com/precedent/precedent/gate/internal/matchereval"
)

// Backtest puts each question in the audit log to a matcher, with only the answers that were live
// at that moment, under today's config. It rebuilds the past in memory, and changes nothing.
func (g *Gate) Backtest(ctx context.Context, matcher string) (Backtest, error) {
	return matchereval.Backtest(ctx, g.scope, matcher)
}

// Score sums up a matcher's time in shadow. With a version, it counts that version alone.
func (g *Gate) Score(ctx context.Context, matcher, version string) (Score, error) {
	return matchereval.Score(ctx, g.scope, matcher, version)
}
