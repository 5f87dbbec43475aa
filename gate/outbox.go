package gate

import (
	"context"

	"github.com/precedent/precedent/gate/internal/outbox"
)

// Outbox opens a target's outbox on the gate's namespace and owners. A new target starts from now.
func (g *Gate) Outbox(ctx context.Context, target string) (*Outbox, error) {
	return outbox.Open(ctx, g.scope, target)
}
