package decision

import (
	"cmp"
	"slices"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// IsWithin is the kernel's containment predicate, for capabilities that name no owner.
func IsWithin(inner, outer kernel.Capability) bool { return inner.Within(outer, kernel.Address{}) }

// IsSame reports whether a and b permit the same accesses.
func IsSame(a, b kernel.Capability) bool { return IsWithin(a, b) && IsWithin(b, a) }

// SplitActions returns one masked capability for each action, in a fixed order and without repeats.
func SplitActions(capabilities []kernel.Capability) []kernel.Capability {
	var split []kernel.Capability
	for _, c := range capabilities {
		c = MaskCapability(c)
		for _, action := range c.Actions {
			split = append(split, kernel.Capability{Resource: c.Resource, Actions: []string{action}, Scope: c.Scope})
		}
	}
	return SortCapabilities(split)
}

// SortCapabilities sorts capabilities in place, and removes duplicates.
func SortCapabilities(capabilities []kernel.Capability) []kernel.Capability {
	slices.SortFunc(capabilities, func(a, b kernel.Capability) int {
		return cmp.Or(cmp.Compare(a.Resource.Namespace, b.Resource.Namespace), slices.Compare(a.Resource.Path, b.Resource.Path),
			slices.Compare(a.Actions, b.Actions), cmp.Compare(a.Scope, b.Scope))
	})
	return slices.CompactFunc(capabilities, IsSame)
}

// MaskCapability hides a secret in a path that somebody typed, and keeps the path distinct.
func MaskCapability(c kernel.Capability) kernel.Capability {
	c.Resource.Path = append([]string{}, c.Resource.Path...)
	for i, segment := range c.Resource.Path {
		if text := need.Text(segment); redact.Text(text) != text {
			c.Resource.Path[i] = need.NewHashedSegment(redact.Text(text), text)
		}
	}
	return c
}
