package gate_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/toolcall"
)

func (w *fixture) authenticateAs(spec gate.TokenSpec) (*fixture, gate.Token) {
	w.t.Helper()
	token, secret, err := w.CreateToken(w.t.Context(), person, spec)
	requireNoError(w.t, err)
	principal, err := w.As(w.t.Context(), secret)
	requireNoError(w.t, err)
	return w.withGate(principal), token
}

var (
	agentToken = gate.TokenSpec{Role: gate.RoleAgent, Name: "coder", Owner: "owner"}
	humanToken = gate.TokenSpec{Role: gate.RoleHuman, Name: "owner"}
)

func getError[T any](_ T, err error) error { return err }

func TestEachRoleMayDoOnlyItsOwnWork(t *testing.T) {
	w := newFixture(t)
	ctx := t.Context()
	operations := map[string]struct {
		roles string
		do    func(g *gate.Gate) error
	}{
		"decide":  {"agent host", func(g *gate.Gate) error { return getError(g.For("owner").Decide(ctx, w.buildReading(writeA))) }},
		"approve": {"human", func(g *gate.Gate) error { return getError(g.Approve(ctx, "q0", person, once)) }},
		"deny":    {"human", func(g *gate.Gate) error { return getError(g.Deny(ctx, "q0", person, once)) }},
		"renew":   {"human", func(g *gate.Gate) error { return getError(g.Renew(ctx, "q0", person, 0)) }},
		"cancel":  {"agent host human admin", func(g *gate.Gate) error { return g.Cancel(ctx, "q0", person) }},
		"forget": {"human admin", func(g *gate.Gate) error {
			return getError(g.Forget(ctx, person, gate.Forgetting{ID: "q0", DryRun: true}))
		}},
		"propose":   {"matcher", func(g *gate.Gate) error { return getError(g.Propose(ctx, "q0", "m", gate.Proposal{})) }},
		"answers":   {"human matcher admin", func(g *gate.Gate) error { return getError(g.Answers(ctx, gate.AnswerFilter{})) }},
		"events":    {"human matcher admin", func(g *gate.Gate) error { return getError(g.Events(ctx, gate.EventFilter{})) }},
		"why":       {"human matcher admin", func(g *gate.Gate) error { return getError(g.Why(ctx, "q0")) }},
		"revoke":    {"admin", func(g *gate.Gate) error { return getError(g.Revoke(ctx, person, gate.Rollback{All: true})) }},
		"mode":      {"admin", func(g *gate.Gate) error { return g.SetMode(ctx, "m", gate.Off, person) }},
		"resume":    {"admin", func(g *gate.Gate) error { return g.SetPaused(ctx, false, person) }},
		"tokens":    {"admin", func(g *gate.Gate) error { return getError(g.Tokens(ctx, gate.Filter{})) }},
		"new token": {"admin", func(g *gate.Gate) error { _, _, err := g.CreateToken(ctx, person, humanToken); return err }},
		"export":    {"", func(g *gate.Gate) error { return g.Export(ctx, io.Discard) }},
		"grant": {"human admin", func(g *gate.Gate) error {
			return getError(g.For("owner").Grant(ctx, person, gate.GrantSpec{Agent: "a", Capabilities: parseCapabilities(readA)}))
		}},
	}
	for _, spec := range []gate.TokenSpec{agentToken, humanToken, {Role: gate.RoleHost, Name: "h"}, {Role: gate.RoleMatcher, Name: "m"}, {Role: gate.RoleAdmin, Name: "a"}} {
		principal, token := w.authenticateAs(spec)
		for name, op := range operations {
			if err := op.do(principal.Gate); errors.Is(err, gate.ErrForbidden) == strings.Contains(op.roles, string(spec.Role)) {
				t.Errorf("%s by %s: %v", name, spec.Role, err)
			}
		}
		_, err := w.RevokeToken(ctx, token.ID, person)
		requireNoError(t, err)
		for _, op := range operations {
			requireErrorIs(t, op.do(principal.Gate), gate.ErrUnauthenticated)
		}
	}
}

