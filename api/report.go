package api

import (
	"time"

	"github.com/precedent/precedent/kernel"
)

// An Activity is one automatic decision, with the call that it was part of.
type Activity struct {
	Decision
	Call Event `json:"call"`
	// Overturnable is true of a refusal whose question, Call.Question, a person can still approve.
	Overturnable bool `json:"overturnable"`
}

// An Overview is what has been asked and answered, for a chart and for choosing a filter.
type Overview struct {
	// Days has every UTC day of the period, oldest first.
	Days []DayCount `json:"days"`
	// Agents, Purposes and Matchers are all that ever had activity, the latest first.
	Agents   []string `json:"agents"`
	Purposes []string `json:"purposes"`
	Matchers []string `json:"matchers"`
	// Allowed and Refused count all the calls that each matcher ever decided. A call counts under its first matcher.
	Allowed map[string]int `json:"allowed"`
	Refused map[string]int `json:"refused"`
}

// A DayCount counts one day's calls.
type DayCount struct {
	Day          time.Time `json:"day"`
	Asked        int       `json:"asked"`
	AutoApproved int       `json:"autoApproved"`
	AutoRefused  int       `json:"autoRefused"`
}

// FailureKind says what broke. A failure is not policy, and is counted apart from denials.
type FailureKind string

const (
	// CheckFailed is the store or the config failing, so that no call could run.
	CheckFailed FailureKind = "check"
	// MatcherFailed is a matcher that timed out, failed or sent an invalid reply. Its question went to a person.
	MatcherFailed FailureKind = "matcher"
)

// A Failure is one failure on this machine.
type Failure struct {
	At        time.Time   `json:"at"`
	Namespace string      `json:"namespace"`
	Kind      FailureKind `json:"kind"`
	Cause     string      `json:"cause"`
}

// Stats count what the gate did, as far back as the audit log goes. No call is in two counts but a
// question's, which is counted again when its call comes back.
type Stats struct {
	Questions int `json:"questions"`
	// Answered counts people's answers, and Approved the calls that then ran on them.
	Answered int `json:"answered"`
	Approved int `json:"approved"`

	AutoApproved int `json:"autoApproved"`
	AutoRefused  int `json:"autoRefused"`

	StandingGrant int `json:"standingGrant"`
	NoNeeds       int `json:"noNeeds"`
	LeftToAgent   int `json:"leftToAgent"`

	// PolicyDenials are by the ceiling, for lack of a grant, or because only part was approved.
	PolicyDenials int `json:"policyDenials"`

	// The failures are this machine's alone, and hidden from a gate that sees only some owners.
	CheckFailures   int      `json:"checkFailures"`
	MatcherFailures int      `json:"matcherFailures"`
	LastFailure     *Failure `json:"lastFailure,omitempty"`
}

// A Suggestion is one width that contains several things that a person approved one by one.
type Suggestion struct {
	// ID is the request that an approval would be stored under.
	ID      string `json:"id"`
	Owner   string `json:"owner"`
	Agent   string `json:"agent"`
	Purpose string `json:"purpose"`
	Permission
	// Questions are the approved ones that it bears on, newest first.
	Questions []string `json:"questions"`
	// Saved counts those after the first that would not have been asked.
	Saved int `json:"saved"`
}

// A Trace leads from an id back to the people behind it. It has the parts that apply.
type Trace struct {
	ID       string    `json:"id"`
	Question *Question `json:"question,omitempty"`
	// Answer is a person's own answer to the question.
	Answer *Answer `json:"answer,omitempty"`
	// Event is the event that was asked about, or the decision of the call.
	Event     *Event     `json:"event,omitempty"`
	Grants    []Grant    `json:"grants,omitempty"`
	Decisions []Decision `json:"decisions,omitempty"`
}

// A Decision is one automatic answer, with the human ones that it cited.
type Decision struct {
	ID      string `json:"id"`
	Matcher string `json:"matcher"`
	Version string `json:"matcherVersion,omitempty"`
	// Granted is set where the call was refused because only this part of it was approved.
	Granted      []string     `json:"granted,omitempty"`
	Allowed      bool         `json:"allowed"`
	Match        kernel.Match `json:"match"`
	Capabilities []string     `json:"capabilities"`
	// Rule says, in words, under which rules the kernel admitted it.
	Rule      string    `json:"rule"`
	Cited     []Answer  `json:"cited"`
	RevokedAt time.Time `json:"revokedAt,omitzero"`
}
