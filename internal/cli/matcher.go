package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/precedent/precedent/gate"
	"github.com/spf13/cobra"
)

func newMatcherCommand() *cobra.Command {
	return newParentCommand(&cobra.Command{
		Use:   "matcher",
		Short: "List matchers, try them out, and switch them",
		Long: `A matcher proposes automatic answers from what people decided, and the kernel admits or
refuses each one. "exact" repeats an answer to the same question, and "within" answers
a call that lies inside a remembered width. Every other matcher, and each new version of one,
starts in shadow, where it decides nothing and is scored against what people answer.`,
		Example: `  precedent matcher list
  precedent matcher score jaccard
  precedent matcher backtest jaccard
  precedent matcher enable jaccard`,
	},
		newMatcherListCommand(),
		newScoreCommand(),
		newBacktestCommand(),
		newMatcherModeCommand("enable", gate.On, "Let matchers answer"),
		newMatcherModeCommand("shadow", gate.Shadow, "Record what matchers would answer, and let them decide nothing"),
		newMatcherModeCommand("disable", gate.Off, "Stop matchers answering, and revoke nothing"),
	)
}

func newMatcherListCommand() *cobra.Command {
	return withJSONFlag(&cobra.Command{
		Use:     "list",
		Short:   "List matchers, with their versions and modes",
		Example: "  precedent matcher list --json",
		Args:    requireNoArgs(),
		RunE: withGate(func(in *invocation) error {
			matchers, err := in.gate.Matchers(in.ctx)
			return listing[gate.Matcher]{
				headings: []string{"MATCHER", "VERSION", "MODE"},
				cells:    func(m gate.Matcher) []string { return []string{m.ID, cmp.Or(m.Version, "-"), string(m.Mode)} },
			}.print(in, iterateRows(matchers, err))
		}),
	})
}

func newMatcherModeCommand(verb string, mode gate.Mode, short string) *cobra.Command {
	return withJSONFlag(&cobra.Command{
		Use:               verb + " NAME...",
		Short:             short,
		Example:           "  precedent matcher " + verb + " exact within",
		Args:              requireArgCount(1, math.MaxInt, "the names of matchers; 'precedent matcher list' shows them"),
		ValidArgsFunction: completeWith(listMatcherNames),
		RunE: withGate(func(in *invocation) error {
			known, err := in.gate.Matchers(in.ctx)
			if err != nil {
				return err
			}
			for _, name := range in.args {
				// Reject unknown names, so that a typo does not look like a disabled matcher.
				if _, err := findMatcher(known, name); err != nil && mode != gate.On {
					return err
				}
			}
			for _, name := range in.args {
				m, unknown := findMatcher(known, name)
				m.Mode = mode
				err := in.gate.SetMode(in.ctx, name, mode, getActor())
				if err := printResult(in, m, err, func(m gate.Matcher) { in.printMatcherMode(m, unknown != nil) }); err != nil {
					return err
				}
			}
			return nil
		}),
	})
}

func findMatcher(known []gate.Matcher, name string) (gate.Matcher, error) {
	if i := slices.IndexFunc(known, func(m gate.Matcher) bool { return m.ID == name }); i >= 0 {
		return known[i], nil
	}
	return gate.Matcher{ID: name}, fmt.Errorf("there is no matcher %.80q; 'precedent matcher list' shows them", name)
}

func (p *printer) printMatcherMode(m gate.Matcher, isNew bool) {
	if m.Mode == gate.Shadow {
		p.line("The matcher %s is in shadow. See how it does with: %s", p.cyan(m.ID), p.cyan("precedent matcher score "+m.ID))
		return
	}
	p.line("The matcher %s is %s.", p.cyan(m.ID), m.Mode)
	if isNew {
		p.line("%s", p.yellow("It is not built in, nor in the config: it acts only when a program proposes answers under that name."))
	}
}

// formatMatcherID returns the matcher name and version as recorded in its decisions.
func formatMatcherID(matcher, version string) string {
	if version == "" {
		return matcher
	}
	return matcher + "@" + version
}
