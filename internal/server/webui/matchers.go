package webui

import (
	"slices"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/httpapi"
)

const matchersPath = "/matchers"

func (s *handler) addMatcherRoutes() {
	s.addRoute("GET /matchers", (*requestContext).showMatchers)
	s.addRoute("GET /matchers/{id}", (*requestContext).showDisagreements)
	s.addRoute("POST /matchers/{id}/mode", (*requestContext).setMode)
	s.addRoute("GET /matchers/{id}/rollback", (*requestContext).previewRollback)
	s.addRoute("POST /matchers/{id}/rollback", (*requestContext).applyRollback)
}

type matcherCard struct {
	gate.Matcher
	Allowed, Refused int
	Score            gate.Score
}

func (matcherCard) Modes() []gate.Mode { return []gate.Mode{gate.On, gate.Shadow, gate.Off} }

func (m matcherCard) Scored() bool {
	return m.Score.Saved+m.Score.Disagreed+m.Score.Unanswered+len(m.Score.Inadmissible) > 0
}

type matchersPage struct {
	Matchers []matcherCard
	Manages  bool
}

func (rc *requestContext) showMatchers() error {
	matchers, err := rc.gate.Matchers(rc.ctx)
	if err != nil {
		return err
	}
	overview, err := rc.gate.Overview(rc.ctx, gate.Filter{}, 1)
	if err != nil {
		return err
	}
	p := matchersPage{Manages: rc.token.Manages}
	for _, m := range matchers {
		score, err := rc.gate.Score(rc.ctx, m.ID, m.Version)
		if err != nil {
			return err
		}
		p.Matchers = append(p.Matchers, matcherCard{m, overview.Allowed[m.ID], overview.Refused[m.ID], score})
	}
	return rc.renderPage(page{Template: "matchers", Title: "Matchers", Section: matchersPath, Data: p})
}

type disagreement struct {
	Record record
	Would  string
}

type disagreementsPage struct {
	gate.Matcher
	Total int
	Rows  []disagreement
}

func (rc *requestContext) showDisagreements() error {
	matchers, err := rc.gate.Matchers(rc.ctx)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(matchers, func(m gate.Matcher) bool { return m.ID == rc.id() })
	if i < 0 {
		return httpapi.NotFound.Problem("there is no such matcher")
	}
	score, err := rc.gate.Score(rc.ctx, matchers[i].ID, matchers[i].Version)
	if err != nil {
		return err
	}
	p := disagreementsPage{Matcher: matchers[i], Total: score.Disagreed}
	for _, d := range score.Disagreements {
		p.Rows = append(p.Rows, disagreement{record{d.Answer}, d.Would})
	}
	return rc.renderPage(page{Template: "disagreements", Title: "Disagreements of " + p.ID, Section: matchersPath, Data: p})
}

func (rc *requestContext) setMode() error {
	if err := rc.gate.SetMode(rc.ctx, rc.id(), gate.Mode(rc.getField("mode")), rc.getActor()); err != nil {
		return err
	}
	return rc.redirect(matchersPath + "#matcher-" + rc.id())
}
