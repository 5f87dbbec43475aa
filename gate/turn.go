package gate

import (
	"context"

	"github.com/precedent/precedent/api"
)

// RunTurn decides operations like a call that needs them. Where nothing is known about one, it asks
// nobody: it refuses with [NoMatchingGrant], and the host may pass [Verdict.Required] to [Gate.Escalate].
func (g *Gate) RunTurn(ctx context.Context, turn api.Turn) (api.Verdict, error) {
	e := api.Escalation{Agent: turn.Agent, Session: turn.Session, Purpose: turn.Purpose}
	for _, op := range turn.Operations {
		e.Capabilities = append(e.Capabilities, op.Capability())
	}
	reading, err := g.ReadEscalation(e)
	if err != nil {
		return api.Verdict{}, err
	}
	return g.decide(ctx, reading, api.NoMatchingGrant)
}
