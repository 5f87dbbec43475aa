package decision

import (
	"cmp"
	"slices"
	"time"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/match"
	"github.com/precedent/precedent/toolcall/need"
)

// Input is everything that the decision about one call depends on.
type Input struct {
	// Context names the agent, the owner and the project. Context.Now is the only time that is used.
	Context kernel.Context
	Needs   []Need
	// CeilingVersion identifies the ceiling rules that gave each need its Level.
	CeilingVersion string
	// IfUnknown replaces the reason [api.NoPrecedent], if it is set.
	IfUnknown api.Reason

	// Answer is the person's answer to this exact call, or nil.
	Answer *Answer
	// RefusedOnce is set after a one-time refusal of this call. Only a person can then allow it.
	RefusedOnce bool
	// Paused is set while only a person can allow any call.
	Paused bool

	// Approvals and Refusals are the project's remembered answers that may apply to a need, the best to cite first.
	Approvals, Refusals []*Precedent
	// Grants are the agent's standing grants, and GrantUses the uses already spent of each, by grant id.
	Grants    []kernel.Grant
	GrantUses map[string]int

	// Matchers are asked during the evaluation, so they must be fast and free of I/O. They are
	// match.Exact and match.Within, which propose to repeat an answer whose request equals or contains the need.
	Matchers []match.Matcher
	// Proposals came from the other matchers. They are untrusted, and are admitted again in every evaluation.
	Proposals []Proposal

	Lookup Lookup
}

// Lookup reads what cannot be loaded in advance, because a grant or a matcher chooses it. It changes nothing.
type Lookup interface {
	// IsMatcherOn reports whether that version of a matcher may decide.
	IsMatcherOn(name, version string) (bool, error)
	// FindGrant returns the parent of a delegated grant. It must set RevokedAt if that has ended.
	FindGrant(id string) (kernel.Grant, error)
	// FindPrecedents returns the precedents that a proposal cites.
	FindPrecedents(requestIDs []string) ([]*Precedent, error)
	// WasWithheld reports whether the ceiling that was in force for an answer restricted n.
	WasWithheld(n need.Need, a *Answer) (bool, error)
}

// A Level is what the ceiling says about a need. Deny < Ask < Unrestricted.
type Level int

const (
	// Deny means that nothing allows the need, not even a person.
	Deny Level = iota
	// Ask means that only a person's approval of this exact call allows it.
	Ask
	// Unrestricted means that no ceiling rule matches.
	Unrestricted
)

// A Need is one effect of the call.
type Need struct {
	need.Need
	// Number is the need's position in the call, from 1.
	Number int
	// Request asks for the need's capability alone. In a result it asks for the equivalent that was allowed, if one was.
	Request kernel.Request
	// Effects are compared with refusals: the need's capability, and the files and URLs that its arguments name.
	Effects []kernel.Capability
	// Equivalents state the same need inside a learned width, or as the deletion of a file that the agent created.
	// Only an approval can cover one. The ceiling and refusals always judge the need itself.
	Equivalents []kernel.Capability
	// Level comes from the ceiling rule Rule.
	Level Level
	Rule  string
}

func (n *Need) isWithin(width kernel.Capability) bool {
	isInside := func(c kernel.Capability) bool { return IsWithin(c, width) }
	return isInside(n.Capability) || slices.ContainsFunc(n.Equivalents, isInside)
}

// SuggestsOnce reports whether the suggested approval of n remembers nothing.
func (n *Need) SuggestsOnce() bool { return n.Suggested == need.Once || n.Level != Unrestricted }

// An Answer is a person's approval or refusal of a question.
type Answer struct {
	// ID increases with time, so a greater ID is a later answer whatever the clock said.
	ID, QuestionID                   int64
	Namespace, Owner, Agent, Purpose string
	Outcome                          kernel.Outcome
	Kind                             api.AnswerKind
	Person, Reason                   string
	// Ceiling is the rules that were in force, for [Lookup.WasWithheld].
	Ceiling              string
	DecidedAt, ExpiresAt time.Time
	// OneTimeGrantExpiresAt ends the one run that an approval gives the call that asked. It is zero once that is spent.
	OneTimeGrantExpiresAt time.Time
	// MaxUses is zero if any number of calls may cite the answer.
	MaxUses, Uses int
	Forgotten     bool
}

