package gate

import (
	"context"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/assess"
	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall"
)

// Check decides a call that is about to run. The decision is durable and audited before Check returns.
func (g *Gate) Check(ctx context.Context, call toolcall.Call) (api.Verdict, error) {
	reading, err := g.Read(call)
	if err != nil {
		g.scope.RecordFailure(api.CheckFailed, err)
		return api.Verdict{}, err
	}
	return g.decide(ctx, reading, api.NoPrecedent)
}

// Read is the first half of [Gate.Check]: it works out what a call would do on this machine.
func (g *Gate) Read(call toolcall.Call) (toolcall.Reading, error) {
	call.Agent = g.scope.ResolveAgent(call.Agent)
	return g.newReader().Read(call)
}

// Decide is the second half of [Gate.Check].
func (g *Gate) Decide(ctx context.Context, reading toolcall.Reading) (api.Verdict, error) {
	return g.decide(ctx, g.sanitizeRemoteReading(reading), api.NoPrecedent)
}

// DecideKnown is [Gate.Decide] for an agent that has permissions of its own. Where nothing is
// known about a call it opens no question, and answers [LeftToAgent]. Refusals and the ceiling still apply.
func (g *Gate) DecideKnown(ctx context.Context, reading toolcall.Reading) (api.Verdict, error) {
	return g.decide(ctx, g.sanitizeRemoteReading(reading), api.LeftToAgent)
}

// sanitizeRemoteReading takes in a reading. One that comes with a token was made on another machine, and is masked again.
func (g *Gate) sanitizeRemoteReading(r toolcall.Reading) toolcall.Reading {
	if g.scope.Token != nil {
		r.Agent, r.Elsewhere, r.Summary = g.scope.ResolveAgent(r.Agent), true, redact.Text(r.Summary)
	}
	return r
}

// DeniesTool reports whether the ceiling refuses every call to a tool.
func (g *Gate) DeniesTool(name string) (bool, error) {
	rules, err := g.scope.Shared.Config.Load()
	return err != nil || rules.Ceiling.DeniesTool(name), err
}

// decide is the path of every call: load, evaluate, record, in one durable transaction.
// ifUnknown is the reason to give when nothing is known about some need.
func (g *Gate) decide(ctx context.Context, reading toolcall.Reading, ifUnknown api.Reason) (api.Verdict, error) {
	if err := validateReading(&reading); err != nil {
		return api.Verdict{}, err
	}
	var queries assess.QueryBatch
	op := txn.Operation{ifUnknown, &reading}
	verdict, err := txn.Update(ctx, g.scope, api.CheckRoles, op, func(t *txn.Txn) (api.Verdict, error) {
		// Load: the ceiling's level for each need, the call's own question, and the project's precedents and grants.
		call, err := assess.Load(t, reading)
		if err != nil {
			return api.Verdict{}, err
		}
		call.Input.IfUnknown = ifUnknown

		// Evaluate: no other code allows or refuses a call.
		call.Result, err = decision.Evaluate(ctx, &call.Input)
		if err != nil {
			return api.Verdict{}, err
		}

		// Record: the audit events, the uses spent, and the question if a person must decide.
		verdict, err := call.Record()
		if err != nil {
			return api.Verdict{}, err
		}
		queries, err = call.BuildQueryBatch()
		return verdict, err
	})
	// A new question also goes to the matchers that are too slow to run inside the transaction.
	if err == nil && len(queries.Queries) > 0 {
		verdict, err = g.reevaluate(ctx, reading, verdict, queries, op)
	}
	g.scope.RecordFailure(api.CheckFailed, err)
	return verdict, err
}

// reevaluate collects the outside matchers' proposals for a question that was just opened, and evaluates its call
// again with them. It uses reading, not the question's copy of an earlier one, whose arguments may have led elsewhere.
// IfUnknown is left unset, because the call is already waiting for a person.
func (g *Gate) reevaluate(
	ctx context.Context, reading toolcall.Reading, pending api.Verdict, queries assess.QueryBatch, op txn.Operation,
) (api.Verdict, error) {
	proposals, failures := assess.QueryMatchers(ctx, queries.Queries, queries.Timeout)
	for _, err := range failures {
		g.scope.RecordFailure(api.MatcherFailed, err)
	}
	if len(proposals) == 0 {
		return pending, nil
	}
	retry := g.scope.NewRetry(op)
	return txn.Transact(ctx, g.scope, api.CheckRoles, true, func(t *txn.Txn) (api.Verdict, error) {
		q, err := t.FindQuestionState(pending.Pending)
		if err != nil || t.GetQuestionState(q) != api.StateOpen {
			return pending, err
		}
		call, err := assess.Load(t, reading)
		if err != nil {
			return api.Verdict{}, err
		}
		if err := call.Evaluate(); err != nil {
			return api.Verdict{}, err
		}
		if !call.Result.Reason.IsPending() || call.Question == nil || call.Question.ID != q.ID {
			return pending, nil // Something else decided the call meanwhile.
		}
		for _, proposal := range proposals {
			if _, err := call.ApplyProposal(proposal); err != nil {
				return api.Verdict{}, err
			}
		}
		if call.Result.Reason.IsPending() {
			return pending, t.Tx.SaveQuestion(call.Question)
		}
		verdict, err := call.Record()
		if err != nil {
			return api.Verdict{}, err
		}
		return verdict, t.StoreReply(retry, verdict)
	})
}
