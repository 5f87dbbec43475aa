package cli

import (
	"slices"
	"strings"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/agent"
	"github.com/precedent/precedent/internal/agent/install"
	"github.com/spf13/cobra"
)

func doctorCommand() *cobra.Command {
	return withJSONFlag(&cobra.Command{
		Use:   "doctor [AGENT]",
		Short: "Prove that the hooks work",
		Long: `Check the store or server, the config and the settings of each agent with the hook. Then run the registered hook on
a harmless call and on one that it must refuse, and say what the agent cannot enforce.
It leaves no question or precedent behind, and exits with 1 on a fault.`,
		Example: `  precedent doctor
  precedent doctor codex --json`,
		Args:      requireArgCount(0, 1, "at most one agent"),
		ValidArgs: agent.ListNames(),
		RunE: func(cmd *cobra.Command, args []string) error {
			configs, err := listHookConfigs(args)
			if err != nil {
				return err
			}
			findings, holder := examineGate(cmd)
			for _, w := range configs {
				findings = append(findings, w.Examine(cmd.Context())...)
			}
			// Only an agent's token is meant for a hook.
			if len(configs) == 0 && (holder.Role == "" || holder.Role == gate.RoleAgent) {
				findings = append(findings, install.Finding{
					Check: "agents", Result: install.Fault, Detail: "no agent has the hook", Fix: installHint,
				})
			}
			asJSON, _ := cmd.Flags().GetBool(jsonFlag)
			return newPrinter(cmd.OutOrStdout()).findings(findings, asJSON)
		},
	})
}

const installHint = "precedent install claude-code, or precedent install codex"

// listHookConfigs returns the named agent's, or else those that have the hook or cannot be read.
func listHookConfigs(named []string) (configs []install.HookConfig, err error) {
	agents := named
	if len(named) == 0 {
		agents = agent.ListNames()
	}
	for _, name := range agents {
		w, err := agent.NewHookConfig(name)
		if err != nil {
			return nil, err
		}
		if found, err := w.FindRegistrations(); len(named)+len(found) > 0 || err != nil {
			configs = append(configs, w)
		}
	}
	return configs, nil
}

// examineGate also returns whose token is in use, if a server took one.
func examineGate(cmd *cobra.Command) (found []install.Finding, holder gate.Token) {
	newFinding := func(check, detail string, err error) install.Finding {
		if err != nil {
			return install.Finding{Check: check, Result: install.Fault, Detail: err.Error()}
		}
		return install.Finding{Check: check, Result: install.OK, Detail: detail}
	}
	t, err := resolveTarget(cmd)
	check, detail := "store", "it opens"
	if t.isServer() || t.Token != "" {
		check = "server"
	}
	var g backend
	if err == nil {
		g, err = t.open(cmd.Context())
	}
	if err != nil {
		return []install.Finding{newFinding(check, "", err)}, holder
	}
	defer g.Close()
	paused, err := g.Paused(cmd.Context())
	if err == nil && t.isServer() {
		holder, err = g.Whoami(cmd.Context())
		detail = describeServer(t.URL, holder)
	}
	_, configErr := g.Config()
	if configErr != nil && !t.isServer() {
		err = nil // The store opened, and the gate reads nothing from it under a bad config.
	}
	found = []install.Finding{newFinding(check, detail, err), newFinding("config", "it is valid", configErr)}
	if paused {
		found = append(found, install.Finding{
			Check: "paused", Result: install.Warning, Detail: "automatic approvals are stopped", Fix: "precedent resume",
		})
	}
	return found, holder
}

func (p *printer) findings(findings []install.Finding, asJSON bool) error {
	colours := map[install.Result]func(string) styled{install.OK: p.green, install.Warning: p.yellow, install.Fault: p.red, install.Limit: p.dim}
	const resultWidth, checkWidth = 9, 10
	for i, f := range findings {
		if asJSON {
			p.printJSON(f)
			continue
		}
		if i > 0 && f.Agent != findings[i-1].Agent {
			p.line("\n%s", p.bold(f.Agent))
		}
		check := f.Check
		if f.Result == install.Limit {
			check = ""
		}
		lead := formatStyled("%s%s", colours[f.Result](padRight(string(f.Result), resultWidth)), padRight(check, checkWidth))
		p.printHanging(lead, resultWidth+checkWidth, f.Detail)
		if f.Fix != "" {
			p.printHanging(styled(padRight("", resultWidth)+padRight("fix:", checkWidth)), resultWidth+checkWidth, f.Fix)
		}
	}
	if err := p.flush(); err != nil || !slices.ContainsFunc(findings, isFault) {
		return err
	}
	return exitError
}

func isFault(f install.Finding) bool { return f.Result == install.Fault }

func padRight(text string, width int) string {
	return text + strings.Repeat(" ", max(width-len(text), 0))
}