// IsActive reports whether a is neither forgotten nor expired.
func (a *Answer) IsActive(now time.Time) bool { return !a.Forgotten && now.Before(a.ExpiresAt) }

// IsInProject reports whether a belongs to the namespace, owner and purpose of c.
func (a *Answer) IsInProject(c *kernel.Context) bool {
	return a.Namespace == c.NamespaceID && a.Owner == c.Owner.ID && a.Purpose == c.Purpose
}

// A Precedent is one remembered request of an answer. It is evidence for a matcher to cite, and never a grant.
type Precedent struct {
	RequestID string
	// Capabilities has one entry in an approval: the width, which is the capability around
	// the need that the person chose to remember. A refusal has one for each refused need.
	Capabilities []kernel.Capability
	// OverriddenRefusalID is the newest refusal that applied to this exact request when it was approved.
	OverriddenRefusalID int64
	// Superseded is set once a later answer to the same request exists.
	Superseded bool
	Answer     Answer
}

// IsRefusal reports whether the person refused the request.
func (p *Precedent) IsRefusal() bool { return p.Answer.Outcome == kernel.Refused }

// IsCitable reports whether a new automatic decision may cite p.
func (p *Precedent) IsCitable(now time.Time) bool {
	a := &p.Answer
	if p.Superseded || !a.IsActive(now) {
		return false
	}
	hasUsesLeft := a.MaxUses == 0 || a.Uses < a.MaxUses
	return p.IsRefusal() || (hasUsesLeft && !a.DecidedAt.After(now))
}

// CompareNewestFirst orders precedents by their answers, the latest first.
func CompareNewestFirst(a, b *Precedent) int {
	return cmp.Or(cmp.Compare(b.Answer.ID, a.Answer.ID), cmp.Compare(a.RequestID, b.RequestID))
}

// A Proposal is a matcher's proposed answer to one need. Its JSON is stored with a question.
type Proposal struct {
	// Need is a [Need.Number].
	Need    int    `json:"need"`
	Matcher string `json:"matcher"`
	Version string `json:"version,omitempty"`
	match.Suggestion
}

// Result is the decision about a call. The zero value denies.
type Result struct {
	Reason api.Reason
	Needs  []*NeedResult
	// GrantUses is [Input.GrantUses] plus the uses that the call spends, if it is allowed.
	GrantUses map[string]int
	// Admissions has the outcome of each of [Input.Proposals], if the evaluation reached them.
	Admissions []kernel.Admission
}

// A NeedResult is what applies to one need.
type NeedResult struct {
	Need
	// Grant covers the need. It is nil if nothing does. IsStanding is set if it is one of [Input.Grants].
	Grant      *kernel.Grant
	IsStanding bool
	// Decision is the admitted Proposal, if there is one. Cited are the precedents behind it.
	Decision *kernel.AutoDecision
	Proposal Proposal
	Cited    []*Precedent
	// Refusals apply to the need, and no later approval overrides them.
	Refusals []*Precedent

	// approvals have a width that contains the need.
	approvals []*Precedent
	// overriddenRefusalID is the newest refusal that would apply, had a person not approved this exact need since.
	overriddenRefusalID int64
}

// IsUncovered reports whether no grant covers the need.
func (n *NeedResult) IsUncovered() bool { return n.Grant == nil }

// IsAutoRefused reports whether an admitted proposal refuses the need, or allows only part of it.
func (n *NeedResult) IsAutoRefused() bool { return n.Decision != nil && n.Grant == nil }

// IsDenied reports whether the ceiling denies the need.
func (n *NeedResult) IsDenied() bool { return n.Level == Deny }

// FindNeed returns the first need that matches, or nil.
func (r *Result) FindNeed(matches func(*NeedResult) bool) *NeedResult {
	if i := slices.IndexFunc(r.Needs, matches); i >= 0 {
		return r.Needs[i]
	}
	return nil
}

// ListCapabilities returns the capability of each need.
func (in *Input) ListCapabilities() []kernel.Capability {
	capabilities := make([]kernel.Capability, len(in.Needs))
	for i := range in.Needs {
		capabilities[i] = in.Needs[i].Capability
	}
	return capabilities
}
