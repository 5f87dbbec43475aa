package hook_test

import (
	"strings"
	"testing"
)

func TestWidthHiddenByDiffIsNotStored(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("line\n", 100)
	for name, c := range map[string]struct {
		before, tool string
		input        object
		lines        string
		remembered   bool
	}{
		"a short file":               {"", "Write", object{"content": "line\n"}, "40", true},
		"a long file":                {"", "Write", object{"content": long}, "40", false},
		"a long file, tall screen":   {"", "Write", object{"content": long}, "130", true},
		"a long line":                {"", "Write", object{"content": strings.Repeat("x", 4000)}, "40", false},
		"a long file replaced":       {long, "Write", object{"content": "line\n"}, "40", false},
		"a short edit of much":       {long + "old\r\n" + long, "Edit", object{"old_string": "old\n", "new_string": "new\n"}, "40", true},
		"a long edit":                {"old", "Edit", object{"old_string": "old", "new_string": long}, "40", false},
		"an edit beside a long line": {strings.Repeat("x", 4000) + "\nold", "Edit", object{"old_string": "old", "new_string": "new"}, "40", false},
		"an edit in many places":     {long, "Edit", object{"old_string": "line", "new_string": "new", "replace_all": true}, "40", false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newClaudeFixture(t)
			w.env = append(w.env, "LINES="+c.lines, "COLUMNS=100")
			c.input["file_path"] = w.getPath("app/a.txt")
			if c.before != "" {
				w.writeFile("app/a.txt", c.before)
			}
			change := w.newCall(c.tool, c.input)
			w.expectDecision("ask", preToolUse, change)
			w.appendTranscript(change, buildHumanApproval())
			w.expectDecision("silent", stop, call{})
			if c.remembered {
				w.expectCounts(0, 1)
			} else {
				w.expectCounts(1, 0)
			}
		})
	}
}
