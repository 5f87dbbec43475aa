package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"io"
)

// A connection is opened on first use, and keeps its prepared statements.
type connection struct {
	store    *Store
	writes   bool
	conn     *sql.Conn
	prepared map[string]*sql.Stmt
	asked    askedSet
	// sweptIn is the second in which it last dropped expired replies.
	sweptIn int64
	// committed is what the last transaction knew, if it committed.
	committed txCache
}

func (c *connection) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if stmt := c.prepared[query]; stmt != nil {
		return stmt, nil
	}
	stmt, err := c.conn.PrepareContext(ctx, c.store.engine.rewriteStatement(query))
	if err == nil {
		c.prepared[query] = stmt
	}
	return stmt, err
}

// disconnect also rolls back whatever the connection had begun.
func (c *connection) disconnect() {
	// This error tells database/sql to close the connection and not to pool it.
	c.end(func(any) error { return driver.ErrBadConn })
}

// abandon disconnects after a panic. database/sql would wait for ever for the statement that it cut short.
func (c *connection) abandon() {
	c.end(func(raw any) error {
		_ = raw.(io.Closer).Close()
		return nil
	})
}

func (c *connection) end(closeRaw func(driverConn any) error) {
	if c.conn == nil {
		return
	}
	for _, stmt := range c.prepared {
		// Closing reports the statement's last failure again, which may be a panic.
		_, _ = recoverPanic(stmt.Close)
	}
	_ = c.conn.Raw(closeRaw)
	// The next connection may be to a database that was restored, or has failed over.
	*c = connection{store: c.store, writes: c.writes}
}

func (c *connection) connect() error {
	ctx, cancel := c.store.engine.deadline()
	defer cancel()
	if highMemory := c.store.engine.highMemory; highMemory != nil && c.writes {
		ctx = highMemory(ctx)
	}
	return c.connectUnder(ctx)
}

func (c *connection) connectUnder(ctx context.Context) error {
	var conn *sql.Conn
	if _, err := recoverPanic(func() (err error) {
		conn, err = c.store.db.Conn(ctx)
		return err
	}); err != nil {
		return c.store.engine.explain(err)
	}
	c.conn, c.prepared = conn, map[string]*sql.Stmt{}
	if script := c.store.engine.connect; script != "" {
		if _, err := conn.ExecContext(ctx, script); err != nil {
			c.disconnect()
			return c.store.engine.explain(err)
		}
	}
	return nil
}

func (c *connection) begin(statement string) (*Tx, error) {
	if c.store.queue.isClosed() {
		return nil, ErrClosed
	}
	if file := c.store.file; file != nil {
		if err := file.checkInPlace(); err != nil {
			return nil, err
		}
	}
	idle := c.conn != nil
	if !idle {
		if err := c.connect(); err != nil {
			return nil, err
		}
	}
	tx := &Tx{c: c}
	if err := tx.exec(statement); err != nil {
		c.disconnect()
		if idle && c.store.engine.timeout != 0 {
			// The server may have restarted since the connection was last used.
			return c.begin(statement)
		}
		return nil, err
	}
	return tx, nil
}

func (e *engine) deadline() (context.Context, context.CancelFunc) {
	if e.timeout == 0 {
		return context.Background(), func() {}
	}
	return context.WithTimeout(context.Background(), e.timeout)
}
