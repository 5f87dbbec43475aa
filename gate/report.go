package gate

import (
	"context"
	"time"

	"github.com/precedent/precedent/gate/internal/report"
)

// Activity lists what was decided automatically. Its cost does not grow with the log.
func (g *Gate) Activity(ctx context.Context, f ActivityFilter) ([]Activity, error) {
	return report.Activity(ctx, g.scope, f)
}

// Citing lists the automatic decisions that cited an answer, newest first. The filter's Before and Limit page it.
func (g *Gate) Citing(ctx context.Context, id string, f Filter) ([]Activity, error) {
	return report.Citing(ctx, g.scope, id, f)
}

// Overview counts the calls of the last days, up to a year's. The filter's Agent and Purpose narrow the counts.
func (g *Gate) Overview(ctx context.Context, f Filter, days int) (Overview, error) {
	return report.Overview(ctx, g.scope, f, days)
}

// Grants lists the grants that are neither revoked nor expired, whatever their purpose.
func (g *Gate) Grants(ctx context.Context, f Filter) ([]Grant, error) {
	return report.Grants(ctx, g.scope, f)
}

// Answers lists what is remembered now.
func (g *Gate) Answers(ctx context.Context, f AnswerFilter) ([]Answer, error) {
	return report.Answers(ctx, g.scope, f)
}

// Similar returns how the latest questions like this one were answered, one-time answers included.
func (g *Gate) Similar(ctx context.Context, id string, limit int) ([]Answer, error) {
	return report.Similar(ctx, g.scope, id, limit)
}

// Stats counts since a time, or since the beginning for the zero time. The filter's Agent and Purpose narrow it.
func (g *Gate) Stats(ctx context.Context, f Filter, since time.Time) (Stats, error) {
	return report.Stats(ctx, g.scope, f, since)
}

// Suggestions finds where people repeatedly approve related needs, the most questions saved first. It changes nothing.
func (g *Gate) Suggestions(ctx context.Context, f Filter) ([]Suggestion, error) {
	return report.Suggestions(ctx, g.scope, f)
}

// Why traces a question, answer, grant or event.
func (g *Gate) Why(ctx context.Context, id string) (Trace, error) {
	return report.Why(ctx, g.scope, id)
}
