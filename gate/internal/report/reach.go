package report

import (
	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/assess"
	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/store"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

// ComputeReach returns what standing grants give the agent of location, less what refusals and the ceiling restrict.
func ComputeReach(t *txn.Txn, owner string, location toolcall.Reading) ([]api.Held, error) {
	rows, err := t.Tx.Grants(store.Filter{Namespace: t.Scope.Namespace, Owners: []string{owner}, Agent: location.Agent}, t.NowStored())
	if err != nil {
		return nil, err
	}
	standing, err := record.DecodeGrants(rows)
	if err != nil {
		return nil, err
	}
	paused, err := t.IsPaused()
	if err != nil {
		return nil, err
	}
	isPermitted := func(op kernel.Operation) (bool, error) {
		// A tree is judged at its root: one refused file does not take a project out of reach.
		op.Scope = kernel.Exact
		location.Needs = []need.Need{{Capability: op.Capability()}}
		c := assess.NewCall(t, owner, &location)
		c.SetGrants(standing)
		if err := c.LoadPrecedents(nil); err != nil {
			return false, err
		}
		isOpen := c.Input.Needs[0].Level == decision.Unrestricted || op.Action == kernel.AnyAction
		return !paused && isOpen && !decision.IsRefused(t.Ctx, &c.Input), nil
	}
	c := assess.NewCall(t, owner, &location)
	c.SetGrants(standing)
	held, err := decision.Reach(t.Ctx, &c.Input, isPermitted)
	reach := []api.Held{}
	for _, h := range held {
		reach = append(reach, api.Held{Grant: h.GrantID, Permission: assess.ToPermission(h.Capability), ExpiresAt: h.Constraints.ExpiresAt})
	}
	return reach, err
}
