package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/precedent/precedent/bench/internal/peers"
	"github.com/precedent/precedent/bench/internal/process"
	"github.com/precedent/precedent/bench/internal/report"
	"github.com/precedent/precedent/bench/internal/workload"
)

type engine struct {
	name  string
	model peers.Model
}

var (
	precedentEngines = []engine{
		{"Precedent, in an open turn", peers.OpenTurn},
		{"Precedent, opening a turn for each check", peers.NewTurn},
	}
	cedarEngines = []engine{
		{"cedar-go, an index picks the policies", peers.CedarIndexed},
		{"cedar-go, the index alone judges the path", peers.CedarTrustingIndex},
	}
	otherEngines = []engine{
		{"casbin, an enforcer for each agent", peers.Casbin},
		{"OPA, data keyed by agent and directory", peers.OPA},
	}
)

const queryCount = 4096

func measureKernel(ctx context.Context, _ *process.BuildEnv) (*report.Report, error) {
	r := report.New("One check", "10 grants", "1,000 grants", "100,000 grants", "Allocations, at most")
	engines := slices.Concat(precedentEngines, cedarEngines, otherEngines)
	rows, allocations := make([][]string, len(engines)), make([]float64, len(engines))
	for _, grantCount := range []int{10, 1_000, 100_000} {
		steps, err := loadEngines(ctx, engines, grantCount)
		if err != nil {
			return nil, err
		}
		times, allocated, err := timeSteps(steps)
		if err != nil {
			return nil, err
		}
		for i := range engines {
			rows[i] = append(rows[i], report.FormatDuration(times[i]))
			allocations[i] = max(allocations[i], allocated[i])
		}
	}
	for i, e := range engines {
		r.AddRow(slices.Concat([]string{e.name}, rows[i], []string{fmt.Sprint(allocations[i])})...)
	}
	return r, nil
}

func measureAdmission(ctx context.Context, _ *process.BuildEnv) (*report.Report, error) {
	steps, err := loadEngines(ctx, cedarEngines, 1_000)
	if err != nil {
		return nil, err
	}
	admit := peers.Admission(ctx)
	times, allocations, err := timeSteps(slices.Insert(steps, 0, func() error {
		if !admit() {
			return errors.New("the proposal was not admitted")
		}
		return nil
	}))
	if err != nil {
		return nil, err
	}
	r := report.New("Step", "Time", "Allocations")
	r.AddRow("Precedent, an admission citing three precedents", report.FormatDuration(times[0]), fmt.Sprint(allocations[0]))
	for i, e := range cedarEngines {
		r.AddRow(e.name, report.FormatDuration(times[i+1]), fmt.Sprint(allocations[i+1]))
	}
	return r, nil
}

// A step is one check or admission, which fails on a wrong answer.
type step func() error

// loadEngines gives each engine the same grants, and has it answer every query once. Its step then goes round the queries again.
func loadEngines(ctx context.Context, engines []engine, grantCount int) (steps []step, err error) {
	grants := workload.GenerateGrants(grantCount)
	queries := workload.GenerateQueries(grants, queryCount)
	for _, e := range engines {
		check, err := e.model(ctx, grants)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		asked := 0
		var next step = func() error {
			q := &queries[asked%queryCount]
			asked++
			allowed, err := check(q)
			if err == nil && allowed != q.Allowed {
				return fmt.Errorf("%s: the wrong answer to %+v", e.name, *q)
			}
			return err
		}
		if err := next.repeat(queryCount); err != nil {
			return nil, err
		}
		steps = append(steps, next)
	}
	return steps, nil
}

func (s step) repeat(times int) error {
	for range times {
		if err := s(); err != nil {
			return err
		}
	}
	return nil
}

// timeSteps returns the median time of each step, and its mean allocations, rounded up.
func timeSteps(steps []step) (times []time.Duration, allocations []float64, err error) {
	const rounds, roundLength, batch = 15, 30 * time.Millisecond, 256
	var spells []func() (time.Duration, error)
	for _, s := range steps {
		allocations = append(allocations, math.Ceil(testing.AllocsPerRun(4, func() { err = errors.Join(err, s.repeat(batch)) })/batch))
		spells = append(spells, func() (time.Duration, error) {
			start, done := time.Now(), 0
			for ; done == 0 || time.Since(start) < roundLength; done += batch {
				if err := s.repeat(batch); err != nil {
					return 0, err
				}
			}
			return time.Since(start) / time.Duration(done), nil
		})
	}
	if err != nil {
		return nil, nil, err
	}
	runtime.GC()
	times, err = report.MeasureInterleaved(rounds, spells...)
	return times, allocations, err
}
