// Package remote analyzes tool calls on this machine and sends the analyses to a Precedent server.
//
// A server cannot resolve the paths, symbolic links or git state of another machine. Use this package
// instead of a bare [client.Client] when the calls operate on the local file system.
package remote

import (
	"context"

	"github.com/precedent/precedent/client"
	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/toolcall"
)

// A Gate analyzes calls with its Reader and has its Client's server decide them. It returns an error
// instead of a verdict if the server would not enforce a local ceiling rule that matches the call.
// It is safe for concurrent use.
type Gate struct {
	*gate.Reader
	*client.Client
}

// New returns a gate that analyzes calls with reader and sends them to server.
func New(reader *gate.Reader, server *client.Client) *Gate {
	return &Gate{Reader: reader, Client: server}
}

// For is [client.Client.For]. The result still analyzes calls locally.
func (g *Gate) For(owner string, others ...string) *Gate {
	return New(g.Reader, g.Client.For(owner, others...))
}

// Idempotent is [client.Client.Idempotent]. The result still analyzes calls locally.
func (g *Gate) Idempotent(key string) *Gate { return New(g.Reader, g.Client.Idempotent(key)) }

// Check analyzes call and returns the server's verdict.
func (g *Gate) Check(ctx context.Context, call toolcall.Call) (gate.Verdict, error) {
	reading, err := g.Read(call)
	if err != nil {
		return gate.Verdict{}, err
	}
	return g.Decide(ctx, reading)
}

// Escalate analyzes a request for capabilities and returns the server's verdict.
func (g *Gate) Escalate(ctx context.Context, escalation gate.Escalation) (gate.Verdict, error) {
	reading, err := g.ReadEscalation(escalation)
	if err != nil {
		return gate.Verdict{}, err
	}
	return g.Decide(ctx, reading)
}

// Explain analyzes call and returns what the server would decide. It records nothing.
func (g *Gate) Explain(ctx context.Context, call toolcall.Call) (gate.Explanation, error) {
	reading, err := g.Read(call)
	if err != nil {
		return gate.Explanation{}, err
	}
	return g.ExplainReading(ctx, reading)
}

// Card is [client.Client.Card], with request.Cwd resolved to its project on this machine.
func (g *Gate) Card(ctx context.Context, request gate.CardRequest) (gate.Card, error) {
	if request.Purpose == "" {
		project, err := g.Project(request.Cwd)
		if err != nil {
			return gate.Card{}, err
		}
		request.Purpose = project
	}
	request.Cwd = ""
	return g.Client.Card(ctx, request)
}

// Decide is [client.Client.Decide], after a check of the local ceiling.
func (g *Gate) Decide(ctx context.Context, reading toolcall.Reading) (gate.Verdict, error) {
	if err := g.checkLocalCeiling(ctx, reading); err != nil {
		return gate.Verdict{}, err
	}
	return g.Client.Decide(ctx, reading)
}

// DecideKnown is [client.Client.DecideKnown], after a check of the local ceiling.
func (g *Gate) DecideKnown(ctx context.Context, reading toolcall.Reading) (gate.Verdict, error) {
	if err := g.checkLocalCeiling(ctx, reading); err != nil {
		return gate.Verdict{}, err
	}
	return g.Client.DecideKnown(ctx, reading)
}

// ExplainReading is [client.Client.ExplainReading], after a check of the local ceiling.
func (g *Gate) ExplainReading(ctx context.Context, reading toolcall.Reading) (gate.Explanation, error) {
	if err := g.checkLocalCeiling(ctx, reading); err != nil {
		return gate.Explanation{}, err
	}
	return g.Client.ExplainReading(ctx, reading)
}

// checkLocalCeiling fails if a local ceiling rule matches reading and the server would not enforce it.
func (g *Gate) checkLocalCeiling(ctx context.Context, reading toolcall.Reading) error {
	return g.ConfirmCeiling(reading, func() (gate.Explanation, error) { return g.Client.ExplainReading(ctx, reading) })
}
