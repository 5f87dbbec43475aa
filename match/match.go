// Package match holds matchers: the code that proposes automatic answers. A matcher
// is not trusted. The kernel bounds what it proposes, and the gate can undo all of it.
package match

import (
	"context"

	"github.com/precedent/precedent/kernel"
)

// A Matcher looks for a precedent that answers a request.
type Matcher interface {
	// Name marks the matcher's decisions, so that they can be revoked together.
	Name() string
	// Version is stamped beside the name. It may be empty.
	Version() string
	// Propose returns nil when it has nothing to say. An error counts the same. It may
	// be called concurrently, and must not change the query.
	Propose(ctx context.Context, q Query) (*Suggestion, error)
}

// A Query is one need of a call, with the evidence for it.
type Query struct {
	Request kernel.Request `json:"request"`
	// Call is every need of the call, the request's own included.
	Call []kernel.Capability `json:"call"`
	// Precedents are live remembered answers in the request's project, the best to cite first.
	Precedents []kernel.Precedent `json:"precedents"`
}

// A Suggestion is a proposal without the parts that the gate supplies: the request and the marker.
type Suggestion struct {
	CitedRequestIDs []string        `json:"citedRequestIds"`
	Proposed        kernel.Proposed `json:"proposed"`
}

// Repeat suggests answering the request as the precedent was answered.
func Repeat(p *kernel.Precedent, r *kernel.Request) *Suggestion {
	s := &Suggestion{CitedRequestIDs: []string{p.Request.ID}}
	if p.Outcome == kernel.Approved {
		s.Proposed = kernel.Proposed{Allowed: true, Capabilities: r.Capabilities}
	}
	return s
}
