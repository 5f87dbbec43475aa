package cli

import (
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/display"
	"github.com/precedent/precedent/internal/replay"
	"github.com/precedent/precedent/internal/replay/history"
)

const rememberRefusalsUsage = "remember each no, as precedent deny does"

type replayFlags struct {
	json, questions, config, rememberRefusals bool
	top                                       positiveFlag
}

func newReplayCommand() *cobra.Command {
	flags := replayFlags{top: 5}
	cmd := &cobra.Command{
		Use:   "replay FILE...",
		Short: "See what Precedent would have asked about a history of tool calls",
		Long: `Play histories through the real gate, on their own clock and a temporary store.
A simulated person answers each question as the history says: with the suggested
approval, or a one-off refusal. Nothing is run, and your own answers are neither read nor changed.

FILE is a history with one call a line, a transcript of Claude Code or Codex, a
directory of these, or - for stdin.`,
		Example: `  precedent replay ~/.claude/projects
  precedent replay ~/.codex/sessions --top 20
  precedent replay history.jsonl --json`,
		Args:              requireArgCount(1, math.MaxInt, "one or more histories, or directories of transcripts such as ~/.claude/projects"),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
		RunE:              func(cmd *cobra.Command, paths []string) error { return runReplay(cmd, paths, flags) },
	}
	cmd.Flags().BoolVar(&flags.json, jsonFlag, false, "print the totals as one JSON object")
	cmd.Flags().BoolVar(&flags.questions, "questions", false, "first print every question, with its open needs")
	cmd.Flags().BoolVar(&flags.config, "config", false, "use your config.toml in place of the defaults")
	cmd.Flags().BoolVar(&flags.rememberRefusals, "remember-refusals", false, rememberRefusalsUsage)
	cmd.Flags().Var(&flags.top, "top", "list up to `N` entries in each part of the report")
	return cmd
}

func runReplay(cmd *cobra.Command, paths []string, flags replayFlags) error {
	raiseGCPercent()
	options, err := flags.options()
	if err != nil {
		return err
	}
	calls, err := history.Open(paths, cmd.InOrStdin())
	if err != nil {
		return err
	}
	out, printText := newPrinter(cmd.OutOrStdout()), replay.NewPrinter(cmd.OutOrStdout())
	printQuestion, printReport := printText.PrintQuestion, printText.PrintReport
	if flags.json {
		printQuestion = func(q replay.CallSummary) error { out.printJSON(q); return out.flush() }
		printReport = func(r replay.Report) error { out.printJSON(r); return out.flush() }
	}

	counter, progress := replay.NewCounter(paths, int(flags.top)), replay.NewProgress(cmd.ErrOrStderr())
	err = replay.Run(cmd.Context(), calls.Entries(), options, counter, func(r replay.Result) error {
		progress.Show(counter.Totals(), calls.Progress())
		if !flags.questions || r.Outcome != replay.Asked {
			return nil
		}
		progress.Clear()
		return printQuestion(r.Summarize())
	})
	progress.Clear()
	if err != nil {
		return err
	}
	report := counter.Report()
	report.SkippedLines = calls.Skipped.Count
	warnSkippedLines(cmd, calls.Skipped)
	return printReport(report)
}

func warnSkippedLines(cmd *cobra.Command, skipped history.Skipped) {
	if skipped.Count > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "Skipped %s that could not be read. The first: %s\n",
			display.Pluralize(skipped.Count, "transcript line"), display.Escape(skipped.First.Error()))
	}
}

func (f replayFlags) options() (replay.Options, error) {
	options := replay.Options{RememberRefusals: f.rememberRefusals}
	if !f.config {
		return options, nil
	}
	home, err := gate.DefaultHome()
	if err == nil {
		options.Config, err = gate.LoadConfig(home)
	}
	return options, err
}
