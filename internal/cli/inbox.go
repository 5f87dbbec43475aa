package cli

import (
	"iter"
	"slices"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/display"
	"github.com/precedent/precedent/internal/terminal"
	"github.com/spf13/cobra"
)

func newInboxCommand() *cobra.Command {
	var filters filterFlags
	var refused, listOnly bool
	c := &cobra.Command{
		Use:   "inbox",
		Short: "Show open questions, and answer them with one key each",
		Long: `Show the questions that agents are waiting on, each with the widths at which an approval can be
remembered. On a terminal, answer each with one key:

  y    yes, at the suggested width      n    no, remembered
  1-9  yes, at that width               x    not now: refuse this call alone
  w    yes, picking a width per need    s    skip
  o    yes, once                        q    quit

Enter, Ctrl-C and anything typed before the prompt are never an answer.`,
		Example: `  precedent inbox
  precedent inbox --project . --list
  precedent inbox --refused    # what was refused without asking you`,
		Args: requireNoArgs(),
		RunE: withGate(func(in *invocation) error {
			filter, err := filters.resolve(in)
			if err != nil {
				return err
			}
			state := gate.StateOpen
			if refused {
				state = gate.StateAutoRefused
			}
			switch stdin := getTerminalStdin(in.cmd); {
			case in.asJSON:
				return listing[gate.Question]{}.print(in, in.listQuestions(state, filter))
			case refused:
				return in.printQuestions(state, filter, "Nothing was refused automatically.",
					"Overturn one with 'precedent approve ID', or see the reason with 'precedent why ID'.")
			case stdin != nil && !listOnly && terminal.IsTerminal(in.cmd.OutOrStdout()):
				err = in.runInteractiveInbox(stdin, filter)
			default:
				err = in.printQuestions(state, filter, noQuestions,
					"Answer with 'precedent approve ID' (the suggested widths; or --width, --once) or 'precedent deny ID'.")
			}
			if err != nil {
				return err
			}
			return in.printRefusalHint(filter)
		}),
	}
	filters.addTo(c)
	c.Flags().BoolVar(&refused, "refused", false, "show the calls that were refused automatically")
	c.Flags().BoolVar(&listOnly, "list", false, "only print the questions, even on a terminal")
	return withJSONFlag(c)
}

const noQuestions = "No questions are waiting."

func (in *invocation) listQuestions(state gate.QuestionState, f gate.Filter) iter.Seq2[gate.Question, error] {
	return paginate(f, func(page gate.Filter) ([]gate.Question, error) { return in.gate.Questions(in.ctx, state, page) },
		func(q gate.Question) string { return q.ID })
}

func (in *invocation) printQuestions(state gate.QuestionState, f gate.Filter, empty, nextStep string) error {
	closingMessage := empty
	for q, err := range in.listQuestions(state, f) {
		if err != nil {
			return err
		}
		in.printQuestion(q)
		in.line("")
		closingMessage = nextStep
	}
	in.line("%s", closingMessage)
	return nil
}

func (in *invocation) printRefusalHint(f gate.Filter) error {
	const counted = 20
	f.Limit = counted + 1
	refused, err := in.gate.Questions(in.ctx, gate.StateAutoRefused, f)
	if len(refused) > 0 {
		count := display.Pluralize(min(len(refused), counted), "call")
		if len(refused) > counted {
			count = "more than " + count
		}
		in.line("%s See %s.", in.yellow("Refused automatically: "+count+"."), in.cyan("precedent inbox --refused"))
	}
	return err
}

func filterOpenNeeds(q gate.Question) []gate.Need {
	return slices.DeleteFunc(slices.Clone(q.Needs), func(n gate.Need) bool { return !n.Open })
}
