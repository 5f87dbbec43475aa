package stores

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/toolcall"
)

// ExpectAutomaticCount confirms that the audit log holds just that many automatically allowed calls since a time.
func (s Store) ExpectAutomaticCount(ctx context.Context, since time.Time, want int) error {
	return s.withGate(ctx, nil, func(g *gate.Gate) error {
		events, err := g.Events(ctx, gate.EventFilter{NewestFirst: true, Limit: want + 1, Types: []gate.EventType{gate.CallAllowed}})
		got := 0
		for _, e := range events {
			if e.Reason == gate.AutoApproved && !e.At.Before(since) {
				got++
			}
		}
		if err == nil && got != want {
			return fmt.Errorf("%d calls were recorded as automatic, want %d", got, want)
		}
		return err
	})
}

// ApproveOpenQuestion gives the suggested approval to the one question that is open.
func (s Store) ApproveOpenQuestion(ctx context.Context) error {
	return s.withGate(ctx, nil, func(g *gate.Gate) error {
		open, err := g.OpenQuestions(ctx)
		if len(open) != 1 {
			return errors.Join(err, fmt.Errorf("%d questions are open, want one", len(open)))
		}
		_, err = g.Approve(ctx, open[0], person, gate.Choice{})
		return err
	})
}

// MeasureGrowth returns how many bytes an automatic call adds to the store. The input is a format that takes the call's number.
func (s Store) MeasureGrowth(ctx context.Context, tool, input string) (int, error) {
	const calls = 3_000
	call := func(i int) toolcall.Call {
		return toolcall.Call{Agent: "coder", Session: "bench", Cwd: s.Project(0), Tool: tool, Input: fmt.Appendf(nil, input, i)}
	}
	if err := s.withGate(ctx, nil, func(g *gate.Gate) error { return approvePermanently(ctx, g, call(calls), "") }); err != nil {
		return 0, err
	}
	before, beforeErr := s.size()
	err := s.withGate(ctx, nil, func(g *gate.Gate) error {
		return runInParallel(ctx, calls, func(i int) error { return expectAutoApproved(ctx, g, call(i)) })
	})
	after, afterErr := s.size()
	return int(after-before) / calls, errors.Join(beforeErr, err, afterErr)
}

// size counts every file of the closed store.
func (s Store) size() (total int64, err error) {
	files, err := filepath.Glob(filepath.Join(s.State, "*"))
	for _, file := range files {
		info, err := os.Stat(file)
		if err != nil {
			return 0, err
		}
		total += info.Size()
	}
	return total, err
}
