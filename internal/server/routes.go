package server

import (
	"slices"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/httpapi"
	"github.com/precedent/precedent/kernel"
)

func newRoute(name, summary string, roles []gate.Role) route {
	return route{name: name, summary: summary, roles: roles}
}

func (rt route) withNonEmptyMembers(members ...string) route {
	rt.nonEmptyMembers = members
	return rt
}

func (rt route) withLargeBody() route {
	rt.acceptsLargeBody = true
	return rt
}

func newVerdictRoute(name, summary string) route {
	return route{name: name, summary: summary, roles: api.CheckRoles, skipsTokenLookup: true, returnsVerdict: true}
}

func (s *Server) addCheckRoutes() {
	check := newVerdictRoute("check", "Decide a tool call that is about to run").withLargeBody()
	check.acceptsNulls = true
	s.addRoute(httpapi.Check, check, func(r *request, in *httpapi.Call) (gate.Verdict, error) {
		return s.metrics.countVerdict(r.gate.Check(r.ctx, in.Call))
	})
	s.addRoute(httpapi.RunTurn, newVerdictRoute("runTurn", "Decide operations, all or none"),
		func(r *request, in *httpapi.Turn) (gate.Verdict, error) {
			return s.metrics.countVerdict(r.gate.RunTurn(r.ctx, in.Turn))
		})
	s.addRoute(httpapi.Escalate, newVerdictRoute("escalate", "Ask for capabilities outright"),
		func(r *request, in *httpapi.Escalation) (gate.Verdict, error) {
			return s.metrics.countVerdict(r.gate.Escalate(r.ctx, in.Escalation))
		})
	s.addRoute(httpapi.Decide, newVerdictRoute("decide", "Decide a call that was read on the agent's machine").withLargeBody(),
		func(r *request, in *httpapi.Reading) (gate.Verdict, error) {
			return s.metrics.countVerdict(r.gate.Decide(r.ctx, in.Reading))
		})
	s.addRoute(httpapi.DecideKnown, newVerdictRoute("decideKnown", "Decide a reading, and open no question where nothing is known").withLargeBody(),
		func(r *request, in *httpapi.Reading) (gate.Verdict, error) {
			return s.metrics.countVerdict(r.gate.DecideKnown(r.ctx, in.Reading))
		})
	s.addRoute(httpapi.ExplainReading, newRoute("explainReading", "Say what would happen to a reading, and record nothing", api.AllRoles).withLargeBody(),
		func(r *request, in *httpapi.Reading) (gate.Explanation, error) {
			return r.gate.ExplainReading(r.ctx, in.Reading)
		})
	s.addRoute(httpapi.Card, newRoute("readCard", "Say what an agent can do without asking", api.AllRoles),
		func(r *request, in *httpapi.CardRequest) (gate.Card, error) {
			return r.gate.Card(r.ctx, in.CardRequest)
		})
	s.addRoute(httpapi.DeniesTool, newRoute("deniesTool", "Say whether the ceiling refuses every call to a tool", api.AllRoles),
		func(r *request, in *httpapi.ToolQuery) (httpapi.ToolRuling, error) {
			denied, err := r.gate.DeniesTool(in.Name)
			return httpapi.ToolRuling{Denied: denied}, err
		})
}

func (s *Server) addQuestionRoutes() {
	s.addRoute(httpapi.Questions, newRoute("listQuestions", "List questions", api.AllRoles),
		func(r *request, in *httpapi.QuestionQuery) (httpapi.Page[gate.Question], error) {
			return listPage(in.Filter(), func(q gate.Question) string { return q.ID }, func(f gate.Filter) ([]gate.Question, error) {
				return r.gate.Questions(r.ctx, in.State, f)
			})
		})
	s.addRoute(httpapi.Question, newRoute("getQuestion", "Get a question", api.AllRoles),
		func(r *request, _ *httpapi.None) (gate.Question, error) {
			return r.gate.Question(r.ctx, r.id())
		})
	s.addRoute(httpapi.Wait, newRoute("waitForQuestion", "Wait until a question is no longer open", api.AllRoles), s.waitForQuestion)
	s.addRoute(httpapi.Approve, newRoute("approve", "Say yes", api.AnswerRoles).withNonEmptyMembers("width", "only"),
		func(r *request, in *httpapi.Choice) (gate.Answered, error) {
			return r.gate.Approve(r.ctx, r.id(), r.getActor(), in.Gate())
		})
	s.addRoute(httpapi.Deny, newRoute("deny", "Say no", api.AnswerRoles).withNonEmptyMembers("width", "only"),
		func(r *request, in *httpapi.Choice) (gate.Answered, error) {
			return r.gate.Deny(r.ctx, r.id(), r.getActor(), in.Gate())
		})
	s.addRoute(httpapi.Cancel, newRoute("cancel", "Withdraw a question", api.CancelRoles),
		func(r *request, _ *httpapi.None) (httpapi.Cancelled, error) {
			return httpapi.Cancelled{ID: r.id()}, r.gate.Cancel(r.ctx, r.id(), r.getActor())
		})
	s.addRoute(httpapi.Propose, newRoute("propose", "Propose an answer from precedents", api.ProposeRoles),
		func(r *request, in *gate.Proposal) (kernel.Admission, error) {
			return r.gate.Propose(r.ctx, r.id(), r.tokenState.token.Name, *in)
		})
}

