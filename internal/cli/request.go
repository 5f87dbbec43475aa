package cli

import (
	"path/filepath"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
	"github.com/spf13/cobra"
)

func newRequestCommand() *cobra.Command {
	var escalation gate.Escalation
	var projectFlag projectFlags
	c := &cobra.Command{
		Use:   "request --agent NAME CAPABILITY...",
		Short: "Request capabilities in advance, as an agent",
		Long: `Request capabilities before any call needs them. A remembered approval then answers
later calls inside them.

` + capabilityHelp + "\n\n" + verdictHelp,
		Example:     `  precedent request --agent builder 'read,write:project/docs/**' --reason "to update the manual"`,
		Args:        requireArgCount(1, kernel.MaxEntries, "1 to 64 capabilities, such as 'read:project/src/**'"),
		Annotations: map[string]string{repliesInJSON: "yes"},
		RunE: withGate(func(in *invocation) (err error) {
			if escalation.Capabilities, err = parseCapabilities(in.args); err != nil {
				return err
			}
			if escalation.Cwd, err = filepath.Abs(projectFlag.directory); err != nil {
				return err
			}
			escalation.Purpose = projectFlag.purpose
			return in.printVerdict(in.gate.Escalate(in.ctx, escalation))
		}),
	}
	addRequiredAgent(c, &escalation.Agent, "the `NAME` of the agent that asks")
	c.Flags().StringVar(&escalation.Session, "session", "", "the `ID` of the agent's session")
	c.Flags().StringVar(&escalation.Reason, "reason", "", "`TEXT` for the person, shown as the agent's own words")
	projectFlag.addTo(c, "the `FOLDER` to ask from (default: this one)")
	return c
}

const capabilityHelp = `A capability is ACTIONS:NAMESPACE/PATH, with /** at the end for all that lies below.
'precedent explain' shows those that a call needs.`

func parseCapabilities(literals []string) (capabilities []kernel.Capability, err error) {
	capabilities = make([]kernel.Capability, len(literals))
	for i, literal := range literals {
		if capabilities[i], err = need.Parse(literal); err != nil {
			return nil, usageError{err}
		}
	}
	return capabilities, nil
}

func addRequiredAgent(c *cobra.Command, agent *string, usage string) {
	c.Flags().StringVar(agent, "agent", "", usage)
	c.PreRunE = func(*cobra.Command, []string) error {
		if *agent == "" {
			return usagef("say which agent with --agent NAME")
		}
		return nil
	}
}
