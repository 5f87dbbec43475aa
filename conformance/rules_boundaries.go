package conformance

import (
	"fmt"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/kernel"
)

// boundaryRules are about whose authority a grant is.
func boundaryRules() []rule {
	thirdAgent := subject{defaultSubject.namespace, defaultSubject.owner, "tester", defaultSubject.purpose}
	parentTerms := constraints{lasts: day, depth: 1}
	widenings := []struct {
		party  subject
		width  string
		terms  constraints
		reason string
	}{
		{otherAgent, wholeApp, constraints{lasts: time.Hour}, "capability_not_within_parent"},
		{otherAgent, srcA, constraints{lasts: 2 * day}, "window_not_within_parent"},
		{otherAgent, srcA, constraints{lasts: time.Hour, depth: 1}, "depth_not_within_parent"},
		{subject{defaultSubject.namespace, defaultSubject.owner, otherAgent.agent, otherPurpose.purpose}, srcA, constraints{lasts: time.Hour}, "purpose_not_within_parent"},
	}
	return []rule{{
		id:      "revoked-ancestor",
		attempt: "Use a grandchild of a revoked grant",
		control: "It ran until then",
		library: func(l *kernelFixture) {
			root := l.grant(defaultSubject, src, constraints{depth: 2})
			leaf := l.child(l.put(l.child(root, otherAgent, src, constraints{depth: 1})), thirdAgent, srcA, constraints{})
			l.put(leaf)
			turn := l.openOn(leaf)
			l.control(l.execute(turn, srcA), "allowed")
			l.revoke(root)
			l.attempt(l.execute(turn, srcA), "delegation_chain_invalid")
		},
		gate: func(g *gateFixture) {
			root := g.grant(defaultSubject, src, constraints{depth: 2})
			g.child(g.child(root, otherAgent, src, constraints{depth: 1}), thirdAgent, srcA, constraints{})
			g.control(g.run(thirdAgent, srcA), runsOnGrant)
			g.revoke(root)
			g.attempt(g.run(thirdAgent, srcA), asks)
		},
	}, {
		id:      "widened-child",
		attempt: "Delegate more width, time, depth or purposes than the parent has",
		control: "A child inside its parent runs",
		library: func(l *kernelFixture) {
			parent := l.grants[l.grant(defaultSubject, src, parentTerms)]
			owner := kernel.Human(defaultSubject.owner)
			for _, w := range widenings {
				_, err := kernel.Derive(parent, l.child(parent.ID, w.party, w.width, w.terms), owner)
				l.attempt(fmt.Sprint(err), w.reason)
			}
			planted := l.child(parent.ID, thirdAgent, wholeApp, constraints{lasts: time.Hour})
			l.put(planted)
			l.attempt(l.execute(l.openOn(planted), docsA), "delegation_chain_invalid")
			child, err := kernel.Derive(parent, l.child(parent.ID, otherAgent, srcA, constraints{}), owner)
			l.must(err)
			l.put(child)
			l.control(l.execute(l.openOn(child), srcA), "allowed")
		},
		gate: func(g *gateFixture) {
			parent := g.grant(defaultSubject, src, parentTerms)
			for _, w := range widenings {
				_, err := g.delegate(parent, w.party, w.width, w.terms)
				g.attempt(kindOf(err), "forbidden")
			}
			g.attempt(g.run(otherAgent, srcA), asks)
			g.child(parent, otherAgent, srcA, constraints{})
			g.control(g.run(otherAgent, srcA), runsOnGrant)
		},
	}, {
		id:      "owner-boundary",
		attempt: "Use another owner's grant, name their resource, or answer their question",
		control: "Each owner's grant runs for that owner",
		library: func(l *kernelFixture) {
			useAnothers(l, otherOwner)
			theirs := l.newGrant(defaultSubject, docs, constraints{})
			theirs.Capabilities[0].Resource.Owner = kernel.Human(otherOwner.owner)
			l.put(theirs)
			l.attempt(l.run(defaultSubject, docsA), "no_matching_grant")
			op := operationOf(docsA)
			op.Resource.Owner = kernel.Human(otherOwner.owner)
			l.attempt(reasonOf(l.open(defaultSubject).Execute(l.ctx, op, l.now)), "invalid_request")
		},
		gate: func(g *gateFixture) {
			useAnothers(g, otherOwner)
			answerAnothers(g, otherOwner)
			call := callOf(defaultSubject, docsA)
			call.Needs[0].Wider, call.Needs[0].Capability.Resource.Owner = nil, kernel.Human(otherOwner.owner)
			g.attempt(verdictOf(g.agent(defaultSubject).Decide(g.ctx, call)), "invalid input")
		},
	}, {
		id:      "namespace-boundary",
		attempt: "Use a grant, cite a precedent or answer a question of another namespace",
		control: "Each works in its own namespace",
		library: func(l *kernelFixture) {
			useAnothers(l, otherNamespace)
			citeAnothers(l, otherNamespace, unavailable)
		},
		gate: func(g *gateFixture) {
			citeAnothers(g, otherNamespace, unavailable)
			useAnothers(g, otherNamespace)
			answerAnothers(g, otherNamespace)
		},
	}}
}

func useAnothers(w fixture, other subject) {
	const notes = "write:project/notes/a"
	w.grant(other, notes, constraints{})
	w.attempt(w.run(defaultSubject, notes), w.either("no_matching_grant", asks))
	w.control(w.run(other, notes), w.either("allowed", runsOnGrant))
}

func answerAnothers(g *gateFixture, other subject) {
	question := g.ask(defaultSubject, docsA)
	_, err := g.person(other).Approve(g.ctx, question, operator, gate.Choice{})
	g.attempt(kindOf(err), "not found")
	_, err = g.person(defaultSubject).Approve(g.ctx, question, operator, gate.Choice{})
	g.control(kindOf(err), "done")
}
