// Package terminal reads keys from a terminal and colours its output.
package terminal

import (
	"io"
	"os"

	"golang.org/x/term"
)

// IsTerminal reports whether w is a terminal.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Size returns the columns and rows of w, or zeros if it is not a terminal.
func Size(w io.Writer) (columns, rows int) {
	if file, ok := w.(*os.File); ok {
		if columns, rows, err := term.GetSize(int(file.Fd())); err == nil {
			return columns, rows
		}
	}
	return 0, 0
}

// A Style colours text, and does not escape it. The zero value leaves text plain.
type Style struct{ colour bool }

// DetectStyle returns a style that colours only if w is a terminal and NO_COLOR is not set.
func DetectStyle(w io.Writer) Style {
	return Style{os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && IsTerminal(w)}
}

func (s Style) applyColour(code, text string) string {
	if !s.colour || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// Bold is for emphasis.
func (s Style) Bold(text string) string { return s.applyColour("1", text) }

// Dim is for detail.
func (s Style) Dim(text string) string { return s.applyColour("2", text) }

// Red is for refusals and errors.
func (s Style) Red(text string) string { return s.applyColour("31", text) }

// Green is for what is allowed.
func (s Style) Green(text string) string { return s.applyColour("32", text) }

// Yellow is for pending items and warnings.
func (s Style) Yellow(text string) string { return s.applyColour("33", text) }

// Cyan is for ids, and things to type.
func (s Style) Cyan(text string) string { return s.applyColour("36", text) }
