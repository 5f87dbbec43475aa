package gate

import (
	"cmp"
	"context"
	"encoding/hex"
	"strings"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/store"
)

// Events returns the events that match.
func (g *Gate) Events(ctx context.Context, f api.EventFilter) ([]api.Event, error) {
	return txn.View(ctx, g.scope, api.ReadRoles, func(t *txn.Txn) ([]api.Event, error) { return t.QueryEvents(f) })
}

// VerifyAudit checks the store and every link of the log, across namespaces. Given an
// earlier head, it also proves that nothing up to there was cut off or rewritten.
func (g *Gate) VerifyAudit(ctx context.Context, earlierHead string) (api.Chain, error) {
	var earlier store.Head
	if earlierHead != "" {
		id, hash, _ := strings.Cut(strings.TrimSpace(earlierHead), ":")
		number, ok := rowid.Event.Parse(id)
		sum, err := hex.DecodeString(hash)
		if !ok || err != nil || len(sum) == 0 {
			return api.Chain{}, api.Errorf(api.ErrInvalid, "%.80q is not a head that an earlier verification printed", earlierHead)
		}
		earlier = store.Head{ID: number, Hash: sum}
	}
	// Each check reads the whole store, so they run side by side.
	damage := make(chan error, 1)
	go func() {
		_, err := txn.View(ctx, g.scope, api.OperatorOnly, func(t *txn.Txn) (struct{}, error) { return struct{}{}, t.Tx.CheckIntegrity() })
		damage <- err
	}()
	chain, err := txn.View(ctx, g.scope, api.OperatorOnly, func(t *txn.Txn) (api.Chain, error) {
		head, err := t.Tx.VerifyChain(earlier)
		return describeChain(t, head, err)
	})
	if err := cmp.Or(<-damage, err); err != nil {
		return api.Chain{}, err
	}
	return chain, nil
}

func describeChain(t *txn.Txn, head store.Head, verifyErr error) (api.Chain, error) {
	if head.ID == 0 || verifyErr != nil {
		return api.Chain{}, verifyErr
	}
	first, _, err := t.Tx.OldEvents(0)
	return api.Chain{Events: head.ID - first + 1, Head: rowid.Event.Format(head.ID) + ":" + hex.EncodeToString(head.Hash)}, err
}
