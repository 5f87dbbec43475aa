package store

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// OpenPostgres opens the store in a PostgreSQL database, and makes its tables on first use.
// Any number of processes on any machines may share it.
func OpenPostgres(ctx context.Context, url string) (*Store, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// The cause would quote the address, with its password.
		return nil, errors.New("the database address is not a PostgreSQL URL such as postgres://user@host/name")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 5 * time.Second
	}
	return open(ctx, stdlib.OpenDB(*config), engine{
		// Set on the connection and not at start-up, where poolers refuse settings that they do not know.
		connect: fmt.Sprintf(`SET lock_timeout = %d; SET idle_in_transaction_session_timeout = 30000;
			SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`, lockWait.Milliseconds()),
		beginWrite:       "BEGIN ISOLATION LEVEL READ COMMITTED",
		acquireLock:      acquirePostgresLock,
		beginRead:        "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
		rewriteStatement: numberPlaceholders,
		rewriteSchema:    rewriteSchemaForPostgres,
		version:          postgresVersion,
		setVersion:       "CREATE TABLE IF NOT EXISTS precedent_format (version INTEGER NOT NULL); DELETE FROM precedent_format; INSERT INTO precedent_format VALUES (%d)",
		explain:          func(err error) error { return fmt.Errorf("PostgreSQL: %w", err) },
		timeout:          30 * time.Second,
		compact:          compactPostgres,
		readers:          8,
	})
}

// One lock orders all writers, as the audit chain needs. Each statement after it sees all that they committed.
// It stands in FROM so that the transaction gets its id only once it has the lock.
var lockPostgres = "SELECT concat(pg_postmaster_start_time(), ' ', pg_backend_pid()), txid_current(), txid_snapshot_xmin(txid_current_snapshot()) " +
	"FROM pg_advisory_xact_lock(" + strconv.Itoa(applicationID) + ", hashtext(current_schema()))"

// acquirePostgresLock counts on every write to the server taking the next transaction id. So nobody has
// written between two neighbouring ids, unless they had an earlier one and were still running.
// A crash gives ids out again, and behind a pooler only the backend's new process shows it.
func acquirePostgresLock(tx *Tx) (found, left dataVersion, err error) {
	var oldestRunning int64
	own, err := tx.queryOne(func(s *dataVersion) []any { return []any{&s.server, &s.count, &oldestRunning} }, lockPostgres)
	if err != nil {
		return found, left, err
	}
	if oldestRunning == own.count {
		left = *own
	}
	return dataVersion{own.server, own.count - 1}, left, nil
}

// rewriteSchemaForPostgres converts the SQLite column types and table options of a migration script.
func rewriteSchemaForPostgres(script string) string {
	return strings.NewReplacer(" INTEGER", " BIGINT", " BLOB", " BYTEA", " WITHOUT ROWID", "").Replace(script)
}

// numberPlaceholders replaces each ? outside a string literal with $1, $2 and so on.
func numberPlaceholders(statement string) string {
	var numbered strings.Builder
	placeholderCount := 0
	inLiteral := false
	for _, c := range statement {
		if c == '\'' {
			inLiteral = !inLiteral
		}
		if c != '?' || inLiteral {
			numbered.WriteRune(c)
			continue
		}
		placeholderCount++
		numbered.WriteString("$" + strconv.Itoa(placeholderCount))
	}
	return numbered.String()
}

func postgresVersion(tx *Tx) (*int, error) {
	made, err := tx.queryOne(scalar[int], "SELECT COUNT(*) FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'precedent_format'")
	if err != nil || *made == 0 {
		return made, err
	}
	return tx.queryOne(scalar[int], "SELECT COALESCE(MAX(version), -1) FROM precedent_format")
}
