// Package client talks to a Precedent server. Its methods are those of [gate.Gate], less the ones that
// read the local disk or the whole store, so one interface can cover both.
//
// Errors are of the gate's kinds, for errors.Is, or else [ErrUnavailable]. An error always means that the
// call must not run. The token says who is acting, so of a [gate.Person] only the channel is sent.
package client

import (
	"cmp"
	"crypto/tls"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/precedent/precedent/internal/httpapi"
	"github.com/precedent/precedent/internal/httpsonly"
)

// ErrUnavailable is a server that cannot be reached, cannot decide now, or sends something unexpected.
var ErrUnavailable = httpapi.ErrUnavailable

// ErrPlainHTTP is why [New] refuses an http URL whose host is not loopback. See [Options.AllowPlainHTTP].
var ErrPlainHTTP = httpsonly.ErrRefused

// DefaultTimeout bounds a request unless [Options] says otherwise.
const DefaultTimeout = 10 * time.Second

// Options configure [New]. The zero value is the defaults.
type Options struct {
	// Timeout bounds each request with its retries. A wait has its own timeout added.
	Timeout time.Duration
	// TLS replaces the default settings, for a private authority or a client certificate.
	TLS *tls.Config
	// Transport, if set, is used in place of the client's own, and TLS is ignored.
	Transport http.RoundTripper
	// AllowPlainHTTP sends the token unencrypted to a host that is not loopback. Whoever is on the
	// network path can then use it, and forge verdicts.
	AllowPlainHTTP bool
}

// A Client is safe for concurrent use.
type Client struct {
	base     string
	token    string
	timeout  time.Duration
	http     *http.Client
	owners   []string
	retryKey string
}

// New returns a client of the server at an https URL, or an http one on loopback. It connects on first use.
func New(serverURL, token string, o Options) (*Client, error) {
	// Neither is quoted in an error: one may have been given in the other's place.
	base, ok := httpsonly.Parse(strings.TrimSpace(serverURL))
	if !ok {
		return nil, errors.New("the server's URL must look like https://HOST or http://127.0.0.1:PORT")
	}
	if base.User != nil || base.RawQuery != "" || base.ForceQuery || base.Fragment != "" {
		return nil, errors.New("the server's URL may not contain a user, a password, a query or a fragment")
	}
	if err := httpsonly.Check(base, o.AllowPlainHTTP, "set Options.AllowPlainHTTP"); err != nil {
		return nil, err
	}
	token = strings.TrimSpace(token)
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("the token is empty, or has a character that no token has")
	}
	if o.Transport == nil {
		o.Transport = &http.Transport{
			Proxy: http.ProxyFromEnvironment, TLSClientConfig: o.TLS.Clone(), ForceAttemptHTTP2: true,
			MaxIdleConnsPerHost: 64, IdleConnTimeout: time.Minute,
		}
	}
	return &Client{
		base: strings.TrimRight(base.String(), "/"), token: token, timeout: cmp.Or(o.Timeout, DefaultTimeout),
		http: &http.Client{
			Transport:     o.Transport,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// Close closes idle connections.
func (c *Client) Close() error {
	c.http.CloseIdleConnections()
	return nil
}

// For returns a client whose calls and grants belong to owner, and that sees only what is
// owner's or the others'. It never widens a token.
func (c *Client) For(owner string, others ...string) *Client {
	scoped := *c
	scoped.owners = append([]string{owner}, others...)
	return &scoped
}

// Idempotent returns a client for one change that the caller may retry, as the gate's does.
// Without it each change has a fresh key, which covers the client's own retries.
func (c *Client) Idempotent(key string) *Client {
	scoped := *c
	scoped.retryKey = key
	return &scoped
}
