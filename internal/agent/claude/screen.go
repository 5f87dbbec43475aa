package claude

import (
	"os"
	"strconv"
	"strings"
)

// How much of a hook's text Claude Code's prompt shows. It cuts off the rest.
const (
	maxDisplayedBytes = 440
	maxDisplayedLines = 10
	// The prompt's frame and choices take up this much of the terminal.
	frameColumns, frameLines = 8, 14
)

// fitsPrompt reports whether text fits the prompt, in the terminal whose size Claude Code gives its hooks.
func fitsPrompt(tool, text string) bool {
	columns := max(1, getTerminalSize("COLUMNS", 80)-frameColumns)
	heading := "Hook PreToolUse:" + tool + " requires confirmation for this command:"
	return len(text) <= maxDisplayedBytes &&
		countWrappedLines(heading, columns)+countWrappedLines(text, columns) <= min(maxDisplayedLines, getTerminalSize("LINES", 24)-frameLines)
}

func getTerminalSize(variable string, fallback int) int {
	if size, err := strconv.Atoi(os.Getenv(variable)); err == nil && size > 0 {
		return size
	}
	return fallback
}

// countWrappedLines counts a byte as a column, which is never too few.
func countWrappedLines(text string, columns int) int {
	lines, used := 1, -1
	for word := range strings.SplitSeq(text, " ") {
		if used >= 0 && used+1+len(word) > columns {
			lines++
			used = -1
		}
		for used += 1 + len(word); used > columns; used -= columns {
			lines++
		}
	}
	return lines
}
