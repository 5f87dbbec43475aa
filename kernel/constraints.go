package kernel

import (
	"errors"
	"slices"
	"time"
)

// Constraints bound a grant. A nil field is unbounded, except that a nil
// DelegationDepth forbids delegation. Purposes may not be empty, nor MaxUses zero.
type Constraints struct {
	Purposes        []string   `json:"purposes,omitzero"`
	NotBefore       *time.Time `json:"notBefore,omitzero"`
	ExpiresAt       *time.Time `json:"expiresAt,omitzero"`
	MaxUses         *int       `json:"maxUses,omitzero"`
	DelegationDepth *int       `json:"delegationDepth,omitzero"`
}

// Validate reports why the constraints are malformed.
func (c Constraints) Validate() error {
	switch {
	case c.MaxUses != nil && *c.MaxUses < 1:
		return errors.New("maxUses is below 1")
	case c.depth() < 0:
		return errors.New("delegationDepth is negative")
	case c.Purposes != nil:
		return validateNames("purpose", c.Purposes)
	}
	return nil
}

func (c Constraints) depth() int {
	if c.DelegationDepth == nil {
		return 0
	}
	return *c.DelegationDepth
}

func (c Constraints) serves(purpose string) bool {
	return c.Purposes == nil || slices.Contains(c.Purposes, purpose)
}

// isExpired is true from the very instant of expiry.
func (c Constraints) isExpired(now time.Time) bool {
	return c.ExpiresAt != nil && !now.Before(*c.ExpiresAt)
}

// tighten returns the bounds that lie inside both c and other. Depth is c's.
// Where no purpose is common, the list is empty and not nil.
func (c Constraints) tighten(other Constraints) Constraints {
	if other.NotBefore != nil && (c.NotBefore == nil || other.NotBefore.After(*c.NotBefore)) {
		c.NotBefore = other.NotBefore
	}
	if other.ExpiresAt != nil && (c.ExpiresAt == nil || other.ExpiresAt.Before(*c.ExpiresAt)) {
		c.ExpiresAt = other.ExpiresAt
	}
	if other.MaxUses != nil && (c.MaxUses == nil || *other.MaxUses < *c.MaxUses) {
		c.MaxUses = other.MaxUses
	}
	if c.Purposes == nil {
		c.Purposes = other.Purposes
	} else if !other.servesAll(c.Purposes) {
		c.Purposes = slices.DeleteFunc(slices.Clone(c.Purposes), func(p string) bool { return !other.serves(p) })
	}
	return c
}

// servesAll treats nil as every purpose, on both sides.
func (c Constraints) servesAll(purposes []string) bool {
	return c.Purposes == nil || (purposes != nil && subset(purposes, c.Purposes))
}

// windowWithin counts an omitted bound as a widening.
func (c Constraints) windowWithin(outer Constraints) bool {
	return (outer.NotBefore == nil || (c.NotBefore != nil && !c.NotBefore.Before(*outer.NotBefore))) &&
		(outer.ExpiresAt == nil || (c.ExpiresAt != nil && !c.ExpiresAt.After(*outer.ExpiresAt)))
}

func (c Constraints) clone() Constraints {
	return Constraints{slices.Clone(c.Purposes), cloneOf(c.NotBefore), cloneOf(c.ExpiresAt), cloneOf(c.MaxUses), cloneOf(c.DelegationDepth)}
}

func cloneOf[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}
