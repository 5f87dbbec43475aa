package display

import (
	"strings"
	"unicode/utf8"
)

// Wrap splits an escaped line into pieces of at most columns width, preferably after a space.
// If columns is not positive, it returns line as one piece.
func Wrap(line string, columns int) []string {
	var pieces []string
	for columns > 0 {
		end := countFittingBytes(line, columns)
		if end == len(line) {
			break
		}
		if space := strings.LastIndexByte(line[:end], ' '); space >= end/2 {
			end = space + 1
		}
		pieces = append(pieces, line[:end])
		line = line[end:]
	}
	return append(pieces, line)
}

// countFittingBytes returns how many bytes of line fit, which is at least one character's.
func countFittingBytes(line string, columns int) int {
	for i, r := range line {
		columns -= getMaxRuneWidth(r)
		if columns < 0 && i > 0 {
			return i
		}
	}
	return len(line)
}

// getMaxRuneWidth returns an upper bound, because terminals disagree on widths from U+1100 upward.
func getMaxRuneWidth(r rune) int {
	if r >= '\u1100' {
		return 2
	}
	return 1
}

// TruncateMiddle replaces the middle of text longer than maxRunes with "…". Never use it in an approval prompt.
func TruncateMiddle(text string, maxRunes int) string {
	if utf8.RuneCountInString(text) <= maxRunes {
		return text
	}
	runes, tail := []rune(text), maxRunes/3
	return string(runes[:maxRunes-tail-1]) + "…" + string(runes[len(runes)-tail:])
}
