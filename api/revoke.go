package api

import "time"

// A Forgetting says what to revoke. Set one of ID, Last and Person.
type Forgetting struct {
	// ID names an answer, its question, or a grant.
	ID string `json:"id,omitempty"`
	// Last is the newest answer that is not yet forgotten.
	Last bool `json:"last,omitzero"`
	// Person is every answer that they gave, and every grant that they made.
	Person string `json:"person,omitempty"`
	// DryRun reports what would happen, and changes nothing.
	DryRun bool `json:"dryRun,omitzero"`
	// CountTo, if set, is a dry run that stays quick by counting no further than that many citations.
	CountTo int `json:"-"`
}

// A Rollback says whose automatic decisions to undo. Set Matcher or All.
type Rollback struct {
	Matcher string `json:"matcher,omitempty"`
	All     bool   `json:"all,omitzero"`
	// Since, if set, leaves alone what was decided before then.
	Since time.Time `json:"since,omitzero"`
	// DryRun reports what would happen, and changes nothing.
	DryRun bool `json:"dryRun,omitzero"`
	// CountTo is as in a [Forgetting].
	CountTo int `json:"-"`
}

// Pruned counts what was dropped.
type Pruned struct {
	Events    int64 `json:"events"`
	Questions int64 `json:"questions"`
	Answers   int64 `json:"answers"`
}

// Revoked is what was revoked.
type Revoked struct {
	Answers []Answer `json:"answers,omitempty"`
	// Grants counts standing grants, with those delegated from them.
	Grants int `json:"grants"`
	// Decisions counts automatic decisions, and CallsRun the calls that had already run on them.
	Decisions int `json:"decisions"`
	CallsRun  int `json:"callsRun"`
	// Calls are the latest of those calls, newest first.
	Calls []Event `json:"calls,omitempty"`
	// Reopened lists the automatically refused questions that now wait for a person.
	Reopened []string `json:"reopened,omitempty"`
	// StillAllowed maps a forgotten answer's question to what else still allows its call.
	StillAllowed map[string]string `json:"stillAllowed,omitempty"`
	// AtLeast means that counting stopped early, so there may be more decisions, calls and reopened questions.
	AtLeast bool `json:"-"`
}