func TestAnAgentsTokenFixesWhoItIs(t *testing.T) {
	w := newFixture(t)
	w.withGate(w.For("owner")).withAgent("trusted").grant(writeSrc, gate.GrantSpec{})
	theirs := w.withGate(w.For("owner")).withAgent("trusted").expectPending(readA)
	agent, _ := w.authenticateAs(agentToken)
	id := agent.withGate(agent.In("elsewhere").For("other")).withAgent("trusted").expectPending(writeA)
	q := w.getTrace(id).Question
	assertEqual(t, "asker", q.Agent+" for "+q.Owner, "coder for owner")
	assertEqual(t, "its own questions", len(agent.listOpenQuestions()), 1)
	requireErrorIs(t, getError(agent.Question(t.Context(), theirs)), gate.ErrNotFound)
}

func TestADelegatedGrantWorksUnderAnAgentsToken(t *testing.T) {
	w := newFixture(t)
	owner := w.withGate(w.For("owner"))
	owner.grant(writeA, gate.GrantSpec{Parent: owner.withAgent("lead").grant(writeSrc, gate.GrantSpec{Depth: 1})})
	agent, _ := w.authenticateAs(agentToken)
	agent.expectAllowed(writeA)
}

func TestAPersonAnswersOnlyForTheirOwners(t *testing.T) {
	w := newFixture(t)
	host, _ := w.authenticateAs(gate.TokenSpec{Role: gate.RoleHost, Name: "platform"})
	requireErrorIs(t, getError(host.Decide(t.Context(), w.buildReading(writeA))), gate.ErrInvalid)
	reviewed, foreign := host.withGate(host.For("customer")).expectPending(writeA), host.withGate(host.For("stranger")).expectPending(writeA)
	reviewer, _ := w.authenticateAs(gate.TokenSpec{Role: gate.RoleHuman, Name: "reviewer", Reviews: []string{"customer"}})
	assertEqual(t, "signed", reviewer.approve(reviewed, suggested).Person, "reviewer")
	requireErrorIs(t, getError(reviewer.Approve(t.Context(), foreign, person, once)), gate.ErrNotFound)
	requireErrorIs(t, getError(reviewer.For("stranger").Approve(t.Context(), foreign, person, once)), gate.ErrForbidden)
	requireErrorIs(t, getError(reviewer.For("customer").Grant(t.Context(), person, gate.GrantSpec{Agent: "a", Capabilities: parseCapabilities(readA)})), gate.ErrForbidden)
}

func TestTokensExpireAndAreStoredHashed(t *testing.T) {
	w := newFixture(t)
	spec := agentToken
	spec.For = hour
	_, secret, err := w.CreateToken(t.Context(), person, spec)
	requireNoError(t, err)
	requireErrorIs(t, getError(w.As(t.Context(), secret+"x")), gate.ErrUnauthenticated)
	principal, err := w.As(t.Context(), secret)
	requireNoError(t, err)
	w.withGate(principal).checkTool("Bash", `{"command":"deploy `+secret+`"}`)
	var stored bytes.Buffer
	requireNoError(t, w.Export(t.Context(), &stored))
	assertEqual(t, "stored", strings.Contains(stored.String(), secret), false)
	w.advanceClock(hour)
	requireErrorIs(t, getError(principal.Whoami(t.Context())), gate.ErrUnauthenticated)
}

func TestAnAgentCannotCancelARefusal(t *testing.T) {
	w := newFixture(t)
	agent, _ := w.authenticateAs(agentToken)
	for call, choice := range map[string]gate.Choice{writeA: once, readA: suggested} {
		requireNoError(t, getError(w.Deny(t.Context(), agent.expectPending(call), person, choice)))
		requireErrorIs(t, agent.Cancel(t.Context(), agent.check(call).ID, person), gate.ErrForbidden)
	}
}

func TestACallerLearnsNothingOfTheGatesDisk(t *testing.T) {
	w := newFixture(t)
	dir := t.TempDir()
	requireNoError(t, os.WriteFile(filepath.Join(dir, "merger-plans"), nil, 0o600))
	agent, _ := w.authenticateAs(agentToken)
	v, err := agent.Check(t.Context(), toolcall.Call{Cwd: "/app", Tool: "Bash", Input: fmt.Appendf(nil, `{"command":"rm %s/*"}`, dir)})
	requireNoError(t, err)
	assertEqual(t, "the person sees it", strings.Contains(fmt.Sprint(w.listOpenQuestions()), "merger-plans"), true)
	assertEqual(t, "the agent sees it", strings.Contains(fmt.Sprint(v, agent.listOpenQuestions()), "merger-plans"), false)
}

