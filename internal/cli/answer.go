package cli

import (
	"strings"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/display"
	"github.com/precedent/precedent/kernel"
	"github.com/spf13/cobra"
)

func newApproveCommand() *cobra.Command {
	var choice gate.Choice
	var uses positiveFlag
	c := newQuestionCommand(&cobra.Command{
		Use:   "approve ID",
		Short: "Approve a question",
		Long: `Approve a question. The call that asked may then run once, and the approval is remembered at
the suggested width, for that agent and project. 'precedent inbox' shows the widths.

Approving an automatic refusal overrides it.`,
		Example: `  precedent approve q7                       # the suggested answer
  precedent approve q7 --once                # this call, and remember nothing
  precedent approve q7 --width exact --for 2h
  precedent approve q7 --width 1,3           # a width for each open need
  precedent approve q7 --only 'read:project/docs/**'`,
		RunE: withGate(func(in *invocation) error {
			choice.Uses = uses.orNil()
			answered, err := in.gate.Approve(in.ctx, in.args[0], getActor(), choice)
			return printResult(in, answered, err, in.printAnswered)
		}),
	})
	addChoiceFlags(c, &choice)
	c.Flags().Var(&uses, "uses", "let at most N later calls cite this answer")
	c.Flags().StringArrayVar(&choice.Only, "only", nil, "approve only this `PART`: a need's number, or a capability inside a need (repeatable)")
	return c
}

func newDenyCommand() *cobra.Command {
	var choice gate.Choice
	c := newQuestionCommand(&cobra.Command{
		Use:   "deny ID",
		Short: "Deny a question",
		Long:  `Deny a question. What was asked is then refused for all your agents in that project.`,
		Example: `  precedent deny q7 --reason "use the staging database"
  precedent deny q7 --once           # not now, and remember nothing
  precedent deny q7 --width 2        # refuse more than was asked`,
		RunE: withGate(func(in *invocation) error {
			answered, err := in.gate.Deny(in.ctx, in.args[0], getActor(), choice)
			return printResult(in, answered, err, in.printAnswered)
		}),
	})
	addChoiceFlags(c, &choice)
	return c
}

func newCancelCommand() *cobra.Command {
	type cancelled struct {
		ID    string             `json:"id"`
		State gate.QuestionState `json:"state"`
	}
	return newQuestionCommand(&cobra.Command{
		Use:     "cancel ID",
		Short:   "Withdraw a question without answering it",
		Long:    "Withdraw a question. This neither approves nor refuses it: if the call comes again, you are asked again.",
		Example: "  precedent cancel q7",
		RunE: withGate(func(in *invocation) error {
			err := in.gate.Cancel(in.ctx, in.args[0], getActor())
			return printResult(in, cancelled{in.args[0], gate.StateCancelled}, err, func(c cancelled) {
				in.line("Cancelled %s. Nothing is remembered.", in.cyan(c.ID))
			})
		}),
	})
}

// newQuestionCommand adds validation and completion for a question ID argument.
func newQuestionCommand(c *cobra.Command) *cobra.Command {
	c.Args = requireArgCount(1, 1, "the id of one question, such as q7; 'precedent inbox' lists them")
	c.Annotations = map[string]string{idsListedBy: "inbox"}
	c.ValidArgsFunction = completeFirst(listQuestionIDs)
	return withJSONFlag(c)
}

func addChoiceFlags(c *cobra.Command, choice *gate.Choice) {
	c.Flags().BoolVar(&choice.Once, "once", false, "answer this call alone, and remember nothing")
	c.Flags().StringVar(&choice.Width, "width", "", "the `WIDTH` to remember, by name or number; with commas, one for each open need")
	c.Flags().Var(durationFlag{&choice.For}, "for", "how long to remember, such as 12h or 2w (default: remember_for in the config, or 30d)")
	c.Flags().StringVar(&choice.Reason, "reason", "", "`TEXT` to keep with the answer; the agent is told it with a refusal")
	completeFlag(c, "width", listWidthNames)
}

// printAnswered prints the effect of an answer and the command that reverts it.
func (p *printer) printAnswered(a gate.Answered) {
	switch id := p.cyan(a.ID); {
	case a.Outcome == kernel.Refused:
		p.line("%s %s.", p.red("Refused"), id)
	case a.Kind == gate.Part:
		p.line("%s of %s. The call as it was asked will not run.", p.yellow("Approved part"), id)
	case a.Tool == gate.SuggestionTool:
		p.line("%s the suggestion %s.", p.green("Approved"), id)
	default:
		p.line("%s %s. The call will run when %s sends it again.", p.green("Approved"), id, a.Agent)
	}
	p.printRemembered(a.Answer)
	if len(a.Covered) > 0 {
		p.line("That also settles %s.", p.cyan(strings.Join(a.Covered, ", ")))
	}
	if a.Kind != gate.Once || a.Outcome == kernel.Approved {
		p.line("Take it back with: %s", p.cyan("precedent forget "+a.ID))
	}
}

// printRemembered prints the capabilities and expiry of an answer.
func (p *printer) printRemembered(a gate.Answer) {
	if a.Kind == gate.Once {
		p.line("Nothing is remembered.")
		return
	}
	capped := ""
	if a.MaxUses > 0 {
		capped = ", for at most " + display.Pluralize(a.MaxUses, "later call")
	}
	p.line("Remembered until %s%s, in %s:", p.bold(formatLocalTime(a.ExpiresAt)), capped, a.Purpose)
	p.printAnswerWidths(a)
}

func (p *printer) printAnswerWidths(a gate.Answer) {
	switch {
	case len(a.Widths) == 0:
	case a.Outcome == kernel.Approved:
		p.line("  %s may", a.Agent)
	case len(a.Widths) == 1:
		p.line("  no agent may")
	default:
		p.line("  no agent may do all of these in one call")
	}
	for _, w := range a.Widths {
		if w.Superseded {
			w.Text += " (replaced by a later answer)"
		}
		p.printPermission(w.Permission)
	}
}

func (p *printer) printPermission(w gate.Permission) {
	p.printHanging("    - ", len("    - "), w.Text+"  ["+w.Capability+"]")
}
