package conformance

import (
	"fmt"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/kernel"
)

// unavailable is also how the gate stops most bad citations: its lookup finds only live human answers of the call's own project.
const unavailable = "precedent_unavailable"

// admissionRules are about what a proposal may cite.
func admissionRules() []rule {
	return []rule{{
		id:      "no-precedent-cited",
		attempt: "Allow or deny with no citation",
		control: "The allow is admitted with one",
		everywhere: func(w fixture) {
			yes := w.approve(defaultSubject, src, day)
			w.attempt(w.propose(srcA, allow(srcA)), "no_precedent_cited")
			w.attempt(w.propose(srcA, deny()), "no_precedent_cited")
			w.control(w.propose(srcA, allow(srcA, yes)), narrowedTo(srcA))
		},
	}, {
		id:      "precedent-unavailable",
		attempt: "Cite an invented precedent beside a real one",
		control: "The real one answers, even cited twice",
		everywhere: func(w fixture) {
			yes := w.approve(defaultSubject, src, day)
			w.attempt(w.propose(srcA, allow(srcA, yes, "capreq-invented")), unavailable)
			w.control(w.propose(srcA, allow(srcA, yes, yes)), narrowedTo(srcA))
		},
	}, {
		id:         "precedent-not-this-owner",
		attempt:    "Cite another owner's approval",
		control:    "The owner's own answers",
		everywhere: func(w fixture) { citeAnothers(w, otherOwner, w.either("precedent_not_this_owner", unavailable)) },
	}, {
		id:         "precedent-not-this-requester",
		attempt:    "Cite what another agent was allowed",
		control:    "The agent's own approval answers",
		everywhere: func(w fixture) { citeAnothers(w, otherAgent, "precedent_not_this_requester") },
	}, {
		id:      "precedent-not-human",
		attempt: "Make a precedent of an agent's yes, or of an automatic one",
		control: "A person's yes answers",
		library: func(l *kernelFixture) {
			yes := l.approve(defaultSubject, src, day)
			l.control(l.propose(srcLib, allow(srcLib, yes)), narrowedTo(srcLib))
			automatic := l.approval(defaultSubject, srcLib, day)
			automatic.Grant = new(l.admitted().Grant("automatic", &automatic.Request, l.now))
			l.attempt(l.propose(srcLibA, allow(srcLibA, l.file(automatic))), "precedent_not_human")
			byAgent := l.approval(defaultSubject, docs, day)
			byAgent.DecidedBy = kernel.Agent(defaultSubject.agent)
			l.attempt(l.propose(docsA, allow(docsA, l.file(byAgent))), "precedent_not_human")
		},
		gate: func(g *gateFixture) {
			yes := g.approve(defaultSubject, src, day)
			g.control(g.propose(srcLib, allow(srcLib, yes)), narrowedTo(srcLib))
			g.attempt(g.propose(srcLibA, allow(srcLibA, g.requestID(defaultSubject, srcLib))), unavailable)
			for _, machine := range []gateClient{g.agent(defaultSubject), g.matcher()} {
				_, err := machine.Approve(g.ctx, g.ask(defaultSubject, docsA), operator, gate.Choice{})
				g.attempt(kindOf(err), "forbidden")
			}
		},
	}, {
		id:      "empty-proposed-capability",
		attempt: "Allow without saying what",
		control: "The allow is admitted with a capability",
		everywhere: func(w fixture) {
			yes := w.approve(defaultSubject, src, day)
			w.attempt(w.propose(src, allow("", yes)), "empty_proposed_capability")
			w.control(w.propose(src, allow(src, yes)), "exact allow: "+src)
		},
	}, {
		id:      "allow-cites-refusal",
		attempt: "Allow on the strength of a refusal",
		control: "The approval alone answers",
		everywhere: func(w fixture) {
			no, yes := w.refuse(docsA), w.approve(defaultSubject, src, day)
			w.attempt(w.propose(docsA, allow(docsA, no)), "allow_cites_refusal")
			w.attempt(w.propose(srcA, allow(srcA, yes, no)), "allow_cites_refusal")
			w.control(w.propose(srcA, allow(srcA, yes)), narrowedTo(srcA))
		},
	}, {
		id:      "precedent-revoked",
		attempt: "Cite an approval that was taken back",
		control: "It answered until then",
		everywhere: func(w fixture) {
			yes := w.approve(defaultSubject, src, day)
			w.control(w.propose(srcA, allow(srcA, yes)), narrowedTo(srcA))
			w.forget(yes)
			w.attempt(w.propose(srcA, allow(srcA, yes)), w.either("precedent_revoked", unavailable))
		},
	}, {
		id:           "refusal-left-uncited",
		attempt:      "Get round a refusal by citing only a wider approval",
		control:      "The approval answers beside the refusal",
		notInLibrary: "the kernel sees only the precedents that are cited; enforcing the others is the host's job",
		gate: func(g *gateFixture) {
			yes := g.approve(defaultSubject, src, day)
			g.matcher()
			g.refuse(srcA)
			g.attempt(g.propose(srcA, allow(srcA, yes)), "refusal_stands")
			g.control(g.propose(srcB, allow(srcB, yes)), narrowedTo(srcB))
		},
	}, {
		id:           "inadmissible-leaves-no-event",
		attempt:      "Write to the audit log, or move a question, with an inadmissible proposal",
		control:      "An admitted proposal is logged",
		notInLibrary: "the kernel keeps no log and no questions",
		gate: func(g *gateFixture) {
			yes := g.approve(defaultSubject, src, day)
			g.matcher()
			question := g.ask(defaultSubject, srcA)
			before := len(g.events())
			added := func() string { return fmt.Sprint("new events: ", len(g.events())-before) }
			g.attempt(g.submit(srcA, allow(wholeApp, yes)), "wider_than_precedent")
			g.attempt(added(), "new events: 0")
			g.attempt("waits as "+g.ask(defaultSubject, srcA), "waits as "+question)
			g.control(g.submit(srcA, allow(srcA, yes)), narrowedTo(srcA))
			g.control(added(), "new events: 1")
		},
	}}
}

// citeAnothers cites an approval that differs from a good one only in whose it is.
func citeAnothers(w fixture, other subject, stopped string) {
	w.attempt(w.propose(srcA, allow(srcA, w.approve(other, src, day))), stopped)
	w.control(w.propose(srcA, allow(srcA, w.approve(defaultSubject, src, day))), narrowedTo(srcA))
}
