package replay

import (
	"fmt"
	"io"
	"strings"

	"github.com/precedent/precedent/internal/display"
	"github.com/precedent/precedent/internal/terminal"
)

// A Printer writes for a person. It escapes all that came from a history.
type Printer struct {
	out     io.Writer
	style   terminal.Style
	columns int
	text    strings.Builder
}

// NewPrinter returns a printer that fits and colours its text for out.
func NewPrinter(out io.Writer) *Printer {
	columns, _ := terminal.Size(out)
	if columns < 60 {
		columns = 100
	}
	return &Printer{out: out, style: terminal.DetectStyle(out), columns: columns}
}

// PrintQuestion prints a question in full, with the suggested width of each open need.
func (p *Printer) PrintQuestion(q CallSummary) error {
	p.printLine("%s %s", p.style.Bold(display.Escape(q.Tool)), p.style.Dim(fmt.Sprintf("%s: %s, %s", display.Escape(q.String()), q.Reason, q.Verdict)))
	for _, line := range display.EscapeLines(q.Summary) {
		p.printLine("  | %s", line)
	}
	for _, n := range q.Open {
		remembers := "once"
		for _, w := range n.Widths {
			if w.Suggested && w.Capability == n.Capability {
				remembers = "exactly that"
			} else if w.Suggested {
				remembers = w.Text
			}
		}
		p.printLine("  needs to %s %s", display.Escape(n.Text), p.style.Cyan("→ "+display.Escape(remembers)))
	}
	p.printLine("")
	return p.flush()
}

// PrintReport prints the report.
func (p *Printer) PrintReport(r Report) error {
	if r.Calls == 0 {
		p.printLine("There are no tool calls to replay.")
		return p.flush()
	}
	p.printHeadline(r)
	p.printPrompts(r.Prompts)
	p.printSources(r.Sources)
	p.printChart(r.Periods)
	p.printTopQuestions(r.AsksMost)
	p.printRefusals(r)
	p.printCalls("Blocked, though you allowed them", r.Blocked, r.BlockedThoughAllowed-r.invalidThoughAllowed)
	p.printCalls("Invalid, and so denied", r.InvalidCalls, r.Invalid)
	if r.OutOfOrder > 0 {
		p.printLine("\nTime ran backwards at %s. The clock stood still there, so answers may have lasted too long.", display.Pluralize(r.OutOfOrder, "call"))
	}
	return p.flush()
}

func (p *Printer) printHeadline(r Report) {
	span := ""
	if from, to := formatDay(r.From), formatDay(r.To); from != to {
		span = fmt.Sprintf(", from %s to %s", from, to)
	} else if !r.From.IsZero() {
		span = ", on " + from
	}
	p.printLine("Replayed %s%s.\n", display.Pluralize(r.Calls, "call"), span)
	if r.answerable() > 0 {
		p.printLine("%s %s\n", p.style.Bold(fmt.Sprintf("Precedent would have asked %s.", display.Pluralize(r.Asked, "question"))),
			p.style.Green(fmt.Sprintf("Against asking every time, it saved %s of %s (%s).",
				display.FormatInt(r.Saved), display.FormatInt(r.answerable()), formatPercent(r.Saved, r.answerable()))))
	}
	p.printBreakdown(&r.Totals)
}

func (p *Printer) printPrompts(t *Totals) {
	if t == nil {
		return
	}
	p.printHeading("Against the prompts that you were really shown")
	p.printLine("Of %s on record, learning from those alone, Precedent would have saved %s.\n",
		display.Pluralize(t.Calls, "prompt"), p.style.Green(fmt.Sprintf("%s (%s)", display.FormatInt(t.Saved), formatPercent(t.Saved, t.Calls))))
	p.printBreakdown(t)
}

// printBreakdown puts each call in one row.
func (p *Printer) printBreakdown(t *Totals) {
	for _, row := range []struct {
		count int
		label string
	}{
		{t.Asked, "asked you"},
		{t.Saved, "answered from memory, as you would have"},
		{t.ranThoughRefused(), "ran on an earlier yes, though you refused"},
		{t.refusedThoughAllowed, "stopped by an earlier no, though you allowed"},
		{t.rememberedUnanswered, "answered from memory, with no answer of yours on record"},
		{t.CeilingDenied, "stopped by a deny rule"},
		{t.Invalid, "invalid, and so denied"},
		{t.NoNeeds, "needed no permission, such as to-do lists; not counted as saved"},
	} {
		if row.count > 0 {
			p.printLine("  %*s  %s", len(display.FormatInt(t.Calls)), display.FormatInt(row.count), row.label)
		}
	}
}

