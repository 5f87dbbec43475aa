package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"slices"
	"strings"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/config"
	"github.com/precedent/precedent/internal/store"
)

// tokenPrefix lets secret scanners, and our own masking, know a token by sight.
const tokenPrefix = "prcd_"

const maxReviewed = 1024

func validate(s api.TokenSpec) error {
	switch {
	case !slices.Contains(api.AllRoles, s.Role):
		return api.Errorf(api.ErrInvalid, "the role is %.40q, expected agent, host, human, matcher or admin", s.Role)
	case (s.Role == api.RoleAgent) != (s.Owner != ""):
		return api.Errorf(api.ErrInvalid, "an agent's token needs an owner, and no other takes one")
	case len(s.Reviews) > maxReviewed || (s.Role != api.RoleHuman && len(s.Reviews) > 0):
		return api.Errorf(api.ErrInvalid, "only a person's token reviews other owners, and at most %d", maxReviewed)
	case s.Role == api.RoleAgent:
		return cmp.Or(api.ValidateName("name", s.Name), api.ValidateName("owner", s.Owner), s.For.Validate())
	case s.Role == api.RoleMatcher:
		return cmp.Or(config.ValidateOutsideMatcherName(s.Name), s.For.Validate())
	}
	return cmp.Or(api.ValidateName("name", s.Name), api.ValidateNames("owner", s.Reviews), s.For.Validate())
}

// CreateToken makes a token and returns its secret, which is stored only as a hash.
func CreateToken(ctx context.Context, g *txn.Scope, by api.Person, spec api.TokenSpec) (token api.Token, secret string, err error) {
	by, err = g.ResolveActor(by)
	if err = cmp.Or(err, validate(spec)); err != nil {
		return api.Token{}, "", err
	}
	secret = newSecret()
	// The hash is one of the arguments, so a retry is a conflict: the first secret cannot be shown again.
	token, err = txn.Update(ctx, g, api.AdminRoles, txn.Operation{"token", spec, HashSecret(secret)}, func(t *txn.Txn) (api.Token, error) {
		end := store.Never
		if spec.For != 0 {
			end = t.NowPlus(spec.For)
		}
		return issueToken(t, api.Token{TokenSpec: spec}, end, secret, by)
	})
	if err != nil {
		return api.Token{}, "", err
	}
	return token, secret, nil
}

func newSecret() string { return tokenPrefix + rand.Text() + rand.Text() }

// HashSecret returns what the store keeps of a secret.
func HashSecret(secret string) [sha256.Size]byte { return sha256.Sum256([]byte(secret)) }

func issueToken(t *txn.Txn, token api.Token, end store.Time, secret string, by api.Person) (api.Token, error) {
	next, err := t.Tx.NextID()
	if err != nil {
		return api.Token{}, err
	}
	token.ID, token.Namespace, token.CreatedBy, token.CreatedAt, token.ExpiresAt = rowid.Token.Format(next), t.Scope.Namespace, by.Name, t.Now, end.Time()
	hash := HashSecret(secret)
	row := store.Token{ID: next, Hash: hash[:], Namespace: t.Scope.Namespace, ExpiresAt: end}
	row.ParentID, _ = rowid.Token.Parse(token.Parent)
	if row.Body, err = record.EncodeStored(token); err != nil {
		return api.Token{}, err
	}
	if _, err := t.AppendEvent(api.TokenCreated, txn.Subject{}, by.WithActor(buildDetail(&token))); err != nil {
		return api.Token{}, err
	}
	return token, t.Tx.AddToken(&row)
}

func buildDetail(t *api.Token) api.Detail {
	return api.Detail{Token: t.ID, Note: strings.TrimSpace(string(t.Role) + " " + t.Name + " " + string(t.Kind)), ExpiresAt: t.ExpiresAt}
}

func toToken(row *store.Token) (token api.Token, err error) {
	err = record.DecodeStored(row.Body, &token)
	return token, err
}

// Tokens lists the namespace's live tokens.
func Tokens(ctx context.Context, g *txn.Scope, f api.Filter) ([]api.Token, error) {
	return txn.View(ctx, g, api.AdminRoles, func(t *txn.Txn) ([]api.Token, error) {
		filter, err := t.BuildFilter(f)
		if err != nil {
			return nil, err
		}
		rows, err := t.Tx.Tokens(filter, t.NowStored())
		if err != nil {
			return nil, err
		}
		return record.MapAll(rows, toToken)
	})
}

// RevokeToken ends a token. What its holder decided stays until it is forgotten.
func RevokeToken(ctx context.Context, g *txn.Scope, id string, by api.Person) (api.Token, error) {
	by, err := g.ResolveActor(by)
	if err != nil {
		return api.Token{}, err
	}
	return txn.Update(ctx, g, api.AdminRoles, txn.Operation{"revoke token", id}, func(t *txn.Txn) (api.Token, error) { return revokeToken(t, id, by) })
}

func revokeToken(t *txn.Txn, id string, by api.Person) (api.Token, error) {
	row, err := txn.Find(t, rowid.Token, id, t.Tx.Token, func(row *store.Token) (string, string, string) {
		// A token has no owner, so whoever may get this far sees all of the namespace's.
		return row.Namespace, slices.Concat(t.Scope.Owners, []string{""})[0], ""
	})
	if err != nil {
		return api.Token{}, err
	}
	token, err := toToken(row)
	if err != nil || row.RevokedAt != 0 {
		return token, err
	}
	if _, err := t.AppendEvent(api.TokenRevoked, txn.Subject{}, by.WithActor(buildDetail(&token))); err != nil {
		return api.Token{}, err
	}
	return token, t.Tx.RevokeToken(row.ID, t.NowStored())
}

// RejectSession returns an error if scope is that of a browser's session, which may not be used as a token.
func RejectSession(scope *txn.Scope) error {
	if scope.Token.Kind == api.Session {
		return api.Errorf(api.ErrUnauthenticated, "a browser's session is not a token")
	}
	return nil
}

// Authenticate returns the scope of the token, sign-in code or session with that secret.
func Authenticate(ctx context.Context, g *txn.Scope, secret string) (*txn.Scope, error) {
	hash := HashSecret(secret)
	token, err := txn.View(ctx, g, api.OperatorOnly, func(t *txn.Txn) (api.Token, error) {
		row, err := t.Tx.TokenByHash(hash[:])
		if errors.Is(err, store.ErrNotFound) {
			return api.Token{}, api.Errorf(api.ErrUnauthenticated, "the token is not known")
		} else if err != nil {
			return api.Token{}, err
		}
		return toToken(row)
	})
	if err != nil {
		return nil, err
	}
	return newTokenScope(g, &token, hash), nil
}

func newTokenScope(g *txn.Scope, token *api.Token, hash [sha256.Size]byte) *txn.Scope {
	principal := &txn.Scope{Shared: g.Shared, Namespace: token.Namespace, Token: token, TokenHash: hash[:]}
	switch token.Role {
	case api.RoleAgent:
		principal.Owners = []string{token.Owner}
	case api.RoleHuman:
		principal.Owners = append([]string{token.Name}, token.Reviews...)
	}
	return principal
}

// Whoami returns the gate's token, if it is still valid. A gate with none gets the zero value.
func Whoami(ctx context.Context, g *txn.Scope) (api.Token, error) {
	return txn.View(ctx, g, api.AllRoles, func(*txn.Txn) (api.Token, error) { return *cmp.Or(g.Token, &api.Token{}), nil })
}
