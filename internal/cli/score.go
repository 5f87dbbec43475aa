package cli

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/display"
	"github.com/precedent/precedent/internal/replay"
	"github.com/precedent/precedent/internal/replay/history"
	"github.com/spf13/cobra"
)

func newScoreCommand() *cobra.Command {
	var version string
	c := &cobra.Command{
		Use:   "score NAME",
		Short: "Compare what a matcher proposed in shadow with what people answered",
		Example: `  precedent matcher score jaccard
  precedent matcher score similar --version 2 --json`,
		Args:              requireArgCount(1, 1, "the name of one matcher; 'precedent matcher list' shows them"),
		ValidArgsFunction: completeFirst(listMatcherNames),
		RunE: withGate(func(in *invocation) error {
			known, err := in.gate.Matchers(in.ctx)
			if err != nil {
				return err
			}
			if _, err := findMatcher(known, in.args[0]); err != nil {
				return err
			}
			score, err := in.gate.Score(in.ctx, in.args[0], version)
			return printResult(in, score, err, func(s gate.Score) {
				in.line("In shadow, %s would have:", in.bold(formatMatcherID(s.Matcher, version)))
				in.printScore(s)
				in.printDisagreements(s)
			})
		}),
	}
	c.Flags().StringVar(&version, "version", "", "count only this `VERSION` of the matcher (default: all)")
	return withJSONFlag(c)
}

func newBacktestCommand() *cobra.Command {
	var rememberRefusals bool
	c := &cobra.Command{
		Use:   "backtest NAME [FILE...]",
		Short: "See what a matcher would have done about past questions",
		Long: `Put each past question to a matcher, with only the answers that were known at that moment,
and compare its proposals with what people said. Nothing is decided or changed. An outside
matcher really runs, and is sent those questions.

With no FILE, the past is the store's own. FILE is what 'precedent replay' takes: a history,
a transcript, a directory of these, or - for stdin. It is played under this machine's config.toml.`,
		Example: `  precedent matcher backtest jaccard
  precedent matcher backtest jaccard ~/.claude/projects --remember-refusals
  precedent matcher backtest similar history.jsonl --json`,
		Args:        requireArgCount(1, math.MaxInt, "the name of one matcher, and then any histories"),
		Annotations: map[string]string{idsListedBy: "matcher list"},
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveDefault
			}
			return completeWith(listMatcherNames)(cmd, args, typed)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				return backtestFiles(cmd, args[0], args[1:], rememberRefusals)
			}
			if rememberRefusals {
				return usagef("--remember-refusals is for a FILE; the store knows which refusals were remembered")
			}
			return withGate(backtestStore)(cmd, args)
		},
	}
	c.Flags().BoolVar(&rememberRefusals, "remember-refusals", false, "with FILE: "+rememberRefusalsUsage)
	return withJSONFlag(c)
}

func backtestStore(in *invocation) error {
	result, err := in.gate.Backtest(in.ctx, in.args[0])
	return printResult(in, result, err, func(b gate.Backtest) {
		in.printBacktest(b)
		in.printDisagreements(b.Score)
	})
}

// backtestFiles reads the config, and opens no store.
func backtestFiles(cmd *cobra.Command, matcher string, paths []string, rememberRefusals bool) (err error) {
	backtestOptions := replay.BacktestOptions{Matcher: matcher}
	if backtestOptions.Options, err = (replayFlags{config: true, rememberRefusals: rememberRefusals}).options(); err != nil {
		return err
	}
	if backtestOptions.StateDir, err = gate.DefaultHome(); err != nil {
		return err
	}
	calls, err := history.Open(paths, cmd.InOrStdin())
	if err != nil {
		return err
	}
	progress := replay.NewProgress(cmd.ErrOrStderr())
	result, err := replay.RunBacktest(cmd.Context(), calls.Entries(), backtestOptions, func(t replay.Totals) { progress.Show(t, calls.Progress()) })
	progress.Clear()
	if err != nil {
		return err
	}
	warnSkippedLines(cmd, calls.Skipped)
	out := newPrinter(cmd.OutOrStdout())
	if asJSON, _ := cmd.Flags().GetBool(jsonFlag); asJSON {
		out.printJSON(result)
		return out.flush()
	}
	out.printBacktest(result.Backtest)
	if result.LastFailure != "" {
		out.line("The last failure: %s", out.yellow(result.LastFailure))
	}
	out.printDisagreementsHeading(result.Score)
	for _, d := range result.Disagreements {
		message := "yes"
		if d.Verdict == history.Deny {
			message = "no"
		}
		out.printDisagreement(d.String(), d.Would, "the person said "+message, summarizeCall(d.Tool, d.Summary))
	}
	return out.flush()
}

func (p *printer) printBacktest(b gate.Backtest) {
	p.line("Of %s, %s would have:", display.Pluralize(b.Questions, "past question"), p.bold(b.Matcher))
	p.printScore(b.Score)
	p.printCount(b.Failures, "failed, by being slow, dead or talking nonsense")
}

func (p *printer) printScore(s gate.Score) {
	p.printCount(s.Saved, "saved a question, by answering as the person did")
	p.printCount(s.Disagreed, "disagreed with the person")
	p.printCount(s.Unanswered, "answered where no person has")
	refused := 0
	for _, count := range s.Inadmissible {
		refused += count
	}
	p.printCount(refused, "had a proposal refused by the kernel")
	for _, reason := range slices.Sorted(maps.Keys(s.Inadmissible)) {
		p.line("          %s %s", s.Inadmissible[reason], reason)
	}
}

// printCount prints one row of a column of counts.
func (p *printer) printCount(n int, what string) {
	p.line("%s  %s", p.bold(fmt.Sprintf("%6d", n)), what)
}

func (p *printer) printDisagreements(s gate.Score) {
	p.printDisagreementsHeading(s)
	for _, d := range s.Disagreements {
		p.printDisagreement(d.ID, d.Would, d.Person+" gave a "+describeAnswer(d.Answer), summarizeCall(d.Tool, d.Summary))
	}
}

func (p *printer) printDisagreementsHeading(s gate.Score) {
	if listed := len(s.Disagreements); listed < s.Disagreed {
		p.line("\nThe latest %s disagreements:", listed)
	} else if listed > 0 {
		p.line("\nDisagreements, newest first:")
	}
}

func (p *printer) printDisagreement(where, would, humanAction, call string) {
	if would == "part" {
		would = "grant part"
	}
	p.line("  %s  it would %s, and %s: %s", p.cyan(where), p.yellow(would), humanAction, call)
}
