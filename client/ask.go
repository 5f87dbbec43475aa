package client

import (
	"context"
	"time"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/internal/httpapi"
	"github.com/precedent/precedent/kernel"
)

// Check decides a call that is about to run. The server reads it, and resolves its paths on its own
// disk: for a call that touches this machine's files, read it here and use [Client.Decide].
func (c *Client) Check(ctx context.Context, call api.Call) (api.Verdict, error) {
	if call.Definition != nil || call.Checkout != "" {
		return api.Verdict{}, httpapi.Malformed.Problem("a call with a definition or a checkout must be read here and sent with Decide")
	}
	return exchange(ctx, c, httpapi.Check, target{}, httpapi.Call{Call: call})
}

// Decide decides a call that was read on this machine.
func (c *Client) Decide(ctx context.Context, reading api.Reading) (api.Verdict, error) {
	return exchange(ctx, c, httpapi.Decide, target{}, httpapi.Reading{Reading: reading})
}

// DecideKnown is [Client.Decide] that opens no question where nothing is known.
func (c *Client) DecideKnown(ctx context.Context, reading api.Reading) (api.Verdict, error) {
	return exchange(ctx, c, httpapi.DecideKnown, target{}, httpapi.Reading{Reading: reading})
}

// ExplainReading says what [Client.Decide] would, and spends and records nothing.
func (c *Client) ExplainReading(ctx context.Context, reading api.Reading) (api.Explanation, error) {
	return exchange(ctx, c, httpapi.ExplainReading, target{}, httpapi.Reading{Reading: reading})
}

// RunTurn decides operations, all or none, and asks nobody where nothing is known.
func (c *Client) RunTurn(ctx context.Context, turn api.Turn) (api.Verdict, error) {
	return exchange(ctx, c, httpapi.RunTurn, target{}, httpapi.Turn{Turn: turn})
}

// Escalate decides an outright request. The server finds the project of its directory, so name the purpose.
func (c *Client) Escalate(ctx context.Context, e api.Escalation) (api.Verdict, error) {
	return exchange(ctx, c, httpapi.Escalate, target{}, httpapi.Escalation{Escalation: e})
}

// Card returns what an agent can do without asking. The server finds the project of its directory, so name the purpose.
func (c *Client) Card(ctx context.Context, r api.CardRequest) (api.Card, error) {
	return exchange(ctx, c, httpapi.Card, target{}, httpapi.CardRequest{CardRequest: r})
}

// DeniesTool reports whether the server's ceiling refuses every call to a tool. With an error it reports true.
func (c *Client) DeniesTool(name string) (bool, error) {
	ruling, err := exchange(context.Background(), c, httpapi.DeniesTool, target{}, httpapi.ToolQuery{Name: name})
	return ruling.Denied || err != nil, err
}

// Questions lists the questions in a state. The default state is open.
func (c *Client) Questions(ctx context.Context, state api.QuestionState, f api.Filter) ([]api.Question, error) {
	return listAll(ctx, c, httpapi.Questions, f, func(q httpapi.ListQuery) httpapi.QuestionQuery {
		return httpapi.QuestionQuery{ListQuery: q, State: state}
	})
}

// Question returns one question, in any state.
func (c *Client) Question(ctx context.Context, id string) (api.Question, error) {
	return exchange(ctx, c, httpapi.Question, target{id: id}, httpapi.None{})
}

// Wait returns a question once it is no longer open, or in its current state when timeout elapses.
// Then send the call again: only that says whether it may run.
func (c *Client) Wait(ctx context.Context, id string, timeout time.Duration) (api.Question, error) {
	giveUp := time.Now().Add(timeout)
	for {
		round := max(0, min(time.Until(giveUp), httpapi.DefaultWait))
		patient := *c
		patient.timeout += round
		q, err := exchange(ctx, &patient, httpapi.Wait, target{id: id}, httpapi.WaitQuery{Timeout: round.String()})
		if err != nil || q.State != api.StateOpen || !time.Now().Before(giveUp) {
			return q, err
		}
		// A node that is shutting down answers at once.
		if err := sleep(ctx, firstPause); err != nil {
			return api.Question{}, err
		}
	}
}

// Approve records the token holder's approval.
func (c *Client) Approve(ctx context.Context, id string, by api.Person, choice api.Choice) (api.Answered, error) {
	return exchange(ctx, c, httpapi.Approve, target{id, by.Channel}, httpapi.Choice{Choice: choice, HasRun: choice.Ran})
}

// Deny records the token holder's refusal.
func (c *Client) Deny(ctx context.Context, id string, by api.Person, choice api.Choice) (api.Answered, error) {
	return exchange(ctx, c, httpapi.Deny, target{id, by.Channel}, httpapi.Choice{Choice: choice, HasRun: choice.Ran})
}

// Cancel withdraws a question. That is neither an approval nor a refusal.
func (c *Client) Cancel(ctx context.Context, id string, by api.Person) error {
	_, err := exchange(ctx, c, httpapi.Cancel, target{id, by.Channel}, httpapi.None{})
	return err
}

// Propose puts a matcher's proposal to admission. The token names the matcher.
func (c *Client) Propose(ctx context.Context, id, _ string, p api.Proposal) (kernel.Admission, error) {
	return exchange(ctx, c, httpapi.Propose, target{id: id}, p)
}
