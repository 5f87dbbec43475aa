package gate

import (
	"cmp"
	"context"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/assess"
	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/gate/internal/report"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/store"
	"github.com/precedent/precedent/kernel"
)

// Grant issues a standing grant, or delegates one. Delegating refuses rather than
// clamps. [Gate.Forget] revokes a grant, and all that was delegated from it.
func (g *Gate) Grant(ctx context.Context, by api.Person, spec api.GrantSpec) (api.Grant, error) {
	by, err := g.scope.ResolveActor(by)
	if err = cmp.Or(err, api.ValidateName("agent", spec.Agent), validateCapabilities(spec.Capabilities),
		api.ValidateNames("purpose", spec.Purposes), spec.For.Validate()); err != nil {
		return api.Grant{}, err
	}
	return txn.Update(ctx, g.scope, api.RevokeRoles, txn.Operation{"grant", spec}, func(t *txn.Txn) (api.Grant, error) {
		issued, err := newGrant(t, by, spec)
		if err != nil {
			return api.Grant{}, err
		}
		if t.Scope.HasRole(api.RoleHuman) && issued.Row.Owner != t.Scope.Token.Name {
			return api.Grant{}, api.Errorf(api.ErrForbidden, "a reviewer answers for an owner, but cannot grant for them")
		}
		row, keys := &issued.Row, make([]store.PathKey, len(issued.Capabilities))
		for i, c := range issued.Capabilities {
			keys[i] = assess.BuildGrantKey(row.Namespace, row.Owner, row.Agent, c)
		}
		if end := issued.Constraints.ExpiresAt; end != nil {
			row.ExpiresAt = store.At(*end)
		}
		if row.Body, err = record.EncodeStored(issued.Grant); err != nil {
			return api.Grant{}, err
		}
		result := report.Describe(&issued)
		if _, err := t.AppendEvent(api.GrantIssued, txn.Subject{Owner: row.Owner, Agent: row.Agent}, by.WithActor(api.Detail{
			Grants: []string{issued.ID}, Parent: result.Parent, Capabilities: assess.FormatAll(issued.Capabilities),
			Purposes: result.Purposes, ExpiresAt: result.ExpiresAt, MaxUses: result.MaxUses,
		})); err != nil {
			return api.Grant{}, err
		}
		if err := t.Tx.AddGrant(row, keys); err != nil {
			return api.Grant{}, err
		}
		_, err = assess.CloseCoveredQuestions(t, row.Owner, row.Agent, "")
		return result, err
	})
}

func newGrant(t *txn.Txn, by api.Person, spec api.GrantSpec) (g record.StandingGrant, err error) {
	next, err := t.Tx.NextID()
	if err != nil {
		return g, err
	}
	g.Row = store.Grant{ID: next, Namespace: t.Scope.Namespace, Agent: spec.Agent, Person: by.Name, ExpiresAt: store.Never}
	g.Grant = kernel.Grant{
		ID: rowid.Grant.Format(g.Row.ID), NamespaceID: t.Scope.Namespace, Subject: kernel.Agent(spec.Agent), IssuedAt: t.Now,
		Constraints: kernel.Constraints{Purposes: spec.Purposes, MaxUses: spec.Uses, DelegationDepth: &spec.Depth},
	}
	if g.Capabilities, err = record.MapAll(spec.Capabilities, func(c *kernel.Capability) (kernel.Capability, error) {
		return assess.ApplyDigestKey(t, decision.MaskCapability(*c))
	}); err != nil {
		return g, err
	}
	if spec.For != 0 {
		g.Constraints.ExpiresAt = new(t.NowPlus(spec.For).Time())
	}
	if spec.Parent != "" {
		return delegateGrant(t, spec.Parent, g)
	}
	if g.Row.Owner, err = t.GetOwner(); err != nil {
		return g, err
	}
	g.Issuer = kernel.Human(g.Row.Owner)
	if err := g.Validate(); err != nil {
		return g, api.WithKind(api.ErrInvalid, err)
	}
	if spec.Uses != nil && spec.Depth > 0 {
		return g, api.Errorf(api.ErrInvalid, "a grant with a cap on uses cannot be delegated; leave out the uses or the depth")
	}
	return g, nil
}

func delegateGrant(t *txn.Txn, parentID string, child record.StandingGrant) (record.StandingGrant, error) {
	row, err := t.FindGrant(parentID)
	if err != nil {
		return child, err
	}
	parent, err := assess.LoadAncestor(t, parentID)
	if err != nil {
		return child, err
	}
	child.Row.Owner = row.Owner
	child.Row.ParentID = row.ID
	child.Row.Person = row.Person
	if child.Grant, err = kernel.Derive(parent, child.Grant, kernel.Human(row.Owner)); err != nil {
		return child, api.Errorf(api.ErrForbidden, "grant %s cannot be delegated like that: %w", parent.ID, err)
	}
	return child, nil
}
