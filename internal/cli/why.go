package cli

import (
	"strings"

	"github.com/precedent/precedent/gate"
	"github.com/spf13/cobra"
)

func newWhyCommand() *cobra.Command {
	return withJSONFlag(&cobra.Command{
		Use:   "why ID",
		Short: "Trace an answer back to its person, matcher and rule",
		Long: `Trace an id back to the people behind it. It takes the id of a question (q7), an answer (a8),
a grant (g4) or an audit event (e12), such as the "id" that check prints.`,
		Example: `  precedent why e12
  precedent why q7 --json`,
		Args:              requireArgCount(1, 1, "one id, such as q7 or e12; 'precedent audit' shows them"),
		Annotations:       map[string]string{idsListedBy: "audit"},
		ValidArgsFunction: completeFirst(listCallIDs, listQuestionIDs, listAnswerIDs, listGrantIDs),
		RunE: withGate(func(in *invocation) error {
			trace, err := in.gate.Why(in.ctx, in.args[0])
			return printResult(in, trace, err, in.printTrace)
		}),
	})
}

func (p *printer) printTrace(t gate.Trace) {
	if e := t.Event; e != nil {
		p.line("%s  %s  %s", p.cyan(e.ID), p.bold(string(e.Type)), p.dim(formatLocalTime(e.At)))
		if e.Agent != "" && e.Purpose != "" {
			p.line("  %s in %s", e.Agent, e.Purpose)
		}
		p.printHanging("  ", len("  "), describeEvent(*e))
		if e.Summary != "" && t.Question == nil {
			p.printQuoted(e.Summary)
		}
	}
	if q := t.Question; q != nil {
		p.printQuestion(*q)
		if t.Answer == nil {
			p.line("No person has answered it. It is %s.", describeState(q.State))
		}
	}
	if t.Answer != nil {
		p.printHumanDecision(*t.Answer)
	}
	for _, d := range t.Decisions {
		p.printAutomaticDecision(d)
	}
	for _, g := range t.Grants {
		p.printGrant(g)
	}
}

func (p *printer) printAutomaticDecision(d gate.Decision) {
	verb := p.red("refused")
	if d.Allowed {
		verb = p.green("allowed")
	} else if len(d.Granted) > 0 {
		verb = p.yellow("granted only part of")
	}
	p.line("\nThe matcher %s %s it, on %s evidence (%s)", p.bold(formatMatcherID(d.Matcher, d.Version)), verb, d.Match, p.cyan(d.ID))
	if len(d.Capabilities) > 0 {
		p.printHanging("  For: ", len("  For: "), strings.Join(d.Capabilities, " "))
	}
	if len(d.Granted) > 0 {
		p.printHanging("  Granted: ", len("  Granted: "), strings.Join(d.Granted, " "))
	}
	p.line("  Under %s", d.Rule)
	if !d.RevokedAt.IsZero() {
		p.line("  %s", p.yellow("That decision was revoked on "+formatLocalTime(d.RevokedAt)+"."))
	}
	for _, a := range d.Cited {
		p.line("It cited the answer to this:")
		p.printQuoted(a.Summary)
		p.printHumanDecision(a)
	}
}

func (p *printer) printHumanDecision(a gate.Answer) {
	p.line("%s gave a %s to %s on %s, through %s. It is %s.",
		p.bold(a.Person), describeAnswer(a), p.cyan(a.ID), formatLocalTime(a.DecidedAt), a.Channel, describeState(a.State))
	if a.Reason != "" {
		p.line("Their reason: %s", a.Reason)
	}
	if a.State == gate.Live {
		p.printRemembered(a)
	} else {
		p.printAnswerWidths(a)
	}
}
