package cli

import "github.com/spf13/cobra"

func newPauseCommand() *cobra.Command {
	return newPausingCommand(true, &cobra.Command{
		Use:   "pause",
		Short: "Stop automatic approvals until resume",
		Long: `Stop all automatic approvals until 'precedent resume'. Refusals and
the ceiling still apply, and nothing is forgotten.`,
		Example: "  precedent pause",
	})
}

func newResumeCommand() *cobra.Command {
	return newPausingCommand(false, &cobra.Command{Use: "resume", Short: "Resume automatic approvals", Example: "  precedent resume"})
}

type pauseState struct {
	Paused bool `json:"paused"`
}

func newPausingCommand(paused bool, c *cobra.Command) *cobra.Command {
	c.Args = requireNoArgs()
	c.RunE = withGate(func(in *invocation) error {
		return printResult(in, pauseState{paused}, in.gate.SetPaused(in.ctx, paused, getActor()), in.printPauseState)
	})
	return withJSONFlag(c)
}

func (p *printer) printPauseState(s pauseState) {
	if s.Paused {
		p.line("%s: Precedent approves nothing automatically until %s. Refusals still apply.", p.yellow("Paused"), p.cyan("precedent resume"))
	} else {
		p.line("%s: Precedent answers repeats from what you decided.", p.green("Running"))
	}
}
