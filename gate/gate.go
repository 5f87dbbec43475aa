// Package gate decides tool calls, holds the open questions and stores what people
// answer. Every interface of Precedent goes through it.
//
// Open a [Gate], pass each call to [Gate.Check], and run the call only if the
// [Verdict] allows it. Put what is pending to a person, and record what they say with
// [Gate.Approve] or [Gate.Deny]. An error always means that the call must not run.
//
// The gate trusts its caller to say who the agent and the person are. [Gate.As] returns
// one that trusts only a token.
package gate

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/config"
	"github.com/precedent/precedent/internal/store"
	"github.com/precedent/precedent/match"
)

// DefaultNamespace holds everything unless [Gate.In] says otherwise.
const DefaultNamespace = "default"

// Options configure [Open]. The zero value opens the user's own state.
type Options struct {
	// Home is the directory of the store and config.toml. The default is [DefaultHome].
	Home string
	// Config, if set, is used in place of config.toml.
	Config *config.Config
	// Database is the URL of a PostgreSQL database, to use in place of the SQLite file in Home.
	Database string
	// InMemory keeps the store in memory and creates nothing on disk.
	InMemory bool
	// UserHome is what ~ means in a call. The default is the user's home directory.
	UserHome string
	// Matchers are the program's own. Like any outside matcher, each starts in shadow.
	Matchers []match.Matcher
	// Now replaces the clock.
	Now func() time.Time
}

// A Gate is safe for concurrent use, and many processes may share its state.
type Gate struct {
	scope *txn.Scope
	// tokenGates maps the hash of a secret to its gate. It is shared with every gate derived from this one.
	tokenGates *sync.Map
}

func (g *Gate) withScope(scope *txn.Scope) *Gate {
	return &Gate{scope: scope, tokenGates: g.tokenGates}
}

// Open opens a gate, and makes its state on first use, for its owner's eyes only.
func Open(ctx context.Context, o Options) (*Gate, error) {
	reader, err := NewReader(o)
	if err != nil {
		return nil, err
	}
	g := &txn.Scope{Shared: &txn.Shared{Config: reader.config, Clock: o.Now}, Namespace: DefaultNamespace}
	if g.Shared.Clock == nil {
		g.Shared.Clock = time.Now
	}
	if !o.InMemory {
		g.Shared.FailureLog = filepath.Join(reader.config.Home, txn.FailuresFile)
	}
	if g.Shared.Store, err = openStore(ctx, o, reader.config.Home); err != nil {
		g.RecordFailure(api.CheckFailed, err)
		return nil, err
	}
	return &Gate{scope: g, tokenGates: new(sync.Map)}, nil
}

func openStore(ctx context.Context, o Options, home string) (*store.Store, error) {
	if o.InMemory {
		return store.OpenInMemory(ctx)
	}
	if o.Database != "" {
		return store.OpenPostgres(ctx, o.Database)
	}
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, fmt.Errorf("cannot create the state directory; set PRECEDENT_HOME to one that you can write: %w", err)
	}
	return store.OpenSQLite(ctx, filepath.Join(home, "precedent.db"))
}

// Close closes the store, for the gates made from this one too.
func (g *Gate) Close() error { return g.scope.Shared.Store.Close() }

// In returns a gate on another namespace of the same store. Namespaces are sealed from
// each other, and a token never leaves its own.
func (g *Gate) In(namespace string) *Gate {
	scoped := *g.scope
	if g.scope.Token == nil {
		scoped.Namespace = namespace
	}
	return g.withScope(&scoped)
}

// For returns a gate whose calls and grants belong to owner, and that sees and answers only
// what is owner's or the others'. It never widens a token: an agent's keeps its own owner.
func (g *Gate) For(owner string, others ...string) *Gate {
	if g.scope.HasRole(api.RoleAgent) {
		return g
	}
	scoped := *g.scope
	scoped.Owners = append([]string{owner}, others...)
	if g.scope.HasRole(api.RoleHuman) {
		scoped.OwnerOutOfScope = g.scope.OwnerOutOfScope || slices.ContainsFunc(scoped.Owners, func(o string) bool { return !slices.Contains(g.scope.Owners, o) })
	}
	return g.withScope(&scoped)
}

// Idempotent returns a gate for one change that may be retried. For a day, the same change
// under the same key gets the first result again, and spends and decides nothing.
// Another change under that key is an [ErrConflict], and so is the retry of an allow after a minute.
// A result past 32 MiB is not kept, so its retry is one too. A pending call needs a new key once it is answered.
func (g *Gate) Idempotent(key string) *Gate {
	scoped := *g.scope
	scoped.IdempotencyKey = key
	return g.withScope(&scoped)
}
