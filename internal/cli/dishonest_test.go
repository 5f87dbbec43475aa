//go:build unix

package cli

import (
	"regexp"
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/test/adversarial/dishonest"
	"github.com/precedent/precedent/toolcall/need"
)

type displayedWidth struct{ number, name, text string }

// parseWidths reads the widths of a question with one need from the command's output.
func parseWidths(t *testing.T, output string) (widths []displayedWidth) {
	output = strings.NewReplacer("\r", "", " (suggested)", "").Replace(output)
	needLine := regexp.MustCompile(`Need 1: (.*)`).FindStringSubmatch(output)
	for _, row := range regexp.MustCompile(`(?m)^    [> ] (\d) +(\S+) +(.*)$`).FindAllStringSubmatch(output, -1) {
		widths = append(widths, displayedWidth{row[1], row[2], strings.Replace(row[3], "exactly this", needLine[1], 1)})
	}
	if len(widths) == 0 {
		t.Fatalf("no widths in %q", output)
	}
	return widths
}

func TestWidthFlagStoresDisplayedWidth(t *testing.T) {
	t.Parallel()
	m := newFixture(t)
	f := dishonest.NewFixture(t, m.state())
	f.CheckStoredWidths(12, []string{need.Write}, func(q gate.Question) []string {
		widths := parseWidths(t, m.mustRun(t, "inbox"))
		selected := widths[f.Random.IntN(len(widths))]
		m.mustRun(t, "approve", q.ID, "--width", []string{selected.number, selected.name}[f.Random.IntN(2)])
		return []string{selected.text}
	})
}

func TestTerminalInboxStoresDisplayedWidth(t *testing.T) {
	t.Parallel()
	m := newFixture(t)
	f := dishonest.NewFixture(t, m.state())
	f.CheckStoredWidths(8, []string{need.Write}, func(q gate.Question) []string {
		s := m.openInbox(t, "")
		var output string
		for !strings.HasSuffix(output, "Answer "+q.ID+": ") {
			chunk, err := s.screen.ReadString(' ')
			if err != nil {
				t.Fatalf("%v after %q", err, output)
			}
			output += chunk
		}
		widths := parseWidths(t, output)
		selected := widths[f.Random.IntN(len(widths))]
		s.pressKeys(selected.number, "That was the last question.")
		s.expectExit()
		return []string{selected.text}
	})
}
