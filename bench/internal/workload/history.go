package workload

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

// GenerateHistory generates a coding history of 200 calls a day, always the same. One call
// in twenty is inline code, which no earlier answer covers.
func GenerateHistory(calls int) (lines []byte) {
	kinds := slices.Concat(
		slices.Repeat([]string{`"Read","input":{"file_path":"part%d/file.go"}`}, 7),
		slices.Repeat([]string{`"Edit","input":{"file_path":"part%d/file.go","old_string":"a","new_string":"b"}`}, 5),
		slices.Repeat([]string{`"Bash","input":{"command":"go test ./part%d/ 2>&1 | tail -20"}`}, 3),
		slices.Repeat([]string{`"Bash","input":{"command":"git add part%d && git commit -m Change"}`, `"Grep","input":{"pattern":"Name%d"}`}, 2),
		[]string{`"Bash","input":{"command":"python3 -c 'print(%d)'"}`},
	)
	random, start := rand.New(rand.NewPCG(3, 4)), time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for i := range calls {
		at := start.Add(time.Duration(i) * (24 * time.Hour / 200))
		lines = fmt.Appendf(lines, `{"agent":"claude-code","session":"s%d","time":%q,"cwd":"/home/ada/shop","tool":%s}`+"\n",
			i/50, at.Format(time.RFC3339), fmt.Sprintf(kinds[random.IntN(len(kinds))], random.IntN(calls)))
	}
	return lines
}
