package httpapi

import (
	"cmp"
	"time"

	"github.com/precedent/precedent/api"
)

// Bounds of a page, of one wait and of a backtest.
const (
	DefaultPageSize = 100
	MaxPageSize     = 1000
	DefaultWait     = 30 * time.Second
	MaxWait         = time.Minute
	MaxBacktest     = time.Hour
)

// Paging picks one page of a list.
type Paging struct {
	Limit       int    `query:"limit" minimum:"1" maximum:"1000" default:"100" doc:"The most rows on the page."`
	Cursor      string `query:"cursor" doc:"The next of the page before."`
	After       string `query:"after" doc:"Only rows newer than this id."`
	Before      string `query:"before" doc:"Only rows older than this id."`
	NewestFirst bool   `query:"newestFirst"`
}

// Filter returns the gate's filter for the page.
func (p Paging) Filter() api.Filter {
	f := api.Filter{After: p.After, Before: p.Before, NewestFirst: p.NewestFirst, Limit: cmp.Or(p.Limit, DefaultPageSize)}
	if p.NewestFirst {
		f.Before = cmp.Or(p.Cursor, p.Before)
	} else {
		f.After = cmp.Or(p.Cursor, p.After)
	}
	return f
}

// A ListQuery picks rows that belong to an agent and a purpose.
type ListQuery struct {
	Paging
	Agent   string `query:"agent"`
	Purpose string `query:"purpose"`
}

// Filter returns the gate's filter for the page.
func (q ListQuery) Filter() api.Filter {
	f := q.Paging.Filter()
	f.Agent = q.Agent
	f.Purpose = q.Purpose
	return f
}

// A QuestionQuery picks questions.
type QuestionQuery struct {
	ListQuery
	State api.QuestionState `query:"state" enum:"open,auto_refused,covered,approved,refused,cancelled" default:"open"`
}

// An AnswerQuery picks answers.
type AnswerQuery struct {
	ListQuery
	Person string `query:"person" doc:"Who answered."`
	All    bool   `query:"all" doc:"Include one-off, expired, superseded and forgotten answers."`
}

// An EventQuery picks audit events.
type EventQuery struct {
	ListQuery
	Types   []api.EventType `query:"type"`
	Matcher string          `query:"matcher"`
}

// A StreamQuery picks the audit events to follow.
type StreamQuery struct {
	After     string          `query:"after" doc:"Start after this event. A Last-Event-ID header takes its place. The default is now."`
	FromStart bool            `query:"fromStart" doc:"With no id to start after, send the whole log first."`
	Agent     string          `query:"agent"`
	Purpose   string          `query:"purpose"`
	Types     []api.EventType `query:"type"`
	Matcher   string          `query:"matcher"`
}

// A ScoreQuery picks a matcher's proposals.
type ScoreQuery struct {
	Version string `query:"version" doc:"Count this version alone."`
}

// A StatsQuery picks what to count.
type StatsQuery struct {
	Since   string `query:"since" format:"date-time" doc:"An RFC 3339 time. The default is the start of the audit log."`
	Agent   string `query:"agent"`
	Purpose string `query:"purpose"`
}

// A SuggestionQuery picks suggestions.
type SuggestionQuery struct {
	Agent   string `query:"agent"`
	Purpose string `query:"purpose"`
	Limit   int    `query:"limit" minimum:"1" maximum:"1000" doc:"Only this many, of those that save the most."`
}

// A WaitQuery bounds a wait.
type WaitQuery struct {
	Timeout string `query:"timeout" default:"30s" doc:"How long to wait, such as 500ms or 45s, up to 60s."`
}

// A ToolQuery names a tool.
type ToolQuery struct {
	Name string `query:"name" required:"true"`
}
