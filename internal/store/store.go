// Package store keeps the gate's state in SQL. It holds no decision logic, and each
// query is written once for every engine.
package store

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"
)

// Errors that callers tell apart.
var (
	ErrNotFound = errors.New("not found")
	ErrCorrupt  = errors.New("the store is damaged")
	ErrNewer    = errors.New("the store was written by a newer version of Precedent")
	ErrClosed   = errors.New("the store is closed")
)

// An engine is what differs between databases.
type engine struct {
	// connect is a script for each new connection.
	connect               string
	beginWrite, beginRead string
	// acquireLock follows beginWrite, and returns once every other writer is held off.
	// It returns the dataVersion that it read, and the one that a commit would leave.
	acquireLock func(*Tx) (found, left dataVersion, err error)
	// highMemory, if set, asks for a connection that can use more memory.
	highMemory func(context.Context) context.Context
	// rewriteStatement converts a statement, and rewriteSchema a migration script, to the engine's dialect.
	rewriteStatement, rewriteSchema func(sql string) string
	// version reads how many migrations have run; setVersion is the format of a script that writes it.
	version    func(*Tx) (*int, error)
	setVersion string
	// timeout, for an engine across a network, is how long a statement may go unanswered.
	timeout time.Duration
	// explain gives an engine's error its cause and next step.
	explain func(error) error
	// integrity, if set, is a query that returns "ok" for a sound file.
	integrity string
	// compact erases deleted rows. Its Tx is outside any transaction.
	compact func(*Tx) error
	// readers is how many connections serve [Store.View]. With none, it shares the writer's.
	readers int
}

// lockWait is how long a writer waits for other processes before it gives up.
const lockWait = 10 * time.Second

// A Store is safe for concurrent use, by many processes too.
type Store struct {
	db     *sql.DB
	engine engine
	// file is nil unless the store is in one.
	file *storeFile

	// writer and readers each hold the connections that are not in use.
	writer, readers chan *connection

	queue queue
	// closeOnce keeps two closers from each taking some of the connections and waiting for the rest.
	closeOnce func() error
}

func open(ctx context.Context, db *sql.DB, e engine) (*Store, error) {
	s := &Store{db: db, engine: e}
	s.writer, s.closeOnce = s.newPool(1, true), sync.OnceValue(s.close)
	s.readers = s.writer
	if e.readers > 0 {
		s.readers = s.newPool(e.readers, false)
	}
	if err := s.migrate(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Store) newPool(size int, writes bool) chan *connection {
	pool := make(chan *connection, size)
	for range size {
		pool <- &connection{store: s, writes: writes}
	}
	return pool
}

// Close waits for the transactions under way.
func (s *Store) Close() error { return s.closeOnce() }

func (s *Store) close() error {
	s.queue.close()
	for _, pool := range []chan *connection{s.writer, s.readers} {
		idle := make([]*connection, cap(pool))
		for i := range idle {
			idle[i] = <-pool
			idle[i].disconnect()
		}
		for _, c := range idle {
			pool <- c
		}
	}
	err := s.db.Close()
	if s.file != nil {
		err = errors.Join(err, s.file.Close())
	}
	return err
}

// View runs read against one consistent state of the store.
func (s *Store) View(ctx context.Context, read func(*Tx) error) error {
	return s.viewOn(ctx, s.readers, read)
}

func (s *Store) viewOn(ctx context.Context, pool chan *connection, read func(*Tx) error) error {
	select {
	case c := <-pool:
		defer func() { pool <- c }()
		tx, err := c.begin(s.engine.beginRead)
		if err != nil {
			return err
		}
		defer tx.rollback()
		return read(tx)
	case <-ctx.Done():
		return ctx.Err()
	}
}
