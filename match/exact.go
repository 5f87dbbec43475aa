package match

import "context"

// Exact repeats the answer to the very same question.
type Exact struct{}

// Name implements [Matcher].
func (Exact) Name() string { return "exact" }

// Version implements [Matcher].
func (Exact) Version() string { return "1" }

// Propose implements [Matcher].
func (Exact) Propose(_ context.Context, q Query) (*Suggestion, error) {
	for i := range q.Precedents {
		if p := &q.Precedents[i]; p.Request.ID == q.Request.ID {
			return Repeat(p, &q.Request), nil
		}
	}
	return nil, nil
}
