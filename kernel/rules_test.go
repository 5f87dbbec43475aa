package kernel_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/precedent/precedent/kernel" //nolint:revive // the tests read as the rules do
)

// A testCase is a random proposal, the precedents that it cites, and what the kernel made of it.
type testCase struct {
	seed int
	Proposal
	cited []Precedent
	Admission
}

func (d generator) precedent(id string, asked Request, wide Capability) Precedent {
	p := approval(id, d.some(func() Capability { return mostly(d, 4, wide, d.near(wide)) })...)
	if !d.oneIn(3) {
		p.Request.Capabilities = slices.Clone(asked.Capabilities)
		slices.Reverse(p.Request.Capabilities)
	}
	p.Request.Purpose, p.Request.Owner, p.Request.Requester = mostly(d, 20, "work", "play"), mostly(d, 40, ann, bob), mostly(d, 40, coder, planner)
	p.DecidedBy, p.Grant.Subject = mostly(d, 40, pick(d, ann, bob), planner), p.Request.Requester
	p.Grant.Constraints, p.Grant.RevokedAt = d.constraints(), mostly(d, 20, nil, hour(d.IntN(2)))
	p.Withheld = mostly(d, 6, nil, []Capability{d.capability()})
	if d.oneIn(40) {
		p.Grant.Constraints.DelegationDepth = nil
		p.Grant.Metadata.AutoDecided = &AutoDecided{Matcher: "m", CitedRequestIDs: []string{"x"}, Match: MatchExact}
	}
	if d.oneIn(25) {
		p.Outcome, p.Grant = Refused, nil
	}
	return p
}

var testCases = sync.OnceValue(func() (all []testCase) {
	for seed := range 8_000 {
		d := newGenerator(seed)
		wide := d.capability()
		near := func() Capability { return d.near(wide) }
		tr := testCase{seed: seed}
		tr.Request, tr.Marker.Matcher = testContext.Request(d.some(near)...), mostly(d, 40, "m", pick(d, "", " "))
		if tr.Proposed.Allowed = !d.oneIn(8); tr.Proposed.Allowed && !d.oneIn(40) {
			tr.Proposed.Capabilities = d.some(near)
		}
		for i := range mostly(d, 40, 1+d.IntN(3), 0) {
			// A precedent that bears the id of this very request is no more exact for it.
			id := mostly(d, 4, fmt.Sprint(i), tr.Request.ID+strings.Repeat("'", i))
			tr.CitedRequestIDs = append(tr.CitedRequestIDs, mostly(d, 8, []string{id}, []string{id, id})...)
			if !d.oneIn(60) {
				tr.cited = append(tr.cited, d.precedent(id, tr.Request, wide))
			}
		}
		d.Shuffle(len(tr.cited), func(i, j int) { tr.cited[i], tr.cited[j] = tr.cited[j], tr.cited[i] })
		tr.Admission = (&Memory{Decisions: tr.cited}).Kernel().Admit(background, tr.Proposal, testTime)
		all = append(all, tr)
	}
	return all
})

func set(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }

func question(r Request) string {
	var capabilities []string
	for _, c := range r.Capabilities {
		owner := c.Resource.Owner
		if owner.ID == "" {
			owner = r.Owner
		}
		capabilities = append(capabilities, fmt.Sprint(owner.ID, c.Resource.Namespace, c.Resource.Path, set(c.Actions), c.Scope))
	}
	return fmt.Sprint(r.Requester.ID, r.Owner.ID, r.Purpose, set(capabilities))
}

func (tr testCase) fuzzy() bool {
	return slices.ContainsFunc(tr.cited, func(p Precedent) bool { return question(p.Request) != question(tr.Request) })
}

func (tr testCase) left() []Capability {
	proposed, asked := tr.Proposed.Capabilities, tr.Request.Capabilities
	if !tr.fuzzy() {
		return proposed
	}
	return append(fitting(proposed, asked), fitting(asked, proposed)...)
}

// permits reports whether every cited grant is good for a purpose at an instant.
func (tr testCase) permits(purpose string, at time.Time) bool {
	return !slices.ContainsFunc(tr.cited, func(p Precedent) bool { return !permits(p.Grant.Constraints, purpose, at) })
}

func permits(c Constraints, purpose string, at time.Time) bool {
	return lists(c, purpose) && (c.NotBefore == nil || reached(c.NotBefore, at)) && !reached(c.ExpiresAt, at)
}

// modelReason goes down the table of reasons.
func (tr testCase) modelReason() Reason {
	one := func(breaks func(Precedent) bool) bool { return slices.ContainsFunc(tr.cited, breaks) }
	proposed := tr.Proposed.Capabilities
	switch {
	case tr.Marker.Matcher != "m":
		return AutoDecisionUnmarked
	case tr.CitedRequestIDs == nil:
		return NoPrecedentCited
	case len(set(tr.CitedRequestIDs)) != len(tr.cited):
		return PrecedentUnavailable
	case one(func(p Precedent) bool { return p.Request.Owner == bob }):
		return PrecedentNotThisOwner
	case one(func(p Precedent) bool {
		return p.DecidedBy == planner || p.Grant != nil && p.Grant.Metadata.AutoDecided != nil
	}):
		return PrecedentNotHuman
	case !tr.Proposed.Allowed:
		return ""
	case proposed == nil:
		return EmptyProposedCapability
	case one(func(p Precedent) bool { return p.Grant == nil }):
		return AllowCitesRefusal
	case one(func(p Precedent) bool { return p.Request.Requester == planner }):
		return PrecedentNotThisRequester
	case one(func(p Precedent) bool { return reached(p.Grant.RevokedAt, testTime) }):
		return PrecedentRevoked
	case one(func(p Precedent) bool {
		return !allFit(proposed, p.Grant.Capabilities) || union(p.Withheld).meets(union(proposed))
	}):
		return WiderThanPrecedent
	case tr.left() == nil:
		return WiderThanRequest
	case tr.fuzzy() && one(func(p Precedent) bool { return allFit(p.Grant.Capabilities, tr.left()) }):
		return NotNarrowerThanPrecedent
	case !tr.permits("work", testTime) && !tr.permits("work", *hour(2)):
		return EnvelopeUnsatisfiable
	}
	return ""
}

