package gate

import (
	"context"
	"errors"
	"io"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/store"
)

// Export writes all of the store, every namespace, as of one instant. It holds token
// hashes and the key of the secrets' digests, so keep it as private as the store.
func (g *Gate) Export(ctx context.Context, w io.Writer) error {
	_, err := txn.View(ctx, g.scope, api.OperatorOnly, func(t *txn.Txn) (struct{}, error) { return struct{}{}, t.Tx.Export(w) })
	return err
}

// Import fills an empty store of either engine from an export, all or nothing, and verifies its audit chain.
func (g *Gate) Import(ctx context.Context, r io.Reader) (api.Chain, error) {
	begun := false
	return txn.Update(ctx, g.Idempotent("").scope, api.OperatorOnly, nil, func(t *txn.Txn) (api.Chain, error) {
		if begun {
			return api.Chain{}, api.Errorf(api.ErrConflict, "the store was in use during the import; nothing was imported")
		}
		begun = true
		head, err := t.Tx.Import(r)
		if errors.Is(err, store.ErrBadBackup) {
			err = api.WithKind(api.ErrInvalid, err)
		}
		return describeChain(t, head, err)
	})
}
