package gate

import (
	"context"
	"fmt"
	"time"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/store"
)

// pruneStep bounds how long one transaction keeps calls waiting.
const pruneStep = 50_000

// Prune drops the history from before a time, in every namespace. It keeps all that can still decide
// a call, and the audit chain stays verifiable from where it now starts. It works in steps, each of
// which leaves a sound store, and then rewrites the store to erase what it dropped. A dry run counts the events alone.
func (g *Gate) Prune(ctx context.Context, by api.Person, before time.Time, dryRun bool) (api.Pruned, error) {
	if err := by.Validate(); err != nil {
		return api.Pruned{}, err
	} else if before.After(g.scope.Shared.Clock()) {
		return api.Pruned{}, api.Errorf(api.ErrInvalid, "%s is in the future", before.Format(time.DateTime))
	}
	old, err := txn.View(ctx, g.scope, api.OperatorOnly, func(t *txn.Txn) (span [2]int64, err error) {
		span[0], span[1], err = t.Tx.PrunableEvents(store.At(before), t.NowPlus(txn.ClockSlack))
		return span, err
	})
	pruned := api.Pruned{Events: old[1] - old[0] + 1}
	if err != nil || dryRun {
		return pruned, err
	}
	for through := old[0] - 1; through < old[1]; {
		through = min(through+pruneStep, old[1])
		if _, err := txn.Transact(ctx, g.scope, api.OperatorOnly, true, func(t *txn.Txn) (struct{}, error) {
			last, err := t.Tx.Event(through)
			if err != nil {
				return struct{}{}, err
			}
			if _, err := t.AppendEvent(api.AuditPruned, txn.Subject{}, by.WithActor(api.Detail{PrunedThrough: through, PrunedHash: last.Hash})); err != nil {
				return struct{}{}, err
			}
			if err = t.Tx.DropEvents(through); err == nil && through == old[1] {
				pruned.Answers, pruned.Questions, err = t.Tx.DropEnded(store.At(before))
			}
			return struct{}{}, err
		}); err != nil {
			return api.Pruned{}, err
		}
	}
	// Also when nothing was dropped, so that a second run completes an erasure that failed.
	if err := g.scope.Shared.Store.Compact(ctx); err != nil {
		return pruned, fmt.Errorf("the rows were dropped but not erased; run prune again: %w", err)
	}
	return pruned, nil
}
