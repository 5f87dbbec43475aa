package store

import (
	"context"
	"errors"
	"strings"
)

// Compact rewrites the store, which erases deleted rows and returns their space. Writers wait for it.
func (s *Store) Compact(ctx context.Context) error {
	select {
	case c := <-s.writer:
		defer func() { s.writer <- c }()
		if s.queue.isClosed() {
			return ErrClosed
		}
		if c.conn == nil {
			if err := c.connect(); err != nil {
				return err
			}
		}
		// VACUUM cannot run in a transaction, so none is begun.
		return s.engine.compact(&Tx{c: c, noTimeout: true})
	case <-ctx.Done():
		return ctx.Err()
	}
}

func compactSQLite(tx *Tx) error {
	if err := tx.exec("VACUUM"); err != nil {
		return err
	}
	// The old pages stay in the file and the write-ahead log until a checkpoint truncates both.
	result, err := tx.queryOne(func(r *[3]int) []any { return []any{&r[0], &r[1], &r[2]} }, "PRAGMA wal_checkpoint(TRUNCATE)")
	if err == nil && result[0] != 0 {
		return errors.New("another process is still reading the write-ahead log")
	}
	return err
}

// compactPostgres also analyses, since the planner's statistics hold sample values.
func compactPostgres(tx *Tx) error {
	names, _, err := tables()
	if err != nil {
		return err
	}
	return tx.exec("VACUUM (FULL, ANALYZE) " + strings.Join(names, ", "))
}
