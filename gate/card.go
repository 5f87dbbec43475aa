package gate

import (
	"cmp"
	"context"
	"slices"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/report"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

// Card returns what an agent can do without asking.
func (g *Gate) Card(ctx context.Context, r api.CardRequest) (api.Card, error) {
	location, err := g.newReader().locate(toolcall.Call{Agent: r.Agent, Cwd: r.Cwd, Purpose: r.Purpose})
	if err = cmp.Or(err, api.ValidateName("agent", r.Agent)); err != nil {
		return api.Card{}, err
	}
	location.Agent = r.Agent
	r.Reader = g.scope.ResolveAgent(r.Reader)
	if r.Reader != "" && r.Reader != r.Agent {
		verdict, err := g.Escalate(ctx, api.Escalation{
			Agent: r.Reader, Cwd: r.Cwd, Purpose: r.Purpose, Capabilities: []kernel.Capability{kernel.ReadCard(need.Segment(r.Agent)).Capability()},
		})
		if err != nil {
			return api.Card{}, err
		} else if !verdict.Allowed {
			return api.Card{}, api.Errorf(api.ErrForbidden, "%s", verdict.Message)
		}
	}
	return txn.View(ctx, g.scope, api.AllRoles, func(t *txn.Txn) (card api.Card, err error) {
		card = api.Card{Agent: r.Agent, Purpose: location.Purpose}
		if card.Owner, err = t.GetOwner(); err != nil {
			return card, err
		}
		if card.Reach, err = report.ComputeReach(t, card.Owner, location); err != nil {
			return card, err
		}
		if t.Scope.ResolveAgent(r.Agent) != r.Agent {
			// The answers quote the other agent's calls, which are no part of its card.
			return card, nil
		}
		card.Remembered, err = report.QueryAnswers(t, api.AnswerFilter{Agent: r.Agent, Purpose: location.Purpose})
		card.Remembered = slices.DeleteFunc(card.Remembered, func(a api.Answer) bool {
			return a.Owner != card.Owner || a.Outcome != kernel.Approved || a.State != api.Live
		})
		return card, err
	})
}
