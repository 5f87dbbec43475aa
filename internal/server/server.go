// Package server puts a gate behind HTTP. It authenticates, decodes and encodes, and leaves every decision to the gate.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/httpapi"
)

const (
	headerTimeout   = 10 * time.Second
	requestTimeout  = 30 * time.Second
	idleTimeout     = 2 * time.Minute
	readyTimeout    = 2 * time.Second
	shutdownTimeout = 15 * time.Second
	maxHeaderBytes  = 64 << 10
)

// Options configure [New].
type Options struct {
	// Log gets failures, and at the debug level every request. With nil nothing is logged.
	Log *slog.Logger
	// Pages serves every path that is not the API's.
	Pages http.Handler
	// TLS, if set, is what [Server.Serve] speaks.
	TLS *tls.Config
	// Version is the product's, for the OpenAPI document.
	Version string
}

// A Server is the HTTP API of one gate. It keeps no state that another node would need.
type Server struct {
	gate    *gate.Gate
	options Options
	log     *slog.Logger
	mux     *http.ServeMux
	routes  []route
	metrics *metrics
	// tokenStates maps a token's gate to its *holder, for as long as the token was last seen to hold.
	tokenStates sync.Map
	// shutdownCtx ends when shutdown begins, and takes waits and streams with it.
	shutdownCtx   context.Context
	beginShutdown context.CancelFunc
	// lastFailureLogTime is the second in which a failure was last logged.
	lastFailureLogTime atomic.Int64
}

// New returns a server on a gate that has no token.
func New(g *gate.Gate, o Options) *Server {
	s := &Server{gate: g, options: o, log: cmp.Or(o.Log, slog.New(slog.DiscardHandler)), mux: http.NewServeMux(), metrics: newMetrics()}
	s.shutdownCtx, s.beginShutdown = context.WithCancel(context.Background())
	s.addCheckRoutes()
	s.addQuestionRoutes()
	s.addAnswerRoutes()
	s.addReportRoutes()
	s.addAdminRoutes()
	s.mux.Handle("/v1/", s.newAuthenticatedHandler("unknown", accessPolicy{roles: api.AllRoles}, s.rejectUnknownRoute))
	s.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	s.mux.HandleFunc("GET /readyz", s.serveReadiness)
	s.mux.Handle("GET /metrics", s.metrics.newHandler())
	s.mux.HandleFunc("GET /openapi.json", s.serveOpenAPI)
	if o.Pages != nil {
		s.mux.Handle("/", o.Pages)
	}
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// Serve answers on the listener until ctx ends. Then it ends waits and streams, and lets other requests finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler: s, TLSConfig: s.options.TLS, MaxHeaderBytes: maxHeaderBytes,
		ReadHeaderTimeout: headerTimeout, ReadTimeout: requestTimeout, WriteTimeout: requestTimeout, IdleTimeout: idleTimeout,
		ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() {
		if s.options.TLS != nil {
			failed <- server.ServeTLS(listener, "", "")
		} else {
			failed <- server.Serve(listener)
		}
	}()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	s.log.Info("shutting down")
	s.beginShutdown()
	shutdownCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if server.Shutdown(shutdownCtx) != nil {
		s.log.Warn("cutting off requests that did not finish", "after", shutdownTimeout)
		err = errors.Join(err, server.Close())
	}
	return err
}

func (s *Server) serveReadiness(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), readyTimeout)
	defer cancel()
	if _, err := s.gate.Paused(ctx); err != nil {
		s.logFailure("GET /readyz", err)
		writeProblem(w, httpapi.Unavailable.Problem("the server cannot use its store or its config; its log has the cause"))
		return
	}
	fmt.Fprintln(w, "ok")
}

func (s *Server) rejectUnknownRoute(r *request) error {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		if _, pattern := s.mux.Handler(&http.Request{Method: method, URL: r.http.URL}); pattern != r.http.Pattern {
			allowed = append(allowed, method)
		}
	}
	if allowed == nil {
		return httpapi.NotFound.Problem("there is no such route; /openapi.json lists them")
	}
	r.response.Header().Set("Allow", strings.Join(allowed, ", "))
	return httpapi.MethodNotAllowed.Problem("this route takes " + strings.Join(allowed, " or "))
}
