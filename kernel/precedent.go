package kernel

import (
	"encoding/json/v2"
	"errors"
	"strings"
	"time"
)

// Outcome is what a person decided.
type Outcome string

// The outcomes.
const (
	Approved Outcome = "approved"
	Refused  Outcome = "refused"
)

// A Precedent is a request with the decision that a person made about it.
type Precedent struct {
	Request   Request   `json:"request"`
	Outcome   Outcome   `json:"outcome"`
	DecidedBy Address   `json:"decidedBy"`
	DecidedAt time.Time `json:"decidedAt"`
	// Grant is what an approval produced.
	Grant *Grant `json:"grant,omitempty"`
	// Withheld is what the ceiling held down inside Grant at the time, so that
	// lifting the ceiling later widens no old answer.
	Withheld []Capability `json:"withheld,omitempty"`
}

// Validate reports why the precedent is malformed.
func (p *Precedent) Validate() error {
	err := firstError(p.Request.Validate(), p.DecidedBy.Validate(), validateTime("decidedAt", p.DecidedAt))
	if len(p.Withheld) > 0 {
		err = firstError(err, validateCapabilities(p.Withheld))
	}
	switch {
	case p.Outcome != Approved && p.Outcome != Refused:
		return errors.New("outcome is neither approved nor refused")
	case p.Grant != nil:
		return firstError(err, p.Grant.Validate())
	case p.Outcome == Approved:
		return errors.New("an approval has no grant")
	}
	return err
}

// A Proposal is a matcher's answer to a request. It has no score, confidence or
// match type, because the kernel would trust none.
type Proposal struct {
	Request         Request  `json:"request"`
	CitedRequestIDs []string `json:"citedRequestIds"`
	Proposed        Proposed `json:"proposed"`
	Marker          Marker   `json:"marker"`
}

// Proposed is a deny, or an allow of some capabilities.
type Proposed struct {
	Allowed      bool         `json:"allowed"`
	Capabilities []Capability `json:"capabilities,omitempty"`
}

// A Marker names the matcher behind a proposal.
type Marker struct {
	Matcher string `json:"matcher"`
}

// UnmarshalJSON rejects unknown, repeated and case-variant keys, and a missing proposed.allowed.
func (p *Proposal) UnmarshalJSON(data []byte) error {
	type fields Proposal
	var wire struct {
		fields
		Proposed struct {
			Allowed      *bool        `json:"allowed"`
			Capabilities []Capability `json:"capabilities"`
		} `json:"proposed"`
	}
	if err := json.Unmarshal(data, &wire, json.RejectUnknownMembers(true)); err != nil {
		return err
	}
	if wire.Proposed.Allowed == nil {
		return errors.New("proposed.allowed is missing")
	}
	*p = Proposal(wire.fields)
	p.Proposed = Proposed{*wire.Proposed.Allowed, wire.Proposed.Capabilities}
	return nil
}

// Validate reports why the proposal is malformed, which is less than inadmissible.
func (p *Proposal) Validate() error {
	err := p.Request.Validate()
	if len(p.CitedRequestIDs) > 0 {
		err = firstError(err, validateNames("citation", p.CitedRequestIDs))
	}
	if strings.TrimSpace(p.Marker.Matcher) != "" {
		err = firstError(err, validateName("matcher", p.Marker.Matcher))
	}
	switch {
	case len(p.Proposed.Capabilities) == 0:
		return err
	case !p.Proposed.Allowed:
		return errors.New("a proposed deny has capabilities")
	}
	return firstError(err, validateCapabilities(p.Proposed.Capabilities))
}

// Match is the kind of evidence behind an automatic decision. The kernel derives it.
type Match string

const (
	// MatchExact means that every cited precedent answered this very question.
	MatchExact Match = "exact"
	// MatchFuzzy is any other evidence.
	MatchFuzzy Match = "fuzzy"
)

// An Admission says whether a proposal may be decided without a person. The zero value is inadmissible.
type Admission struct {
	Admitted bool          `json:"admitted"`
	Reason   Reason        `json:"reason,omitempty"`
	Decision *AutoDecision `json:"decision,omitempty"`
}

// An AutoDecision is an admitted proposal, as the kernel bounded it. A deny has
// no Narrowed, Capabilities or Constraints.
type AutoDecision struct {
	Allowed         bool         `json:"allowed"`
	Match           Match        `json:"match"`
	CitedRequestIDs []string     `json:"citedRequestIds"`
	Narrowed        *bool        `json:"narrowed,omitzero"`
	Capabilities    []Capability `json:"capabilities,omitzero"`
	Constraints     Constraints  `json:"constraints,omitzero"`
	Metadata        Metadata     `json:"metadata"`
}

// Grant returns the grant for the host to issue for an admitted allow: from the owner, with no parent.
func (d *AutoDecision) Grant(id string, r *Request, now time.Time) Grant {
	return Grant{
		ID: id, NamespaceID: r.NamespaceID, Subject: r.Requester, Issuer: r.Owner,
		Capabilities: d.Capabilities, Constraints: d.Constraints, IssuedAt: now, Metadata: d.Metadata,
	}
}
