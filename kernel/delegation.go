package kernel

import (
	"cmp"
	"context"
	"fmt"
	"time"
)

// Derive completes child as a delegation of parent, at child.IssuedAt. It writes
// down the purposes and window that child leaves out. It refuses, with a [Reason],
// rather than clamp. Resources with no owner are taken to be owner's.
//
// The host stores the result. Each use checks the whole chain again.
func Derive(parent, child Grant, owner Address) (Grant, error) {
	child.ParentGrantID = parent.ID
	child.NamespaceID = cmp.Or(child.NamespaceID, parent.NamespaceID)
	child.Issuer = cmp.Or(child.Issuer, parent.Subject)
	bounds := &child.Constraints
	bounds.NotBefore = cmp.Or(bounds.NotBefore, parent.Constraints.NotBefore)
	bounds.ExpiresAt = cmp.Or(bounds.ExpiresAt, parent.Constraints.ExpiresAt)
	if bounds.Purposes == nil {
		bounds.Purposes = parent.Constraints.Purposes
	}
	child.Capabilities, child.Constraints = cloneCapabilities(child.Capabilities), bounds.clone()
	if err := cmp.Or(parent.Validate(), child.Validate(), owner.Validate()); err != nil {
		return Grant{}, fmt.Errorf("%w: %w", InvalidRequest, err)
	}
	if child.ID == parent.ID {
		return Grant{}, fmt.Errorf("%w: a grant cannot be its own parent", InvalidRequest)
	}
	if reason := checkLink(&parent, &child, owner, child.IssuedAt); reason != Allowed {
		return Grant{}, reason
	}
	return child, nil
}

// checkLink is the one rule for a parent and its child, at derivation and at use.
func checkLink(parent, child *Grant, owner Address, now time.Time) Reason {
	switch above, below := parent.Constraints, child.Constraints; {
	case child.NamespaceID != parent.NamespaceID:
		return NamespaceMismatch
	case child.Issuer != parent.Subject:
		return IssuerNotParentSubject
	case !parent.isActive(now) || above.isExpired(now):
		return ParentNotActive
	case above.MaxUses != nil:
		// Uses are counted for each grant, so children would multiply them.
		return BoundedParentNotDelegable
	case above.depth() == 0:
		return ParentNotDelegable
	case below.depth() >= above.depth():
		return DepthNotWithinParent
	case !allWithin(child.Capabilities, parent.Capabilities, owner):
		return CapabilityNotWithinParent
	case !above.servesAll(below.Purposes):
		return PurposeNotWithinParent
	case !below.windowWithin(above):
		return WindowNotWithinParent
	}
	return Allowed
}

// checkChain walks to the root through the store. Depth falls at each link, so a cycle cannot pass.
func (t *Turn) checkChain(ctx context.Context, child Grant, now time.Time) Reason {
	for length := 0; child.ParentGrantID != ""; length++ {
		if length == MaxChainLength {
			return DelegationChainInvalid
		}
		parent, err := callPort(func() (Grant, error) {
			return t.kernel.Ancestors.Grant(ctx, child.NamespaceID, child.ParentGrantID)
		})
		if err != nil || parent.ID != child.ParentGrantID {
			return DelegationChainUnverified
		}
		if parent.Validate() != nil || checkLink(&parent, &child, t.context.Owner, now) != Allowed {
			return DelegationChainInvalid
		}
		child = parent
	}
	return Allowed
}
