package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/precedent/precedent/bench/internal/peers"
	"github.com/precedent/precedent/bench/internal/process"
	"github.com/precedent/precedent/bench/internal/report"
	"github.com/precedent/precedent/bench/internal/stores"
	"github.com/precedent/precedent/bench/internal/workload"
)

type timedFunc = func() (time.Duration, error)

func measureHook(ctx context.Context, w *process.BuildEnv) (*report.Report, error) {
	const rounds = 151
	if err := w.Install(ctx, process.Precedent, process.OPA, process.Empty); err != nil {
		return nil, err
	}
	fresh, freshErr := stores.CreateFresh(ctx, w.Dir)
	large, largeErr := stores.OpenLarge(ctx, w.Root)
	opa, opaErr := newOPAEvalTimer(ctx, w)
	if err := errors.Join(freshErr, largeErr, opaErr); err != nil {
		return nil, err
	}
	hooks := func(s stores.Store, agent string, events ...hookEvent) timedFunc {
		return newHookTimer(ctx, w.ProgramPath(process.Precedent), s, agent, events)
	}
	claudeCall := hookEvent{"PreToolUse", `"permissionDecision":"allow"`}
	codexCall := []hookEvent{{"PreToolUse", ""}, {"PermissionRequest", `"behavior":"allow"`}}
	start := time.Now()
	times, err := report.MeasureInterleaved(rounds,
		func() (time.Duration, error) {
			return process.Run{Command: []string{w.ProgramPath(process.Empty)}}.Expect(ctx, "")
		}, opa,
		hooks(fresh, "claude-code", claudeCall), hooks(large, "claude-code", claudeCall),
		hooks(fresh, "codex", codexCall...), hooks(large, "codex", codexCall...),
		hooks(fresh, "claude-code", hookEvent{"Stop", ""}))
	if err != nil {
		return nil, err
	}
	if err := errors.Join(fresh.ExpectAutomaticCount(ctx, start, 2*rounds), large.ExpectAutomaticCount(ctx, start, 2*rounds)); err != nil {
		return nil, err
	}
	empty, eval := times[0], times[1]
	r := report.New("Whole processes", "Time", "In empty processes", "Against `opa eval`")
	for i, name := range []string{
		"An empty Go program", "`opa eval`, 1,000 grants",
		"Claude Code, all of a call (one process)", "The same on the large store",
		"Codex, all of a call (two processes)", "The same on the large store", "The end of a turn",
	} {
		r.AddRow(name, report.FormatDuration(times[i]), fmt.Sprintf("%.1f", report.Ratio(times[i], empty)), report.FormatRatio(report.Ratio(times[i], eval)))
	}
	return r, nil
}

func newOPAEvalTimer(ctx context.Context, w *process.BuildEnv) (timedFunc, error) {
	grants := workload.GenerateGrants(1_000)
	policyFile, dataFile, err := peers.WriteOPAFiles(w.Dir, grants)
	queries, asked := workload.GenerateQueries(grants, queryCount), 0
	return func() (time.Duration, error) {
		q := queries[asked%queryCount]
		asked++
		input, err := json.Marshal(peers.NewOPAInput(q))
		if err != nil {
			return 0, err
		}
		return process.Run{Stdin: input, Env: []string{"HOME=" + w.Dir}, Command: []string{
			w.ProgramPath(process.OPA), "eval", "--format=raw", "--stdin-input", "--data", policyFile, "--data", dataFile, peers.OPAQuery,
		}}.Expect(ctx, fmt.Sprint(q.Allowed))
	}, err
}

// A hookEvent is one process, and text that its reply must contain.
type hookEvent struct{ name, want string }

// newHookTimer times all the events that an agent sends about one call.
func newHookTimer(ctx context.Context, program string, s stores.Store, agent string, events []hookEvent) timedFunc {
	return func() (total time.Duration, err error) {
		id := time.Now().UnixNano()
		for _, event := range events {
			input := fmt.Appendf(nil, `{"hook_event_name":%q,"session_id":"bench","cwd":%q,"permission_mode":"default","transcript_path":%q`,
				event.name, s.Project(0), filepath.Join(s.Home, "transcript.jsonl"))
			if event.name != "Stop" {
				input = fmt.Appendf(input, `,"tool_name":"Bash","tool_input":{"command":%q}`, stores.Command)
			}
			if event.name == "PreToolUse" {
				input = fmt.Appendf(input, `,"tool_use_id":"use-%d"`, id)
			}
			took, err := process.Run{
				Command: []string{program, "hook", agent}, Dir: s.Project(0), Env: s.Env(), Stdin: append(input, '}'),
			}.Expect(ctx, event.want)
			if err != nil {
				return 0, err
			}
			total += took
		}
		return total, nil
	}
}
