package cli

import (
	"cmp"
	"fmt"

	"github.com/precedent/precedent/gate"
)

// printQuestion prints a question in full, without truncation.
func (p *printer) printQuestion(q gate.Question) {
	asks := q.Agent + " asks to use " + q.Tool
	switch {
	case q.Tool == gate.EscalationTool:
		asks = q.Agent + " asks outright"
	case q.Origin == gate.OriginSuggestion:
		asks = "Precedent suggests one wider yes for " + q.Agent + ". No call is waiting."
	}
	p.printHanging(p.cyan(q.ID+"  "), len(q.ID+"  "), formatLocalTime(q.AskedAt)+"  "+asks)
	p.printHanging("  in ", len("  in "), q.Purpose)
	if q.Cwd != "" && q.Cwd != q.Purpose {
		p.printHanging("  from ", len("  from "), q.Cwd)
	}
	p.printQuoted(q.Summary)
	p.printNeeds(q.Needs, false)
	if q.Origin == gate.OriginSuggestion && q.State == gate.StateOpen {
		p.line("  To decline it, cancel it. A remembered no would refuse everything in this width.")
	}
}

// printNeeds prints each need, and the widths of open needs. With literals it prints all widths and capability literals.
func (p *printer) printNeeds(needs []gate.Need, literals bool) {
	for _, n := range needs {
		lead := fmt.Sprintf("  Need %d: ", n.Number)
		if n.Open {
			p.printHanging(p.yellow(lead), len(lead), n.Text)
		} else {
			p.printHanging(p.dim(lead), len(lead), n.Text+" (allowed by "+cmp.Or(n.CoveredBy, "an answer that has since ended")+")")
		}
		if n.RefusedIn != "" {
			p.line("    %s", p.red("This overlaps what was refused in "+n.RefusedIn+"."))
		}
		switch {
		case n.Rule != "":
			p.line("    %s", p.yellow(fmt.Sprintf("The ceiling rule %q applies, so no remembered yes can allow this.", n.Rule)))
			if literals {
				p.printHanging("    ", len("    "), "["+n.Capability+"]")
			}
		case n.Open || literals:
			p.printWidths(n, literals)
		}
	}
}

func (p *printer) printWidths(n gate.Need, literals bool) {
	nameColumns := len("once")
	for _, w := range n.Widths {
		nameColumns = max(nameColumns, len(w.Name))
	}
	widthIndex := func(suggested bool, number, name, text string) {
		label := fmt.Sprintf("%s %-*s  ", number, nameColumns, name)
		lead := formatStyled("      %s", p.cyan(label))
		if suggested {
			lead = formatStyled("    %s", p.green("> "+label))
			text += " (suggested)"
		}
		p.printHanging(lead, len("    > ")+len(label), text)
	}
	if n.Once {
		widthIndex(true, " ", "once", "this call alone, with nothing remembered")
	}
	for i, w := range n.Widths {
		if i == 0 && w.Text == n.Text {
			w.Text = "exactly this"
		}
		if literals {
			w.Text += "  [" + w.Capability + "]"
		}
		widthIndex(w.Suggested, fmt.Sprint(i+1), w.Name, w.Text)
	}
}
