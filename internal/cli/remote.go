package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/precedent/precedent/client"
	"github.com/precedent/precedent/client/remote"
	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/environ"
	"github.com/precedent/precedent/internal/httpsonly"
)

func (t target) openServer(ctx context.Context) (backend, error) {
	reader, err := gate.NewReader(gate.Options{})
	if err != nil {
		return nil, err
	}
	server, err := client.New(t.URL, t.Token, client.Options{AllowPlainHTTP: t.AllowPlainHTTP})
	if errors.Is(err, client.ErrPlainHTTP) {
		return nil, fmt.Errorf("check %s: %w", environ.URL, httpsonly.Refusal("set "+environ.AllowPlainHTTP+"=1"))
	}
	if err != nil {
		return nil, fmt.Errorf("check %s and %s: %w", environ.URL, environ.Token, err)
	}
	if t.namespace != "" {
		if principal, err := server.Whoami(ctx); err != nil {
			return nil, err
		} else if principal.Namespace != t.namespace {
			return nil, fmt.Errorf("the token is for the namespace %q, and never leaves it", principal.Namespace)
		}
	}
	if t.owner != "" {
		server = server.For(t.owner)
	}
	return remote.New(reader, server), nil
}
