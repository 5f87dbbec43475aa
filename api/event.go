package api

import (
	"time"

	"github.com/precedent/precedent/kernel"
)

// EventType says what an audit event records. An escalation is neither an allow nor a denial.
type EventType string

// The types of event.
const (
	CallAllowed         EventType = "call.allowed"
	CallDenied          EventType = "call.denied"
	CallLeftToAgent     EventType = "call.left_to_agent"
	CallOverridden      EventType = "call.overridden"
	EscalationRequested EventType = "escalation.requested"
	EscalationResolved  EventType = "escalation.resolved"
	EscalationCancelled EventType = "escalation.cancelled"
	AutoDecided         EventType = "escalation.auto_decided"
	ProposalAdmitted    EventType = "proposal.admitted"
	AnswerForgotten     EventType = "answer.forgotten"
	AnswerNarrowed      EventType = "answer.narrowed"
	AnswerRenewed       EventType = "answer.renewed"
	GrantIssued         EventType = "grant.issued"
	GrantRevoked        EventType = "grant.revoked"
	MatcherModeSet      EventType = "matcher.mode_set"
	MatcherRevoked      EventType = "matcher.revoked"
	Paused              EventType = "gate.paused"
	Resumed             EventType = "gate.resumed"
	TokenCreated        EventType = "token.created"
	TokenRevoked        EventType = "token.revoked"
	AuditPruned         EventType = "audit.pruned"
)

// EventTypes returns every type of event.
func EventTypes() []EventType {
	return []EventType{
		CallAllowed, CallDenied, CallLeftToAgent, EscalationRequested, EscalationResolved, EscalationCancelled, AutoDecided, ProposalAdmitted,
		AnswerForgotten, AnswerNarrowed, AnswerRenewed, GrantIssued, GrantRevoked, MatcherModeSet, MatcherRevoked, Paused, Resumed,
		TokenCreated, TokenRevoked, AuditPruned, CallOverridden,
	}
}

// An Event is one entry of the hash-chained audit log.
type Event struct {
	ID      string    `json:"id"`
	Type    EventType `json:"type"`
	At      time.Time `json:"at"`
	Owner   string    `json:"owner,omitempty"`
	Agent   string    `json:"agent,omitempty"`
	Purpose string    `json:"purpose,omitempty"`
	Matcher string    `json:"matcher,omitempty"`
	Detail
	Hash string `json:"hash"`
}

// CallDetail is the part of [Detail] that a decided call has.
type CallDetail struct {
	// Stats rely on Reason coming first.
	Reason  Reason `json:"reason,omitempty"`
	Tool    string `json:"tool,omitempty"`
	Summary string `json:"summary,omitempty"`
	Session string `json:"session,omitempty"`
	Rule    string `json:"rule,omitempty"`

	// What the event concerns, by id.
	Call     string   `json:"call,omitempty"`
	Question string   `json:"question,omitempty"`
	Answer   string   `json:"answer,omitempty"`
	Grants   []string `json:"grants,omitempty"`
}

// Detail holds the fields that only some types of event have.
type Detail struct {
	CallDetail

	// What else it concerns.
	Parent     string   `json:"parent,omitempty"`
	Token      string   `json:"token,omitempty"`
	RequestIDs []string `json:"requestIds,omitempty"`

	// An automatic decision.
	Allowed        *bool  `json:"allowed,omitzero"`
	MatcherVersion string `json:"matcherVersion,omitempty"`
	// Granted is the part that the agent was told it has, where a matcher found only that approved.
	Granted         []string     `json:"granted,omitempty"`
	Match           kernel.Match `json:"match,omitempty"`
	CitedRequestIDs []string     `json:"citedRequestIds,omitempty"`
	CitedAnswers    []string     `json:"citedAnswers,omitempty"`

	// What a person did.
	Person  string         `json:"person,omitempty"`
	Channel string         `json:"channel,omitempty"`
	Outcome kernel.Outcome `json:"outcome,omitempty"`
	Kind    AnswerKind     `json:"kind,omitempty"`
	Note    string         `json:"note,omitempty"`
	Mode    Mode           `json:"mode,omitempty"`
	Since   time.Time      `json:"since,omitzero"`
	Revoked int            `json:"revoked,omitzero"`

	// The last event that was pruned.
	PrunedThrough int64  `json:"prunedThrough,omitzero"`
	PrunedHash    []byte `json:"prunedHash,omitempty"`

	// What was given or refused.
	Capabilities []string  `json:"capabilities,omitempty"`
	Purposes     []string  `json:"purposes,omitempty"`
	ExpiresAt    time.Time `json:"expiresAt,omitzero"`
	MaxUses      int       `json:"maxUses,omitzero"`
}

// A Chain is a verified audit log.
type Chain struct {
	Events int64 `json:"events"`
	// Head names the last event and its hash. Keep it elsewhere, and pass it to a later verification.
	Head string `json:"head"`
}
