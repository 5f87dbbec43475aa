package outbox

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/normalize"
	"github.com/precedent/precedent/internal/store"
)

const (
	// NoticeLease is how long a sender has to finish a notice before another may take it.
	NoticeLease = 30 * time.Second
	// MaxNoticeWait bounds the wait after a failure.
	MaxNoticeWait = 24 * time.Hour
	// scanStride is how many events one read looks through, and so about how many a restart reads again.
	scanStride = 4096
)

// An Outbox yields the new and answered questions that one target has yet to hear of, in order.
// They are read from the audit log, which commits with each of them. Many processes may
// open the same outbox, but one value serves one goroutine.
type Outbox struct {
	gate   *txn.Scope
	target string
	// scanned is an event up to which nothing waits. Keeping it here saves the store a write.
	scanned int64
}

// A Notice is an event that is leased for sending. Finish it with [Outbox.Done], [Outbox.Retry] or [Outbox.Release].
type Notice struct {
	api.Event
	// Failures counts the earlier attempts, and Rejections those of them that the target refused.
	Failures, Rejections int
	leased               store.Outbox
}

// Open opens a target's outbox on the gate's namespace and owners. A new target starts from now.
func Open(ctx context.Context, g *txn.Scope, target string) (*Outbox, error) {
	o := &Outbox{gate: g, target: string(normalize.AppendQuoted(nil, g.Namespace, target))}
	_, err := txn.View(ctx, g, api.OperatorOnly, func(t *txn.Txn) (*store.Outbox, error) { return t.Tx.Outbox(o.target) })
	if errors.Is(err, store.ErrNotFound) {
		_, err = txn.Transact(ctx, g, api.OperatorOnly, true, func(t *txn.Txn) (store.Head, error) {
			head, err := t.Tx.Head()
			if err != nil {
				return head, err
			}
			return head, t.Tx.AddOutbox(o.target, head.ID)
		})
	}
	if err != nil {
		return nil, err
	}
	return o, nil
}

// Next leases the next notice. It returns nil if there is none, if another sender holds it, or if it is not due yet.
func (o *Outbox) Next(ctx context.Context) (*Notice, error) {
	for {
		s, err := txn.View(ctx, o.gate, api.OperatorOnly, o.scan)
		if err != nil {
			return nil, err
		}
		o.scanned = s.through
		if s.event != nil {
			return o.lease(ctx, s)
		}
		if s.through-s.row.Done >= scanStride {
			if _, err := o.swap(ctx, s.row, store.Outbox{Done: s.through}); err != nil {
				return nil, err
			}
		}
		if !s.more {
			return nil, nil
		}
	}
}

// A scan found nothing to send up to through. Then comes event, or more of the log, or neither.
type scan struct {
	row     store.Outbox
	through int64
	event   *store.Event
	more    bool
}

func (o *Outbox) scan(t *txn.Txn) (scan, error) {
	row, err := t.Tx.Outbox(o.target)
	if err != nil {
		return scan{}, err
	}
	s := scan{row: *row, through: row.Done}
	// No wait is longer than the limit, unless the clock has been set back since.
	if row.DueAt > t.NowStored() && row.DueAt <= t.NowPlus(api.Duration(MaxNoticeWait)+txn.ClockSlack) {
		return s, nil
	}
	head, err := t.Tx.Head()
	if s.through = min(max(row.Done, o.scanned), head.ID); err != nil || s.through == head.ID {
		return s, err
	}
	end := min(s.through+scanStride, head.ID)
	found, err := t.Tx.Events(store.Filter{Namespace: t.Scope.Namespace, Owners: t.Scope.Owners, After: s.through, Before: end + 1, Limit: 1},
		[]string{string(api.EscalationRequested), string(api.EscalationResolved)}, "")
	if len(found) > 0 {
		s.event = &found[0]
		s.through = found[0].ID - 1
	} else {
		s.through = end
		s.more = end < head.ID
	}
	return s, err
}

func (o *Outbox) lease(ctx context.Context, s scan) (*Notice, error) {
	event, err := txn.ToEvent(s.event)
	if err != nil {
		return nil, err
	}
	current := s.row
	current.Done, current.Lease, current.DueAt = s.through, rand.Text(), store.At(o.gate.Shared.Clock().Add(NoticeLease))
	if won, err := o.swap(ctx, s.row, current); !won {
		return nil, err
	}
	return &Notice{event, current.Failures, current.Rejections, current}, nil
}

func (o *Outbox) swap(ctx context.Context, read, next store.Outbox) (bool, error) {
	return txn.Transact(ctx, o.gate, api.OperatorOnly, true, func(t *txn.Txn) (bool, error) { return t.Tx.SwapOutbox(read, next) })
}

// releaseLease does nothing once another sender has taken the notice over.
func (o *Outbox) releaseLease(ctx context.Context, n *Notice, next store.Outbox) error {
	_, err := o.swap(ctx, n.leased, next)
	return err
}

// Done moves past a notice that was delivered, or given up.
func (o *Outbox) Done(ctx context.Context, n *Notice) error {
	return o.releaseLease(ctx, n, store.Outbox{Done: n.leased.Done + 1})
}

// Retry counts a failure, and delays the outbox by wait.
func (o *Outbox) Retry(ctx context.Context, n *Notice, wait time.Duration, rejected bool) error {
	next := store.Outbox{Done: n.leased.Done, DueAt: store.At(o.gate.Shared.Clock().Add(min(wait, MaxNoticeWait))), Failures: n.Failures + 1, Rejections: n.Rejections}
	if rejected {
		next.Rejections++
	}
	return o.releaseLease(ctx, n, next)
}

// Release hands a notice back for any sender to take at once.
func (o *Outbox) Release(ctx context.Context, n *Notice) error {
	return o.releaseLease(ctx, n, store.Outbox{Done: n.leased.Done, Failures: n.Failures, Rejections: n.Rejections})
}
