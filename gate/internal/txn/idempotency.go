package txn

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"time"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/internal/normalize"
	"github.com/precedent/precedent/internal/store"
)

// An Operation names a change and its arguments, so that a retry can be told from another change.
type Operation []any

// A Retry is an operation that came with an idempotency key. A nil one came with none.
type Retry struct {
	// request tells it from another operation under the same key.
	request [sha256.Size]byte
	// err is why it cannot be kept. It is reported only to a caller who may make the change.
	err error
}

// NewRetry returns nil if the scope has no idempotency key.
func (g *Scope) NewRetry(op Operation) *Retry {
	if g.IdempotencyKey == "" {
		return nil
	}
	arguments, err := record.EncodeStored(op)
	return &Retry{sha256.Sum256([]byte(arguments)), err}
}

// computeReplyKey returns what a reply is kept under, or nil with no idempotency key.
func (g *Scope) computeReplyKey() []byte {
	if g.IdempotencyKey == "" {
		return nil
	}
	principal := ""
	if g.Token != nil {
		principal = g.Token.ID
	}
	sum := sha256.Sum256(normalize.Quotef("%q%q%q%q", g.Namespace, principal, g.Owners, g.IdempotencyKey))
	return sum[:]
}

// allowReplayWindow is long enough to retry a lost reply. Repeated for longer, an allow would outlive a revocation.
const allowReplayWindow = api.Duration(time.Minute)

func runIdempotently[T any](t *Txn, r *Retry, change func(*Txn) (T, error)) (result T, err error) {
	if r.err != nil {
		return result, r.err
	}
	switch kept, err := t.Tx.Reply(t.replyKey, t.NowStored()); {
	case err == nil && !bytes.Equal(kept.Request, r.request[:]):
		return result, api.Errorf(api.ErrConflict, "this idempotency key was used for a different request")
	case err == nil && kept.Body == "":
		return result, api.Errorf(api.ErrConflict, "the change under this idempotency key was made, but its reply was too large to keep")
	case err == nil:
		if err := record.DecodeStored(kept.Body, &result); err != nil {
			return result, err
		}
		if v, ok := any(result).(api.Verdict); ok && v.Allowed && kept.ExpiresAt <= t.NowPlus(api.Day-allowReplayWindow) {
			return result, api.Errorf(api.ErrConflict, "this idempotency key was allowed as %s over a minute ago; send the call with a new key", v.ID)
		}
		return result, nil
	case !errors.Is(err, store.ErrNotFound):
		return result, err
	}
	if result, err = change(t); err != nil {
		return result, err
	}
	return result, t.StoreReply(r, result)
}

// maxStoredReplyBytes keeps a change from failing for the size of its reply.
const maxStoredReplyBytes = 32 << 20

// StoreReply stores result for retries of r. A nil r stores nothing.
func (t *Txn) StoreReply(r *Retry, result any) error {
	if r == nil {
		return nil
	}
	body, err := record.EncodeStored(result)
	if err != nil {
		return err
	} else if len(body) > maxStoredReplyBytes {
		body = ""
	}
	return t.Tx.StoreReply(t.replyKey, store.Reply{Request: r.request[:], Body: body, ExpiresAt: t.NowPlus(api.Day)}, t.NowStored())
}
