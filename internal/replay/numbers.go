package replay

import (
	"fmt"
	"time"
)

func formatDay(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// formatPercent rounds down, so that 100% means all.
func formatPercent(part, total int) string {
	if part > 0 && part*100 < total {
		return "<1%"
	}
	return fmt.Sprintf("%d%%", part*100/max(total, 1))
}