func (s *Server) addAnswerRoutes() {
	s.addRoute(httpapi.Answers, newRoute("listPrecedents", "List remembered answers", api.ReadRoles),
		func(r *request, in *httpapi.AnswerQuery) (httpapi.Page[gate.Answer], error) {
			return listPage(in.Filter(), func(a gate.Answer) string { return a.AnswerID }, func(f gate.Filter) ([]gate.Answer, error) {
				return r.gate.Answers(r.ctx, gate.AnswerFilter{Filter: f, Person: in.Person, All: in.All})
			})
		})
	s.addRoute(httpapi.Renew, newRoute("renew", "Extend a remembered answer", api.AnswerRoles),
		func(r *request, in *httpapi.Renewal) (gate.Answer, error) {
			return r.gate.Renew(r.ctx, r.id(), r.getActor(), in.For)
		})
	s.addRoute(httpapi.Narrow, newRoute("narrow", "Move a remembered yes down its ladder", api.RevokeRoles),
		func(r *request, in *httpapi.Narrowing) (gate.Answer, error) {
			if in.Width == "" {
				return gate.Answer{}, newMalformedError(`"width" is missing`)
			}
			return r.gate.Narrow(r.ctx, r.id(), r.getActor(), in.Width)
		})
	s.addRoute(httpapi.Forget, newRoute("forget", "Take back answers or grants", api.RevokeRoles),
		func(r *request, in *gate.Forgetting) (gate.Revoked, error) {
			return r.gate.Forget(r.ctx, r.getActor(), *in)
		})
	s.addRoute(httpapi.Why, newRoute("why", "Trace an id to the people behind it", api.ReadRoles),
		func(r *request, _ *httpapi.None) (gate.Trace, error) {
			return r.gate.Why(r.ctx, r.id())
		})
	s.addRoute(httpapi.Grants, newRoute("listGrants", "List standing grants", api.ReadRoles),
		func(r *request, in *httpapi.ListQuery) (httpapi.Page[gate.Grant], error) {
			return listPage(in.Filter(), func(g gate.Grant) string { return g.ID }, func(f gate.Filter) ([]gate.Grant, error) {
				return r.gate.Grants(r.ctx, f)
			})
		})
	s.addRoute(httpapi.Grant, newRoute("grant", "Issue or delegate a standing grant", api.RevokeRoles).withNonEmptyMembers("purposes", "parent"),
		func(r *request, in *httpapi.GrantSpec) (gate.Grant, error) {
			return r.gate.Grant(r.ctx, r.getActor(), in.GrantSpec)
		})
	s.addRoute(httpapi.Events, newRoute("listEvents", "List audit events", api.ReadRoles),
		func(r *request, in *httpapi.EventQuery) (httpapi.Page[gate.Event], error) {
			if err := validateEventTypes(in.Types); err != nil {
				return httpapi.Page[gate.Event]{}, err
			}
			return listPage(in.Filter(), func(e gate.Event) string { return e.ID }, func(f gate.Filter) ([]gate.Event, error) {
				return r.gate.Events(r.ctx, gate.EventFilter{Filter: f, Types: in.Types, Matcher: in.Matcher})
			})
		})
	stream := newRoute("streamEvents", "Follow the audit log as server-sent events", api.ReadRoles)
	stream.isStream = true
	s.addRawRoute(httpapi.Stream, stream, s.streamEvents)
}

