package txn

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/internal/config"
	"github.com/precedent/precedent/internal/store"
)

// HasRole reports whether the scope has a token with one of roles.
func (g *Scope) HasRole(roles ...api.Role) bool {
	return g.Token != nil && slices.Contains(roles, g.Token.Role)
}

// authorize is checked in every transaction, so a revoked token stops at once on every node.
func (t *Txn) authorize(roles []api.Role) error {
	if t.Scope.Token == nil {
		return nil
	}
	number, _ := rowid.Token.Parse(t.Scope.Token.ID)
	now, err := t.getTrustedTime()
	if err != nil {
		return err
	}
	switch row, err := t.Tx.Token(number); {
	// After a restore from a backup, the id may be another token's.
	case errors.Is(err, store.ErrNotFound) || (err == nil && (row.RevokedAt != 0 || now >= row.ExpiresAt || !bytes.Equal(row.Hash, t.Scope.TokenHash))):
		return api.Errorf(api.ErrUnauthenticated, "the token has expired or was revoked")
	case err != nil:
		return err
	case t.Scope.Token.Kind == api.SignInCode && !t.Scope.SigningIn:
		return api.Errorf(api.ErrUnauthenticated, "a sign-in code is not a token; open its link")
	case !t.Scope.Token.HasRole(roles):
		return api.Errorf(api.ErrForbidden, "a token with the role %s may not do this", t.Scope.Token.Role)
	case t.Scope.OwnerOutOfScope:
		return api.Errorf(api.ErrForbidden, "this token may not act for that owner")
	}
	return nil
}

// ResolveAgent returns who is asking: an agent's token fixes that, whatever it says.
func (g *Scope) ResolveAgent(claimed string) string {
	if g.HasRole(api.RoleAgent) {
		return g.Token.Name
	}
	return claimed
}

// ResolveActor returns who is acting: a token's holder, whatever they say.
func (g *Scope) ResolveActor(by api.Person) (api.Person, error) {
	if g.Token != nil {
		by.Name = g.Token.Name
	}
	return by, by.Validate()
}

// A Scope is the namespace, owners and token that limit a gate.
type Scope struct {
	Shared    *Shared
	Namespace string
	// Owners limits what the gate sees. With none it sees every owner.
	Owners []string
	// Token limits what the gate may do. OwnerOutOfScope means that it was pointed at an owner outside that.
	Token           *api.Token
	TokenHash       []byte
	OwnerOutOfScope bool
	// SigningIn is the one operation that a sign-in code is good for.
	SigningIn      bool
	IdempotencyKey string
}

// Shared is common to a gate and all that are made from it.
type Shared struct {
	Store  *store.Store
	Config *config.Source
	Clock  func() time.Time
	// FailureLog is the file that failures are recorded in, if there is one.
	FailureLog string
	Cache      record.Cache
	// rules is the config as it was read for the transaction rulesTx.
	rules   *config.Rules
	rulesTx *store.Tx
}

// CanSee reports whether a row of that namespace, owner and agent is inside the scope.
func (g *Scope) CanSee(namespace, owner, agent string) bool {
	return namespace == g.Namespace && (g.Owners == nil || slices.Contains(g.Owners, owner)) && g.ResolveAgent(agent) == agent
}
