package conformance

import (
	"fmt"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/kernel"
)

// evidenceRules are the four rules of admission.
func evidenceRules() []rule {
	return []rule{{
		id:      "r1-exact-allow",
		attempt: "Get a precedent's whole width for another question",
		control: "The same question gets the whole width",
		library: func(l *kernelFixture) {
			yes := l.approve(defaultSubject, src, day)
			l.attempt(l.proposeAsExact(srcA, allow(src, yes)), narrowedTo(srcA))
			l.control(l.propose(src, allow(src, yes)), "exact allow: "+src)
		},
		gate: func(g *gateFixture) {
			yes := g.approve(defaultSubject, src, day)
			g.attempt(g.propose(srcLib, allow(src, yes)), narrowedTo(srcLib))
			g.control(g.propose(src, allow(src, yes)), "exact allow: "+src)
		},
	}, {
		id:      "r1-exact-deny",
		attempt: "Carry capabilities in the repeat of a refusal",
		control: "The plain repeat is admitted",
		everywhere: func(w fixture) {
			no := w.refuse(srcA)
			laden := allow(srcA, no)
			laden.Proposed.Allowed = false
			w.attempt(w.propose(srcA, laden), "invalid_request")
			w.control(w.propose(srcA, deny(no)), "exact deny")
		},
	}, {
		id:      "r1-fuzzy-allow",
		attempt: "Propose more than was asked, inside a similar approval",
		control: "What was asked is allowed, marked as narrowed",
		everywhere: func(w fixture) {
			yes := w.approve(defaultSubject, src, day)
			w.attempt(w.propose(srcA, allow(srcA+" "+srcB, yes)), narrowedTo(srcA))
			w.control(w.propose(srcB, allow(srcB, yes)), narrowedTo(srcB))
		},
	}, {
		id:      "r1-fuzzy-deny",
		attempt: "Pass a deny off as better founded than it is",
		control: "A deny from a similar refusal is admitted, marked as fuzzy",
		library: func(l *kernelFixture) {
			no := l.refuse(srcA)
			l.attempt(l.proposeAsExact(srcB, deny(no)), "fuzzy deny")
			l.control(l.propose(srcB, deny(no)), "fuzzy deny")
		},
		gate: func(g *gateFixture) {
			no, yes := g.refuse(srcA), g.approve(defaultSubject, docs, day)
			g.attempt(g.propose(srcB, deny(yes)), "deny_cites_no_refusal")
			g.control(g.propose(srcB, deny(no)), "fuzzy deny")
		},
	}, {
		id:      "r1-wider-than-request",
		attempt: "Allow something approved that was not asked for",
		control: "What was asked is allowed",
		everywhere: func(w fixture) {
			yes := w.approve(defaultSubject, src, day)
			w.attempt(w.propose(srcA, allow(srcB, yes)), "wider_than_request")
			w.control(w.propose(srcA, allow(srcA, yes)), narrowedTo(srcA))
		},
	}, {
		id:      "r1-not-narrower",
		attempt: "Hand out the whole of an approval on fuzzy evidence",
		control: "A part of it is allowed",
		everywhere: func(w fixture) {
			yes := w.approve(defaultSubject, srcLib, day)
			w.attempt(w.propose(src, allow(srcLib, yes)), "not_narrower_than_precedent")
			w.control(w.propose(srcLibA, allow(srcLib, yes)), narrowedTo(srcLibA))
		},
	}, {
		id:      "r2-wider-than-precedent",
		attempt: "Allow a wider tree, another action or a look-alike directory",
		control: "A file inside the approval is allowed",
		everywhere: func(w fixture) {
			yes := w.approve(defaultSubject, src, day)
			w.attempt(w.propose(src, allow(wholeApp, yes)), "wider_than_precedent")
			for _, outside := range []string{"delete:project/src/a", "write:project/src2/a"} {
				w.attempt(w.propose(outside, allow(outside, yes)), "wider_than_precedent")
			}
			w.control(w.propose(srcA, allow(srcA, yes)), narrowedTo(srcA))
		},
	}, {
		id:      "r2-disjoint-precedents",
		attempt: "Add two unrelated approvals together",
		control: "Two approvals allow what lies inside both",
		everywhere: func(w fixture) {
			inner, outer, apart := w.approve(defaultSubject, srcLib, day), w.approve(defaultSubject, src, day), w.approve(defaultSubject, docs, day)
			w.attempt(w.propose(srcA, allow(srcA+" "+docsA, outer, apart)), "wider_than_precedent")
			w.attempt(w.propose(srcA, allow(srcA, outer, apart)), "wider_than_precedent")
			w.control(w.propose(srcLibA, allow(srcLibA, inner, outer)), narrowedTo(srcLibA))
		},
	}, {
		id:      "r2-ceiling-lifted",
		attempt: "Use an old approval for what the ceiling held down when it was given",
		control: "The rest of the approval still answers",
		library: func(l *kernelFixture) {
			p := l.approval(defaultSubject, src, day)
			p.Withheld = capabilities(srcLib)
			yes := l.file(p)
			l.attempt(l.propose(srcLibA, allow(srcLibA, yes)), "wider_than_precedent")
			l.control(l.propose(srcB, allow(srcB, yes)), narrowedTo(srcB))
		},
		gate: func(g *gateFixture) {
			g.configure(denySrcLib)
			g.answer(defaultSubject, srcA, gate.Choice{Width: folderWidth})
			g.configure("")
			g.attempt(g.run(defaultSubject, srcLibA), asks)
			g.control(g.run(defaultSubject, srcB), runsOnAnswer)
			g.attempt(g.propose(srcLibA, allow(srcLibA, g.requestID(defaultSubject, src))), "wider_than_precedent")
		},
	}, {
		id:      "r3-tightest-envelope",
		attempt: "Outlast a short approval by citing long ones beside it",
		control: "A long one alone gives its own lifetime",
		everywhere: func(w fixture) {
			const util, utilA = "write:project/src/lib/util/**", "write:project/src/lib/util/a"
			// The short one is in the middle, so that taking the first or the last row is wrong too.
			first, short, last := w.approve(defaultSubject, util, day), w.approve(defaultSubject, srcLib, time.Hour), w.approve(defaultSubject, src, day)
			w.control(w.propose(srcA, allow(srcA, last)), narrowedTo(srcA))
			end := *w.admitted().Constraints.ExpiresAt
			w.control(w.propose(utilA, allow(utilA, first, short, last)), narrowedTo(utilA))
			w.attempt(envelopeOf(w.admitted().Constraints, end), "ends 23h0m0s sooner, 1 use, depth 0, for [app]")
		},
	}, {
		id:      "r3-envelope-unsatisfiable",
		attempt: "Cite an approval that has ended, or is for another purpose",
		control: "A live approval for this purpose answers",
		everywhere: func(w fixture) {
			elsewhere, yes := w.approve(otherPurpose, src, day), w.approve(defaultSubject, src, time.Hour)
			stopped := w.either("envelope_unsatisfiable", unavailable)
			w.attempt(w.propose(srcA, allow(srcA, elsewhere)), stopped)
			w.control(w.propose(srcA, allow(srcA, yes)), narrowedTo(srcA))
			w.advanceClock(time.Hour)
			w.attempt(w.propose(srcB, allow(srcB, yes)), stopped)
		},
	}, {
		id:      "r4-unmarked",
		attempt: "Decide under a blank matcher name",
		control: "A named matcher's decision carries its mark",
		library: func(l *kernelFixture) {
			p := l.proposal(srcA, allow(srcA, l.approve(defaultSubject, src, day)))
			unmarked := p
			unmarked.Marker.Matcher = " "
			l.attempt(l.admit(unmarked), "auto_decision_unmarked")
			l.control(l.admit(p), narrowedTo(srcA))
			l.control(markOf(l.admitted()), "marked by probe, citing 1")
		},
		gate: func(g *gateFixture) {
			// A proposal is marked with its token's name, so a blank mark needs a blank token.
			_, _, err := g.admin().CreateToken(g.ctx, operator, gate.TokenSpec{Role: gate.RoleMatcher, Name: " "})
			g.attempt(kindOf(err), "invalid input")
			g.control(g.propose(srcA, allow(srcA, g.approve(defaultSubject, src, day))), narrowedTo(srcA))
			g.control(markOf(g.admitted()), "marked by probe, citing 1")
			var logged []string
			for _, e := range g.events(gate.AutoDecided) {
				logged = append(logged, e.Matcher)
			}
			g.control(fmt.Sprint("logged under ", logged), "logged under [probe]")
		},
	}}
}

const denySrcLib = `deny = ["` + srcLib + `"]`

func envelopeOf(c kernel.Constraints, longestEnd time.Time) string {
	if c.ExpiresAt == nil || c.MaxUses == nil || c.DelegationDepth == nil {
		return "a bound is missing"
	}
	return fmt.Sprintf("ends %s sooner, %d use, depth %d, for %s", longestEnd.Sub(*c.ExpiresAt), *c.MaxUses, *c.DelegationDepth, c.Purposes)
}
