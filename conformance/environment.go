package conformance

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/precedent/precedent/client"
	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/server"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/ncruces/go-sqlite3/driver"
)

// A gateEnvironment is one column's throwaway gate. Its rows run in turn, each in namespaces of its own.
type gateEnvironment struct {
	gate *gate.Gate
	home string
	// database reaches the store behind the gate's back, to damage it.
	database *sql.DB
	// enter returns the door of a token's holder.
	enter   func(secret string) (gateClient, error)
	elapsed atomic.Int64
	undo    []func() error
}

func gateColumn(ctx context.Context, column Column, o Options, all []rule) (cells []Cell, err error) {
	if column == PostgreSQL && o.PostgreSQL == "" {
		return slices.Repeat([]Cell{{Column: column, Status: NotRun, Reason: "no PostgreSQL database was named"}}, len(all)), nil
	}
	s := &gateEnvironment{}
	defer func() {
		for _, undo := range slices.Backward(s.undo) {
			err = errors.Join(err, undo())
		}
	}()
	if err := s.open(ctx, column, o); err != nil {
		return nil, fmt.Errorf("cannot set up the %s column: %w", column, err)
	}
	for _, r := range all {
		cells = append(cells, s.try(ctx, column, r))
	}
	return cells, nil
}

func (s *gateEnvironment) try(ctx context.Context, column Column, r rule) Cell {
	if r.notInGate != "" {
		return Cell{Column: column, Status: NotApplicable, Reason: r.notInGate}
	}
	return try(ctx, column, func(t *testCase) {
		g := &gateFixture{testCase: t, gateEnvironment: s, row: r.id, clients: map[principal]gateClient{}, questions: map[string]string{}}
		g.configure("")
		if r.gate != nil {
			r.gate(g)
		} else if r.everywhere != nil {
			r.everywhere(g)
		}
	})
}

func (s *gateEnvironment) now() time.Time { return epoch().Add(time.Duration(s.elapsed.Load())) }

func (s *gateEnvironment) open(ctx context.Context, column Column, o Options) (err error) {
	if s.home, err = os.MkdirTemp("", "precedent-conformance"); err != nil {
		return err
	}
	s.undo = append(s.undo, func() error { return os.RemoveAll(s.home) })
	options := gate.Options{Home: s.home, UserHome: filepath.Join(s.home, "user"), Now: s.now}
	if column == PostgreSQL {
		if options.Database, err = s.makeSchema(ctx, o.PostgreSQL); err != nil {
			return err
		}
	}
	if s.gate, err = gate.Open(ctx, options); err != nil {
		return err
	}
	s.undo = append(s.undo, s.gate.Close)
	if column != PostgreSQL {
		if s.database, err = driver.Open(filepath.Join(s.home, "precedent.db")); err != nil {
			return err
		}
		s.undo = append(s.undo, s.database.Close)
	}
	if column == HTTP {
		return s.serve(ctx)
	}
	s.enter = func(secret string) (gateClient, error) { return s.gate.As(ctx, secret) }
	return nil
}

func (s *gateEnvironment) serve(ctx context.Context) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	serving, stop := context.WithCancel(ctx)
	stopped, transport := make(chan error, 1), &http.Transport{}
	go func() { stopped <- server.New(s.gate, server.Options{}).Serve(serving, listener) }()
	s.undo = append(s.undo, func() error {
		transport.CloseIdleConnections()
		stop()
		return <-stopped
	})
	s.enter = func(secret string) (gateClient, error) {
		return client.New("http://"+listener.Addr().String(), secret, client.Options{Transport: transport, Timeout: time.Minute})
	}
	return nil
}

// makeSchema returns the address of a new schema in the database at address.
func (s *gateEnvironment) makeSchema(ctx context.Context, address string) (string, error) {
	schema := "precedent_conformance_" + strings.ToLower(rand.Text())
	base, query, _ := strings.Cut(address, "?")
	settings := slices.DeleteFunc(strings.Split(query, "&"), func(setting string) bool { return setting == "" || strings.HasPrefix(setting, "search_path=") })
	address = base + "?" + strings.Join(append(settings, "search_path="+schema), "&")
	config, err := pgx.ParseConfig(address)
	if err != nil || config.RuntimeParams["search_path"] != schema {
		// The cause would quote the address, with its password.
		return "", errors.New("the database address is not a PostgreSQL URL such as postgres://user@host/name")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 5 * time.Second
	}
	s.database = stdlib.OpenDB(*config)
	s.undo = append(s.undo, s.database.Close)
	// An interrupt must neither hide that the schema was made, nor keep it from being dropped.
	ctx = context.WithoutCancel(ctx)
	if _, err := s.database.ExecContext(ctx, "CREATE SCHEMA "+schema); err != nil {
		return "", err
	}
	s.undo = append(s.undo, func() error {
		if _, err := s.database.ExecContext(ctx, "DROP SCHEMA "+schema+" CASCADE"); err != nil {
			return fmt.Errorf("cannot drop the schema %s: %w", schema, err)
		}
		return nil
	})
	// A pooler may drop the setting, and the rows would then damage whatever store the database holds.
	var current sql.NullString
	if err := s.database.QueryRowContext(ctx, "SELECT current_schema()").Scan(&current); err != nil {
		return "", err
	} else if current.String != schema {
		return "", errors.New("the connection ignores search_path; name the database itself, not a pooler")
	}
	return address, nil
}
