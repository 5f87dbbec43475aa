package gate

import (
	"cmp"
	"context"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/config"
)

// Matchers lists the built-in and configured matchers, and every other that has proposed or had its mode set.
func (g *Gate) Matchers(ctx context.Context) ([]api.Matcher, error) {
	return txn.View(ctx, g.scope, api.ReadRoles, (*txn.Txn).ListMatchers)
}

// SetMode switches a matcher, for the whole namespace. On applies to its present version alone. It revokes nothing.
func (g *Gate) SetMode(ctx context.Context, matcher string, mode api.Mode, by api.Person) error {
	if mode != api.On && mode != api.Shadow && mode != api.Off {
		return api.Errorf(api.ErrInvalid, "the mode is %.40q, expected on, shadow or off", mode)
	}
	by, err := g.scope.ResolveActor(by)
	if err = cmp.Or(err, config.ValidateMatcherName(matcher)); err != nil {
		return err
	}
	_, err = txn.Update(ctx, g.scope, api.ManageRoles, txn.Operation{"mode", matcher, mode}, func(t *txn.Txn) (int64, error) {
		version, known, err := t.GetMatcherVersion(matcher)
		if err == nil && known && mode == api.On {
			err = t.Tx.Set(t.Scope.Namespace, txn.EnabledSetting+matcher, version)
		}
		if err != nil {
			return 0, err
		}
		if err := t.Tx.Set(t.Scope.Namespace, txn.ModeSetting+matcher, string(mode)); err != nil {
			return 0, err
		}
		return t.AppendEvent(api.MatcherModeSet, txn.Subject{Matcher: matcher}, by.WithActor(api.Detail{Mode: mode, MatcherVersion: version}))
	})
	return err
}
