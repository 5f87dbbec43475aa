package webui

import (
	"slices"
	"time"

	"github.com/precedent/precedent/gate"
)

const memoryPath = "/memory"

func (s *handler) addMemoryRoutes() {
	s.addRoute("GET /memory", (*requestContext).showMemory)
	s.addRoute("GET /memory/grants", (*requestContext).showGrants)
	s.addRoute("GET /memory/{id}", (*requestContext).showRecord)
	s.addRoute("POST /memory/{id}/narrow", (*requestContext).narrowAnswer)
	s.addRoute("POST /memory/{id}/renew", (*requestContext).renewAnswer)
	s.addRoute("GET /memory/{id}/forget", (*requestContext).previewForget)
	s.addRoute("POST /memory/{id}/forget", (*requestContext).applyForget)
}

// A record is an answer as the pages show it.
type record struct{ gate.Answer }

func newRecords(answers []gate.Answer) []record {
	records := make([]record, len(answers))
	for i, a := range answers {
		records[i] = record{a}
	}
	return records
}

func (r record) Excerpt() excerpt { return newExcerpt(r.Summary) }

// ActiveWidths leaves out the widths that were narrowed or answered again, unless that is all of them.
func (r record) ActiveWidths() []gate.RememberedWidth {
	if r.State == gate.Superseded {
		return r.Widths
	}
	return slices.DeleteFunc(slices.Clone(r.Widths), func(w gate.RememberedWidth) bool { return w.Superseded })
}

func (r record) ExpiresSoon() bool {
	return r.State == gate.Live && r.Kind != gate.Once && expiresSoon(r.ExpiresAt)
}

func expiresSoon(end time.Time) bool {
	return !end.IsZero() && time.Until(end) < 3*time.Duration(gate.Day)
}

type memoryPage struct {
	listing[record]
	Menus           []menu
	Search, Outcome string
	All, Filtered   bool
}

func (rc *requestContext) showMemory() error {
	filter := gate.AnswerFilter{Filter: rc.readFilter(), Outcome: rc.readOutcome(), Search: rc.getQuery("q"), All: rc.hasAnyParameter("all")}
	answers, err := rc.gate.Answers(rc.ctx, filter)
	if err != nil {
		return err
	}
	known, err := rc.gate.Overview(rc.ctx, gate.Filter{}, 1)
	if err != nil {
		return err
	}
	return rc.renderPage(page{Template: "memory", Title: "Memory", Section: memoryPath, Data: memoryPage{
		listing: paginateRows(rc, newRecords(answers), func(r record) string { return r.AnswerID }),
		Menus:   []menu{rc.buildMenu("Agent", "agent", known.Agents), rc.buildMenu("Project", "project", known.Purposes)},
		Search:  filter.Search, Outcome: string(filter.Outcome), All: filter.All,
		Filtered: rc.hasAnyParameter("q", "agent", "project", "outcome", "all", "before"),
	}})
}

type grantRow struct{ gate.Grant }

func (g grantRow) ExpiresSoon() bool { return expiresSoon(g.ExpiresAt) }

func (rc *requestContext) showGrants() error {
	grants, err := rc.gate.Grants(rc.ctx, rc.readFilter())
	if err != nil {
		return err
	}
	rows := make([]grantRow, len(grants))
	for i, g := range grants {
		rows[i] = grantRow{g}
	}
	return rc.renderPage(page{Template: "grants", Title: "Standing grants", Section: memoryPath, Data: paginateRows(rc, rows, func(g grantRow) string { return g.ID })})
}
