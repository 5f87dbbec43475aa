package server

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/httpapi"
	"golang.org/x/sync/semaphore"
)

// accessPolicy says who gets as far as having their body read. It can only refuse: the gate checks again, in its transaction.
type accessPolicy struct {
	roles []gate.Role
	// skipsTokenLookup leaves a small request's token to the gate's own check, and so saves a transaction.
	skipsTokenLookup bool
}

const maxUnverifiedBodyBytes = 16 << 10

// A tokenState is a token in use on this node.
type tokenState struct {
	token          gate.Token
	gate           *gate.Gate
	openWaitCount  atomic.Int64
	largeBodyBytes *semaphore.Weighted
}

func (s *Server) authorizeRequest(r *request, a accessPolicy) error {
	secret, err := httpapi.Bearer(r.http.Header)
	if err != nil {
		return err
	}
	if r.gate, err = s.gate.As(r.ctx, secret); err != nil {
		return err
	}
	known, _ := s.tokenStates.Load(r.gate)
	r.tokenState, _ = known.(*tokenState)
	if size := r.http.ContentLength; r.tokenState == nil || !a.skipsTokenLookup || size < 0 || size > maxUnverifiedBodyBytes {
		token, err := r.gate.Whoami(r.ctx)
		if err != nil {
			return err
		}
		known, _ = s.tokenStates.LoadOrStore(r.gate, &tokenState{token: token, gate: r.gate, largeBodyBytes: semaphore.NewWeighted(maxReservedBytes)})
		r.tokenState = known.(*tokenState)
		r.isTokenVerified = true
	}
	if role := r.tokenState.token.Role; !slices.Contains(a.roles, role) {
		return httpapi.Forbidden.Problem(fmt.Sprintf("a token with the role %s may not do this; it takes the role %s", role, joinStrings(a.roles, " or ")))
	}
	return nil
}

// resolveProblem makes sure that a dead token hears nothing but that, whatever else was wrong with its request.
func (s *Server) resolveProblem(r *request, err error) (*httpapi.Problem, error) {
	problem := httpapi.ProblemOf(err)
	if r.tokenState == nil {
		return problem, err
	}
	if !r.isTokenVerified && problem.Code != httpapi.Unauthenticated && problem.Code != httpapi.Unavailable {
		if _, authErr := r.tokenState.gate.Whoami(r.ctx); authErr != nil {
			problem = httpapi.ProblemOf(authErr)
			err = authErr
		}
	}
	if problem.Code == httpapi.Unauthenticated {
		s.tokenStates.Delete(r.tokenState.gate)
	}
	return problem, err
}
