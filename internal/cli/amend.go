package cli

import (
	"slices"

	"github.com/precedent/precedent/gate"
	"github.com/spf13/cobra"
)

func newNarrowCommand() *cobra.Command {
	var width string
	c := &cobra.Command{
		Use:   "narrow ID --width WIDTH",
		Short: "Reduce the width of a remembered approval",
		Long: `Replace an approval's width with a smaller one from 'precedent why ID'. The approval keeps
its expiry and uses. Narrowing never widens an answer: that takes a new question.`,
		Example: `  precedent narrow q7 --width exact
  precedent narrow q7 --width 2,once    # a width for each need; once drops a need`,
		Args:              requireArgCount(1, 1, "the id of one answer, such as q7; 'precedent list' shows them"),
		Annotations:       map[string]string{idsListedBy: "list"},
		ValidArgsFunction: completeFirst(listAnswerIDs),
		RunE: withGate(func(in *invocation) error {
			if width == "" {
				return usagef("say how much to keep, with --width; 'precedent why ID' shows the widths")
			}
			answer, err := in.gate.Narrow(in.ctx, in.args[0], getActor(), width)
			return printResult(in, answer, err, func(a gate.Answer) {
				in.line("Narrowed %s.", in.cyan(a.ID))
				a.Widths = slices.DeleteFunc(a.Widths, func(w gate.RememberedWidth) bool { return w.Superseded })
				in.printRemembered(a)
			})
		}),
	}
	c.Flags().StringVar(&width, "width", "", "the `WIDTH` to keep, by name or number; with commas, one for each need")
	completeFlag(c, "width", listWidthNames)
	return withJSONFlag(c)
}

func newRenewCommand() *cobra.Command {
	var lifetime gate.Duration
	c := &cobra.Command{
		Use:   "renew ID",
		Short: "Extend a remembered answer",
		Long: `Extend a remembered answer, counting from now, even if it has expired. Renewing never
shortens an answer, widens it or gives it more uses.`,
		Example: `  precedent renew q7
  precedent renew q7 --for 12w`,
		Args:              requireArgCount(1, 1, "the id of one answer, such as q7; 'precedent list' shows them"),
		Annotations:       map[string]string{idsListedBy: "list --all"},
		ValidArgsFunction: completeFirst(listAnswerIDs),
		RunE: withGate(func(in *invocation) error {
			answer, err := in.gate.Renew(in.ctx, in.args[0], getActor(), lifetime)
			return printResult(in, answer, err, func(a gate.Answer) {
				in.line("Renewed %s.", in.cyan(a.ID))
				in.printRemembered(a)
			})
		}),
	}
	c.Flags().Var(durationFlag{&lifetime}, "for", "how long from now (default: remember_for in the config, or 30d)")
	return withJSONFlag(c)
}
