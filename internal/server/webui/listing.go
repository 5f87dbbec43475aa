package webui

import (
	"net/url"
	"slices"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/kernel"
)

const pageSize = 25

// A listing is one page of rows, newest first. Its links are empty at either end.
type listing[T any] struct {
	Rows          []T
	Newest, Older string
}

// paginateRows takes up to one row more than a page holds, which shows that there is another page.
func paginateRows[T any](rc *requestContext, rows []T, id func(T) string) listing[T] {
	l := listing[T]{Rows: rows}
	if rc.getQuery("before") != "" {
		l.Newest = rc.buildPageURL("")
	}
	if len(rows) > pageSize {
		l.Rows, l.Older = rows[:pageSize], rc.buildPageURL(id(rows[pageSize-1]))
	}
	return l
}

func (rc *requestContext) buildPageURL(id string) string {
	query := rc.request.URL.Query()
	query.Del("done")
	query.Del("before")
	if id != "" {
		query.Set("before", id)
	}
	return (&url.URL{Path: rc.request.URL.Path, RawQuery: query.Encode()}).String()
}

// readFilter is what the address asks for, sized for [listed].
func (rc *requestContext) readFilter() gate.Filter {
	return gate.Filter{Agent: rc.getQuery("agent"), Purpose: rc.getQuery("project"), Before: rc.getQuery("before"), NewestFirst: true, Limit: pageSize + 1}
}

func (rc *requestContext) readOutcome() kernel.Outcome { return kernel.Outcome(rc.getQuery("outcome")) }

// hasAnyParameter reports whether the address sets any of these parameters.
func (rc *requestContext) hasAnyParameter(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return rc.getQuery(name) != "" })
}

// A menu is a select element whose options are names, with "Any" first.
type menu struct {
	Label, Name, Selected string
	Options               []string
}

// buildMenu offers the latest names, and the chosen one however old it is.
func (rc *requestContext) buildMenu(label, name string, latest []string) menu {
	const maxOptions = 200
	m := menu{label, name, rc.getQuery(name), slices.Sorted(slices.Values(latest[:min(len(latest), maxOptions)]))}
	if m.Selected != "" && !slices.Contains(m.Options, m.Selected) {
		m.Options = append(m.Options, m.Selected)
	}
	return m
}

// A excerpt is a call as a list shows it. A long one keeps both ends, and says how much lies between.
type excerpt struct {
	FullText, Head, Tail string
	OmittedCount         int
}

func newExcerpt(summary string) excerpt {
	const head, tail, minOmitted = 160, 80, 60
	runes := []rune(summary)
	if len(runes) < head+tail+minOmitted {
		return excerpt{FullText: summary}
	}
	return excerpt{summary, string(runes[:head]), string(runes[len(runes)-tail:]), len(runes) - head - tail}
}
