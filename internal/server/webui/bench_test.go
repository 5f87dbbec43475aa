package webui_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/server/webui"
	"github.com/precedent/precedent/kernel"
)

// BenchmarkPages renders every page for a signed-in person, on a million events and 10,000 precedents.
func BenchmarkPages(b *testing.B) {
	g, ctx := openLargeStore(b), b.Context()
	_, session, err := g.SignIn(ctx, mustValue(g.NewSignInCode(ctx, newAdaActor(), "")))
	if err != nil {
		b.Fatal(err)
	}
	maxCallCount := mustValue(g.Answers(ctx, gate.AnswerFilter{Search: "/part0/"}))[0]
	refusal := mustValue(g.Answers(ctx, gate.AnswerFilter{Outcome: kernel.Refused, Limit: 1}))[0]
	site := webui.New(g, webui.Options{})
	for _, page := range [][2]string{
		{"inbox", "/"},
		{"inbox poll", "/waiting"},
		{"question", "/questions/" + mustValue(g.OpenQuestions(ctx))[0]},
		{"memory", "/memory"},
		{"memory filtered", "/memory?agent=agent3&project=/srv/project7&outcome=refused&all=1"},
		{"memory searched", "/memory?q=agent3+part9"},
		{"memory searched in vain", "/memory?q=nowhere"},
		{"memory far back", "/memory?before=a1000"},
		{"grants", "/memory/grants"},
		{"busiest answer", "/memory/" + maxCallCount.ID},
		{"refusal", "/memory/" + refusal.ID},
		{"forget the busiest answer", "/memory/" + maxCallCount.ID + "/forget"},
		{"activity", "/activity"},
		{"activity over a year", "/activity?days=365"},
		{"activity filtered", "/activity?agent=agent3&project=/srv/project7&matcher=within"},
		{"activity refused", "/activity?outcome=refused"},
		{"activity filtered in vain", "/activity?matcher=jaccard"},
		{"activity far back", "/activity?before=e100000"},
		{"matchers", "/matchers"},
		{"disagreements", "/matchers/jaccard"},
		{"rollback", "/matchers/within/rollback"},
		{"rollback since", "/matchers/within/rollback?since=2026-06-01T11:00"},
		{"rollback of nothing", "/matchers/jaccard/rollback"},
	} {
		b.Run(page[0], func(b *testing.B) {
			for b.Loop() {
				request, reply := httptest.NewRequestWithContext(ctx, http.MethodGet, "http://localhost"+page[1], nil), httptest.NewRecorder()
				request.Header.Set("Cookie", "precedent="+session.Cookie)
				request.Header.Set("Precedent-Key", session.Key)
				site.ServeHTTP(reply, request)
				if reply.Code != http.StatusOK {
					b.Fatal(reply.Code, reply.Body)
				}
			}
		})
	}
}
