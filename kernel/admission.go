package kernel

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"time"
)

// Admit judges a matcher's proposal under four rules:
//
//	R1  Fuzzy evidence may only narrow.
//	R2  An allow is never wider than any precedent that it cites.
//	R3  An allow takes the tightest envelope of those precedents.
//	R4  Every automatic decision is marked.
//
// The host issues the grant and records the decision. An inadmissible proposal is
// not an event: the request stays where it was.
func (k Kernel) Admit(ctx context.Context, p Proposal, now time.Time) Admission {
	decision, reason := k.admit(ctx, &p, now)
	return Admission{Admitted: decision != nil, Reason: reason, Decision: decision}
}

func (k Kernel) admit(ctx context.Context, p *Proposal, now time.Time) (*AutoDecision, Reason) {
	switch {
	case now.IsZero() || p.Validate() != nil:
		return nil, InvalidRequest
	case strings.TrimSpace(p.Marker.Matcher) == "":
		return nil, AutoDecisionUnmarked
	case len(p.CitedRequestIDs) == 0:
		return nil, NoPrecedentCited
	}
	ids := distinct(p.CitedRequestIDs)
	cited, reason := k.loadCited(ctx, &p.Request, ids)
	if reason != "" {
		return nil, reason
	}
	match := deriveMatch(&p.Request, cited)
	decision := &AutoDecision{
		Match: match, CitedRequestIDs: ids,
		Metadata: Metadata{AutoDecided: &AutoDecided{p.Marker.Matcher, ids, match}},
	}
	if p.Proposed.Allowed {
		if reason := decision.allow(p, cited, now); reason != "" {
			return nil, reason
		}
	}
	return decision, ""
}

func distinct(ids []string) []string {
	kept := make([]string, 0, len(ids))
	for _, id := range ids {
		if !slices.Contains(kept, id) {
			kept = append(kept, id)
		}
	}
	return kept
}

// loadCited returns exactly the cited rows, each a person's decision for this owner.
func (k Kernel) loadCited(ctx context.Context, r *Request, ids []string) ([]*Precedent, Reason) {
	cited, err := callPort(func() ([]*Precedent, error) { return k.Precedents.Precedents(ctx, r.NamespaceID, slices.Clone(ids)) })
	if err != nil || len(cited) != len(ids) || slices.Contains(cited, nil) {
		return nil, PrecedentUnavailable
	}
	var seen [MaxEntries]bool
	for _, p := range cited {
		at := slices.Index(ids, p.Request.ID)
		if at < 0 || seen[at] || p.Validate() != nil || p.Request.NamespaceID != r.NamespaceID ||
			(p.Grant != nil && p.Grant.NamespaceID != r.NamespaceID) {
			return nil, PrecedentUnavailable
		}
		seen[at] = true
	}
	// Each rule is put to every precedent in turn, so that the reason does not depend on the order of the rows.
	switch {
	case slices.ContainsFunc(cited, func(p *Precedent) bool { return p.Request.Owner != r.Owner }):
		return nil, PrecedentNotThisOwner
	case slices.ContainsFunc(cited, func(p *Precedent) bool {
		return p.DecidedBy.Kind != KindHuman || (p.Grant != nil && p.Grant.Metadata.AutoDecided != nil)
	}):
		return nil, PrecedentNotHuman
	}
	return cited, ""
}

// deriveMatch compares what the ids are hashes of, so it trusts no id that it was handed.
func deriveMatch(r *Request, cited []*Precedent) Match {
	asked, answered := r.appendQuestion(make([]byte, 0, 512)), make([]byte, 0, 512)
	for i := range cited {
		if !bytes.Equal(asked, cited[i].Request.appendQuestion(answered)) {
			return MatchFuzzy
		}
	}
	return MatchExact
}

// allow turns d into the allow that R1 to R3 leave of the proposal.
func (d *AutoDecision) allow(p *Proposal, cited []*Precedent, now time.Time) Reason {
	r, capabilities := &p.Request, p.Proposed.Capabilities
	switch {
	case len(capabilities) == 0:
		return EmptyProposedCapability
	case slices.ContainsFunc(cited, func(p *Precedent) bool { return p.Outcome == Refused }):
		return AllowCitesRefusal
	case slices.ContainsFunc(cited, func(p *Precedent) bool { return p.Request.Requester != r.Requester || p.Grant.Subject != r.Requester }):
		return PrecedentNotThisRequester
	case slices.ContainsFunc(cited, func(p *Precedent) bool { return p.Grant.isRevoked(now) }):
		return PrecedentRevoked
	case slices.ContainsFunc(cited, func(p *Precedent) bool { return !p.supports(capabilities, r.Owner) }):
		return WiderThanPrecedent
	}
	if d.Match == MatchFuzzy {
		capabilities = narrow(capabilities, r)
		if len(capabilities) == 0 {
			return WiderThanRequest
		}
		if slices.ContainsFunc(cited, func(p *Precedent) bool { return allWithin(p.Grant.Capabilities, capabilities, r.Owner) }) {
			return NotNarrowerThanPrecedent
		}
	}
	var envelope Constraints
	for i := range cited {
		envelope = envelope.tighten(cited[i].Grant.Constraints)
	}
	if !envelope.serves(r.Purpose) || envelope.isExpired(now) || (envelope.NotBefore != nil && envelope.isExpired(*envelope.NotBefore)) {
		return EnvelopeUnsatisfiable
	}
	d.Allowed = true
	d.Narrowed = new(d.Match == MatchFuzzy)
	d.Capabilities, d.Constraints = cloneCapabilities(capabilities), envelope.clone()
	d.Constraints.DelegationDepth = new(0)
	return ""
}

// supports is R2, for one precedent.
func (p *Precedent) supports(proposed []Capability, owner Address) bool {
	return allWithin(proposed, p.Grant.Capabilities, owner) &&
		!slices.ContainsFunc(p.Withheld, func(held Capability) bool { return held.OverlapsAny(proposed, owner) })
}

// narrow keeps the proposed capabilities that lie within the request, and the
// requested ones that lie within the proposal, up to what one grant can hold.
func narrow(proposed []Capability, r *Request) []Capability {
	var kept []Capability
	keep := func(candidates, bounds []Capability) {
		for _, c := range candidates {
			if len(kept) < MaxEntries && c.WithinAny(bounds, r.Owner) && !c.WithinAny(kept, r.Owner) {
				kept = append(kept, c)
			}
		}
	}
	keep(proposed, r.Capabilities)
	keep(r.Capabilities, proposed)
	return kept
}
