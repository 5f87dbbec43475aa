package webui

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/httpapi"
	"github.com/precedent/precedent/toolcall/need"
)

func (s *handler) addActivityRoutes() {
	s.addRoute("GET /activity", (*requestContext).showActivity)
	s.addRoute("POST /activity/{id}/overturn", (*requestContext).overturnRefusal)
}

type activityPage struct {
	listing[autoDecidedCall]
	Menus    []menu
	Outcome  string
	Filtered bool
	Chart    chart
}

func (rc *requestContext) showActivity() error {
	days, err := strconv.Atoi(cmp.Or(rc.getQuery("days"), "30"))
	if err != nil {
		return httpapi.Malformed.Problem("the period is a number of days")
	}
	f := rc.readFilter()
	overview, err := rc.gate.Overview(rc.ctx, f, days)
	if err != nil {
		return err
	}
	decisions, err := rc.gate.Activity(rc.ctx, gate.ActivityFilter{
		Agent: f.Agent, Purpose: f.Purpose, Matcher: rc.getQuery("matcher"), Outcome: rc.readOutcome(), Before: f.Before, Limit: f.Limit,
	})
	if err != nil {
		return err
	}
	p := activityPage{
		Menus: []menu{
			rc.buildMenu("Agent", "agent", overview.Agents), rc.buildMenu("Project", "project", overview.Purposes), rc.buildMenu("Matcher", "matcher", overview.Matchers),
		},
		Outcome: string(rc.readOutcome()), Filtered: rc.hasAnyParameter("agent", "project", "matcher", "outcome", "before"), Chart: buildChart(overview.Days),
	}
	if p.listing, err = rc.listAutoDecidedCalls(decisions); err != nil {
		return err
	}
	return rc.renderPage(page{Template: "activity", Title: "Activity", Section: "/activity", Data: p})
}

// A autoDecidedCall call was decided automatically, in one decision for each need.
type autoDecidedCall struct {
	gate.Event
	Allowed, Revoked bool
	Excerpt          excerpt
	Citations        []citation
	Overturn         *refusalOverride
}

// A citation is one answer that a matcher cited.
type citation struct {
	Record  record
	Matcher string
}

// A refusalOverride is the approval that would overturn a refusal.
type refusalOverride struct {
	gate.Question
	// Remembers is what the person is shown, and Width names the same to the gate.
	Remembers []string
	Width     string
	Warnings  []string
}

// listAutoDecidedCalls pages decisions, and shows those of one call together.
func (rc *requestContext) listAutoDecidedCalls(decisions []gate.Activity) (listing[autoDecidedCall], error) {
	paged := paginateRows(rc, decisions, func(a gate.Activity) string { return a.ID })
	calls, offered := listing[autoDecidedCall]{Newest: paged.Newest, Older: paged.Older}, map[string]bool{}
	for i, d := range paged.Rows {
		if i == 0 || d.Call.ID != paged.Rows[i-1].Call.ID {
			calls.Rows = append(calls.Rows, autoDecidedCall{Event: d.Call, Allowed: d.Call.Type == gate.CallAllowed, Excerpt: newExcerpt(d.Call.Summary)})
		}
		call := &calls.Rows[len(calls.Rows)-1]
		call.addDecision(d.Decision)
		if id := d.Call.Question; d.Overturnable && !offered[id] {
			question, err := rc.gate.Question(rc.ctx, id)
			if err != nil {
				return calls, err
			}
			// Nobody should allow a call that they have seen only the ends of.
			call.Overturn = newRefusalOverride(question)
			call.Excerpt = excerpt{FullText: question.Summary}
			offered[id] = true
		}
	}
	return calls, nil
}

func (c *autoDecidedCall) addDecision(d gate.Decision) {
	c.Revoked = c.Revoked || !d.RevokedAt.IsZero()
	for _, a := range d.Cited {
		if !slices.ContainsFunc(c.Citations, func(g citation) bool { return g.Record.ID == a.ID && g.Matcher == d.Matcher }) {
			c.Citations = append(c.Citations, citation{record{a}, d.Matcher})
		}
	}
}

func newRefusalOverride(q gate.Question) *refusalOverride {
	r := &refusalOverride{Question: q}
	var widthIndexes []int
	for _, n := range q.Needs {
		if !n.Open {
			continue
		}
		n.RefusedIn = "" // The page already shows the refusal, so omit that warning.
		r.Warnings = append(r.Warnings, listWarnings(n)...)
		index := slices.IndexFunc(n.Widths, func(w gate.Width) bool { return w.Suggested })
		if index < 0 {
			widthIndexes = append(widthIndexes, need.Once)
			continue
		}
		widthIndexes = append(widthIndexes, index)
		if !slices.Contains(r.Remembers, n.Widths[index].Text) {
			r.Remembers = append(r.Remembers, n.Widths[index].Text)
		}
	}
	slices.Sort(r.Warnings)
	r.Width = gate.FormatWidths(widthIndexes)
	r.Warnings = slices.Compact(r.Warnings)
	return r
}

// overturnRefusal remembers only a width that the form names, since that is the one that was in sight.
func (rc *requestContext) overturnRefusal() error {
	seen, err := readSeenField(rc.request.PostForm)
	if err != nil {
		return err
	}
	choice := gate.Choice{Width: rc.getField("width"), Once: rc.getField("width") == "", Seen: seen}
	if _, err := rc.gate.Approve(rc.ctx, rc.id(), rc.getActor(), choice); err != nil {
		return err
	}
	return rc.redirectToRecord("overturned")
}
