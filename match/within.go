package match

import (
	"context"
	"slices"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// Within answers a request that lies inside an approved or refused width, a refusal
// first. It leaves the same question to [Exact], so that each can be switched off alone.
type Within struct{}

// Name implements [Matcher].
func (Within) Name() string { return "within" }

// Version implements [Matcher].
func (Within) Version() string { return "1" }

// Propose implements [Matcher].
func (Within) Propose(_ context.Context, q Query) (*Suggestion, error) {
	var approval *Suggestion
	for i := range q.Precedents {
		switch p := &q.Precedents[i]; {
		case p.Request.ID == q.Request.ID:
		case p.Outcome == kernel.Refused && refuses(p, &q):
			return Repeat(p, &q.Request), nil
		case p.Outcome == kernel.Approved && approval == nil && approves(p, &q.Request):
			approval = Repeat(p, &q.Request)
		}
	}
	return approval, nil
}

func approves(p *kernel.Precedent, r *kernel.Request) bool {
	return p.Request.Requester == r.Requester && !slices.ContainsFunc(r.Capabilities, func(c kernel.Capability) bool {
		return !c.WithinAny(p.Grant.Capabilities, r.Owner) || c.OverlapsAny(p.Withheld, r.Owner)
	})
}

// refuses reports whether the request is part of what was refused, and the call has all of that.
func refuses(p *kernel.Precedent, q *Query) bool {
	isRefusedIn := func(refused kernel.Capability, capabilities []kernel.Capability) bool {
		return slices.ContainsFunc(capabilities, func(c kernel.Capability) bool { return need.Refuses(refused, c) })
	}
	refused := p.Request.Capabilities
	return slices.ContainsFunc(refused, func(c kernel.Capability) bool { return isRefusedIn(c, q.Request.Capabilities) }) &&
		!slices.ContainsFunc(refused, func(c kernel.Capability) bool { return !isRefusedIn(c, q.Call) })
}
