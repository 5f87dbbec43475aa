package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/agent"
	"github.com/precedent/precedent/internal/agent/install"
	"github.com/precedent/precedent/internal/agent/rules"
	"github.com/precedent/precedent/internal/display"
	"github.com/precedent/precedent/internal/redact"
	"github.com/spf13/cobra"
)

// A settingsEdit is one run of install or uninstall.
type settingsEdit struct {
	*printer
	install.HookConfig
	path            string
	project, dryRun bool
}

func settingsCommand(c *cobra.Command, run func(*cobra.Command, *settingsEdit) error) *cobra.Command {
	var e settingsEdit
	c.Args, c.ValidArgs = requireArgCount(1, 1, "an agent: "+strings.Join(agent.ListNames(), " or ")), agent.ListNames()
	c.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if e.HookConfig, err = agent.NewHookConfig(args[0]); err != nil {
			return err
		}
		e.printer, e.path = newPrinter(cmd.OutOrStdout()), e.UserFile()
		if e.project {
			if e.path, err = e.ProjectFile(); err != nil {
				return err
			}
		}
		err = run(cmd, &e)
		return cmp.Or(e.flush(), err)
	}
	c.Flags().BoolVar(&e.project, "project", false, "this project's local settings, in place of your own")
	c.Flags().BoolVar(&e.dryRun, "dry-run", false, "show the change, and make none")
	return c
}

func installCommand() *cobra.Command {
	return settingsCommand(&cobra.Command{
		Use:   "install AGENT",
		Short: "Add Precedent's hook to Claude Code or Codex",
		Long: `Add Precedent's hook to the settings of claude-code or codex, and keep everything else in
them as it is. Run it again after you move this binary.

With a server or a database set in this shell, the hook is set to use it too. The token or the
database's address goes in an owner-only file in the state directory, never in the agent's settings.`,
		Example: `  precedent install claude-code
  precedent install codex --project --dry-run`,
	}, func(cmd *cobra.Command, e *settingsEdit) error {
		change, err := e.Install(e.path)
		if err != nil {
			return err
		}
		if !e.dryRun {
			if err := recreateDeletedStore(cmd); err != nil {
				return err
			}
			state, holder := examineGate(cmd)
			if i := slices.IndexFunc(state, isFault); i >= 0 {
				return fmt.Errorf("nothing was installed, since the hook would block every call: %s", state[i].Detail)
			} else if holder.Role != "" && holder.Role != gate.RoleAgent {
				return fmt.Errorf("nothing was installed: the hook takes an agent's token, and this one is for %s; "+
					"ask for one from 'precedent token create --agent %s --owner PERSON'", describePrincipal(holder), e.Agent)
			}
		}
		if err := e.applyChange(change, "Installed the hook in %s.", "The hook is already in %s."); err != nil {
			return err
		}
		e.printAgentRules()
		if !e.dryRun {
			e.printNextSteps()
		}
		return nil
	})
}

func uninstallCommand() *cobra.Command {
	return settingsCommand(&cobra.Command{
		Use:   "uninstall AGENT",
		Short: "Take the hook out again",
		Long:  "Take Precedent's hook out of the settings of claude-code or codex. What is remembered stays.",
		Example: `  precedent uninstall claude-code
  precedent uninstall codex --project --dry-run`,
	}, func(_ *cobra.Command, e *settingsEdit) error {
		change, err := e.Uninstall(e.path)
		if err != nil {
			return err
		}
		if err := e.applyChange(change, "Took the hook out of %s. What is remembered stays.", "The hook is not in %s."); err != nil {
			return err
		}
		// The other file is no part of this change, so a fault in it is for doctor to report.
		others, _ := e.FindRegistrations()
		for _, r := range others {
			if r.Path != e.path {
				e.line("It is still in %s.", r.Path)
			}
		}
		return nil
	})
}

func (e *settingsEdit) applyChange(change install.Change, done, needless string) error {
	switch {
	case change.IsEmpty():
		e.line(needless, e.path)
	case e.dryRun:
		for _, line := range change.Diff() {
			e.line("%s", redact.Text(strings.ReplaceAll(line, "\t", "    ")))
		}
		e.line("%s", e.yellow(dryRunDone))
	default:
		if err := change.Apply(); err != nil {
			return err
		}
		e.line(done, e.path)
	}
	return nil
}

// maxRulesDisplayed bounds the narrow rules. Every wide one is shown.
const maxRulesDisplayed = 10

func (e *settingsEdit) printAgentRules() {
	settings, err := agent.LoadRules(e.Agent, e.Home, e.Cwd)
	if err != nil {
		e.line("\n%s %s", e.yellow("The agent's own rules could not all be read:"), err)
	}
	allowRules := slices.DeleteFunc(settings.Rules, func(r rules.Rule) bool { return r.List != rules.Allow })
	if len(allowRules) == 0 {
		return
	}
	e.line("\n%s has %s of its own. What they allow runs without a prompt, "+
		"unless you refused it or the ceiling restricts it.", e.Agent, display.Pluralize(len(allowRules), "allow rule"))
	narrow := 0
	for _, r := range allowRules {
		if why, wide := r.Wide(); wide {
			e.line("  %s %s %s  %s", e.yellow("wide"), redact.Text(r.Text), why, e.dim("in "+r.File))
			continue
		}
		narrow++
		if narrow <= maxRulesDisplayed {
			e.line("       %s", redact.Text(r.Text))
		}
	}
	if narrow > maxRulesDisplayed {
		e.line("       and %s more", narrow-maxRulesDisplayed)
	}
	e.line("None of them becomes a precedent.")
	if narrow < len(allowRules) {
		e.line("A wide rule allows far more than one call: remove it, and Precedent asks and remembers instead.")
	}
}

func (e *settingsEdit) printNextSteps() {
	e.line("")
	// This file was just read, and a fault in the other is for doctor to report.
	registrations, _ := e.FindRegistrations()
	for _, r := range registrations {
		if r.Path != e.path {
			e.line("%s It is also in %s. Keep one, or a call may be checked twice.", e.yellow("Note:"), r.Path)
			continue
		}
		for _, obstacle := range e.FindObstacles(r) {
			e.line("%s %s.\n      %s", e.yellow("Next:"), obstacle.Detail, obstacle.Fix)
		}
	}
	if url := e.Connection.URL; url != "" {
		e.line("The hook asks %s. A Yes at the agent's prompt runs a call once; remember answers in the inbox.", url)
	}
	if e.project {
		e.line("The file names paths on this machine, so keep it out of version control.")
	}
	e.line("Restart %s and work as usual. To verify the installation: %s", e.Agent, e.cyan("precedent doctor"))
}
