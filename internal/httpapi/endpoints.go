// Package httpapi is the HTTP contract that the server and its Go client share: routes, bodies and errors.
package httpapi

import (
	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/kernel"
)

// Headers of a request.
const (
	// KeyHeader makes a change safe to retry.
	KeyHeader = "Idempotency-Key"
	// ChannelHeader says, for the audit log, through what a person acted.
	ChannelHeader = "Precedent-Channel"
)

// OwnerParameter narrows any request to one owner, or to several if it is repeated.
const OwnerParameter = "owner"

// An Endpoint is a method and a path, which may hold {id}. In is the query of a GET, and the body of any other method.
type Endpoint[In, Out any] struct{ Method, Path string }

// Asking.
var (
	Check          = Endpoint[Call, api.Verdict]{"POST", "/v1/check"}
	RunTurn        = Endpoint[Turn, api.Verdict]{"POST", "/v1/turns"}
	Escalate       = Endpoint[Escalation, api.Verdict]{"POST", "/v1/escalations"}
	Decide         = Endpoint[Reading, api.Verdict]{"POST", "/v1/readings/decide"}
	DecideKnown    = Endpoint[Reading, api.Verdict]{"POST", "/v1/readings/decide-known"}
	ExplainReading = Endpoint[Reading, api.Explanation]{"POST", "/v1/readings/explain"}
	Card           = Endpoint[CardRequest, api.Card]{"POST", "/v1/cards"}
	DeniesTool     = Endpoint[ToolQuery, ToolRuling]{"GET", "/v1/ceiling/tool"}
)

// Questions.
var (
	Questions = Endpoint[QuestionQuery, Page[api.Question]]{"GET", "/v1/questions"}
	Question  = Endpoint[None, api.Question]{"GET", "/v1/questions/{id}"}
	Wait      = Endpoint[WaitQuery, api.Question]{"GET", "/v1/questions/{id}/wait"}
	Approve   = Endpoint[Choice, api.Answered]{"POST", "/v1/questions/{id}/approve"}
	Deny      = Endpoint[Choice, api.Answered]{"POST", "/v1/questions/{id}/deny"}
	Cancel    = Endpoint[None, Cancelled]{"POST", "/v1/questions/{id}/cancel"}
	Propose   = Endpoint[api.Proposal, kernel.Admission]{"POST", "/v1/questions/{id}/proposals"}
)

// Memory and authority.
var (
	Answers = Endpoint[AnswerQuery, Page[api.Answer]]{"GET", "/v1/precedents"}
	Renew   = Endpoint[Renewal, api.Answer]{"POST", "/v1/precedents/{id}/renew"}
	Narrow  = Endpoint[Narrowing, api.Answer]{"POST", "/v1/precedents/{id}/narrow"}
	Forget  = Endpoint[api.Forgetting, api.Revoked]{"POST", "/v1/forget"}
	Why     = Endpoint[None, api.Trace]{"GET", "/v1/why/{id}"}
	Grants  = Endpoint[ListQuery, Page[api.Grant]]{"GET", "/v1/grants"}
	Grant   = Endpoint[GrantSpec, api.Grant]{"POST", "/v1/grants"}
	Events  = Endpoint[EventQuery, Page[api.Event]]{"GET", "/v1/events"}
	Stream  = Endpoint[StreamQuery, api.Event]{"GET", "/v1/events/stream"}
)

// Learning from the past.
var (
	Score       = Endpoint[ScoreQuery, api.Score]{"GET", "/v1/matchers/{id}/score"}
	Backtest    = Endpoint[None, api.Backtest]{"POST", "/v1/matchers/{id}/backtest"}
	Stats       = Endpoint[StatsQuery, api.Stats]{"GET", "/v1/stats"}
	Suggestions = Endpoint[SuggestionQuery, Page[api.Suggestion]]{"GET", "/v1/suggestions"}
	Offer       = Endpoint[None, api.Question]{"POST", "/v1/suggestions/{id}/offer"}
)

// Managing a namespace.
var (
	Matchers    = Endpoint[None, Page[api.Matcher]]{"GET", "/v1/matchers"}
	SetMode     = Endpoint[ModeChange, api.Matcher]{"POST", "/v1/matchers/{id}/mode"}
	Revoke      = Endpoint[api.Rollback, api.Revoked]{"POST", "/v1/revoke"}
	Paused      = Endpoint[None, PauseState]{"GET", "/v1/pause"}
	Pause       = Endpoint[None, PauseState]{"POST", "/v1/pause"}
	Resume      = Endpoint[None, PauseState]{"POST", "/v1/resume"}
	Tokens      = Endpoint[Paging, Page[api.Token]]{"GET", "/v1/tokens"}
	CreateToken = Endpoint[api.TokenSpec, NewToken]{"POST", "/v1/tokens"}
	RevokeToken = Endpoint[None, api.Token]{"POST", "/v1/tokens/{id}/revoke"}
	SignInCode  = Endpoint[SignIn, SignInSecret]{"POST", "/v1/sign-in-codes"}
	Whoami      = Endpoint[None, api.Token]{"GET", "/v1/whoami"}
)
