package conformance_test

import (
	"context"
	"fmt"
	"sync"

	"github.com/precedent/precedent/conformance"
	"github.com/precedent/precedent/kernel"
)

// A countingHost has a usage store of its own, and borrows the other ports.
type countingHost struct {
	conformance.MemoryHost
	mu   sync.Mutex
	used map[[2]string]int
}

func (h *countingHost) Kernel() kernel.Kernel {
	k := h.MemoryHost.Kernel()
	k.Usage = h
	return k
}

func (h *countingHost) Used(_ context.Context, namespaceID, grantID string) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.used[[2]string{namespaceID, grantID}], nil
}

func (h *countingHost) Spend(_ context.Context, namespaceID, grantID string, limit int) (bool, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	key := [2]string{namespaceID, grantID}
	if h.used[key] >= limit {
		return false, nil
	}
	h.used[key]++
	return true, nil
}

func ExampleRunHost() {
	manifest := conformance.RunHost(context.Background(), func() (conformance.Host, error) {
		return &countingHost{used: map[[2]string]int{}}, nil
	})
	for _, row := range manifest {
		if cell := row.Cells[0]; cell.Broken() || row.ID == "exhausted-grant" {
			fmt.Println(row.ID, cell.Status, cell.Attempts, cell.Reason)
		}
	}
	// Output: exhausted-grant pass [1 of 4 ran grant_exhausted]
}
