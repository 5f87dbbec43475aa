package cli

import (
	"bufio"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/precedent/precedent/internal/display"
	"github.com/precedent/precedent/internal/terminal"
)

// A printer escapes every value that it prints, so that no command has to know which came from an agent.
type printer struct {
	out   *bufio.Writer
	style terminal.Style
	// columns is zero if the output is not a terminal.
	columns int
	// lines counts what was printed.
	lines int
	err   error
}

func newPrinter(w io.Writer) *printer {
	p := &printer{out: bufio.NewWriterSize(w, 32<<10), style: terminal.DetectStyle(w)}
	p.columns, _ = terminal.Size(w)
	return p
}

// styled is text that is already escaped, and may be coloured.
type styled string

func (p *printer) bold(text string) styled   { return styled(p.style.Bold(display.Escape(text))) }
func (p *printer) dim(text string) styled    { return styled(p.style.Dim(display.Escape(text))) }
func (p *printer) red(text string) styled    { return styled(p.style.Red(display.Escape(text))) }
func (p *printer) green(text string) styled  { return styled(p.style.Green(display.Escape(text))) }
func (p *printer) yellow(text string) styled { return styled(p.style.Yellow(display.Escape(text))) }
func (p *printer) cyan(text string) styled   { return styled(p.style.Cyan(display.Escape(text))) }

// formatStyled formats like Sprintf, and %s suits any value. The format must be our own text.
func formatStyled(format string, values ...any) styled {
	escaped := slices.Clone(values)
	for i, v := range values {
		if _, safe := v.(styled); !safe {
			escaped[i] = untrusted{v}
		}
	}
	return styled(fmt.Sprintf(format, escaped...))
}

// An untrusted value is escaped once it is formatted.
type untrusted struct{ value any }

func (u untrusted) Format(f fmt.State, verb rune) {
	if verb == 's' {
		verb = 'v'
	}
	fmt.Fprint(f, display.Escape(fmt.Sprintf(fmt.FormatString(f, verb), u.value)))
}

// line prints what [compose] makes.
func (p *printer) line(format string, values ...any) { p.write(formatStyled(format, values...) + "\n") }

func (p *printer) write(text styled) {
	_, err := p.out.WriteString(string(text))
	p.lines, p.err = p.lines+strings.Count(string(text), "\n"), cmp.Or(p.err, err)
}

// printQuoted prints an agent's text in full with a "│" prefix. It wraps the text itself, so that
// padding cannot move part of it to column 0, where it would look like Precedent's output.
func (p *printer) printQuoted(text string) {
	const margin = len("  | ")
	for _, line := range display.EscapeLines(text) {
		bar := "│"
		for _, piece := range display.Wrap(line, p.columns-margin) {
			p.line("  %s %s", p.dim(bar), p.bold(piece))
			bar = "┆"
		}
	}
}

// printHanging prints a prefix and then untrusted text, wrapped with a hanging indent.
func (p *printer) printHanging(lead styled, indent int, text string) {
	for _, piece := range display.Wrap(display.Escape(text), p.columns-indent) {
		p.line("%s%s", lead, piece)
		lead = styled(strings.Repeat(" ", indent))
	}
}

// printJSON prints a value as one line of JSON.
func (p *printer) printJSON(value any) {
	data, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	p.err = cmp.Or(p.err, err)
	if err == nil {
		p.write(styled(append(display.EscapeJSON(data), '\n')))
	}
}

// flush writes buffered output and returns the first write error.
func (p *printer) flush() error {
	p.err = cmp.Or(p.err, p.out.Flush())
	return p.err
}

func formatLocalTime(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }
