package need

import (
	"time"

	"github.com/precedent/precedent/kernel"
)

// A FileState is what was on disk at the path of a need to write or delete one of the project's files.
type FileState struct {
	// ModifiedAt is zero if nothing was there.
	ModifiedAt time.Time `json:"modifiedAt,omitzero"`
}

// BuildCreatedWidth returns the capability to delete any file that the agent created, for needs like n.
func (n Need) BuildCreatedWidth() kernel.Capability {
	return Under([]string{Delete}, n.qualifyNamespace(Created))
}

// RestateAsCreated returns the deletion n as a capability inside [Need.BuildCreatedWidth].
func (n Need) RestateAsCreated() kernel.Capability {
	return Exactly(Delete, n.qualifyNamespace(Created), n.Capability.Resource.Path...)
}

// IsDerivedWidth reports whether c is a learned width or that of created files. Such a width
// contains a restatement of its need, and not the need's own capability.
func IsDerivedWidth(c kernel.Capability) bool {
	namespace := ToSandboxed(c).Resource.Namespace
	return namespace == Learned || namespace == Created
}
