package replay

import (
	"fmt"
	"io"
	"time"

	"github.com/precedent/precedent/internal/display"
	"github.com/precedent/precedent/internal/terminal"
)

const redrawInterval = 100 * time.Millisecond

// Progress is one line that is redrawn as a replay goes. It writes only to a terminal.
type Progress struct {
	out            io.Writer
	enabled, drawn bool
	last           time.Time
}

// NewProgress returns a line that first shows after a moment, so that a short replay has none.
func NewProgress(out io.Writer) *Progress {
	return &Progress{out: out, enabled: terminal.IsTerminal(out), last: time.Now()}
}

// Show redraws the line now and then. share is 0 where the end is not known.
func (p *Progress) Show(t Totals, share float64) {
	if !p.enabled || time.Since(p.last) < redrawInterval {
		return
	}
	done := ""
	if share > 0 {
		done = fmt.Sprintf(" %d%%", int(share*100))
	}
	fmt.Fprintf(p.out, "\r\x1b[KReplaying%s: %s, %s asked", done, display.Pluralize(t.Calls, "call"), display.FormatInt(t.Asked))
	p.drawn, p.last = true, time.Now()
}

// Clear erases the line.
func (p *Progress) Clear() {
	if p.drawn {
		fmt.Fprint(p.out, "\r\x1b[K")
		p.drawn = false
	}
}
