package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/precedent/precedent/client/remote"
	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/agent"
	"github.com/precedent/precedent/internal/agent/hook"
	"github.com/precedent/precedent/internal/environ"
	"github.com/spf13/cobra"
)

func hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook AGENT",
		Short: "Answer one hook event of claude-code or codex",
		Long: `Answer one hook event of claude-code or codex. The agent runs this itself, with the event
on stdin, once 'precedent install AGENT' has set it up.

Whatever goes wrong blocks the call, in the way that the agent obeys for that event.`,
		Example:   `  precedent install claude-code    # registers 'precedent hook claude-code'`,
		ValidArgs: agent.ListNames(),
		// An ordinary usage error exits with 1, after which an agent runs the call.
		DisableFlagParsing: true,
		Args:               cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if slices.Equal(args, []string{"--help"}) || slices.Equal(args, []string{"-h"}) || getTerminalStdin(cmd) != nil {
				return cmd.Help()
			}
			return exitCode(hook.Run(cmd.Context(), hookOptions(args), cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()))
		},
	}
}

func hookOptions(args []string) hook.Options {
	settings, settingsErr := environ.FromEnvironment()
	state, stateErr := gate.DefaultHome()
	reader, readerErr := gate.NewReader(gate.Options{})
	t := target{Settings: settings}
	o := hook.Options{
		Open:       func(ctx context.Context) (hook.Gate, error) { return t.open(ctx) },
		Idempotent: withIdempotencyKey,
		Reader:     reader, StateDir: state, InboxRemembers: t.isServer(), Err: cmp.Or(settingsErr, stateErr, readerErr),
	}
	// With no home directory, the agent has no settings there to read.
	o.UserHome, _ = os.UserHomeDir()
	if len(args) > 0 {
		adapter, err := agent.Find(args[0])
		o.Agent = adapter
		o.Err = cmp.Or(o.Err, err)
	}
	if len(args) != 1 {
		o.Err = errors.New("'precedent hook' takes one argument, claude-code or codex, and no flags")
	}
	return o
}

// withIdempotencyKey returns g with key. g is one of the backends that target.open returns.
func withIdempotencyKey(g hook.Gate, key string) hook.Gate {
	if server, isRemote := g.(*remote.Gate); isRemote {
		return remote.New(server.Reader, server.Client.Idempotent(key))
	}
	return g.(*gate.Gate).Idempotent(key)
}
