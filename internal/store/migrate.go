package store

import (
	"context"
	"embed"
	"fmt"
)

//go:embed migrations/*.sql
var migrationFiles embed.FS

// migrations returns the numbered scripts, in order.
func migrations() (scripts []string, err error) {
	files, err := migrationFiles.ReadDir("migrations")
	for _, file := range files {
		script, err := migrationFiles.ReadFile("migrations/" + file.Name())
		if err != nil {
			return nil, err
		}
		scripts = append(scripts, string(script))
	}
	return scripts, err
}

// migrate runs the migrations that the store lacks, all or none.
func (s *Store) migrate(ctx context.Context) error {
	scripts, err := migrations()
	if err != nil {
		return err
	}
	var version int
	readVersion := func(tx *Tx) error {
		stored, err := s.engine.version(tx)
		if err != nil {
			return err
		}
		version = *stored
		if version > len(scripts) {
			return fmt.Errorf("%w (format %d, this one reads up to %d) and was left untouched; upgrade precedent", ErrNewer, version, len(scripts))
		} else if version < 0 {
			return fmt.Errorf("%w: its format number is %d", ErrCorrupt, version)
		}
		return nil
	}
	// On the writer's connection, since most processes need no other.
	if err := s.viewOn(ctx, s.writer, readVersion); err != nil || version == len(scripts) {
		return err
	}
	return s.Update(ctx, func(tx *Tx) error {
		// Another process may have got there first.
		if err := readVersion(tx); err != nil {
			return err
		}
		for _, script := range append(scripts[version:len(scripts):len(scripts)], fmt.Sprintf(s.engine.setVersion, len(scripts))) {
			tx.tainted = true
			if _, err := tx.c.conn.ExecContext(ctx, s.engine.rewriteSchema(script)); err != nil {
				return fmt.Errorf("cannot make the store's tables: %w", tx.fail(err))
			}
		}
		return nil
	})
}

// CheckIntegrity reads the whole database for damage that no query has met yet.
func (tx *Tx) CheckIntegrity() error {
	query := tx.c.store.engine.integrity
	if query == "" {
		return nil
	}
	report, err := tx.queryOne(scalar[string], query)
	if err == nil && *report != "ok" {
		return fmt.Errorf("%w: %s", ErrCorrupt, *report)
	}
	return err
}
