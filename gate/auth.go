package gate

import (
	"context"

	"github.com/precedent/precedent/gate/internal/auth"
)

// NewSignInCode returns a code that signs a person in once. Under a token it is for that token's
// holder. The operator names anyone, or nobody for the default owner, who may then also manage matchers.
func (g *Gate) NewSignInCode(ctx context.Context, by Person, person string) (code string, err error) {
	return auth.NewSignInCode(ctx, g.scope, by, person)
}

// SignIn exchanges a sign-in code, which it uses up, or a person's token for a session. Pass
// the session's secret to [Gate.InSession]. It ends no later than the token behind it.
func (g *Gate) SignIn(ctx context.Context, secret string) (Token, SessionSecret, error) {
	return auth.SignIn(ctx, g.scope, secret)
}

// SignOut ends the gate's own session.
func (g *Gate) SignOut(ctx context.Context) error {
	return auth.SignOut(ctx, g.scope)
}

// CreateToken makes a token and returns its secret, which is stored only as a hash.
func (g *Gate) CreateToken(ctx context.Context, by Person, spec TokenSpec) (token Token, secret string, err error) {
	return auth.CreateToken(ctx, g.scope, by, spec)
}

// Tokens lists the namespace's live tokens.
func (g *Gate) Tokens(ctx context.Context, f Filter) ([]Token, error) {
	return auth.Tokens(ctx, g.scope, f)
}

// RevokeToken ends a token. What its holder decided stays until it is forgotten.
func (g *Gate) RevokeToken(ctx context.Context, id string, by Person) (Token, error) {
	return auth.RevokeToken(ctx, g.scope, id, by)
}

// Whoami returns the gate's token, if it is still valid. A gate with none gets the zero value.
func (g *Gate) Whoami(ctx context.Context) (Token, error) {
	return auth.Whoami(ctx, g.scope)
}

// As returns a gate that can do only what the token with that secret may. An unknown secret is an
// [ErrUnauthenticated]; so is every operation of the gate once the token has expired or is revoked.
func (g *Gate) As(ctx context.Context, secret string) (*Gate, error) {
	authenticated, err := g.authenticate(ctx, secret)
	if err != nil {
		return nil, err
	}
	if err := auth.RejectSession(authenticated.scope); err != nil {
		return nil, err
	}
	return authenticated, nil
}

// InSession is to a session what [Gate.As] is to a token.
func (g *Gate) InSession(ctx context.Context, secret SessionSecret) (*Gate, error) {
	return g.authenticate(ctx, auth.JoinSecret(secret))
}

// authenticate caches a token's identity, which never changes. Every transaction checks that it is still valid.
func (g *Gate) authenticate(ctx context.Context, secret string) (*Gate, error) {
	hash := auth.HashSecret(secret)
	if cached, ok := g.tokenGates.Load(hash); ok && g.scope.Token == nil {
		return cached.(*Gate), nil
	}
	scope, err := auth.Authenticate(ctx, g.scope, secret)
	if err != nil {
		return nil, err
	}
	cached, _ := g.tokenGates.LoadOrStore(hash, g.withScope(scope))
	return cached.(*Gate), nil
}
