package gate

import (
	"context"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/assess"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/toolcall"
)

// Explain says what [Gate.Check] would, and spends and records nothing.
func (g *Gate) Explain(ctx context.Context, call toolcall.Call) (api.Explanation, error) {
	reading, err := g.Read(call)
	if err != nil {
		return api.Explanation{}, err
	}
	return g.explainCall(ctx, api.OperatorOnly, reading)
}

// ExplainReading is to [Gate.Explain] what [Gate.Decide] is to [Gate.Check].
func (g *Gate) ExplainReading(ctx context.Context, reading toolcall.Reading) (api.Explanation, error) {
	return g.explainCall(ctx, api.AllRoles, g.sanitizeRemoteReading(reading))
}

func (g *Gate) explainCall(ctx context.Context, roles []api.Role, reading toolcall.Reading) (api.Explanation, error) {
	if err := validateReading(&reading); err != nil {
		return api.Explanation{}, err
	}
	return txn.View(ctx, g.scope, roles, func(t *txn.Txn) (api.Explanation, error) {
		c, err := assess.Load(t, reading)
		if err == nil {
			err = c.Evaluate()
		}
		if err == nil {
			err = c.SuggestDerivedWidths()
		}
		if err != nil {
			return api.Explanation{}, err
		}
		verdict, err := c.BuildVerdict()
		return api.Explanation{
			Verdict: verdict, Asks: c.Result.Reason.IsPending(), Needs: c.DescribeNeeds(),
			Purpose: reading.Purpose, Tool: reading.Tool, Summary: reading.Summary,
		}, err
	})
}
