package claude

import (
	"os"
	"strings"

	"github.com/precedent/precedent/internal/strictjson"
	"github.com/precedent/precedent/toolcall"
)

// The measures of Claude Code's dialog for a change to a file.
const (
	// dialogRows is all that stands below a hook's text, but for the change itself.
	dialogRows = 15
	// gutterColumns is the columns taken by line numbers, borders and wrapping at words.
	gutterColumns = 12
	contextLines  = 3
	// maxChangedFileBytes bounds, in bytes, the file that is read to measure a change.
	maxChangedFileBytes = 4 << 20
)

// isVisibleWithDiff reports whether the text is sure to be on the screen. In the dialog for a change to a
// file it stands above the change, and a dialog that is taller than the terminal loses its top.
func isVisibleWithDiff(text string, call toolcall.Call) bool {
	switch call.Tool {
	case "Write", "Edit":
		change, known := countDiffRows(call)
		return known && countRows(text)+change+dialogRows <= getTerminalSize("LINES", 24)
	case "MultiEdit", "NotebookEdit":
		return false
	}
	return true
}

// countDiffRows errs on the high side.
func countDiffRows(call toolcall.Call) (rows int, known bool) {
	var change struct {
		Path    string `json:"file_path"`
		Content string `json:"content"`
		Old     string `json:"old_string"`
		New     string `json:"new_string"`
	}
	if strictjson.DecodeOpen(call.Input, &change) != nil {
		return 0, false
	}
	before, known := readCurrentText(change.Path)
	if change.Old == "" {
		return countRows(before) + countRows(change.Content+change.New), known
	}
	above, below, found := strings.Cut(before, change.Old)
	if !found || strings.Contains(below, change.Old) {
		return 0, false
	}
	// The first and last lines of the change are shown whole, both before and after.
	linesAbove, linesBelow := strings.Split(above, "\n"), strings.SplitN(below, "\n", contextLines+2)
	last := len(linesAbove) - 1
	rows = countRows(linesAbove[last]+change.Old+linesBelow[0]) + countRows(linesAbove[last]+change.New+linesBelow[0])
	for _, context := range [][]string{linesAbove[max(last-contextLines, 0):last], linesBelow[1:min(contextLines+1, len(linesBelow))]} {
		for _, line := range context {
			rows += countRows(line + "\n")
		}
	}
	return rows, true
}

// readCurrentText is empty for a new file.
func readCurrentText(path string) (text string, known bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxChangedFileBytes {
		return "", os.IsNotExist(err)
	}
	content, err := os.ReadFile(path)
	return strings.ReplaceAll(string(content), "\r\n", "\n"), err == nil
}

// countRows counts bytes, which are never fewer than the columns that they fill.
func countRows(text string) (rows int) {
	const tabColumns = 4
	columns := max(1, getTerminalSize("COLUMNS", 80)-gutterColumns)
	for line := range strings.Lines(text) {
		rows += 1 + (len(line)+tabColumns*strings.Count(line, "\t"))/columns
	}
	return rows
}
