package kernel_test

import (
	"testing"

	. "github.com/precedent/precedent/kernel" //nolint:revive // the tests read as the rules do
)

// Audit events store the hash. The path has characters that encoding/json and encoding/json/v2 escape differently.
func TestSnapshotHashEncodingIsStable(t *testing.T) {
	g := grant("g", parseCapability("read files/<a>&\u2028/**"))
	g.Constraints = Constraints{Purposes: []string{"work"}, ExpiresAt: hour(1), MaxUses: new(2)}
	const want = "snapshot-4884f26b57b7c006c33d583e2f98df26ef0efaf6ed884d5c2af5a000b46ffa82"
	got, err := (&Memory{Grants: []Grant{g}}).Kernel().Open(t.Context(), testContext).Snapshot()
	if err != nil || got != want {
		t.Errorf("Snapshot() = %q, %v; want %q", got, err, want)
	}
}
