package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"
)

// txCache is what a transaction has read once and keeps up to date.
type txCache struct {
	// dataVersion is what the next transaction will find if all this still holds.
	dataVersion dataVersion
	head        *Head
	settings    map[string]map[string]string
	tokens      map[int64]*Token
	// allAsked means that the connection's set holds every question.
	allAsked bool
}

// A dataVersion changes when another connection writes. The zero value matches none.
type dataVersion struct {
	server string
	count  int64
}

// restoreCache spares a write the reads of the one before, if no other connection has written since.
func (tx *Tx) restoreCache() error {
	before := tx.c.committed
	tx.c.committed = txCache{}
	found, left, err := tx.c.store.engine.acquireLock(tx)
	if err != nil {
		return err
	}
	if before.dataVersion == found && found != (dataVersion{}) {
		tx.txCache = before
	}
	tx.dataVersion = left
	return nil
}

// A Tx is one transaction. It must not outlive the function that it was handed to.
type Tx struct {
	c       *connection
	writing bool
	// tainted is set once an update can no longer be dropped without a rollback.
	tainted bool
	// failure is the first error of the database. It fails the update even if a caller swallows it.
	failure error

	byteCount int
	// noTimeout lifts the engine's timeout, for work on the whole store.
	noTimeout bool

	// askedLoaded means that the connection's set has been brought up to askedThrough.
	askedLoaded  bool
	askedThrough int64

	replyRows replyRows
	pendingWrites
	txCache
}

// BytesTransferred counts the bytes that the transaction has read and written so far, so that work over many rows can stop in time.
func (tx *Tx) BytesTransferred() int { return tx.byteCount }

// sizeOf counts the bytes of the texts and blobs among a statement's values or a row's columns.
func sizeOf(values []any) (size int) {
	for _, value := range values {
		switch value := value.(type) {
		case string:
			size += len(value)
		case *string:
			size += len(*value)
		case []byte:
			size += len(value)
		case *[]byte:
			size += len(*value)
		}
	}
	return size
}

const commitStatement = "COMMIT"

func (tx *Tx) commit() error {
	if err := tx.exec(commitStatement); err != nil {
		tx.rollback()
		return err
	}
	// Only now: the id of a question that is rolled back goes to another.
	tx.c.asked.through = max(tx.c.asked.through, tx.askedThrough)
	tx.c.committed = tx.txCache
	return nil
}

func (tx *Tx) rollback() {
	if tx.exec("ROLLBACK") != nil {
		tx.c.disconnect()
	}
}

func (tx *Tx) fail(err error) error {
	if err == nil {
		return nil
	}
	err = tx.c.store.engine.explain(err)
	tx.tainted = true
	if tx.failure == nil {
		tx.failure = err
	}
	return err
}

func (tx *Tx) exec(query string, args ...any) error {
	_, err := tx.execCount(query, args...)
	return err
}

// run hands a prepared statement to use, within the engine's timeout.
func (tx *Tx) run(query string, use func(context.Context, *sql.Stmt) error) error {
	if err := tx.flushBefore(query); err != nil {
		return err
	}
	if tx.c.conn == nil {
		return tx.fail(sql.ErrConnDone)
	}
	ctx, cancel := tx.c.store.engine.deadline()
	defer cancel()
	if tx.noTimeout {
		ctx = context.WithoutCancel(ctx)
	}
	// SQLite's driver panics when it runs out of memory.
	panicked, err := recoverPanic(func() error {
		stmt, err := tx.c.prepare(ctx, query)
		if err != nil {
			return err
		}
		return use(ctx, stmt)
	})
	if panicked {
		tx.c.abandon()
	}
	return tx.fail(err)
}

// recoverPanic turns a panic into an error.
func recoverPanic(work func() error) (panicked bool, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			panicked = true
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return false, work()
}

func (tx *Tx) execCount(query string, args ...any) (count int64, err error) {
	tx.tainted, tx.byteCount = true, tx.byteCount+sizeOf(args)
	err = tx.run(query, func(ctx context.Context, stmt *sql.Stmt) error {
		result, err := stmt.ExecContext(ctx, args...)
		if err == nil {
			count, err = result.RowsAffected()
		}
		return err
	})
	return count, err
}

func (tx *Tx) query(query string, args []any, read func(*sql.Rows) error) error {
	return tx.run(query, func(ctx context.Context, stmt *sql.Stmt) error {
		rows, err := stmt.QueryContext(ctx, args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		return errors.Join(read(rows), rows.Err())
	})
}

// queryEach shows visit one row of a query at a time, until it returns false; columns says where in a T each column goes.
func (tx *Tx) queryEach[T any](columns func(*T) []any, visit func(*T) bool, query string, args ...any) error {
	return tx.query(query, args, func(rows *sql.Rows) error {
		var row T
		for into := columns(&row); rows.Next(); row = *new(T) {
			if err := rows.Scan(into...); err != nil {
				return err
			}
			tx.byteCount += sizeOf(into)
			if !visit(&row) {
				break
			}
		}
		return nil
	})
}

// queryAll returns every row of a query.
func (tx *Tx) queryAll[T any](columns func(*T) []any, query string, args ...any) (found []T, err error) {
	err = tx.queryEach(columns, func(row *T) bool {
		found = append(found, *row)
		return true
	}, query, args...)
	if err != nil {
		return nil, err
	}
	return found, nil
}

// queryOne returns the first row of a query, or [ErrNotFound].
func (tx *Tx) queryOne[T any](columns func(*T) []any, query string, args ...any) (*T, error) {
	found, err := tx.queryAll(columns, query, args...)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, ErrNotFound
	}
	return &found[0], nil
}

func scalar[T any](value *T) []any { return []any{value} }

// Time is an instant as stored: microseconds since 1970. Zero means "has not happened".
type Time int64

// Never is later than every instant.
const Never Time = 1<<63 - 1

// At returns t as stored.
func At(t time.Time) Time { return Time(t.UnixMicro()) }

// Time returns the instant, or the zero time for zero and [Never].
func (t Time) Time() time.Time {
	if t == 0 || t == Never {
		return time.Time{}
	}
	return time.UnixMicro(int64(t)).UTC()
}
