// Package serving measures Precedent's server beside OPA's, on loopback.
package serving

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/precedent/precedent/bench/internal/process"
	"github.com/precedent/precedent/bench/internal/report"
	"github.com/precedent/precedent/bench/internal/workload"
	"github.com/precedent/precedent/test/pgtest"
)

const (
	rounds, roundLength = 5, 600 * time.Millisecond
	connections         = 16
)

// Measure puts the same load on each server in turn.
func Measure(ctx context.Context, w *process.BuildEnv) (*report.Report, error) {
	if err := w.Install(ctx, process.Precedent, process.OPA); err != nil {
		return nil, err
	}
	grants := workload.GenerateGrants(1000)
	queries := workload.GenerateQueries(grants, 1<<14)
	opa, err := startOPA(ctx, w.Dir, w.ProgramPath(process.OPA), grants, queries)
	if err != nil {
		return nil, err
	}
	defer opa.server.Stop()

	engines := [][2]string{{"SQLite", ""}}
	if pgtest.Available() {
		postgres, err := pgtest.Start()
		if err != nil {
			return nil, err
		}
		defer postgres.Close()
		engines = append(engines, [2]string{"PostgreSQL", postgres.Address("public")})
	} else {
		fmt.Fprintf(os.Stderr, "set %s to measure PostgreSQL too\n", pgtest.Variable)
	}
	servers := []*benchServer{opa}
	for _, engine := range engines {
		n, err := startPrecedent(ctx, w.Dir, w.ProgramPath(process.Precedent), engine[0], engine[1])
		if err != nil {
			return nil, err
		}
		defer n.stop()
		standing, err := n.standingGrants(ctx, grants, queries)
		if err != nil {
			return nil, err
		}
		automatic, err := n.automaticDecisions(ctx, len(queries))
		if err != nil {
			return nil, err
		}
		keyed := *standing
		keyed.name = standing.name + " with idempotency keys"
		keyed.keyed = true
		servers = append(servers, standing, &keyed, automatic)
	}
	return compare(servers)
}

// compare reports the median round of each server. Its ratio is to the first's rate in the same round.
func compare(servers []*benchServer) (*report.Report, error) {
	for _, c := range servers {
		if err := c.warmUp(); err != nil {
			return nil, err
		}
	}
	results := make([][]round, len(servers))
	for range rounds {
		for i, c := range servers {
			r, err := c.runLoad(connections, roundLength)
			if err != nil {
				return nil, err
			}
			results[i] = append(results[i], r)
		}
	}
	table := report.New("Server", "Requests/s", "Ratio", "p50", "p99", "CPU a request")
	for i, c := range servers {
		median := func(of func(r, first round) float64) float64 {
			values := make([]float64, rounds)
			for n := range values {
				values[n] = of(results[i][n], results[0][n])
			}
			return report.Median(values)
		}
		medianTime := func(of func(round) time.Duration) string {
			return report.FormatDuration(time.Duration(median(func(r, _ round) float64 { return float64(of(r)) })))
		}
		ratio := median(func(r, first round) float64 { return r.rate() / first.rate() })
		table.AddRow(c.name, fmt.Sprintf("%.0f", median(func(r, _ round) float64 { return r.rate() })), report.FormatRatio(ratio),
			medianTime(func(r round) time.Duration { return r.percentile(50) }),
			medianTime(func(r round) time.Duration { return r.percentile(99) }),
			medianTime(func(r round) time.Duration { return r.cpu / time.Duration(len(r.latencies)) }))
	}
	return table, nil
}

// warmUp also confirms that the server logs one decision for each reply.
func (c *benchServer) warmUp() error {
	before, err := c.logged()
	if err != nil {
		return err
	}
	r, err := c.runLoad(connections, roundLength)
	if err != nil {
		return err
	}
	after, err := c.logged()
	if err == nil && after-before != len(r.latencies) {
		return fmt.Errorf("%s gave %d replies and logged %d", c.name, len(r.latencies), after-before)
	}
	return err
}

func (r round) rate() float64 { return float64(len(r.latencies)) / r.elapsed.Seconds() }

func (r round) percentile(p int) time.Duration { return r.latencies[len(r.latencies)*p/100] }
