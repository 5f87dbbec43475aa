package cli

import (
	"fmt"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/display"
	"github.com/spf13/cobra"
)

// A pruneResult is the JSON of prune.
type pruneResult struct {
	gate.Pruned
	Head   string `json:"head,omitempty"`
	DryRun bool   `json:"dryRun,omitzero"`
}

func newPruneCommand() *cobra.Command {
	before := timeFlag{irreversible: true}
	var dryRun bool
	c := &cobra.Command{
		Use:   "prune --before WHEN",
		Short: "Drop old history, and keep all that is still remembered",
		Long: `Drop the audit events, questions and ended answers from before a time, in every namespace.
All that can still decide a call stays, and the audit log can be verified from where it then
starts. This cannot be undone: 'precedent export FILE' keeps a copy.

` + timeFlagHelp,
		Example: `  precedent prune --before 90d --dry-run
  precedent prune --before 2027-01-01`,
		Args: requireArgCount(0, 0, "no arguments; say how far with --before WHEN"),
		RunE: withStore(func(in *invocation, store *gate.Gate) error {
			if before.IsZero() {
				return usagef("say how far to prune, such as --before 90d")
			}
			// Dropping a broken link would hide that the log was tampered with.
			chain, err := store.VerifyAudit(in.ctx, "")
			if err != nil {
				return fmt.Errorf("nothing was pruned: %w", err)
			}
			pruned, err := store.Prune(in.ctx, getActor(), before.Time, dryRun)
			if err == nil && !dryRun {
				chain, err = store.VerifyAudit(in.ctx, "")
			}
			return printResult(in, pruneResult{pruned, chain.Head, dryRun}, err, func(p pruneResult) { in.printPruned(p, formatLocalTime(before.Time)) })
		}),
	}
	c.Flags().Var(&before, "before", "drop what is older than this")
	c.Flags().BoolVar(&dryRun, "dry-run", false, dryRunUsage)
	return withJSONFlag(c)
}

func (p *printer) printPruned(r pruneResult, before string) {
	events := display.Pluralize(int(r.Events), "event")
	switch {
	case r.Events == 0:
		p.line("There is nothing from before %s to drop.", before)
	case r.DryRun:
		p.line("Would drop %s from before %s, with the questions and answers that had ended by then.", events, before)
		p.line(dryRunDone)
	default:
		p.line("Dropped %s, %s and %s from before %s.",
			events, display.Pluralize(int(r.Questions), "question"), display.Pluralize(int(r.Answers), "ended answer"), before)
		p.line("%s. Keep its new head in place of any older one.", p.green("The audit log is intact"))
		p.line("Head: %s", r.Head)
	}
}
