package cli

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/agent"
	"github.com/precedent/precedent/internal/agent/claude"
	"github.com/precedent/precedent/internal/display"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall"
	"github.com/spf13/cobra"
)

const (
	dryRunUsage = "say what would happen, and change nothing"
	dryRunDone  = "This was a dry run: nothing changed."
)

func newForgetCommand() *cobra.Command {
	var which gate.Forgetting
	c := &cobra.Command{
		Use:   "forget {ID | --last | --by PERSON}",
		Short: "Revoke an answer",
		Long: `Revoke an answer or a standing grant, with every automatic decision that cites it.
It says so if something else still allows the call.`,
		Example: `  precedent forget q7
  precedent forget --last
  precedent forget --by sam --dry-run    # every answer and grant of sam's`,
		Args:              requireArgCount(0, 1, "one id"),
		Annotations:       map[string]string{idsListedBy: "list"},
		ValidArgsFunction: completeFirst(listAnswerIDs, listGrantIDs),
		RunE: withGate(func(in *invocation) error {
			if len(in.args) == 1 {
				which.ID = in.args[0]
			}
			if which.ID == "" && !which.Last && which.Person == "" {
				return usagef("say what to forget: an id from 'precedent list', --last or --by PERSON")
			}
			if which.Last {
				if err := in.importPromptAnswers(which.DryRun); err != nil {
					return err
				}
			}
			return in.forget(which)
		}),
	}
	c.Flags().BoolVar(&which.Last, "last", false, "the newest answer that is not yet forgotten")
	c.Flags().StringVar(&which.Person, "by", "", "every answer and grant that this `PERSON` gave")
	c.Flags().BoolVar(&which.DryRun, "dry-run", false, dryRunUsage)
	return withJSONFlag(c)
}

// A revocationResult is the JSON of forget and revoke.
type revocationResult struct {
	gate.Revoked
	DryRun bool `json:"dryRun,omitzero"`
}

func (in *invocation) forget(which gate.Forgetting) error {
	revoked, err := in.gate.Forget(in.ctx, getActor(), which)
	return printResult(in, revocationResult{revoked, which.DryRun}, err, func(r revocationResult) {
		for _, a := range r.Answers {
			in.printForgotten(a, r)
		}
		if r.Grants > 0 {
			in.line("%s %s, counting any that were delegated.", r.selectMessage("Revoked", "Would revoke"), display.Pluralize(r.Grants, "standing grant"))
		}
		if len(r.Answers) > 0 {
			in.printRevokedDecisions(r)
		}
		in.printDryRunNote(r)
	})
}

func (r revocationResult) selectMessage(done, dryRunMessage string) string {
	if r.DryRun {
		return dryRunMessage
	}
	return done
}

func (in *invocation) printForgotten(a gate.Answer, r revocationResult) {
	in.line("%s %s's %s to %s, in %s:", r.selectMessage("Forgot", "Would forget"), a.Person, describeAnswer(a), in.cyan(a.ID), a.Purpose)
	in.printQuoted(a.Summary)
	in.printAnswerWidths(a)
	if other, still := r.StillAllowed[a.ID]; still {
		in.line("  %s %s", in.yellow(r.selectMessage("The call is still allowed.", "The call would still be allowed.")), other)
	} else if a.Outcome == kernel.Approved {
		in.reportAgentRules(a)
	}
}

// reportAgentRules warns if the agent's own rules still allow a forgotten call.
func (in *invocation) reportAgentRules(a gate.Answer) {
	if !slices.Contains(agent.ListNames(), a.Agent) {
		in.line("  Nothing else allows that call.")
		return
	}
	if in.matchesAgentRule(a) {
		in.line("  %s Remove the rule from its settings, or refuse the call.", in.yellow("An allow rule of "+a.Agent+" still matches the call."))
		return
	}
	in.line("  Nothing else allows that call in Precedent. The permission mode, sandbox or rules of %s may still run it.", a.Agent)
}

// matchesAgentRule reports whether the agent's allow rules on this machine cover the shell command of a.
func (in *invocation) matchesAgentRule(a gate.Answer) bool {
	question, questionErr := in.gate.Question(in.ctx, a.ID)
	home, homeErr := os.UserHomeDir()
	input, inputErr := json.Marshal(map[string]string{"command": a.Summary})
	if cmp.Or(questionErr, homeErr, inputErr) != nil {
		return false
	}
	// The rules of the readable files still count.
	settings, _ := agent.LoadRules(a.Agent, home, question.Cwd)
	call := toolcall.Call{Tool: a.Tool, Input: input}
	return !settings.Restricts(call) && settings.Allows(call, func(string) bool { return false })
}

// importPromptAnswers records the answers given at Claude Code's prompt, so that --last means the newest of all.
// It fails while one is unknown, because Claude Code writes an answer only when the call ends.
func (in *invocation) importPromptAnswers(dryRun bool) error {
	options := hookOptions([]string{claude.Name})
	if options.Err != nil || options.InboxRemembers {
		return options.Err
	}
	if !dryRun {
		if err := claude.ImportPromptAnswers(in.ctx, options, in.gate); err != nil {
			return err
		}
	}
	for _, id := range claude.ListPromptedQuestions(options.StateDir) {
		if question, err := in.gate.Question(in.ctx, id); err == nil && question.State == gate.StateOpen {
			return fmt.Errorf("nothing was forgotten: the answer to %[1]s at Claude Code's prompt is not recorded yet, and may be the last. "+
				"Run 'precedent deny %[1]s --once' to discard it, or name an id from 'precedent list'", id)
		}
	}
	return nil
}

func (p *printer) printRevokedDecisions(r revocationResult) {
	p.line("%s %s.", r.selectMessage("Revoked", "Would revoke"), display.Pluralize(r.Decisions, "automatic decision"))
	if r.CallsRun > 0 {
		p.line("That does not undo the %s that already ran:", display.Pluralize(r.CallsRun, "call"))
		for _, e := range r.Calls {
			p.line("  %s  %s  %s  %s", p.cyan(e.ID), formatLocalTime(e.At), e.Agent, summarizeCall(e.Tool, e.Summary))
		}
		if more := r.CallsRun - len(r.Calls); more > 0 {
			p.line("  and %s more; see %s", more, p.cyan("precedent audit --auto"))
		}
	}
	if len(r.Reopened) > 0 {
		p.line("%s the inbox: %s.", r.selectMessage("Back in", "Would go back to"), p.cyan(strings.Join(r.Reopened, ", ")))
	}
}

func (p *printer) printDryRunNote(r revocationResult) {
	if r.DryRun {
		p.line(dryRunDone)
	}
}

func describeAnswer(a gate.Answer) string {
	word := "yes"
	if a.Outcome == kernel.Refused {
		word = "no"
	}
	switch a.Kind {
	case gate.Once:
		return "one-off " + word
	case gate.Part:
		return "partial " + word
	}
	return word
}
