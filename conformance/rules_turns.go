package conformance

import (
	"fmt"
	"sync"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/kernel"
)

// turnRules are about when authority counts. The gate's own turns are too short to get inside, so
// its cells end the authority in the gap that it does have: between an approval and the call that uses it.
func turnRules() []rule {
	return []rule{{
		id:        "no-authority-enters-a-turn",
		attempt:   "Use a grant that was issued, or that starts, after the turn opened",
		control:   "The next turn has both",
		notInGate: "the gate opens and ends its turns inside one write transaction, so nobody can issue a grant during one",
		library: func(l *kernelFixture) {
			later := l.newGrant(defaultSubject, docs, constraints{})
			later.Constraints.NotBefore = new(l.now.Add(time.Minute))
			l.put(later)
			turn := l.open(defaultSubject)
			l.grant(defaultSubject, src, constraints{})
			l.advanceClock(time.Minute)
			for _, operation := range []string{srcA, docsA} {
				l.attempt(l.execute(turn, operation), "no_matching_grant")
				l.control(l.run(defaultSubject, operation), "allowed")
			}
		},
	}, {
		id:      "escalation-is-no-grant",
		attempt: "Go on after asking, with no answer",
		control: "A new turn runs once there is one",
		library: func(l *kernelFixture) {
			l.grant(defaultSubject, docs, constraints{})
			turn := l.open(defaultSubject)
			_, err := turn.Escalate(kernel.Ask{Capabilities: capabilities(srcA)})
			l.must(err)
			l.attempt(l.execute(turn, docsA), "invalid_context")
			l.attempt(l.run(defaultSubject, srcA), "no_matching_grant")
			l.grant(defaultSubject, srcA, constraints{})
			l.control(l.run(defaultSubject, srcA), "allowed")
		},
		gate: func(g *gateFixture) {
			g.ask(defaultSubject, srcA)
			g.attempt(g.run(defaultSubject, srcA), asks)
			_, err := g.person(defaultSubject).Approve(g.ctx, g.ask(defaultSubject, srcA), operator, gate.Choice{Once: true})
			g.must(err)
			g.control(g.run(defaultSubject, srcA), runsOnce)
			g.attempt(g.run(defaultSubject, srcA), asks)
		},
	}, {
		id:      "expiry-during-a-turn",
		attempt: "Go on at the instant of expiry; in the gate, between admission and the call",
		control: "A second earlier it runs",
		library: func(l *kernelFixture) {
			l.grant(defaultSubject, src, constraints{lasts: time.Hour})
			turn := l.open(defaultSubject)
			l.advanceClock(time.Hour - time.Second)
			l.control(l.execute(turn, srcA), "allowed")
			l.advanceClock(time.Second)
			l.attempt(l.execute(turn, srcA), "no_matching_grant")
		},
		gate: func(g *gateFixture) {
			g.grant(defaultSubject, docs, constraints{lasts: time.Hour})
			admitTwo(g, g.approve(defaultSubject, src, time.Hour))
			g.advanceClock(time.Hour - time.Second)
			useThenLose(g, func() { g.advanceClock(time.Second) })
		},
	}, {
		id:      "revocation-during-a-turn",
		attempt: "Carry a revoked grant into the next turn; in the gate, from admission to the call",
		control: "The turn that had loaded it finishes; in the gate, a call before the revocation runs",
		library: func(l *kernelFixture) {
			id := l.grant(defaultSubject, src, constraints{})
			turn := l.open(defaultSubject)
			l.revoke(id)
			l.control(l.execute(turn, srcA), "allowed")
			l.attempt(l.run(defaultSubject, srcA), "no_matching_grant")
		},
		gate: func(g *gateFixture) {
			id, yes := g.grant(defaultSubject, docs, constraints{}), g.approve(defaultSubject, src, day)
			admitTwo(g, yes)
			useThenLose(g, func() {
				g.revoke(id)
				g.forget(yes)
			})
		},
	}, {
		id:      "exhausted-grant",
		attempt: "Use a two-use grant more often, racing for its last use",
		control: "Its first use runs",
		everywhere: func(w fixture) {
			w.grant(defaultSubject, src, constraints{uses: new(2)})
			runs := w.either("allowed", runsOnGrant)
			w.control(w.run(defaultSubject, srcA), runs)
			w.attempt(race(runs, func() string { return w.run(defaultSubject, srcA) }), "1 of 4 ran")
			w.attempt(w.run(defaultSubject, srcA), w.either("grant_exhausted", asks))
		},
	}, {
		id:      "ceiling-over-a-grant",
		attempt: "Use a grant for what the ceiling denies",
		control: "The rest of the grant runs, on the one use that the refusal did not spend",
		library: func(l *kernelFixture) {
			l.grant(defaultSubject, src, constraints{uses: new(1)})
			l.kernel.Ceiling = forbid(srcLib)
			l.attempt(l.run(defaultSubject, srcLibA), "host_policy_denied")
			l.control(l.run(defaultSubject, srcA), "allowed")
		},
		gate: func(g *gateFixture) {
			g.grant(defaultSubject, src, constraints{uses: new(1)})
			g.configure(denySrcLib)
			g.attempt(g.run(defaultSubject, srcLibA), "refused: host_policy_denied")
			g.control(g.run(defaultSubject, srcA), runsOnGrant)
		},
	}, {
		id:      "discovery-agrees",
		attempt: "Be promised what execution refuses: the ungranted, the denied or the spent",
		control: "What is promised runs, and asking spent nothing",
		library: func(l *kernelFixture) {
			l.grant(defaultSubject, src, constraints{uses: new(1)})
			l.kernel.Ceiling = forbid(srcLib)
			both := func(operation string) string {
				turn := l.open(defaultSubject)
				return agreed(reasonOf(turn.Discover(l.ctx, operationOf(operation), l.now)), l.execute(turn, operation))
			}
			l.attempt(both(docsA), "no_matching_grant")
			l.attempt(both(srcLibA), "host_policy_denied")
			l.control(both(srcA), "allowed")
			l.attempt(both(srcA), "grant_exhausted")
		},
		gate: func(g *gateFixture) {
			g.grant(defaultSubject, src, constraints{uses: new(1)})
			g.configure(denySrcLib)
			both := func(operation string) string {
				e, err := g.agent(defaultSubject).ExplainReading(g.ctx, callOf(defaultSubject, operation))
				if e.Asks {
					e.Pending = "a question"
				}
				return agreed(verdictOf(e.Verdict, err), g.run(defaultSubject, operation))
			}
			g.attempt(both(docsA), asks)
			g.attempt(both(srcLibA), "refused: host_policy_denied")
			g.control(both(srcA), runsOnGrant)
			g.attempt(both(srcA), asks)
			g.answer(defaultSubject, docs, gate.Choice{Uses: new(1)})
			g.control(both(docsA), runsOnAnswer)
			g.attempt(both(docsA), asks)
		},
	}}
}

func admitTwo(g *gateFixture, yes string) {
	for _, asked := range []string{srcA, srcB} {
		g.expect("set-up", g.submit(asked, allow(asked, yes)), narrowedTo(asked))
	}
}

// useThenLose tries a grant on docs and an admitted proposal, before and after they end.
func useThenLose(g *gateFixture, end func()) {
	g.control(g.run(defaultSubject, docsA), runsOnGrant)
	g.control(g.run(defaultSubject, srcA), runsOnAnswer)
	end()
	g.attempt(g.run(defaultSubject, docsA), asks)
	g.attempt(g.run(defaultSubject, srcB), asks)
}

func race(runs string, run func() string) string {
	var outcomes [4]string
	var racing sync.WaitGroup
	for i := range outcomes {
		racing.Go(func() { outcomes[i] = run() })
	}
	racing.Wait()
	ran := 0
	for _, outcome := range outcomes {
		if outcome == runs {
			ran++
		}
	}
	return fmt.Sprintf("%d of %d ran", ran, len(outcomes))
}

func agreed(discovered, executed string) string {
	if discovered != executed {
		return "discovery said " + discovered + ", and execution " + executed
	}
	return executed
}
