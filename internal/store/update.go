package store

import (
	"cmp"
	"context"
	"slices"
)

type update struct {
	ctx    context.Context
	key    []byte
	change func(*Tx) error
	err    error
	done   chan error
}

// Update runs change with every other writer held off, and returns once it is durable.
// If change fails, nothing of it is kept.
//
// Concurrent updates share one commit, so change may run again when a neighbour
// fails. It must have no effect outside the transaction but setting its results.
func (s *Store) Update(ctx context.Context, change func(*Tx) error) error {
	return s.UpdateKeyed(ctx, nil, change)
}

// UpdateKeyed is [Store.Update] for a change that will ask for the [Tx.Reply] under key.
func (s *Store) UpdateKeyed(ctx context.Context, key []byte, change func(*Tx) error) error {
	u := &update{ctx: ctx, key: key, change: change, done: make(chan error, 1)}
	s.submit(u)
	select {
	case err := <-u.done:
		return err
	case <-ctx.Done():
		if s.queue.withdraw(u) {
			return ctx.Err()
		}
		// It is in a commit, so only that can say what became of it.
		return <-u.done
	}
}

// commitQueued answers one group of updates, and reports whether there were any.
func (c *connection) commitQueued() bool {
	group := c.store.queue.takeGroup()
	if len(group) == 0 {
		return false
	}
	for len(group) > 0 {
		group = c.commitGroup(group)
	}
	return true
}

// commitGroup answers the group's updates, but for those that it returns: they did not
// fit in the commit, or must run again because one failed after it had written.
func (c *connection) commitGroup(group []*update) (left []*update) {
	tx, err := c.beginWrite()
	if err == nil {
		for _, u := range group {
			if u.key != nil {
				tx.replyRows.expected = append(tx.replyRows.expected, u.key)
			}
		}
		for i, u := range group {
			tx.tainted = false
			if u.err = u.run(tx); u.err != nil && tx.tainted {
				tx.rollback()
				u.done <- u.err
				return slices.Delete(group, i, i+1)
			}
			if tx.byteCount >= maxGroupBytes {
				group, left = group[:i+1], group[i+1:]
				break
			}
		}
		err = tx.commit()
	}
	for _, u := range group {
		if err != nil {
			u.err = err
		}
		u.done <- u.err
	}
	return left
}

func (c *connection) beginWrite() (*Tx, error) {
	tx, err := c.begin(c.store.engine.beginWrite)
	if err != nil {
		return nil, err
	}
	tx.writing = true
	if err := tx.restoreCache(); err != nil {
		tx.rollback()
		return nil, err
	}
	return tx, nil
}

// run contains a panic, which would otherwise strand the rest of the group.
func (u *update) run(tx *Tx) error {
	if err := u.ctx.Err(); err != nil {
		return err
	}
	panicked, err := recoverPanic(func() error { return u.change(tx) })
	tx.tainted = tx.tainted || panicked
	return cmp.Or(err, tx.failure)
}