func (p *Printer) printSources(sources []Source) {
	if len(sources) < 2 {
		return
	}
	p.printHeading("By file")
	const row = "  %9s %9s %9s %6s  %s"
	p.printLine("%s", p.style.Dim(fmt.Sprintf(row, "calls", "asked", "saved", "", "file")))
	for _, s := range sources {
		p.printLine(row, display.FormatInt(s.Calls), display.FormatInt(s.Asked), display.FormatInt(s.Saved),
			formatPercent(s.Saved, s.answerable()), display.Escape(s.Name))
	}
}

func (p *Printer) printChart(periods []Period) {
	if len(periods) < 2 {
		return
	}
	p.printHeading("Share of calls that asked, over time")
	const width = 30
	for _, period := range periods {
		label := period.Day
		if label == "" {
			label = "call " + display.FormatInt(period.FirstCall)
		}
		// Rounding up keeps a single question visible.
		asked := (period.Asked*width + period.Calls - 1) / period.Calls
		p.printLine("  %-12s %s%s %4s  %s", label, p.style.Yellow(strings.Repeat("█", asked)), p.style.Dim(strings.Repeat("·", width-asked)),
			formatPercent(period.Asked, period.Calls), p.style.Dim(display.FormatInt(period.Asked)+" of "+display.FormatInt(period.Calls)))
	}
}

func (p *Printer) printTopQuestions(groups []Group) {
	if len(groups) == 0 {
		return
	}
	p.printHeading("What still asks most")
	width := len(display.FormatInt(groups[0].Questions))
	for _, g := range groups {
		var notes []string
		if g.Varied {
			notes = append(notes, "and others like it")
		}
		if g.Once {
			notes = append(notes, "asks every time")
		}
		note := ""
		if notes != nil {
			note = " (" + strings.Join(notes, "; ") + ")"
		}
		p.printLine("  %*s  %s%s", width, display.FormatInt(g.Questions), p.truncateText(g.Text, width+4+len(note)), p.style.Yellow(note))
		p.printLine("  %*s  %s", width, "", p.style.Dim(p.truncateText(g.Example.Tool+": "+g.Example.Summary, width+4)))
	}
}

func (p *Printer) printRefusals(r Report) {
	ran := r.ranThoughRefused()
	if ran > 0 {
		p.printCalls("Ran on an earlier yes, though you refused them", r.RanThoughRefused, ran)
	} else if r.Refusals > r.NoNeedsThoughRefused {
		p.printLine("\n%s", p.style.Green(fmt.Sprintf("You refused %s that needed permission, and none would have run.",
			display.Pluralize(r.Refusals-r.NoNeedsThoughRefused, "call"))))
	}
	if r.NoNeedsThoughRefused > 0 {
		p.printLine("\nYou also refused %s that needed no permission, such as plans. Precedent does not stop those.",
			display.Pluralize(r.NoNeedsThoughRefused, "call"))
	}
}

func (p *Printer) printCalls(title string, first []CallSummary, total int) {
	if total == 0 {
		return
	}
	p.printHeading(title + ": " + display.FormatInt(total))
	for _, c := range first {
		p.printLine("  %s", p.truncateText(c.Tool+": "+c.Summary, 2))
		p.printLine("    %s", p.style.Dim(display.Escape(c.String())))
	}
	if rest := total - len(first); rest > 0 {
		p.printLine("  and %s more; raise --top to list them", display.FormatInt(rest))
	}
}

func (p *Printer) printHeading(text string) { p.printLine("\n%s", p.style.Bold(text)) }

func (p *Printer) printLine(format string, args ...any) { fmt.Fprintf(&p.text, format+"\n", args...) }

func (p *Printer) flush() error {
	defer p.text.Reset()
	_, err := io.WriteString(p.out, p.text.String())
	return err
}

// truncateText escapes text and truncates it to the columns that remain after usedColumns.
func (p *Printer) truncateText(text string, usedColumns int) string {
	runes := []rune(display.Escape(text))
	if availableColumns := p.columns - usedColumns - 1; len(runes) > availableColumns {
		return string(runes[:availableColumns-1]) + "…"
	}
	return string(runes)
}
