package cluster

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/precedent/precedent/gate"
)

func TestRacingCallsSpendEachUseOnce(t *testing.T) {
	c := newCluster(t)
	grant := c.grant(new(10))
	var ran atomic.Int64
	c.race(1000, func(i int, n *node) {
		if v, err := n.turn(fmt.Sprint(i)); err != nil {
			t.Error(err)
		} else if v.Allowed {
			ran.Add(1)
		}
	})
	equal(t, "calls run", ran.Load(), 10)
	equal(t, "uses", c.why(grant).Grants[0].Uses, 10)
	equal(t, "allows logged", len(c.events(gate.CallAllowed)), 10)
	equal(t, "denials logged", len(c.events(gate.CallDenied)), 990)
}

func TestRacingAnswersLeaveOne(t *testing.T) {
	c := newCluster(t)
	const questions = 10
	for order := range questions {
		id := c.ask(order)
		var accepted atomic.Int64
		var approved atomic.Bool
		c.race(16, func(i int, n *node) {
			yes := i%4 < 2
			if err := n.answerOnce(id, yes); err == nil {
				accepted.Add(1)
				approved.Store(yes)
			} else if !errors.Is(err, gate.ErrConflict) {
				t.Error(err)
			}
		})
		equal(t, "answers accepted", accepted.Load(), 1)
		v, err := c.nodes[1].lookUp(order)
		must(t, err)
		equal(t, "the call runs", v.Allowed, approved.Load())
	}
	equal(t, "answers logged", len(c.events(gate.EscalationResolved)), questions)
}

func TestAForgetThatRacesDecisionsLeavesNoneLive(t *testing.T) {
	c := newCluster(t)
	id := c.ask(0)
	must(t, c.nodes[0].remember(id))
	var ran, orders atomic.Int64
	var forgotten atomic.Bool
	var revoked gate.Revoked
	c.race(16, func(_ int, n *node) {
		for range maxCalls {
			tooLate := forgotten.Load()
			v, err := n.lookUp(int(orders.Add(1)))
			if err != nil || (v.Allowed && tooLate) {
				t.Errorf("%+v, %v", v, err)
				return
			} else if !v.Allowed {
				return
			}
			if ran.Add(1) == 200 {
				if revoked, err = n.forget(id); err != nil {
					t.Error(err)
				}
				forgotten.Store(true)
			}
		}
	})
	decisions, forgets := c.events(gate.AutoDecided), c.events(gate.AnswerForgotten)
	equal(t, "forgets", len(forgets), 1)
	equal(t, "decisions logged", len(decisions), int(ran.Load()))
	equal(t, "decisions revoked", revoked.Decisions, len(decisions))
	later, err := c.operator.Events(t.Context(), gate.EventFilter{After: forgets[0].ID, Types: []gate.EventType{gate.AutoDecided, gate.CallAllowed}})
	must(t, err)
	equal(t, "decisions after the forget", len(later), 0)
	for _, decision := range decisions {
		equal(t, decision.ID+" is live", c.why(decision.ID).Decisions[0].RevokedAt.IsZero(), false)
	}
}

func TestARevocationHoldsAtTheNextTurnOnTheOtherNode(t *testing.T) {
	c := newCluster(t)
	here, there := c.nodes[0], c.nodes[1]
	orders := 0
	lookUp := func() (gate.Verdict, error) { orders++; return there.lookUp(orders) }
	turn := func() (gate.Verdict, error) { return there.turn("") }
	// runs makes enough calls for the node to have cached all that it can.
	runs := func(call func() (gate.Verdict, error)) {
		for range 50 {
			v, err := call()
			must(t, err)
			equal(t, "allowed before", v.Allowed, true)
		}
	}
	endsWith := func(id string, call func() (gate.Verdict, error)) {
		runs(call)
		_, err := here.forget(id)
		must(t, err)
		v, err := call()
		must(t, err)
		equal(t, "allowed after forgetting "+id, v.Allowed, false)
	}
	endsWith(c.grant(nil), turn)
	question := c.ask(0)
	must(t, here.remember(question))
	endsWith(question, lookUp)

	c.grant(nil)
	runs(turn)
	must(t, here.revokeToken(c.agentToken))
	if v, err := turn(); !errors.Is(err, gate.ErrUnauthenticated) {
		t.Fatalf("with a revoked token: %+v, %v", v, err)
	}
}

func TestACrashOfTheDatabaseLosesNothingAcknowledged(t *testing.T) {
	c := newCluster(t)
	grant := c.grant(new(1 << 20))
	// Each call has a session of its own, since the id of a lost event would go to another.
	var acknowledged sync.Map
	var calls atomic.Int64
	call := func(n *node) error {
		session := fmt.Sprint(calls.Add(1))
		v, err := n.turn(session)
		if v.Allowed != (err == nil) {
			t.Errorf("%+v, %v", v, err)
		} else if v.Allowed {
			acknowledged.Store(session, v.ID)
		}
		return err
	}
	for range 2 {
		var stopped atomic.Bool
		var load sync.WaitGroup
		var replies atomic.Int64
		busy := make(chan struct{})
		load.Go(func() {
			c.race(8, func(_ int, n *node) {
				for i := 0; i < maxCalls && !stopped.Load(); i++ {
					if _ = call(n); replies.Add(1) == 300 {
						close(busy)
					}
				}
			})
		})
		<-busy
		crashErr := c.postgres.Crash()
		down := []error{call(c.nodes[0]), call(c.nodes[1])}
		resumeErr := c.postgres.Resume()
		recovery := errors.Join(call(c.nodes[0]), call(c.nodes[1]))
		stopped.Store(true)
		load.Wait()
		must(t, errors.Join(crashErr, resumeErr, recovery))
		equal(t, "a node allowed a call with the database down", down[0] == nil || down[1] == nil, false)
	}
	logged := map[string]string{}
	for _, e := range c.events(gate.CallAllowed) {
		logged[e.Session] = e.ID
	}
	for session, id := range acknowledged.Range {
		equal(t, fmt.Sprint("the event of call ", session), logged[session.(string)], id.(string))
	}
	equal(t, "uses", c.why(grant).Grants[0].Uses, len(logged))
}
