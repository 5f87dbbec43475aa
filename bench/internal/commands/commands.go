// Package commands times the commands and routes that are off the hot path, on a fresh store and a large one.
package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/precedent/precedent/bench/internal/process"
	"github.com/precedent/precedent/bench/internal/report"
	"github.com/precedent/precedent/bench/internal/stores"
)

const (
	// slowThreshold is the duration up to which a step has no row of its own.
	slowThreshold = 100 * time.Millisecond
	// A step is repeated for as long as both bounds allow.
	maxRounds, maxRoundsDuration = 5, 500 * time.Millisecond
)

// A step is one command or request.
type step interface {
	fmt.Stringer
	// measure runs it once and checks its output.
	measure(context.Context, *deployment) (time.Duration, error)
	isRepeatable() bool
}

type timing struct {
	step         step
	fresh, large time.Duration
}

func (t timing) worst() time.Duration { return max(t.fresh, t.large) }

// Measure names the slow steps, and gives a bound for the rest. Every step's times go to stderr.
func Measure(ctx context.Context, w *process.BuildEnv) (*report.Report, error) {
	if err := w.Install(ctx, process.Precedent); err != nil {
		return nil, err
	}
	fresh, err := openFreshDeployment(ctx, w)
	if err != nil {
		return nil, err
	}
	defer fresh.close()
	large, err := openLargeDeployment(ctx, w)
	if err != nil {
		return nil, err
	}
	defer large.close()
	stall, err := large.measureMaxCheckLatency(ctx, dryRuns)
	if err != nil {
		return nil, err
	}
	var timings []timing
	for _, s := range slices.Concat(routes, commands, dryRuns, lastCommands) {
		onFresh, freshErr := measureMedian(ctx, s, fresh)
		onLarge, largeErr := measureMedian(ctx, s, large)
		if err := errors.Join(freshErr, largeErr); err != nil {
			return nil, fmt.Errorf("%s: %w", s, err)
		}
		fmt.Fprintf(os.Stderr, "%10s %10s  %s\n", report.FormatDuration(onFresh), report.FormatDuration(onLarge), s)
		timings = append(timings, timing{s, onFresh, onLarge})
	}
	r := tabulate(timings)
	r.AddRow("The longest check during a dry run of `forget` or `revoke`", "", report.FormatDuration(stall))
	return r, nil
}

func openFreshDeployment(ctx context.Context, w *process.BuildEnv) (*deployment, error) {
	s, err := stores.CreateFresh(ctx, w.Dir)
	if err != nil {
		return nil, err
	}
	return openDeployment(ctx, w, s)
}

func openLargeDeployment(ctx context.Context, w *process.BuildEnv) (*deployment, error) {
	cached, err := stores.OpenLarge(ctx, w.Root)
	if err != nil {
		return nil, err
	}
	copied, err := cached.Copy(w.Dir)
	if err != nil {
		return nil, err
	}
	s, err := openDeployment(ctx, w, copied)
	if err != nil {
		return nil, err
	}
	if err := s.Populate(ctx); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func measureMedian(ctx context.Context, s step, at *deployment) (time.Duration, error) {
	var times []time.Duration
	for start := time.Now(); ; {
		took, err := s.measure(ctx, at)
		if times = append(times, took); err != nil || !s.isRepeatable() || len(times) == maxRounds || time.Since(start) > maxRoundsDuration {
			return report.Median(times), err
		}
	}
}

func tabulate(timings []timing) *report.Report {
	slices.SortStableFunc(timings, func(a, b timing) int { return cmp.Compare(b.worst(), a.worst()) })
	r := report.New("Command or route", "Fresh store", "Large store")
	var rest timing
	others := 0
	for _, t := range timings {
		if t.worst() > slowThreshold {
			r.AddRow("`"+t.step.String()+"`", report.FormatDuration(t.fresh), report.FormatDuration(t.large))
		} else {
			rest.fresh = max(rest.fresh, t.fresh)
			rest.large = max(rest.large, t.large)
			others++
		}
	}
	r.AddRow(fmt.Sprintf("The other %d, at most", others), report.FormatDuration(rest.fresh), report.FormatDuration(rest.large))
	return r
}
