package prefetch

import (
	"io"
	"testing"
)

func TestItemsComeInOrderWithTheirErrorsAndTheSourceStops(t *testing.T) {
	stopped, seen := make(chan struct{}), 0
	for i, err := range Buffer(2, func(yield func(int, error) bool) {
		defer close(stopped)
		for i := 0; yield(i, map[int]error{9: io.EOF}[i]); {
			i++
		}
	}) {
		if i != seen || (err != nil) != (i == 9) {
			t.Fatalf("item %d is %d, %v", seen, i, err)
		}
		seen++
		if err != nil {
			break
		}
	}
	<-stopped
}