func (s *Server) addAdminRoutes() {
	s.addRoute(httpapi.Matchers, newRoute("listMatchers", "List matchers and their modes", api.ReadRoles),
		func(r *request, _ *httpapi.None) (httpapi.Page[gate.Matcher], error) {
			matchers, err := r.gate.Matchers(r.ctx)
			return httpapi.Page[gate.Matcher]{Items: matchers}, err
		})
	s.addRoute(httpapi.SetMode, newRoute("setMode", "Switch a matcher", api.AdminRoles),
		func(r *request, in *httpapi.ModeChange) (gate.Matcher, error) {
			return gate.Matcher{ID: r.id(), Mode: in.Mode}, r.gate.SetMode(r.ctx, r.id(), in.Mode, r.getActor())
		})
	s.addRoute(httpapi.Revoke, newRoute("revoke", "Undo what a matcher decided, and switch it off", api.AdminRoles),
		func(r *request, in *gate.Rollback) (gate.Revoked, error) {
			return r.gate.Revoke(r.ctx, r.getActor(), *in)
		})
	s.addRoute(httpapi.Paused, newRoute("getPause", "Say whether automatic yeses are stopped", api.AllRoles),
		func(r *request, _ *httpapi.None) (httpapi.PauseState, error) {
			paused, err := r.gate.Paused(r.ctx)
			return httpapi.PauseState{Paused: paused}, err
		})
	s.addRoute(httpapi.Pause, newRoute("pause", "Stop automatic yeses", api.AdminRoles),
		func(r *request, _ *httpapi.None) (httpapi.PauseState, error) {
			return httpapi.PauseState{Paused: true}, r.gate.SetPaused(r.ctx, true, r.getActor())
		})
	s.addRoute(httpapi.Resume, newRoute("resume", "Resume automatic yeses", api.AdminRoles),
		func(r *request, _ *httpapi.None) (httpapi.PauseState, error) {
			return httpapi.PauseState{}, r.gate.SetPaused(r.ctx, false, r.getActor())
		})
	s.addRoute(httpapi.Tokens, newRoute("listTokens", "List live tokens", api.AdminRoles),
		func(r *request, in *httpapi.Paging) (httpapi.Page[gate.Token], error) {
			return listPage(in.Filter(), func(t gate.Token) string { return t.ID }, func(f gate.Filter) ([]gate.Token, error) {
				return r.gate.Tokens(r.ctx, f)
			})
		})
	s.addRoute(httpapi.CreateToken, newRoute("createToken", "Make a token", api.AdminRoles),
		func(r *request, in *gate.TokenSpec) (httpapi.NewToken, error) {
			token, secret, err := r.gate.CreateToken(r.ctx, r.getActor(), *in)
			return httpapi.NewToken{Token: token, Secret: secret}, err
		})
	s.addRoute(httpapi.RevokeToken, newRoute("revokeToken", "End a token", api.AdminRoles),
		func(r *request, _ *httpapi.None) (gate.Token, error) {
			return r.gate.RevokeToken(r.ctx, r.id(), r.getActor())
		})
	s.addRoute(httpapi.SignInCode, newRoute("createSignInCode", "Make a one-time code for the web inbox", api.AnswerRoles),
		func(r *request, in *httpapi.SignIn) (httpapi.SignInSecret, error) {
			if in.Person != "" && in.Person != r.tokenState.token.Name {
				return httpapi.SignInSecret{}, httpapi.Forbidden.Problem("a token signs in only its own holder")
			}
			code, err := r.gate.NewSignInCode(r.ctx, r.getActor(), "")
			return httpapi.SignInSecret{Code: code}, err
		})
	s.addRoute(httpapi.Whoami, newRoute("whoami", "Describe the caller's token", api.AllRoles),
		func(r *request, _ *httpapi.None) (gate.Token, error) {
			return r.gate.Whoami(r.ctx)
		})
}

// maxPageBytes ends a page early, or an agent's large calls could make a list too large for people to fetch.
const maxPageBytes = 16 << 20

// listPage reads one row too many, to know whether there is another page.
func listPage[T any](f gate.Filter, id func(T) string, list func(gate.Filter) ([]T, error)) (httpapi.Page[T], error) {
	size, isTruncated := f.Limit, false
	f.Limit = size + 1
	f.MaxBytes = maxPageBytes
	f.Cut = &isTruncated
	rows, err := list(f)
	if err != nil || (len(rows) <= size && !isTruncated) {
		return httpapi.Page[T]{Items: rows}, err
	}
	rows = rows[:min(len(rows), size)]
	return httpapi.Page[T]{Items: rows, Next: id(rows[len(rows)-1])}, nil
}

func validateEventTypes(types []gate.EventType) error {
	for _, t := range types {
		if !slices.Contains(gate.EventTypes(), t) {
			return newMalformedError("there is no type of event %.60q; choose from %s", t, joinStrings(gate.EventTypes(), ", "))
		}
	}
	return nil
}