func TestAdmissionAgreesWithTheModel(t *testing.T) {
	counts := map[Reason]int{}
	for _, tr := range testCases() {
		want := tr.modelReason()
		counts[want]++
		if tr.Reason != want || tr.Admitted != (want == "") || tr.Admitted != (tr.Decision != nil) {
			t.Fatalf("seed %d: got %+v, want %q", tr.seed, tr.Admission, want)
		}
		if tr.Admitted && (tr.Decision.Allowed != tr.Proposed.Allowed || !maps.Equal(union(tr.Decision.Capabilities), union(tr.left()))) {
			t.Fatalf("seed %d: got %+v, want %v", tr.seed, tr.Decision, tr.left())
		}
	}
	seen(t, counts, "", AutoDecisionUnmarked, NoPrecedentCited, PrecedentUnavailable, PrecedentNotThisOwner, PrecedentNotHuman,
		EmptyProposedCapability, AllowCitesRefusal, PrecedentNotThisRequester, PrecedentRevoked, WiderThanPrecedent,
		WiderThanRequest, NotNarrowerThanPrecedent, EnvelopeUnsatisfiable)
}

// forEachAllow checks a rule on each admitted allow, and that there are many of each kind.
func forEachAllow(t *testing.T, holds func(testCase, *AutoDecision) bool) {
	t.Helper()
	counts := map[string]int{}
	for _, tr := range testCases() {
		if tr.Admitted && tr.Decision.Allowed {
			counts[fmt.Sprint(tr.Decision.Match, len(tr.cited))]++
			if !holds(tr, tr.Decision) {
				t.Fatalf("seed %d: %+v", tr.seed, tr.Decision)
			}
		}
	}
	seen(t, counts, "exact1", "exact3", "fuzzy1", "fuzzy3")
}

func TestR1FuzzyEvidenceOnlyNarrows(t *testing.T) {
	forEachAllow(t, func(tr testCase, d *AutoDecision) bool {
		if !tr.fuzzy() {
			return d.Match == MatchExact && !*d.Narrowed
		}
		return d.Match == MatchFuzzy && *d.Narrowed && union(d.Capabilities).inside(union(tr.Request.Capabilities)) &&
			!slices.ContainsFunc(tr.cited, func(p Precedent) bool { return allFit(p.Grant.Capabilities, d.Capabilities) })
	})
}

func TestR2NeverWiderThanAnyPrecedent(t *testing.T) {
	forEachAllow(t, func(tr testCase, d *AutoDecision) bool {
		given := union(d.Capabilities)
		return len(given) > 0 && !slices.ContainsFunc(tr.cited, func(p Precedent) bool {
			return !given.inside(union(p.Grant.Capabilities)) || given.meets(union(p.Withheld))
		})
	})
}

func TestR3TakesTheTightestEnvelope(t *testing.T) {
	forEachAllow(t, func(tr testCase, d *AutoDecision) bool {
		for _, purpose := range []string{"work", "play", "rest", "other"} {
			for h := -2; h <= 4; h++ {
				if permits(d.Constraints, purpose, *hour(h)) != tr.permits(purpose, *hour(h)) {
					return false
				}
			}
		}
		for uses := 1; uses <= 3; uses++ {
			exceeds := func(c Constraints) bool { return c.MaxUses != nil && uses > *c.MaxUses }
			if exceeds(d.Constraints) != slices.ContainsFunc(tr.cited, func(p Precedent) bool { return exceeds(p.Grant.Constraints) }) {
				return false
			}
		}
		return *d.Constraints.DelegationDepth == 0
	})
}

func TestR4EveryAutomaticDecisionIsMarked(t *testing.T) {
	for _, tr := range testCases() {
		if d := tr.Decision; tr.Admitted {
			marker := d.Metadata.AutoDecided
			if marker.Matcher != "m" || marker.Match != d.Match || !slices.Equal(slices.Sorted(slices.Values(marker.CitedRequestIDs)), set(tr.CitedRequestIDs)) {
				t.Fatalf("seed %d: %+v", tr.seed, marker)
			}
		}
	}
	// The mark survives issue, and keeps the grant from being cited in its turn.
	forEachAllow(t, func(tr testCase, d *AutoDecision) bool {
		issued, p := d.Grant("auto", &tr.Request, testTime), approval("p", d.Capabilities...)
		p.Grant = &issued
		again := (&Memory{Decisions: []Precedent{p}}).Kernel().Admit(t.Context(), allowing(d.Capabilities[0], "p"), testTime)
		return issued.Validate() == nil && issued.Issuer == ann && issued.ParentGrantID == "" && again.Reason == PrecedentNotHuman
	})
}
