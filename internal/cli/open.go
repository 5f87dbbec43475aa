package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/environ"
	"github.com/spf13/cobra"
)

// An invocation is one run of a command that uses the gate.
type invocation struct {
	*printer
	cmd    *cobra.Command
	ctx    context.Context
	args   []string
	target target
	gate   backend
	// asJSON is the command's --json flag, if it has one.
	asJSON bool
}

// withGate adapts a function that needs the gate to a command's RunE.
func withGate(run func(*invocation) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		t, err := resolveTarget(cmd)
		if err != nil {
			return err
		}
		g, err := t.open(cmd.Context())
		if err != nil {
			return err
		}
		// Every change is durable before the gate reports it, so failing to close loses nothing.
		defer g.Close()
		asJSON, _ := cmd.Flags().GetBool(jsonFlag)
		in := &invocation{newPrinter(cmd.OutOrStdout()), cmd, cmd.Context(), args, t, g, asJSON}
		err = run(in)
		return cmp.Or(in.flush(), err)
	}
}

// withStore is [withGate] for commands that need direct access to the store.
func withStore(run func(*invocation, *gate.Gate) error) func(*cobra.Command, []string) error {
	return withGate(func(in *invocation) error {
		store, isStore := in.gate.(*gate.Gate)
		if !isStore {
			return fmt.Errorf("'%s' works on the store itself, not through a server; run it where the store is, without %s and a token",
				in.cmd.CommandPath(), environ.URL)
		}
		return run(in, store)
	})
}

// getActor returns the identity under which answers and changes are recorded.
func getActor() gate.Person { return gate.Person{Name: gate.LoginName(), Channel: "cli"} }

// resolveProject returns the purpose of calls made from a directory.
func (in *invocation) resolveProject(directory string) (string, error) {
	absolute, err := filepath.Abs(directory)
	if err != nil {
		return "", err
	}
	return in.gate.Project(absolute)
}

// printResult prints a result as JSON or as text.
func printResult[T any](in *invocation, result T, err error, printText func(T)) error {
	switch {
	case err != nil:
	case in.asJSON:
		in.printJSON(result)
	default:
		printText(result)
	}
	return err
}
