// Package webui is the inbox in a browser. It signs people in and renders pages, and leaves every decision to the gate.
package webui

import (
	"cmp"
	"log/slog"
	"net/http"
	"sync"

	"github.com/precedent/precedent/gate"
)

// Options configure [New].
type Options struct {
	// Log gets failures. With nil nothing is logged.
	Log *slog.Logger
	// Hosts are the server's names besides localhost, IP addresses and the config's public_url.
	// One may start with "*.", as in a certificate.
	Hosts []string
}

// A handler keeps no state that another node would need.
type handler struct {
	gate      *gate.Gate
	log       *slog.Logger
	hosts     []string
	mux       *http.ServeMux
	templates sync.Map
}

// New returns the pages of a gate that has no token.
func New(g *gate.Gate, o Options) http.Handler {
	s := &handler{gate: g, log: cmp.Or(o.Log, slog.New(slog.DiscardHandler)), hosts: o.Hosts, mux: http.NewServeMux()}
	s.mux.Handle("GET /static/{file}", http.FileServerFS(files))
	s.addSignInRoutes()
	s.addInboxRoutes()
	s.addMemoryRoutes()
	s.addActivityRoutes()
	s.addMatcherRoutes()
	s.addRoute("/", (*requestContext).rejectUnknownPage)
	return s
}

// addRoute serves a pattern to people who are signed in. A post has passed the cross-site
// check, and its form is parsed. An error becomes a page with the status that the API gives it.
func (s *handler) addRoute(pattern string, handle func(*requestContext) error) {
	s.addPublicRoute(pattern, func(rc *requestContext) error {
		if err := rc.readForm(); err != nil {
			return err
		} else if err := rc.authenticate(); err != nil {
			return err
		}
		return handle(rc)
	})
}

// addPublicRoute serves a pattern to anyone.
func (s *handler) addPublicRoute(pattern string, handle func(*requestContext) error) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		rc := &requestContext{handler: s, ctx: r.Context(), request: r, response: w}
		if err := handle(rc); err != nil {
			rc.writeError(err)
		}
	})
}
