package replay

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// generateHistory generates a coding history of 200 calls a day, in which about one call in twenty is new.
func generateHistory(calls int) string {
	kinds := []struct {
		weight      int
		tool, input string
	}{
		{6, "Read", `{"file_path":"pkg%d/file.go"}`},
		{4, "Edit", `{"file_path":"pkg%d/file.go","old_string":"a","new_string":"b"}`},
		{2, "Grep", `{"pattern":"Name%d"}`},
		{3, "Bash", `{"command":"go test ./pkg%d/ 2>&1 | tail -20"}`},
		{2, "Bash", `{"command":"git add pkg%d && git commit -m Change"}`},
		{2, "TodoWrite", `{"todos":[{"content":"step %d"}]}`},
		{1, "Bash", `{"command":"python3 -c 'print(%d)'"}`},
	}
	var weighted []int
	for i, kind := range kinds {
		for range kind.weight {
			weighted = append(weighted, i)
		}
	}
	random, start := rand.New(rand.NewPCG(1, 2)), time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	var lines strings.Builder
	for i := range calls {
		kind, at := kinds[weighted[random.IntN(len(weighted))]], start.Add(time.Duration(i)*24*time.Hour/200)
		fmt.Fprintf(&lines, `{"agent":"claude-code","session":"s%d","time":%q,"cwd":%q,"tool":%q,"input":%s}`+"\n",
			i/50, at.Format(time.RFC3339), project, kind.tool, fmt.Sprintf(kind.input, random.IntN(calls)))
	}
	return lines.String()
}

func BenchmarkReplay(b *testing.B) {
	for _, calls := range []int{5_000, 50_000} {
		b.Run(fmt.Sprint(calls), func(b *testing.B) {
			lines := generateHistory(calls)
			var report Report
			for b.Loop() {
				report, _ = replayLines(b, Options{}, lines)
			}
			b.ReportMetric(float64(calls*b.N)/b.Elapsed().Seconds(), "calls/s")
			b.ReportMetric(float64(report.Asked), "questions")
		})
	}
}
