package cli

import (
	"fmt"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/display"
	"github.com/spf13/cobra"
)

func newStatsCommand() *cobra.Command {
	var filters filterFlags
	var since timeFlag
	c := &cobra.Command{
		Use:   "stats",
		Short: "Count questions, automatic answers, policy denials and failures",
		Long: `Count what the gate did, as far back as the audit log goes. A failure is not policy, so it is
counted apart from denials. Failures belong to the gate's machine: --agent and --project do not
narrow them, and a view of only some owners leaves them out.

` + timeFlagHelp,
		Example: `  precedent stats
  precedent stats --since 7d --project .
  precedent stats --agent codex --json`,
		Args: requireNoArgs(),
		RunE: withGate(func(in *invocation) error {
			filter, err := filters.resolve(in)
			if err != nil {
				return err
			}
			stats, err := in.gate.Stats(in.ctx, filter, since.Time)
			if err != nil {
				return err
			}
			failuresHidden := in.target.owner != ""
			if in.target.isServer() {
				principal, err := in.gate.Whoami(in.ctx)
				if err != nil {
					return err
				}
				failuresHidden = failuresHidden || principal.Role == gate.RoleHuman
			}
			return printResult(in, stats, nil, func(s gate.Stats) {
				if !since.IsZero() {
					in.line("Since %s:", formatLocalTime(since.Time))
				}
				in.printDecisionCounts(s)
				if failuresHidden {
					in.line("Infrastructure failures are not counted in a view of only some owners.")
				} else {
					in.printFailureCounts(s)
				}
			})
		}),
	}
	filters.addScopeTo(c)
	c.Flags().Var(&since, "since", "only what happened from then on")
	return withJSONFlag(c)
}

func (p *printer) printDecisionCounts(s gate.Stats) {
	p.printCount(s.Questions, fmt.Sprintf("questions: %d answered, and %s ran on an approval", s.Answered, display.Pluralize(s.Approved, "call")))
	p.printCount(s.AutoApproved+s.AutoRefused, fmt.Sprintf("automatic answers: %d allowed, %d refused", s.AutoApproved, s.AutoRefused))
	p.printCount(s.StandingGrant+s.NoNeeds+s.LeftToAgent,
		fmt.Sprintf("other calls: %d on standing grants, %d with no needs, %d left to the agent", s.StandingGrant, s.NoNeeds, s.LeftToAgent))
	p.printCount(s.PolicyDenials, "policy denials")
}

func (p *printer) printFailureCounts(s gate.Stats) {
	p.printCount(s.CheckFailures+s.MatcherFailures, fmt.Sprintf(
		"infrastructure failures: %d of the store or config, %d of matchers", s.CheckFailures, s.MatcherFailures))
	if f := s.LastFailure; f != nil {
		p.line("The last failure, on %s: %s", formatLocalTime(f.At), p.yellow(f.Cause))
	}
}
