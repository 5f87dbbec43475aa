// Package notify announces new and answered questions to the targets in the config.
package notify

import (
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"sync"
	"time"

	"github.com/precedent/precedent/gate"
)

// A timing is how often senders look for work, which any process may add, and how long a stop waits for a request under way.
type timing struct{ pollInterval, stopTimeout time.Duration }

// Start checks the targets and sends to them, following edits of the config, until stop is called or ctx ends.
// Every question from its return on is announced. Call stop before closing the gate.
func Start(ctx context.Context, g *gate.Gate, log *slog.Logger) (stop func(), err error) {
	return startWithTiming(ctx, g, log, timing{pollInterval: 250 * time.Millisecond, stopTimeout: 2 * time.Second})
}

func startWithTiming(ctx context.Context, g *gate.Gate, log *slog.Logger, p timing) (stop func(), err error) {
	s := &supervisor{gate: g, log: log, timing: p, stopSenders: func() {}}
	if err := s.reloadTargets(ctx); err != nil {
		return nil, err
	}
	return startJobs(ctx, s.watchConfig), nil
}

// startJobs runs each job in a goroutine. stop ends them and waits.
func startJobs(ctx context.Context, jobs ...func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	for _, job := range jobs {
		running.Go(func() { job(ctx) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}

// pollUntilDone runs step until ctx ends. It logs an error when it first appears, not on every round.
func pollUntilDone(ctx context.Context, interval time.Duration, log *slog.Logger, errorMessage string, step func(context.Context) error) {
	for last := ""; ; {
		if err := step(ctx); err == nil {
			last = ""
		} else if err.Error() != last && ctx.Err() == nil {
			last = err.Error()
			log.Error(errorMessage, "error", last)
		}
		select {
		case <-time.After(interval):
		case <-ctx.Done():
			return
		}
	}
}

// A supervisor keeps one sender running for each target.
type supervisor struct {
	gate *gate.Gate
	log  *slog.Logger
	timing
	activeConfig gate.Config
	stopSenders  func()
}

func (s *supervisor) watchConfig(ctx context.Context) {
	pollUntilDone(ctx, s.pollInterval, s.log, "notification targets stay as they were", s.reloadTargets)
	s.stopSenders()
}

func (s *supervisor) reloadTargets(ctx context.Context) error {
	config, err := s.gate.Config()
	if err != nil || (config.PublicURL == s.activeConfig.PublicURL && reflect.DeepEqual(config.Notify, s.activeConfig.Notify)) {
		return err
	}
	targets, err := parseTargets(config)
	if err != nil {
		return fmt.Errorf("%s: %w", gate.ConfigFile, err)
	}
	senders := make([]func(context.Context), len(targets))
	for i, t := range targets {
		outbox, err := t.scopeGate(s.gate).Outbox(ctx, t.key)
		if err != nil {
			return fmt.Errorf("%s: [[notify]] %d: %w", gate.ConfigFile, i+1, err)
		}
		senders[i] = (&sender{t, outbox, s.log.With("target", t.label), s.timing}).run
	}
	s.stopSenders()
	s.activeConfig, s.stopSenders = config, startJobs(ctx, senders...)
	s.log.Info("notification targets loaded", "targets", len(targets))
	return nil
}
