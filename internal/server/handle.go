package server

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"log/slog"
	"net/http"
	"reflect"
	"runtime/debug"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/httpapi"
	"github.com/precedent/precedent/internal/redact"
)

// A route is an endpoint as the mux serves it and the OpenAPI document describes it.
type route struct {
	name, summary string
	accessPolicy
	// acceptsLargeBody is for a body that holds a whole tool call.
	acceptsLargeBody bool
	// acceptsNulls is for a body that has no bound for a null to lift.
	acceptsNulls bool
	// nonEmptyMembers are the members that narrow what is given, so that an empty one would widen it.
	nonEmptyMembers []string
	// returnsVerdict counts the route's errors as failed decisions.
	returnsVerdict bool
	isStream       bool

	method, path string
	in, out      reflect.Type
}

// A request is one authenticated exchange.
type request struct {
	ctx      context.Context
	http     *http.Request
	response http.ResponseWriter
	// gate can do only what the token may, for the owners that the request names.
	gate       *gate.Gate
	tokenState *tokenState
	// isTokenVerified means that the store has vouched for the token during this request.
	isTokenVerified bool
	// reservedBytes is how many of the holder's bytes for large bodies it has taken.
	reservedBytes int64
}

func (r *request) id() string { return r.http.PathValue("id") }

// getActor has no name, since the gate takes that from the token.
func (r *request) getActor() gate.Person {
	return gate.Person{Channel: cmp.Or(r.http.Header.Get(httpapi.ChannelHeader), "api")}
}

// addRoute serves an endpoint whose reply is one JSON value.
func (s *Server) addRoute[In, Out any](e httpapi.Endpoint[In, Out], rt route, handle func(*request, *In) (Out, error)) {
	s.addRawRoute(e, rt, func(r *request, in *In) error {
		out, err := handle(r, in)
		if err != nil {
			return err
		}
		return writeJSON(r.response, http.StatusOK, "application/json", &out)
	})
}

func (s *Server) addRawRoute[In, Out any](e httpapi.Endpoint[In, Out], rt route, handle func(*request, *In) error) {
	rt.method, rt.path, rt.in, rt.out = e.Method, e.Path, reflect.TypeFor[In](), reflect.TypeFor[Out]()
	s.routes = append(s.routes, rt)
	pattern := e.Method + " " + e.Path
	if rt.returnsVerdict {
		s.metrics.verdictRoutes[pattern] = true
	}
	s.mux.Handle(pattern, s.newAuthenticatedHandler(pattern, rt.accessPolicy, func(r *request) error {
		var in In
		if err := readInput(r, &rt, &in); err != nil {
			return err
		}
		return handle(r, &in)
	}))
}

// statusClientGone is nginx's number for a caller that hung up. It is only counted.
const statusClientGone = 499

// newAuthenticatedHandler authenticates before handle sees anything, and reports whatever goes wrong.
func (s *Server) newAuthenticatedHandler(name string, a accessPolicy, handle func(*request) error) http.HandlerFunc {
	observe := s.metrics.newObserver(name)
	return func(w http.ResponseWriter, incoming *http.Request) {
		startTime, status := time.Now(), http.StatusOK
		r := &request{ctx: incoming.Context(), http: incoming, response: w}
		if err := s.runHandler(r, a, handle); err != nil {
			problem, cause := s.resolveProblem(r, err)
			status = problem.Status
			if r.ctx.Err() != nil {
				status = statusClientGone
			} else if problem.Code == httpapi.Unavailable {
				s.logFailure(name, cause)
			}
			writeProblem(w, problem)
		}
		elapsed := time.Since(startTime)
		observe(status, elapsed)
		if s.log.Enabled(r.ctx, slog.LevelDebug) {
			// The route stands for the path, which is the caller's text.
			line := []any{"route", name, "status", status, "took", elapsed, "from", incoming.RemoteAddr}
			if r.tokenState != nil {
				line = append(line, "tokenId", r.tokenState.token.ID)
			}
			s.log.Debug("request", line...)
		}
	}
}

func (s *Server) runHandler(r *request, a accessPolicy, handle func(*request) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())
		}
	}()
	if err := s.authorizeRequest(r, a); err != nil {
		return err
	}
	defer r.releaseBytes()
	return handle(r)
}

// logFailure writes at most a line a second, since a store that is down fails every request alike.
func (s *Server) logFailure(route string, cause error) {
	if now := time.Now().Unix(); s.lastFailureLogTime.Swap(now) != now {
		s.log.Error("request failed", "route", route, "cause", redact.Text(cause.Error()))
	}
}

const retryAfterSeconds = "5"

func writeProblem(w http.ResponseWriter, problem *httpapi.Problem) {
	switch problem.Status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", retryAfterSeconds)
	}
	problem.Detail = redact.Text(problem.Detail)
	_ = writeJSON(w, problem.Status, httpapi.ProblemType, problem) // A problem is only strings and a number.
}

func encodeJSON[T any](value *T) ([]byte, error) {
	return json.Marshal(value, jsontext.AllowInvalidUTF8(true))
}

func writeJSON[T any](w http.ResponseWriter, status int, contentType string, value *T) error {
	body, err := encodeJSON(value)
	if err != nil {
		return err
	}
	setContentType(w, contentType)
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n')) // A caller that is gone cannot be told.
	return nil
}

func setContentType(w http.ResponseWriter, contentType string) {
	header := w.Header()
	header["Content-Type"], header["Cache-Control"], header["X-Content-Type-Options"] = []string{contentType}, []string{"no-store"}, []string{"nosniff"}
}
