package kernel

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Scope says how much of the tree at a resource is meant.
type Scope string

const (
	// Exact is the resource alone.
	Exact Scope = "exact"
	// Descendants is the resource and everything below it.
	Descendants Scope = "descendants"
)

// AnyAction stands for every action.
const AnyAction = "*"

// A Resource is a place in a namespace's tree. With no Owner it is the context's owner's.
type Resource struct {
	Namespace string   `json:"namespace"`
	Path      []string `json:"path"`
	Owner     Address  `json:"owner,omitzero"`
}

// A Capability permits actions on a resource.
type Capability struct {
	Resource Resource `json:"resource"`
	Actions  []string `json:"actions"`
	Scope    Scope    `json:"scope"`
}

// An Operation is one access. An empty Scope is [Exact]; [Descendants] touches a whole tree.
type Operation struct {
	Resource Resource `json:"resource"`
	Action   string   `json:"action"`
	Scope    Scope    `json:"scope,omitempty"`
}

// Capability returns the least authority that permits the operation.
func (o Operation) Capability() Capability {
	return Capability{o.Resource, []string{o.Action}, cmp.Or(o.Scope, Exact)}
}

// Within reports whether outer permits every access that c does. It is the one
// containment predicate: authorization, delegation and admission all use it.
// Resources with no owner are taken to be owner's.
func (c Capability) Within(outer Capability, owner Address) bool {
	return outer.contains(&c.Resource, c.Actions, c.Scope, owner)
}

// contains takes the inner capability in parts, so that a check need not copy its operation into one.
func (c *Capability) contains(r *Resource, actions []string, scope Scope, owner Address) bool {
	if !r.sameTree(&c.Resource, owner) || !c.spans(r.Path) {
		return false
	}
	if scope != Exact && c.Scope != Descendants {
		return false
	}
	return subset(actions, c.Actions) || slices.Contains(c.Actions, AnyAction)
}

// WithinAny reports whether c fits inside one of outers. Parts of two never combine.
func (c Capability) WithinAny(outers []Capability, owner Address) bool {
	for i := range outers {
		if outers[i].contains(&c.Resource, c.Actions, c.Scope, owner) {
			return true
		}
	}
	return false
}

// Overlaps reports whether some access is permitted by both.
func (c Capability) Overlaps(other Capability, owner Address) bool {
	if !c.Resource.sameTree(&other.Resource, owner) || (!c.spans(other.Resource.Path) && !other.spans(c.Resource.Path)) {
		return false
	}
	return slices.Contains(c.Actions, AnyAction) || slices.Contains(other.Actions, AnyAction) ||
		slices.ContainsFunc(c.Actions, func(action string) bool { return slices.Contains(other.Actions, action) })
}

// OverlapsAny reports whether c overlaps one of others.
func (c Capability) OverlapsAny(others []Capability, owner Address) bool {
	return slices.ContainsFunc(others, func(other Capability) bool { return c.Overlaps(other, owner) })
}

func allWithin(inners, outers []Capability, owner Address) bool {
	for _, inner := range inners {
		if !inner.WithinAny(outers, owner) {
			return false
		}
	}
	return true
}

func (c *Capability) spans(path []string) bool {
	root := c.Resource.Path
	if c.Scope == Descendants && len(path) > len(root) {
		path = path[:len(root)]
	}
	return slices.Equal(root, path)
}

func (r *Resource) sameTree(other *Resource, owner Address) bool {
	return r.Namespace == other.Namespace && (r.Owner == other.Owner || r.ownerOr(owner) == other.ownerOr(owner))
}

func (r *Resource) ownerOr(owner Address) Address {
	if r.Owner == (Address{}) {
		return owner
	}
	return r.Owner
}

func subset(inner, outer []string) bool {
	for _, s := range inner {
		if !slices.Contains(outer, s) {
			return false
		}
	}
	return true
}

// Validate reports why the capability is malformed.
func (c Capability) Validate() error { return validateAccess(&c.Resource, c.Actions, c.Scope) }

func validateAccess(r *Resource, actions []string, scope Scope) error {
	if scope != Exact && scope != Descendants {
		return errors.New("scope is neither exact nor descendants")
	}
	return firstError(r.validate(), validateNames("action", actions))
}

func (r *Resource) validate() error {
	if len(r.Path) > MaxEntries {
		return fmt.Errorf("path has more than %d segments", MaxEntries)
	}
	for i, segment := range r.Path {
		if !ValidSegment(segment) {
			return fmt.Errorf("path segment %d is empty, too long, . or .., or has a slash, backslash or control character", i+1)
		}
	}
	if r.Owner != (Address{}) {
		if err := r.Owner.Validate(); err != nil {
			return err
		}
	}
	return validateName("resource namespace", r.Namespace)
}

func validateCapabilities(capabilities []Capability) error {
	for i := range capabilities {
		c := &capabilities[i]
		if err := validateAccess(&c.Resource, c.Actions, c.Scope); err != nil {
			return err
		}
	}
	return validateCount("capability", len(capabilities))
}

func (c Capability) clone() Capability {
	steps := len(c.Resource.Path)
	both := append(append(make([]string, 0, steps+len(c.Actions)), c.Resource.Path...), c.Actions...)
	c.Resource.Path = both[:steps:steps]
	c.Actions = both[steps:]
	return c
}

func cloneCapabilities(capabilities []Capability) []Capability {
	clones := make([]Capability, len(capabilities))
	for i, c := range capabilities {
		clones[i] = c.clone()
	}
	return clones
}
