package api

import "github.com/precedent/precedent/kernel"

// A Reason says why a call runs, is refused or waits. The codes are stable.
type Reason string

// Reasons to run.
const (
	NoNeeds       Reason = "no_needs"
	Approved      Reason = "approved"
	StandingGrant Reason = "standing_grant"
	AutoApproved  Reason = "auto_approved"
)

// Reasons to refuse.
const (
	CeilingDenied   Reason = Reason(kernel.HostPolicyDenied)
	AutoRefused     Reason = "auto_refused"
	PartlyApproved  Reason = "partly_approved"
	NoMatchingGrant Reason = Reason(kernel.NoMatchingGrant)
)

// Reasons to wait for a person.
const (
	// NoPrecedent means that nothing is known about some need.
	NoPrecedent Reason = "no_precedent"
	// CeilingAsks means that the ceiling requires a person every time.
	CeilingAsks Reason = "ceiling_asks"
	// RefusedBefore means that a need overlaps a refusal.
	RefusedBefore Reason = "refused_before"
)

// LeftToAgent is neither an approval nor a refusal: see [Gate.DecideKnown].
const LeftToAgent Reason = "left_to_agent"

// A Verdict is the gate's answer about a call. The zero value refuses.
type Verdict struct {
	Allowed bool   `json:"allowed"`
	Reason  Reason `json:"reason"`
	// Pending names the question that the call now waits on. Send the call again once it is answered.
	Pending string `json:"pending,omitempty"`
	// ID is what to pass to [Gate.Why]. For an automatic refusal, approving it overrides the refusal.
	ID string `json:"id,omitempty"`
	// Message says the same in words, for the agent. It may quote the agent's own text.
	Message string `json:"message"`
	// Granted is the part that the agent has, where a person approved less than was asked.
	Granted []kernel.Capability `json:"granted,omitempty"`
	// Required is what a turn lacked.
	Required []kernel.Capability `json:"required,omitempty"`
}

// Allows reports whether a call with this reason may run.
func (r Reason) Allows() bool {
	return r == NoNeeds || r == Approved || r == StandingGrant || r == AutoApproved
}

// IsPending reports whether a call with this reason waits for a person.
func (r Reason) IsPending() bool {
	return r == NoPrecedent || r == CeilingAsks || r == RefusedBefore
}

// An Escalation is an agent asking outright for capabilities, with no tool call.
type Escalation struct {
	Agent        string              `json:"agent"`
	Session      string              `json:"session,omitempty"`
	Cwd          string              `json:"cwd,omitempty"`
	Purpose      string              `json:"purpose,omitempty"`
	Capabilities []kernel.Capability `json:"capabilities"`
	// Reason is shown to the person, as the agent's own words.
	Reason string `json:"reason,omitempty"`
}

// EscalationTool is the tool name of an outright request.
const EscalationTool = "(request)"

// An Explanation is what would happen to a call, and why.
type Explanation struct {
	// Verdict has no ids, since nothing was recorded.
	Verdict
	// Asks is true where the call would go to a person.
	Asks    bool   `json:"asks"`
	Purpose string `json:"purpose"`
	Tool    string `json:"tool"`
	Summary string `json:"summary"`
	Needs   []Need `json:"needs"`
}

// A Need is one effect of a call, as a person sees it. Its texts quote the agent: escape them.
type Need struct {
	// Number counts from 1 over all needs of the call.
	Number int `json:"number"`
	Permission
	// Open is true where the person is asked about this need.
	Open bool `json:"open"`
	// CoveredBy is the id of the question or grant that covers it.
	CoveredBy string `json:"coveredBy,omitempty"`
	// RefusedIn is the id of the question whose refusal applies to it.
	RefusedIn string `json:"refusedIn,omitempty"`
	// Rule is the ceiling rule that restricts it. An approval to such a need is never remembered.
	Rule string `json:"rule,omitempty"`
	// Once is true where the suggested approval remembers nothing of this need.
	Once bool `json:"once"`
	// Widths run from "exactly this" upward.
	Widths []Width `json:"widths"`
}

// A Permission is a capability in words and as typed.
type Permission struct {
	// Text reads after "may": "edit anything in this project".
	Text string `json:"text"`
	// Capability is what [need.Parse] reads.
	Capability string `json:"capability"`
}

// A Width is one way to remember an answer to a need.
type Width struct {
	Name string `json:"name"`
	Permission
	Suggested bool `json:"suggested,omitzero"`
	// LearnedFrom lists the approved questions behind a learned width.
	LearnedFrom []string `json:"learnedFrom,omitempty"`
}

// A Turn is operations that a host is about to run, all or none.
type Turn struct {
	Agent      string             `json:"agent"`
	Session    string             `json:"session,omitempty"`
	Purpose    string             `json:"purpose,omitempty"`
	Operations []kernel.Operation `json:"operations"`
}
