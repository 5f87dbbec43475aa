package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
)

// applicationID marks a SQLite file as Precedent's: "Prcd".
const applicationID = 0x50726364

// tempDirectorySuffix names the directory, beside the store, in which it is built.
const tempDirectorySuffix = ".new"

// OpenSQLite opens the store in the file at path, and makes it if there is none.
// A damaged, foreign or newer file is refused and left as it is.
func OpenSQLite(ctx context.Context, path string) (*Store, error) {
	file, err := openFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = create(ctx, path); err == nil {
			file, err = openFile(path)
		}
	}
	if err != nil {
		return nil, err
	}
	// No draft is needed now, and a process that was killed leaves its own behind.
	_ = os.RemoveAll(path + tempDirectorySuffix)
	s, err := openSQLite(ctx, path, fileURI(path), "", 4)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	s.file = file
	return s, nil
}

// OpenInMemory opens a throwaway store.
func OpenInMemory(ctx context.Context) (*Store, error) {
	return openSQLite(ctx, "memory", ":memory:", "", 0)
}

func fileURI(path string) string {
	// modeof gives the log the database's own permissions.
	escaped := strings.ReplaceAll(url.QueryEscape(path), "+", "%20")
	return "file:" + escaped + "?mode=rw&modeof=" + escaped
}

func openSQLite(ctx context.Context, path, uri, pragmas string, readers int) (*Store, error) {
	db, err := driver.Open(uri, func(c *sqlite3.Conn) error {
		if err := c.BusyTimeout(lockWait); err != nil {
			return err
		}
		// Without this, SQLite plans a statement afresh each time its LIMIT is bound.
		if _, err := c.Config(sqlite3.DBCONFIG_ENABLE_QPSG, true); err != nil {
			return err
		}
		err := c.Exec("PRAGMA synchronous=FULL; PRAGMA fullfsync=ON;" + pragmas)
		if file := c.Filename("main").String(); file != "" {
			// The log's index holds no data, but whoever can open it can lock it. modeof does not reach it.
			_ = os.Chmod(file+"-shm", 0o600)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return open(ctx, db, engine{
		beginWrite:       "BEGIN IMMEDIATE",
		beginRead:        "BEGIN",
		acquireLock:      acquireSQLiteLock,
		highMemory:       withMemoryLimit,
		rewriteStatement: rewriteForSQLite,
		rewriteSchema:    func(script string) string { return script },
		version:          func(tx *Tx) (*int, error) { return tx.queryOne(scalar[int], "PRAGMA user_version") },
		setVersion:       "PRAGMA user_version = %d",
		integrity:        "PRAGMA quick_check(1)",
		explain:          func(err error) error { return explainSQLite(path, err) },
		compact:          compactSQLite,
		readers:          readers,
	})
}

// withMemoryLimit reserves all the address space that SQLite can use. For every 16 MB of its log, its heap is left with a hole
// as large as the row being written, so an import or a revocation of many large rows outgrows the usual 256 MiB.
func withMemoryLimit(ctx context.Context) context.Context {
	if addressSpaceIsLimited() {
		return ctx
	}
	return sqlite3.WithMaxMemory(ctx, min(4<<30, math.MaxInt/4))
}

// acquireSQLiteLock has the lock already. A connection's own commits leave its data version as it is.
func acquireSQLiteLock(tx *Tx) (found, left dataVersion, err error) {
	version, err := tx.queryOne(scalar[int64], "PRAGMA data_version")
	if err != nil {
		return found, left, err
	}
	found = dataVersion{"SQLite", *version}
	return found, found, nil
}

// rewriteForSQLite spares SQLite a temporary file from which to undo half an insert: any failure rolls all back.
func rewriteForSQLite(sql string) string {
	if rest, inserts := strings.CutPrefix(sql, "INSERT INTO "); inserts {
		return "INSERT OR FAIL INTO " + rest
	}
	return sql
}

// create builds the store beside its place and links it in whole. So racing
// processes all get one store, and an empty or partial file is always damage.
func create(ctx context.Context, path string) error {
	// SQLite would play an earlier store's log into the new one, and so revive its answers.
	if _, err := os.Stat(path + "-wal"); err == nil {
		if err := checkFile(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return newCorruptionError(path, errors.New("it is missing, but its log is still there"))
	}
	err := linkTempFile(ctx, path)
	// Another process may have won, and swept this one's draft away.
	if err != nil && checkFile(path) == nil {
		return nil
	}
	return err
}

func linkTempFile(ctx context.Context, path string) error {
	if err := os.Mkdir(path+tempDirectorySuffix, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("cannot make the store; set PRECEDENT_HOME to a directory that you can write: %w", err)
	}
	tempFile, err := os.CreateTemp(path+tempDirectorySuffix, filepath.Base(path))
	if err != nil {
		return err
	}
	defer os.Remove(tempFile.Name())
	if err := tempFile.Close(); err != nil {
		return err
	}
	s, err := openSQLite(ctx, path, fileURI(tempFile.Name()), fmt.Sprintf("PRAGMA application_id=%d; PRAGMA journal_mode=WAL", applicationID), 0)
	if err != nil {
		return err
	}
	if err := s.Close(); err != nil {
		return err
	}
	// Closing moves the log into the file, and says nothing if there was no room for that.
	if _, err := os.Stat(tempFile.Name() + "-wal"); err == nil {
		return explainSQLite(path, sqlite3.IOERR)
	}
	// SQLite syncs the directory when it makes the log, before the first commit returns.
	return os.Link(tempFile.Name(), path)
}

func newCorruptionError(path string, cause error) error {
	return fmt.Errorf("%w: %s: %w. It was left untouched; restore it from a backup, or move it away with its -wal and -shm files to start with an empty memory", ErrCorrupt, path, cause)
}

func explainSQLite(path string, err error) error {
	switch {
	case errors.Is(err, sqlite3.CORRUPT), errors.Is(err, sqlite3.NOTADB):
		return newCorruptionError(path, err)
	case errors.Is(err, sqlite3.FULL), errors.Is(err, sqlite3.IOERR):
		return fmt.Errorf("cannot use the store %s; see whether its disk is full or failing: %w", path, err)
	case errors.Is(err, sqlite3.BUSY):
		return fmt.Errorf("the store %s is locked by another process; try again: %w", path, err)
	}
	return fmt.Errorf("store %s: %w", path, err)
}
