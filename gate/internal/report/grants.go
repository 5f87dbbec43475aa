package report

import (
	"cmp"
	"context"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/assess"
	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/store"
)

// Describe returns g as a person sees it.
func Describe(g *record.StandingGrant) api.Grant {
	result := api.Grant{
		ID: g.ID, Owner: g.Row.Owner, Agent: g.Row.Agent, Purposes: g.Constraints.Purposes, Parent: g.ParentGrantID, Person: g.Row.Person,
		IssuedAt: g.IssuedAt, ExpiresAt: g.Row.ExpiresAt.Time(), RevokedAt: g.Row.RevokedAt.Time(), Uses: g.Row.Uses,
		Depth: *cmp.Or(g.Constraints.DelegationDepth, new(0)), MaxUses: *cmp.Or(g.Constraints.MaxUses, new(0)),
	}
	for _, c := range g.Capabilities {
		result.Widths = append(result.Widths, assess.ToPermission(c))
	}
	return result
}

func toGrant(row *store.Grant) (api.Grant, error) {
	g := record.StandingGrant{Row: *row}
	err := record.DecodeStored(row.Body, &g.Grant)
	return Describe(&g), err
}

// Grants lists the grants that are neither revoked nor expired, whatever their purpose.
func Grants(ctx context.Context, g *txn.Scope, f api.Filter) ([]api.Grant, error) {
	return txn.View(ctx, g, api.ReadRoles, func(t *txn.Txn) ([]api.Grant, error) {
		filter, err := t.BuildFilter(f)
		if err != nil {
			return nil, err
		}
		rows, err := t.Tx.Grants(filter, t.NowStored())
		if err != nil {
			return nil, err
		}
		return record.MapAll(rows, toGrant)
	})
}
