package client

import (
	"context"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/internal/httpapi"
)

// Answers lists what is remembered now.
func (c *Client) Answers(ctx context.Context, f api.AnswerFilter) ([]api.Answer, error) {
	return listAll(ctx, c, httpapi.Answers, f.Filter, func(q httpapi.ListQuery) httpapi.AnswerQuery {
		return httpapi.AnswerQuery{ListQuery: q, Person: f.Person, All: f.All}
	})
}

// Renew extends a remembered answer to last for d from now. With zero it takes the usual lifetime.
func (c *Client) Renew(ctx context.Context, id string, by api.Person, d api.Duration) (api.Answer, error) {
	return exchange(ctx, c, httpapi.Renew, target{id, by.Channel}, httpapi.Renewal{For: d})
}

// Narrow replaces a remembered approval's widths with narrower ones from its question.
func (c *Client) Narrow(ctx context.Context, id string, by api.Person, width string) (api.Answer, error) {
	return exchange(ctx, c, httpapi.Narrow, target{id, by.Channel}, httpapi.Narrowing{Width: width})
}

// Forget takes answers or grants back, with all that came from them.
func (c *Client) Forget(ctx context.Context, by api.Person, f api.Forgetting) (api.Revoked, error) {
	return exchange(ctx, c, httpapi.Forget, target{channel: by.Channel}, f)
}

// Why traces a question, answer, grant or event.
func (c *Client) Why(ctx context.Context, id string) (api.Trace, error) {
	return exchange(ctx, c, httpapi.Why, target{id: id}, httpapi.None{})
}

// Grants lists the grants that are neither revoked nor expired.
func (c *Client) Grants(ctx context.Context, f api.Filter) ([]api.Grant, error) {
	return listAll(ctx, c, httpapi.Grants, f, func(q httpapi.ListQuery) httpapi.ListQuery { return q })
}

// Grant issues a standing grant, or delegates one.
func (c *Client) Grant(ctx context.Context, by api.Person, spec api.GrantSpec) (api.Grant, error) {
	return exchange(ctx, c, httpapi.Grant, target{channel: by.Channel}, httpapi.GrantSpec{GrantSpec: spec})
}

// Events returns the audit events that match. The log is long, so set a limit.
func (c *Client) Events(ctx context.Context, f api.EventFilter) ([]api.Event, error) {
	return listAll(ctx, c, httpapi.Events, f.Filter, func(q httpapi.ListQuery) httpapi.EventQuery {
		return httpapi.EventQuery{ListQuery: q, Types: f.Types, Matcher: f.Matcher}
	})
}

// Matchers lists the built-in and configured matchers, and every other that has proposed or had its mode set.
func (c *Client) Matchers(ctx context.Context) ([]api.Matcher, error) {
	page, err := exchange(ctx, c, httpapi.Matchers, target{}, httpapi.None{})
	return page.Items, err
}

// SetMode switches a matcher, for the whole namespace.
func (c *Client) SetMode(ctx context.Context, matcher string, mode api.Mode, by api.Person) error {
	_, err := exchange(ctx, c, httpapi.SetMode, target{matcher, by.Channel}, httpapi.ModeChange{Mode: mode})
	return err
}

// Revoke undoes all that a matcher decided in the namespace, and switches it off.
func (c *Client) Revoke(ctx context.Context, by api.Person, which api.Rollback) (api.Revoked, error) {
	return exchange(ctx, c, httpapi.Revoke, target{channel: by.Channel}, which)
}

// Paused reports whether automatic approvals are stopped.
func (c *Client) Paused(ctx context.Context) (bool, error) {
	state, err := exchange(ctx, c, httpapi.Paused, target{}, httpapi.None{})
	return state.Paused, err
}

// SetPaused stops or resumes every approval that no person gives at the time.
func (c *Client) SetPaused(ctx context.Context, paused bool, by api.Person) error {
	endpoint := httpapi.Resume
	if paused {
		endpoint = httpapi.Pause
	}
	_, err := exchange(ctx, c, endpoint, target{channel: by.Channel}, httpapi.None{})
	return err
}

// Tokens lists the namespace's live tokens.
func (c *Client) Tokens(ctx context.Context, f api.Filter) ([]api.Token, error) {
	return listAll(ctx, c, httpapi.Tokens, f, func(q httpapi.ListQuery) httpapi.Paging { return q.Paging })
}

// CreateToken makes a token and returns its secret. If the reply is lost, the retry is a
// [gate.ErrConflict], since a secret is shown only once: revoke that token and make another.
func (c *Client) CreateToken(ctx context.Context, by api.Person, spec api.TokenSpec) (token api.Token, secret string, err error) {
	made, err := exchange(ctx, c, httpapi.CreateToken, target{channel: by.Channel}, spec)
	return made.Token, made.Secret, err
}

// NewSignInCode returns a code that signs the token's holder in to the web inbox, once. The person is that holder, or empty.
func (c *Client) NewSignInCode(ctx context.Context, by api.Person, person string) (code string, err error) {
	made, err := exchange(ctx, c, httpapi.SignInCode, target{channel: by.Channel}, httpapi.SignIn{Person: person})
	return made.Code, err
}

// RevokeToken ends a token.
func (c *Client) RevokeToken(ctx context.Context, id string, by api.Person) (api.Token, error) {
	return exchange(ctx, c, httpapi.RevokeToken, target{id, by.Channel}, httpapi.None{})
}

// Whoami returns the client's token, if it is still valid.
func (c *Client) Whoami(ctx context.Context) (api.Token, error) {
	return exchange(ctx, c, httpapi.Whoami, target{}, httpapi.None{})
}
