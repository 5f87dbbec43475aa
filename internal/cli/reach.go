package cli

import (
	"path/filepath"

	"github.com/precedent/precedent/gate"
	"github.com/spf13/cobra"
)

func newReachCommand() *cobra.Command {
	var projectFlag projectFlags
	c := &cobra.Command{
		Use:   "reach AGENT",
		Short: "Show what an agent can do here without asking",
		Long: `Show what an agent can do in a project without asking: its standing grants, and the
remembered approvals that later calls are answered from. The ceiling and people's refusals
may still restrict parts of either.`,
		Example: `  precedent reach claude-code
  precedent reach support --purpose refunds --json`,
		Args: requireArgCount(1, 1, "the name of one agent"),
		RunE: withGate(func(in *invocation) error {
			cwd, err := filepath.Abs(projectFlag.directory)
			if err != nil {
				return err
			}
			card, err := in.gate.Card(in.ctx, gate.CardRequest{Agent: in.args[0], Cwd: cwd, Purpose: projectFlag.purpose})
			return printResult(in, card, err, in.printCard)
		}),
	}
	projectFlag.addTo(c, "a `FOLDER` in the project (default: this one)")
	return withJSONFlag(c)
}

func (p *printer) printCard(c gate.Card) {
	if len(c.Reach)+len(c.Remembered) == 0 {
		p.line("In %s, %s must ask for everything.", c.Purpose, p.bold(c.Agent))
		return
	}
	p.line("In %s, %s may, without asking:", c.Purpose, p.bold(c.Agent))
	for _, held := range c.Reach {
		until := "it is revoked"
		if held.ExpiresAt != nil {
			until = formatLocalTime(*held.ExpiresAt)
		}
		p.line("  by grant %s, until %s", p.cyan(held.Grant), until)
		p.printPermission(held.Permission)
	}
	for _, a := range c.Remembered {
		p.line("  by %s's answer to %s, until %s", a.Person, p.cyan(a.ID), formatLocalTime(a.ExpiresAt))
		for _, w := range a.Widths {
			if !w.Superseded {
				p.printPermission(w.Permission)
			}
		}
	}
}
