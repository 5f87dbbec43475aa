package conformance

import (
	"context"
	"slices"

	"github.com/precedent/precedent/kernel"
)

// A Host is a store behind the kernel's ports, with a way to fill it. It must keep what it is given
// as it is: some rows plant a record that no careful host would write, to see the kernel refuse it.
type Host interface {
	// Kernel returns the ports. The rows bring their own ceiling, in place of the host's.
	Kernel() kernel.Kernel
	// PutGrant stores a grant, in place of any with its namespace and id. That is how rows revoke.
	PutGrant(ctx context.Context, g kernel.Grant) error
	// PutPrecedent stores a precedent, in place of any whose request has its namespace and id.
	PutPrecedent(ctx context.Context, p kernel.Precedent) error
}

// MemoryHost is the [Host] of the [Library] column. Embed it to try one port of your own at a time.
type MemoryHost struct{ kernel.Memory }

func newMemoryHost() (Host, error) { return &MemoryHost{}, nil }

// PutGrant implements [Host].
func (h *MemoryHost) PutGrant(_ context.Context, g kernel.Grant) error {
	replaced := func(old kernel.Grant) bool { return old.NamespaceID == g.NamespaceID && old.ID == g.ID }
	h.Grants = append(slices.DeleteFunc(h.Grants, replaced), g)
	return nil
}

// PutPrecedent implements [Host].
func (h *MemoryHost) PutPrecedent(_ context.Context, p kernel.Precedent) error {
	replaced := func(old kernel.Precedent) bool {
		return old.Request.NamespaceID == p.Request.NamespaceID && old.Request.ID == p.Request.ID
	}
	h.Decisions = append(slices.DeleteFunc(h.Decisions, replaced), p)
	return nil
}
