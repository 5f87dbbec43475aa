package auth

import (
	"context"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/gate/internal/txn"
)

// NewSignInCode returns a code that signs a person in once. Under a token it is for that token's
// holder. The operator names anyone, or nobody for the default owner, who may then also manage matchers.
func NewSignInCode(ctx context.Context, g *txn.Scope, by api.Person, person string) (code string, err error) {
	if by, err = g.ResolveActor(by); err != nil {
		return "", err
	}
	code = newSecret()
	_, err = txn.Update(ctx, g, api.AnswerRoles, txn.Operation{"sign in", HashSecret(code)}, func(t *txn.Txn) (_ api.Token, err error) {
		if t.Scope.Token != nil {
			if t.Scope.Token.Kind != "" {
				return api.Token{}, api.Errorf(api.ErrForbidden, "a session cannot sign AllRoles in")
			}
			return deriveCredential(t, api.SignInCode, api.SignInLifetime, code)
		}
		token := api.Token{Role: api.RoleHuman, Name: person, Kind: api.SignInCode, Manages: person == ""}
		if person == "" {
			if token.Name, err = t.GetOwner(); err != nil {
				return api.Token{}, err
			}
		}
		if err := validate(token.TokenSpec); err != nil {
			return api.Token{}, err
		}
		return issueToken(t, token, t.NowPlus(api.SignInLifetime), code, by)
	})
	return code, err
}

// A SessionSecret is in two parts, and neither is good for anything alone.
type SessionSecret struct {
	// Cookie reaches every port of the inbox's host, and so any server that an agent runs there.
	Cookie string
	// Key must be kept where only the inbox's own origin can read it.
	Key string
}

// JoinSecret returns the secret that a session is stored under.
func JoinSecret(s SessionSecret) string { return s.Cookie + " " + s.Key }

// SignIn exchanges a sign-in code, which it uses up, or a person's token for a session. Pass
// the session's secret to [Gate.InSession]. It ends no later than the token behind it.
func SignIn(ctx context.Context, g *txn.Scope, secret string) (api.Token, SessionSecret, error) {
	principal, err := Authenticate(ctx, g, secret)
	if err == nil {
		err = RejectSession(principal)
	}
	if err != nil {
		return api.Token{}, SessionSecret{}, err
	}
	signingIn := *principal
	signingIn.SigningIn = true
	parts := SessionSecret{newSecret(), newSecret()}
	session, err := txn.Update(ctx, &signingIn, api.AnswerRoles, nil, func(t *txn.Txn) (api.Token, error) {
		if t.Scope.Token.Kind == api.SignInCode {
			if _, err := revokeToken(t, t.Scope.Token.ID, api.Person{Name: t.Scope.Token.Name}); err != nil {
				return api.Token{}, err
			}
		}
		return deriveCredential(t, api.Session, api.SessionLifetime, JoinSecret(parts))
	})
	return session, parts, err
}

// deriveCredential issues a credential for the holder of the gate's own, which ends with the token at their root.
func deriveCredential(t *txn.Txn, kind api.TokenKind, lifetime api.Duration, secret string) (api.Token, error) {
	token, end := *t.Scope.Token, t.NowPlus(lifetime)
	if token.Kind == "" {
		token.Parent = token.ID
	}
	if number, has := rowid.Token.Parse(token.Parent); has {
		parent, err := t.Tx.Token(number)
		if err != nil {
			return api.Token{}, err
		}
		end = min(end, parent.ExpiresAt)
	}
	token.Kind, token.For = kind, 0
	return issueToken(t, token, end, secret, api.Person{Name: token.Name})
}

// SignOut ends the gate's own session.
func SignOut(ctx context.Context, g *txn.Scope) error {
	_, err := txn.Update(ctx, g, api.AnswerRoles, txn.Operation{"sign out"}, func(t *txn.Txn) (api.Token, error) {
		if t.Scope.Token == nil || t.Scope.Token.Kind != api.Session {
			return api.Token{}, api.Errorf(api.ErrInvalid, "there is no session to end")
		}
		return revokeToken(t, t.Scope.Token.ID, api.Person{Name: t.Scope.Token.Name})
	})
	return err
}
