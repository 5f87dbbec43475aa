package api

import (
	"time"

	"github.com/precedent/precedent/match"
)

// An Origin says who opened a question. Only the gate sets it.
type Origin string

// The origins.
const (
	// OriginAgent is a tool call or an outright request.
	OriginAgent Origin = "agent"
	// OriginSuggestion is a width that [Gate.Offer] proposed. No call is waiting.
	OriginSuggestion Origin = "suggestion"
)

// A Proposal is an outside matcher's answer to one need of an open question.
type Proposal struct {
	// Need is the need's number in the question, from 1.
	Need int `json:"need"`
	// Version is the matcher's own, if it has one.
	Version string `json:"version,omitempty"`
	match.Suggestion
}

// QuestionState is the state of a question.
type QuestionState string

// States in which a person can still answer.
const (
	StateOpen        QuestionState = "open"
	StateAutoRefused QuestionState = "auto_refused"
	// StateCovered means that something else has come to decide the call.
	StateCovered QuestionState = "covered"
)

// Final states.
const (
	StateApproved  QuestionState = "approved"
	StateRefused   QuestionState = "refused"
	StateCancelled QuestionState = "cancelled"
	StateExpired   QuestionState = "expired"
)

// A Question is a call that was put to a person. Its texts come from the agent: escape them.
type Question struct {
	ID        string        `json:"id"`
	State     QuestionState `json:"state"`
	Origin    Origin        `json:"origin"`
	Owner     string        `json:"owner"`
	Agent     string        `json:"agent"`
	Session   string        `json:"session,omitempty"`
	Cwd       string        `json:"cwd,omitempty"`
	Purpose   string        `json:"purpose"`
	Tool      string        `json:"tool"`
	Summary   string        `json:"summary"`
	AskedAt   time.Time     `json:"askedAt"`
	ExpiresAt time.Time     `json:"expiresAt"`
	Needs     []Need        `json:"needs"`
	// RememberFor is how long an answer lasts unless the person says.
	RememberFor Duration `json:"rememberFor"`
	// Situation changes when an approval to the question would override something else. See [Choice.Seen].
	Situation string `json:"situation"`
}

// IsAnswerable reports whether a person can still answer an unexpired question in this state.
func (s QuestionState) IsAnswerable() bool {
	return s == StateOpen || s == StateAutoRefused || s == StateCovered
}

// SuggestionTool is the tool name of a suggested question. No caller may use it.
const SuggestionTool = "(suggestion)"
