package mcpgateway

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/display"
)

// Limits on how much of a change is shown.
const (
	maxChanges     = 12
	maxChangeRunes = 600
	contextRunes   = 40
)

// describeChanges says how a version that has not run differs from the last that did, or else from the first.
// Comparing with the one just before would let a small change hide a large one that nobody accepted.
func describeChanges(current *toolVersion, earlier []*toolVersion) string {
	if len(earlier) == 0 || !current.FirstRan.IsZero() {
		return ""
	}
	before := slices.MaxFunc(earlier, func(a, b *toolVersion) int { return a.FirstRan.Compare(b.FirstRan) })
	var lines []string
	if before.ServerDigest != current.ServerDigest {
		lines = []string{formatChange("server", before.Server, current.Server)}
		if before.Server == current.Server {
			lines[0] = "  server: a secret or a header has another value"
		}
	}
	paths := maps.Clone(before.Fields)
	maps.Copy(paths, current.Fields)
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		if before.Fields[path] != current.Fields[path] {
			lines = append(lines, formatChange(path, before.Fields[path], current.Fields[path]))
		}
	}
	if lines == nil {
		lines = []string{"  a value that is masked, or its type"}
	}
	if rest := len(lines) - maxChanges; rest > 0 {
		lines = append(lines[:maxChanges], fmt.Sprintf("  and %d more changes", rest))
	}
	return "The tool's definition has changed:\n" + strings.Join(lines, "\n")
}

// formatChange starts near the first difference, so that a long text cannot push it out of sight.
func formatChange(path, before, after string) string {
	was, now, same := []rune(before), []rune(after), 0
	for same < min(len(was), len(now)) && was[same] == now[same] {
		same++
	}
	show := func(text []rune) string {
		if len(text) == 0 {
			return "absent"
		}
		if same > 2*contextRunes {
			text = append([]rune{'…'}, text[same-contextRunes:]...)
		}
		return fmt.Sprintf("%q", truncateText(string(text), maxChangeRunes))
	}
	return display.Escape(fmt.Sprintf("  %s: was %s, now %s", truncateText(path, 2*contextRunes), show(was), show(now)))
}

func truncateText(text string, maxRunes int) string {
	if runes := []rune(text); len(runes) > maxRunes {
		return fmt.Sprintf("%s… (%d more characters)", string(runes[:maxRunes]), len(runes)-maxRunes)
	}
	return text
}
