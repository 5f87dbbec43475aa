package server

import (
	"context"
	"time"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/httpapi"
)

// addReportRoutes serves what is learned from the past: scores, backtests, counts and suggestions.
func (s *Server) addReportRoutes() {
	s.addRoute(httpapi.Score, newRoute("scoreMatcher", "Compare a matcher's time in shadow with people's answers", api.ReadRoles),
		func(r *request, in *httpapi.ScoreQuery) (gate.Score, error) {
			return r.gate.Score(r.ctx, r.id(), in.Version)
		})
	s.addRoute(httpapi.Backtest, newRoute("backtestMatcher", "Put past questions to a matcher, and change nothing", api.AdminRoles), runBacktest)
	s.addRoute(httpapi.Stats, newRoute("getStats", "Count questions, automatic answers, denials and failures", api.ReadRoles), getStats)
	s.addRoute(httpapi.Suggestions, newRoute("listSuggestions", "List wider questions that would have saved some", api.ReadRoles),
		func(r *request, in *httpapi.SuggestionQuery) (httpapi.Page[gate.Suggestion], error) {
			found, err := r.gate.Suggestions(r.ctx, gate.Filter{Agent: in.Agent, Purpose: in.Purpose, Limit: in.Limit})
			return httpapi.Page[gate.Suggestion]{Items: found}, err
		})
	s.addRoute(httpapi.Offer, newRoute("offerSuggestion", "Put a suggestion to its owner as a question", api.RevokeRoles),
		func(r *request, _ *httpapi.None) (gate.Question, error) {
			return r.gate.Offer(r.ctx, r.id())
		})
}

// runBacktest outlasts an ordinary request, since it asks the matcher about every past question.
func runBacktest(r *request, _ *httpapi.None) (gate.Backtest, error) {
	ctx, cancel := context.WithTimeout(r.ctx, httpapi.MaxBacktest)
	defer cancel()
	r.extendWriteDeadline(httpapi.MaxBacktest)
	return r.gate.Backtest(ctx, r.id())
}

func getStats(r *request, in *httpapi.StatsQuery) (gate.Stats, error) {
	since, err := time.Parse(time.RFC3339, in.Since)
	if err != nil && in.Since != "" {
		return gate.Stats{}, newMalformedError(`the parameter "since" must be an RFC 3339 time, such as 2027-01-31T09:00:00Z`)
	}
	return r.gate.Stats(r.ctx, gate.Filter{Agent: in.Agent, Purpose: in.Purpose}, since)
}
