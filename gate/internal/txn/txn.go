package txn

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/internal/config"
	"github.com/precedent/precedent/internal/store"
)

// MaxScannedBytes bounds what a person's change reads of agents' calls beyond its own, so that large ones cannot delay it.
const MaxScannedBytes = 16 << 20

// A Txn is one operation of the gate: one transaction, one instant and one config.
type Txn struct {
	Scope   *Scope
	Ctx     context.Context
	Tx      *store.Tx
	Rules   *config.Rules
	Now     time.Time
	Writing bool
	// replyKey is the key of its reply, if it has an idempotency key.
	replyKey []byte
}

// Update runs change and commits it durably. change may run more than once.
func Update[T any](ctx context.Context, g *Scope, roles []api.Role, op Operation, change func(*Txn) (T, error)) (T, error) {
	r := g.NewRetry(op)
	if r == nil {
		return Transact(ctx, g, roles, true, change)
	}
	return Transact(ctx, g, roles, true, func(t *Txn) (T, error) { return runIdempotently(t, r, change) })
}

// View runs read in a read-only transaction, if the scope's token has one of roles.
func View[T any](ctx context.Context, g *Scope, roles []api.Role, read func(*Txn) (T, error)) (T, error) {
	return Transact(ctx, g, roles, false, read)
}

var errRollback = errors.New("rehearsal")

// RunAndRollBack runs change and rolls it back. Calls wait for it as for any update.
func RunAndRollBack[T any](ctx context.Context, g *Scope, roles []api.Role, change func(*Txn) (T, error)) (T, error) {
	var result T
	_, err := Transact(ctx, g, roles, true, func(t *Txn) (_ struct{}, err error) {
		result, err = change(t)
		return struct{}{}, cmp.Or(err, errRollback)
	})
	if errors.Is(err, errRollback) {
		err = nil
	}
	return result, err
}

// Transact runs work in one transaction, after it has checked the clock and the token.
func Transact[T any](ctx context.Context, g *Scope, roles []api.Role, writing bool, work func(*Txn) (T, error)) (T, error) {
	var result, none T
	if err := cmp.Or(api.ValidateName("namespace", g.Namespace), api.ValidateNames("owner", g.Owners)); err != nil {
		return none, err
	}
	key := g.computeReplyKey()
	err := g.beginTransaction(ctx, writing, key, func(tx *store.Tx) error {
		rules, err := g.Shared.loadRules(tx, writing)
		if err != nil {
			return err
		}
		// The clock is read under the write lock, so that time runs in the log's order.
		t := &Txn{Scope: g, Ctx: ctx, Tx: tx, Rules: rules, Now: store.At(g.Shared.Clock()).Time(), Writing: writing, replyKey: key}
		if err := t.reconcileClock(); err != nil {
			return err
		}
		if err := t.authorize(roles); err != nil {
			return err
		}
		result, err = work(t)
		return err
	})
	if errors.Is(err, store.ErrNotFound) {
		return none, api.WithKind(api.ErrNotFound, err)
	}
	if err != nil {
		return none, err
	}
	return result, nil
}

func (g *Scope) beginTransaction(ctx context.Context, writing bool, key []byte, work func(*store.Tx) error) error {
	if writing {
		return g.Shared.Store.UpdateKeyed(ctx, key, work)
	}
	return g.Shared.Store.View(ctx, work)
}

// loadRules reads the config once for all the updates that share a commit. They had all
// been sent when it began, so each still obeys every edit made before it.
func (s *Shared) loadRules(tx *store.Tx, writing bool) (_ *config.Rules, err error) {
	if !writing {
		return s.Config.Load()
	}
	if s.rulesTx != tx {
		if s.rules, err = s.Config.Load(); err != nil {
			return nil, err
		}
		s.rulesTx = tx
	}
	return s.rules, nil
}

// NowStored returns Now as the store keeps it.
func (t *Txn) NowStored() store.Time { return store.At(t.Now) }

// NowPlus returns the stored time d after Now.
func (t *Txn) NowPlus(d api.Duration) store.Time { return store.At(t.Now.Add(time.Duration(d))) }
