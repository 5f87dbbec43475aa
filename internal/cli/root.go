// Package cli is the precedent command. It reads flags and prints results, and leaves every decision to the gate.
package cli

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/display"
	"github.com/precedent/precedent/internal/terminal"
	"github.com/spf13/cobra"
)

// Main runs the process's command line, and returns its exit code.
func Main() int { return execute(newRootForArgs(os.Args[1:]), os.Args[1:]) }

// newRootForArgs builds only the requested command if it runs on every tool call, to reduce startup time.
func newRootForArgs(args []string) *cobra.Command {
	switch {
	case len(args) > 0 && args[0] == "hook":
		return newRootWithCommands(hookCommand())
	case len(args) > 0 && args[0] == "check":
		return newRootWithCommands(withOwnerFlag(newCheckCommand()))
	}
	return newRootCommand()
}

func newRootWithCommands(commands ...*cobra.Command) *cobra.Command {
	// Keep commands in the order of use, and do not look for Windows Explorer on every tool call.
	cobra.EnableCommandSorting, cobra.MousetrapHelpText = false, ""
	root := newParentCommand(&cobra.Command{
		Use:   "precedent",
		Short: "Remember what people decided about an agent's tool calls",
		Long: `Precedent remembers what you decided about an agent's tool calls, and answers repeats
for you. Each automatic answer cites your decision, stays inside it, and can be revoked.

State lives in $PRECEDENT_HOME (default: your state directory), beside config.toml.
$PRECEDENT_DB selects PostgreSQL. $PRECEDENT_URL and $PRECEDENT_TOKEN select a server.`,
		Example: `  precedent install claude-code         # or codex
  precedent explain -- go test ./...    # what would this call need?
  precedent inbox                       # answer what agents are waiting for
  precedent list                        # what is remembered?
  precedent forget --last               # take the last answer back`,
		Version:           buildVersion(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: checkFlags,
	}, commands...)
	hideBoolFlagValues(root)
	return root
}

func newRootCommand() *cobra.Command {
	root := newRootWithCommands()
	addGroup(root, "Set up:",
		installCommand(),
		uninstallCommand(),
		doctorCommand(),
		withOwnerFlag(newStatusCommand()),
	)
	addGroup(root, "Answer questions:",
		withOwnerFlag(newInboxCommand()),
		withNamespaceFlag(newLoginCommand()),
		withOwnerFlag(newApproveCommand()),
		withOwnerFlag(newDenyCommand()),
		withOwnerFlag(newCancelCommand()),
		withOwnerFlag(newSuggestCommand()),
	)
	addGroup(root, "Review and take back:",
		withOwnerFlag(newListCommand()),
		withOwnerFlag(newWhyCommand()),
		withOwnerFlag(newForgetCommand()),
		withOwnerFlag(newNarrowCommand()),
		withOwnerFlag(newRenewCommand()),
		withNamespaceFlag(newRevokeCommand()),
		withNamespaceFlag(newPauseCommand()),
		withNamespaceFlag(newResumeCommand()),
		withOwnerFlag(newAuditCommand()),
		withOwnerFlag(newStatsCommand()),
	)
	addGroup(root, "Connect agents:",
		hookCommand(),
		withOwnerFlag(newMcpCommand()),
		withOwnerFlag(newCheckCommand()),
		withOwnerFlag(newRequestCommand()),
	)
	addGroup(root, "Manage authority:",
		withOwnerFlag(newGrantCommand()),
		withOwnerFlag(newReachCommand()),
		withNamespaceFlag(newMatcherCommand()),
	)
	addGroup(root, "Run a server and its store:",
		newServeCommand(),
		withNamespaceFlag(newTokenCommand()),
		newExportCommand(),
		newImportCommand(),
		newPruneCommand(),
	)
	addGroup(root, "Try things out:",
		withOwnerFlag(newExplainCommand()),
		newReplayCommand(),
		newEvalCommand(),
		newConformanceCommand(),
	)
	root.AddCommand(newVersionCommand())
	addHelp(root)
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, c := range commands {
		c.GroupID = title
	}
	root.AddCommand(commands...)
}

// newParentCommand makes c show its help when it is given no subcommand, and fail on one that it does not have.
func newParentCommand(c *cobra.Command, subcommands ...*cobra.Command) *cobra.Command {
	c.Args = cobra.ArbitraryArgs
	c.SuggestionsMinimumDistance = 2
	c.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		return newUnknownCommandError(cmd, args[0])
	}
	c.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError{err} })
	c.AddCommand(subcommands...)
	return c
}

func newUnknownCommandError(parent *cobra.Command, name string) error {
	if similar := parent.SuggestionsFor(name); len(similar) > 0 {
		return usagef("there is no command %.40q; did you mean %s?", name, strings.Join(similar, " or "))
	}
	return usagef("there is no command %.40q", name)
}

// addHelp adds a help command that rejects unknown names. Cobra's default prints the parent's help.
func addHelp(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Example = "  precedent help grant create"
	help.Args = func(_ *cobra.Command, args []string) error {
		found, rest, err := root.Find(args)
		if len(rest) > 0 && found.HasSubCommands() {
			return newUnknownCommandError(found, rest[0])
		}
		return err
	}
}

// An exitCode sets the exit status of a command that has already printed its output.
type exitCode int

const (
	exitError   exitCode = 1
	exitRefused exitCode = 2
	exitPending exitCode = 3
)

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// A usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Keys of a command's annotations.
const (
	// repliesInJSON marks a command whose stdout is a verdict, even when it fails.
	repliesInJSON = "replies-in-json"
	// idsListedBy names the command that lists the ids which this one takes.
	idsListedBy = "ids-listed-by"
)

func execute(root *cobra.Command, args []string) (code int) {
	root.SetArgs(args)
	defer func() {
		// An unrecovered panic exits with 2, which callers interpret as a refusal.
		if cause := recover(); cause != nil {
			cmd, _, _ := root.Find(args)
			code = reportFailure(cmd, fmt.Errorf("internal error, please report it: %v", cause))
			root.PrintErr(string(debug.Stack()))
		}
	}()
	cmd, err := root.ExecuteC()
	if code, ok := errors.AsType[exitCode](err); ok || err == nil {
		return int(code)
	}
	return reportFailure(cmd, err)
}

func reportFailure(cmd *cobra.Command, err error) int {
	stderr := cmd.ErrOrStderr()
	fmt.Fprintln(stderr, terminal.DetectStyle(stderr).Red("precedent:"), display.Escape(err.Error()))
	if _, misused := errors.AsType[usageError](err); misused {
		fmt.Fprintf(stderr, "Run '%s --help' for examples.\n", cmd.CommandPath())
	} else if lister := cmd.Annotations[idsListedBy]; lister != "" && errors.Is(err, gate.ErrNotFound) {
		fmt.Fprintf(stderr, "Run 'precedent %s' to see what there is.\n", lister)
	}
	if cmd.Annotations[repliesInJSON] != "" {
		out := newPrinter(cmd.OutOrStdout())
		out.printJSON(errorReply{Reason: "error", Error: err.Error()})
		_ = out.flush() // The cause is on stderr already.
	}
	return int(exitError)
}