func TestACallerIsNotToldWhatAToolCallWasReadToNeed(t *testing.T) {
	agent, _ := newFixture(t).authenticateAs(agentToken)
	for _, input := range []string{`{"id":"A-1042"}`, `{"id":"A-1042","password":"made-up-1"}`} {
		v, err := agent.Check(t.Context(), toolcall.Call{Tool: "get_order", Input: []byte(input)})
		requireNoError(t, err)
		assertEqual(t, input, strings.Contains(v.Message, "whether you may do this."), true)
	}
}

func TestARetrySpendsAndDecidesNothingTwice(t *testing.T) {
	w := newFixture(t)
	id := w.expectPending(writeA)
	retried := w.withGate(w.Idempotent("answer"))
	assertEqual(t, "answer", retried.approve(id, gate.Choice{Uses: new(2)}).AnswerID, retried.approve(id, gate.Choice{Uses: new(2)}).AnswerID)
	retried = w.withGate(w.Idempotent("call"))
	first := retried.expectAllowed(writeB)
	events := len(w.listEvents())
	assertEqual(t, "verdict", retried.expectAllowed(writeB).ID, first.ID)
	assertEqual(t, "events", len(w.listEvents()), events)
	requireErrorIs(t, getError(retried.Decide(t.Context(), w.buildReading(writeDocs))), gate.ErrConflict)
	w.withGate(w.For("other").Idempotent("call")).expectPending(writeB)
	w.advanceClock(gate.Day)
	retried.expectAllowed(writeB)
	w.expectPending(writeB)
}

func TestWaitingEndsWithTheAnswerOrTheTimeout(t *testing.T) {
	w := newFixture(t)
	id := w.expectPending(writeA)
	q, err := w.Wait(t.Context(), id, time.Millisecond)
	requireNoError(t, err)
	assertEqual(t, "unanswered", q.State, gate.StateOpen)
	answered := make(chan error)
	go func() { answered <- getError(w.Approve(t.Context(), id, person, once)) }()
	q, err = w.Wait(t.Context(), id, time.Minute)
	requireNoError(t, errors.Join(err, <-answered))
	assertEqual(t, "answered", q.State, gate.StateApproved)
}

func TestARetryCannotKeepAnAllowAlive(t *testing.T) {
	w := newFixture(t)
	grant := w.grant(writeSrc, gate.GrantSpec{})
	retried := w.withGate(w.Idempotent("call"))
	retried.expectAllowed(writeA)
	w.forget(grant)
	w.advanceClock(minute)
	requireErrorIs(t, getError(retried.Decide(t.Context(), w.buildReading(writeA))), gate.ErrConflict)
}

// A store that is restored under a running node gives out again the ids that it lost.
func TestALostTokenDoesNotReviveUnderAReusedID(t *testing.T) {
	w := newFixture(t)
	lost, token := w.authenticateAs(humanToken)
	w.tamper("DELETE FROM tokens; DELETE FROM events")
	_, successor := w.authenticateAs(agentToken)
	assertEqual(t, "id", successor.ID, token.ID)
	requireErrorIs(t, getError(lost.Whoami(t.Context())), gate.ErrUnauthenticated)
}

func TestRetriesThatShareACommitDecideOnce(t *testing.T) {
	w := newFixture(t)
	w.grant(writeA, gate.GrantSpec{})
	for key := range 8 {
		var retries sync.WaitGroup
		for range 16 {
			retries.Go(func() {
				if v, err := w.Idempotent(fmt.Sprint(key)).Decide(t.Context(), w.buildReading(writeA)); err != nil || !v.Allowed {
					t.Error(v, err)
				}
			})
		}
		retries.Wait()
	}
	assertEqual(t, "calls", len(w.listEvents(gate.CallAllowed)), 8)
}
