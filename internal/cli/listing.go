package cli

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/precedent/precedent/internal/display"
)

// A listing prints rows as they come: as a table, or with --json as one object a line.
type listing[T any] struct {
	headings []string
	cells    func(T) []string
	// empty is printed instead of a table with no rows.
	empty string
}

func (l listing[T]) print(in *invocation, rows iter.Seq2[T, error]) error {
	t := table{printer: in.printer, headings: l.headings, columns: make([]int, len(l.headings))}
	defer t.flush()
	none := true
	for row, err := range rows {
		if err != nil {
			return err
		}
		none = false
		if in.asJSON {
			in.printJSON(row)
		} else {
			t.add(l.cells(row))
		}
		if in.err != nil {
			return in.err
		}
	}
	if none && !in.asJSON {
		in.line("%s", l.empty)
	}
	return nil
}

// A table aligns columns one page at a time. Column widths never decrease between pages.
type table struct {
	printer *printer
	// headings is nil once they are printed.
	headings []string
	columns  []int
	waiting  [][]string
	text     []byte
}

// maxColumnWidth keeps one long cell from pushing every other row off the screen.
const maxColumnWidth = 40

func (t *table) add(cells []string) {
	for i := range cells {
		cells[i] = display.Escape(cells[i])
	}
	t.measure(cells)
	t.waiting = append(t.waiting, cells)
	if len(t.waiting) == pageSize {
		t.flush()
	}
}

func (t *table) measure(cells []string) {
	for i, cell := range cells {
		t.columns[i] = max(t.columns[i], min(utf8.RuneCountInString(cell), maxColumnWidth))
	}
}

func (t *table) flush() {
	p := t.printer
	if t.headings != nil && len(t.waiting) > 0 {
		t.measure(t.headings)
		p.line("%s", p.dim(t.padCells(t.headings, 0, len(t.headings))))
		t.headings = nil
	}
	for _, cells := range t.waiting {
		// The cells were escaped as they were added.
		p.write(p.cyan(t.padCells(cells, 0, 1)))
		p.write(styled(t.padCells(cells, 1, len(cells))))
		p.write("\n")
	}
	t.waiting = t.waiting[:0]
}

// padCells joins some of a row's cells, each padded to its column unless that is the last.
func (t *table) padCells(cells []string, from, to int) string {
	t.text = t.text[:0]
	for i := from; i < to; i++ {
		t.text = append(t.text, cells[i]...)
		if i < len(cells)-1 {
			t.text = append(t.text, strings.Repeat(" ", max(t.columns[i]-utf8.RuneCountInString(cells[i]), 0)+2)...)
		}
	}
	return string(t.text)
}
