package api

import "github.com/precedent/precedent/kernel"

// An ActivityFilter picks automatic decisions. They come newest first: page with Before.
type ActivityFilter struct {
	Agent, Purpose, Matcher string
	Outcome                 kernel.Outcome
	Before                  string
	// Limit defaults to 50.
	Limit int
}

// An EventFilter picks events. The log is long, so page through it.
type EventFilter struct {
	Filter
	Types   []EventType
	Matcher string
}

// A Filter picks and pages the rows of a listing. Its zero value picks all, oldest first.
type Filter struct {
	Agent, Purpose string
	// After and Before are ids from an earlier page.
	After, Before string
	NewestFirst   bool
	Limit         int
	// MaxBytes, if set, lets a listing end with the row that takes it to about that size.
	// Tokens and a server's client ignore it.
	MaxBytes int
	// Cut, if not nil, is set when that leaves rows out.
	Cut *bool
}

// An AnswerFilter picks answers. Page by their AnswerID.
type AnswerFilter struct {
	Filter
	Person  string
	Outcome kernel.Outcome
	// Search keeps the answers whose call, widths, agent, project, person or reason have all its words.
	Search string
	// All includes one-time, expired, superseded and forgotten answers.
	All bool
}
