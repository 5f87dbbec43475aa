package webui_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/toolcall"
)

// The big store holds 90 days of 20 agents in 10 projects.
const (
	bigPrecedents = 10_000
	// An automatic answer is two events, and a person's answer with its question is two more.
	bigCalls     = 490_000
	bigQuestions = 200
	bigPeriod    = 90 * 24 * time.Hour
)

var largeStoreEndTime = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)

// newEditCall edits a file in the directory that an answer is about.
func newEditCall(answer, file int) toolcall.Call {
	project := fmt.Sprint("/srv/project", answer/20%10)
	return toolcall.Call{
		Agent: fmt.Sprint("agent", answer%20), Cwd: project, Checkout: project, Tool: "Write",
		Input: fmt.Appendf(nil, `{"file_path":"%s/part%d/file%d.go","content":"package part"}`, project, answer, file),
	}
}

// openLargeStore opens a store of a million events. It is built once for each schema, and kept in the temporary directory.
func openLargeStore(b *testing.B) *gate.Gate {
	schema, err := os.ReadFile("../../store/migrations/0001_initial.sql")
	if err != nil {
		b.Fatal(err)
	}
	home := filepath.Join(os.TempDir(), fmt.Sprintf("precedent-pages-%d-%.4x", os.Getuid(), sha256.Sum256(schema)))
	options := gate.Options{Home: home, UserHome: b.TempDir(), Config: &gate.Config{Owner: "ada"}}
	if _, err := os.Stat(home); err != nil {
		unfinished := options
		unfinished.Home = b.TempDir()
		if err := buildLargeStore(b.Context(), unfinished); err != nil {
			b.Fatal(err)
		} else if err := os.Rename(unfinished.Home, home); err != nil {
			b.Fatal(err)
		}
	}
	options.Now = func() time.Time { return largeStoreEndTime }
	g, err := gate.Open(b.Context(), options)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = g.Close() })
	return g
}

func buildLargeStore(ctx context.Context, options gate.Options) error {
	var steps atomic.Int64
	options.Now = func() time.Time {
		return largeStoreEndTime.Add(-bigPeriod + bigPeriod/(bigPrecedents+bigCalls+bigQuestions)*time.Duration(steps.Load()))
	}
	g, err := gate.Open(ctx, options)
	if err != nil {
		return err
	}
	defer func() { _ = g.Close() }()
	check := func(answer, file int, wantsPerson bool) (gate.Verdict, error) {
		steps.Add(1)
		v, err := g.Check(ctx, newEditCall(answer, file))
		if err == nil && (v.Pending != "") != wantsPerson {
			err = fmt.Errorf("answer %d, file %d: %s", answer, file, v.Message)
		}
		return v, err
	}
	if err := runInParallel(bigPrecedents, func(i int) error {
		v, err := check(i, 0, true)
		if err != nil {
			return err
		}
		answer := g.Approve
		if i%47 == 46 {
			answer = g.Deny
		}
		_, err = answer(ctx, v.Pending, gate.Person{Name: "ada", Channel: "cli"}, gate.Choice{Width: "2", For: 100 * gate.Day})
		return err
	}); err != nil {
		return err
	}
	if err := runInParallel(bigCalls, func(i int) (err error) {
		// One answer settles a fifth of the calls, as "read this project" does.
		if i%5 == 0 {
			_, err = check(0, i, false)
		} else {
			_, err = check(i/5*7919%bigPrecedents, i, false)
		}
		return err
	}); err != nil {
		return err
	}
	return runInParallel(bigQuestions, func(i int) error {
		_, err := check(bigPrecedents+i, 0, true)
		return err
	})
}

// runInParallel has enough callers for them to share commits.
func runInParallel(times int, step func(int) error) error {
	var next atomic.Int64
	var failure atomic.Pointer[error]
	var callers sync.WaitGroup
	for range 128 {
		callers.Go(func() {
			for i := int(next.Add(1)) - 1; i < times && failure.Load() == nil; i = int(next.Add(1)) - 1 {
				if err := step(i); err != nil {
					failure.Store(&err)
				}
			}
		})
	}
	callers.Wait()
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}
