package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/precedent/precedent/bench/internal/process"
	"github.com/precedent/precedent/bench/internal/report"
	"github.com/precedent/precedent/bench/internal/stores"
	"github.com/precedent/precedent/bench/internal/workload"
)

func measureReplay(ctx context.Context, w *process.BuildEnv) (*report.Report, error) {
	if err := w.Install(ctx, process.Precedent); err != nil {
		return nil, err
	}
	sizes, s := []int{5_000, 50_000}, stores.Store{State: filepath.Join(w.Dir, "unused"), Home: w.Dir}
	var replays []timedFunc
	for _, calls := range sizes {
		file := filepath.Join(w.Dir, fmt.Sprint(calls, ".jsonl"))
		if err := os.WriteFile(file, workload.GenerateHistory(calls), 0o600); err != nil {
			return nil, err
		}
		replay := process.Run{Command: []string{w.ProgramPath(process.Precedent), "replay", "--json", file}, Env: s.Env()}
		replays = append(replays, func() (time.Duration, error) {
			return replay.Expect(ctx, fmt.Sprintf(`"calls":%d,`, calls), `"autoDenied":0,`)
		})
	}
	times, err := report.MeasureInterleaved(3, replays...)
	if err != nil {
		return nil, err
	}
	r := report.New("History", "Time", "Calls a second")
	for i, calls := range sizes {
		r.AddRow(fmt.Sprint(calls, " calls"), report.FormatDuration(times[i]), fmt.Sprintf("%.0f", float64(calls)/times[i].Seconds()))
	}
	return r, nil
}
