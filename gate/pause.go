package gate

import (
	"context"
	"strconv"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/txn"
)

// SetPaused stops or resumes every approval that no person gives at the time, for the whole
// namespace. Refusals and the ceiling apply either way, and nothing is forgotten.
func (g *Gate) SetPaused(ctx context.Context, paused bool, by api.Person) error {
	by, err := g.scope.ResolveActor(by)
	if err != nil {
		return err
	}
	kind := api.Resumed
	if paused {
		kind = api.Paused
	}
	_, err = txn.Update(ctx, g.scope, api.AdminRoles, txn.Operation{kind}, func(t *txn.Txn) (int64, error) {
		if err := t.Tx.Set(t.Scope.Namespace, txn.PausedSetting, strconv.FormatBool(paused)); err != nil {
			return 0, err
		}
		return t.AppendEvent(kind, txn.Subject{}, by.WithActor(api.Detail{}))
	})
	return err
}

// Paused reports whether automatic approvals are stopped.
func (g *Gate) Paused(ctx context.Context) (bool, error) {
	return txn.View(ctx, g.scope, api.AllRoles, (*txn.Txn).IsPaused)
}
