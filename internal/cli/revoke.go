package cli

import (
	"github.com/precedent/precedent/gate"
	"github.com/spf13/cobra"
)

func newRevokeCommand() *cobra.Command {
	var which gate.Rollback
	var since timeFlag
	c := &cobra.Command{
		Use:   "revoke {--matcher NAME | --auto}",
		Short: "Undo a matcher's decisions, and switch it off",
		Long: `Undo the decisions of one matcher, or of all. A matcher then stays off until
'precedent matcher enable NAME'. People's answers are kept. The questions that it refused go back
to the inbox. Calls that already ran cannot be undone, so they are listed.

` + timeFlagHelp,
		Example: `  precedent revoke --matcher within --dry-run
  precedent revoke --matcher similar --since 2d
  precedent revoke --auto`,
		Args:        requireArgCount(0, 0, "no id; to take back one answer or grant, use 'precedent forget ID'"),
		Annotations: map[string]string{idsListedBy: "matcher list"},
		RunE: withGate(func(in *invocation) error {
			if which.All == (which.Matcher != "") {
				return usagef("say whose decisions to undo: either --matcher NAME or --auto")
			}
			which.Since = since.Time
			revoked, err := in.gate.Revoke(in.ctx, getActor(), which)
			return printResult(in, revocationResult{revoked, which.DryRun}, err, func(r revocationResult) {
				if !since.IsZero() {
					in.line("Decisions from before %s stay.", formatLocalTime(since.Time))
				}
				in.printRevokedDecisions(r)
				if which.All {
					in.line("Every matcher %s off until: %s", r.selectMessage("is", "would be"), in.cyan("precedent matcher enable NAME..."))
				} else {
					in.line("The matcher %s off until: %s", r.selectMessage("is", "would be"), in.cyan("precedent matcher enable "+which.Matcher))
				}
				in.printDryRunNote(r)
			})
		}),
	}
	c.Flags().StringVar(&which.Matcher, "matcher", "", "the matcher with this `NAME`")
	c.Flags().BoolVar(&which.All, "auto", false, "every matcher")
	c.Flags().Var(&since, "since", "only what was decided from then on")
	c.Flags().BoolVar(&which.DryRun, "dry-run", false, dryRunUsage)
	completeFlag(c, "matcher", listMatcherNames)
	return withJSONFlag(c)
}
