package gate_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/match"
)

func TestABacktestShowsTheSameLatestPrecedentsOfManyAsTheGateDid(t *testing.T) {
	var offered []string
	most := 0
	w := newFixture(t, scriptedMatcher(func(_ context.Context, q match.Query) (*match.Suggestion, error) {
		list := q.Request.ID
		for _, p := range q.Precedents {
			list += fmt.Sprintln(p.Request.Capabilities[0].Resource.Path, p.Outcome, p.DecidedAt)
		}
		offered = append(offered, list)
		most = max(most, len(q.Precedents))
		return nil, nil
	}))
	w.setMode("jaccard", gate.Off)
	// With no automatic answers, the same request is answered again and again.
	requireNoError(t, w.SetPaused(t.Context(), true, person))
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		w.advanceClock(minute)
		v := w.check(fmt.Sprintf("write:project/folder%d/a", random.IntN(250)))
		switch roll := random.IntN(20); {
		case v.Pending == "":
		case roll == 0:
			requireNoError(t, getError(w.Deny(t.Context(), v.Pending, person, gate.Choice{Width: "folder", For: hour})))
		case roll == 1:
			w.forget(w.approve(v.Pending, gate.Choice{Width: "folder"}).ID)
		default:
			w.approve(v.Pending, gate.Choice{Width: "folder", Ran: true})
		}
	}
	atTheTime := offered
	offered = nil
	requireNoError(t, getError(w.Backtest(t.Context(), "scripted")))
	assertEqual(t, "some list was full", most >= 100, true)
	assertEqual(t, "consultations", len(offered), len(atTheTime))
	for i := range offered {
		assertEqual(t, fmt.Sprint("consultation ", i), offered[i], atTheTime[i])
	}
}
