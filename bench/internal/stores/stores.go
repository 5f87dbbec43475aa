// Package stores fills stores through the real gate.
package stores

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/toolcall"
)

const (
	// Command is what both agents may run in the first project of every store.
	Command = "go test ./..."

	owner                       = "ada"
	largeCalls, largePrecedents = 1_000_000, 10_000
	largePeriod                 = 90 * 24 * time.Hour
	projects                    = 5
)

var (
	agents = [...]string{"claude-code", "codex"}
	person = gate.Person{Name: owner, Channel: "bench"}
)

// A Store is a state directory, and the home directory that contains its projects.
type Store struct{ State, Home string }

// Project returns the directory of a project.
func (s Store) Project(i int) string { return filepath.Join(s.Home, fmt.Sprint("project", i%projects)) }

// Env points the program at the store.
func (s Store) Env() []string {
	return []string{"HOME=" + s.Home, "PRECEDENT_HOME=" + s.State, "USER=" + owner}
}

// withGate opens a gate on the store for as long as use runs. A nil clock is the real one.
func (s Store) withGate(ctx context.Context, now func() time.Time, use func(*gate.Gate) error) error {
	g, err := gate.Open(ctx, gate.Options{Home: s.State, UserHome: s.Home, Config: &gate.Config{Owner: owner}, Now: now})
	if err != nil {
		return err
	}
	return errors.Join(use(g), g.Close())
}

// CreateFresh makes a store in dir that contains one answer for each agent, about [Command].
func CreateFresh(ctx context.Context, dir string) (Store, error) {
	dir, err := os.MkdirTemp(dir, "store")
	if err != nil {
		return Store{}, err
	}
	s := Store{filepath.Join(dir, "state"), filepath.Join(dir, "home")}
	return s, s.fill(ctx, 0, 0)
}

// OpenLarge returns a store of a million calls and 10,000 precedents. It is built
// once for each schema of the checkout at root, and kept in the temporary directory.
func OpenLarge(ctx context.Context, root string) (Store, error) {
	schema, err := os.ReadFile(filepath.Join(root, "internal/store/migrations/0001_initial.sql"))
	if err != nil {
		return Store{}, err
	}
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("precedent-bench-%d-%.4x", os.Getuid(), sha256.Sum256(schema)))
	s := Store{filepath.Join(dir, "state"), filepath.Join(dir, "home")}
	if _, err := os.Stat(s.State); err == nil {
		return s, nil
	}
	fmt.Fprintln(os.Stderr, "building a store of a million calls in", dir)
	unfinished := Store{fmt.Sprint(s.State, os.Getpid()), s.Home}
	defer os.RemoveAll(unfinished.State)
	if err := unfinished.fill(ctx, largePrecedents, largeCalls); err != nil {
		return Store{}, err
	}
	return s, os.Rename(unfinished.State, s.State)
}

// fill remembers [Command] and some directories, then makes automatic calls, on a clock that runs up to now.
func (s Store) fill(ctx context.Context, directories, calls int) error {
	if err := errors.Join(os.MkdirAll(filepath.Join(s.Project(0), ".git"), 0o700),
		os.WriteFile(filepath.Join(s.Project(0), ".git/HEAD"), []byte("ref: refs/heads/main\n"), 0o600)); err != nil {
		return err
	}
	var made atomic.Int64
	start, step := time.Now().Add(-largePeriod), largePeriod/time.Duration(calls+1)
	clock := func() time.Time { return start.Add(step * time.Duration(made.Load())) }
	return s.withGate(ctx, clock, func(g *gate.Gate) error {
		if err := errors.Join(approvePermanently(ctx, g, s.newTestCall(0), ""), approvePermanently(ctx, g, s.newTestCall(1), "")); err != nil {
			return err
		}
		// One at a time, since each answer looks over the questions that are still open.
		for i := range directories {
			const directoryWidth = "2"
			if err := approvePermanently(ctx, g, s.newWriteCall(i, 0), directoryWidth); err != nil {
				return err
			}
		}
		return runInParallel(ctx, calls, func(i int) error {
			made.Add(1)
			// A fifth of the calls cite the two answers that the hook's timed calls do.
			if i%5 == 0 {
				return expectAutoApproved(ctx, g, s.newTestCall(i))
			}
			return expectAutoApproved(ctx, g, s.newWriteCall(i/5*7919%directories, i))
		})
	})
}

// newTestCall runs [Command]. Codex asks only about a command that leaves its sandbox.
func (s Store) newTestCall(agent int) toolcall.Call {
	call := toolcall.Call{Agent: agents[agent%len(agents)], Cwd: s.Project(0), Tool: "Bash", Input: fmt.Appendf(nil, `{"command":%q}`, Command)}
	if call.Agent == "codex" {
		call.Input = fmt.Appendf(nil, `{"command":%q,"sandbox_permissions":"require_escalated"}`, Command)
	}
	return call
}

// newWriteCall is a call that writes a file in a directory.
func (s Store) newWriteCall(directory, file int) toolcall.Call {
	project := s.Project(directory / len(agents))
	return toolcall.Call{
		Agent: agents[directory%len(agents)], Cwd: project, Checkout: project, Tool: "Write",
		Input: fmt.Appendf(nil, `{"file_path":"%s/part%d/file%d.go","content":"package part"}`, project, directory, file),
	}
}

// approvePermanently approves a call permanently as the owner, and consumes the approval's one-time grant.
func approvePermanently(ctx context.Context, g *gate.Gate, call toolcall.Call, width string) error {
	asked, err := g.Check(ctx, call)
	if err != nil {
		return err
	}
	if _, err := g.Approve(ctx, asked.Pending, person, gate.Choice{Width: width, For: gate.MaxDuration}); err != nil {
		return err
	}
	_, err = g.Check(ctx, call)
	return err
}

// expectAutoApproved makes a call that must be allowed from memory.
func expectAutoApproved(ctx context.Context, g *gate.Gate, call toolcall.Call) error {
	v, err := g.Check(ctx, call)
	if err == nil && v.Reason != gate.AutoApproved {
		return fmt.Errorf("%s was not allowed automatically: %s", call.Input, v.Message)
	}
	return err
}

// runInParallel uses enough goroutines for group commit to apply.
func runInParallel(ctx context.Context, times int, step func(int) error) error {
	callers, running := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range 128 {
		callers.Go(func() error {
			for i := int(next.Add(1)) - 1; i < times; i = int(next.Add(1)) - 1 {
				if err := errors.Join(running.Err(), step(i)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return callers.Wait()
}
