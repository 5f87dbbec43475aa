package kernel_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/precedent/precedent/kernel" //nolint:revive // the tests read as the rules do
)

// The model calls nothing in the kernel. To it, a capability is the set of accesses that it permits.
type accesses map[string]bool

// everyPath goes one level deeper than any capability, and has a name that none uses.
func everyPath() []string {
	paths := []string{"/"}
	for i := 0; strings.Count(paths[i], "/") <= 3; i++ {
		paths = append(paths, paths[i]+"a/", paths[i]+"ab/", paths[i]+"other/")
	}
	return paths
}

var (
	paths    = everyPath()
	expanded = map[string]accesses{}
)

func permitted(c Capability) accesses {
	owner, root := c.Resource.Owner.ID, strings.Join(append(append([]string{""}, c.Resource.Path...), ""), "/")
	if owner == "" {
		owner = "ann"
	}
	key := owner + c.Resource.Namespace + root + string(c.Scope) + strings.Join(c.Actions, ",")
	if set := expanded[key]; set != nil {
		return set
	}
	set := accesses{}
	for _, path := range paths {
		for _, action := range []string{"read", "write", "other"} {
			if (path == root || c.Scope == "descendants" && strings.HasPrefix(path, root)) &&
				(slices.Contains(c.Actions, action) || slices.Contains(c.Actions, "*")) {
				set[owner+" "+action+" "+c.Resource.Namespace+path] = true
			}
		}
	}
	expanded[key] = set
	return set
}

func union(list []Capability) accesses {
	set := accesses{}
	for _, c := range list {
		maps.Copy(set, permitted(c))
	}
	return set
}

func (a accesses) inside(b accesses) bool {
	for access := range a {
		if !b[access] {
			return false
		}
	}
	return true
}

func (a accesses) meets(b accesses) bool {
	for access := range a {
		if b[access] {
			return true
		}
	}
	return false
}

// fitting returns those of inner that fit in a single one of outer.
func fitting(inner, outer []Capability) (fit []Capability) {
	for _, c := range inner {
		if slices.ContainsFunc(outer, func(o Capability) bool { return permitted(c).inside(permitted(o)) }) {
			fit = append(fit, c)
		}
	}
	return fit
}

func allFit(inner, outer []Capability) bool { return len(fitting(inner, outer)) == len(inner) }

func reached(limit *time.Time, now time.Time) bool {
	return limit != nil && limit.UnixNano() <= now.UnixNano()
}

// seen fails a property whose generator misses a kind of outcome.
func seen[K comparable](t *testing.T, counts map[K]int, kinds ...K) {
	t.Helper()
	for _, kind := range kinds {
		if counts[kind] < 10 {
			t.Errorf("only %d cases were %v: %v", counts[kind], kind, counts)
		}
	}
}

func TestContainmentAndOverlapAreThoseOfTheAccessesPermitted(t *testing.T) {
	counts := map[[2]bool]int{}
	for seed := range 10_000 {
		d := newGenerator(seed)
		outer := d.capability()
		inner := pick(d, d.near(outer), d.capability())
		want := [2]bool{permitted(inner).inside(permitted(outer)), permitted(inner).meets(permitted(outer))}
		if got := [2]bool{inner.Within(outer, ann), inner.Overlaps(outer, ann)}; got != want {
			t.Fatalf("%v against %v: within and overlaps are %v, want %v", inner, outer, got, want)
		}
		counts[want]++
	}
	seen(t, counts, [2]bool{true, true}, [2]bool{false, true}, [2]bool{false, false})
}

func modelChain(g Grant, store []Grant, now time.Time) Reason {
	if g.ParentGrantID == "" {
		return Allowed
	}
	at := slices.IndexFunc(store, func(p Grant) bool { return p.ID == g.ParentGrantID && p.NamespaceID == g.NamespaceID })
	if at < 0 {
		return DelegationChainUnverified
	}
	p := store[at]
	above, below := p.Constraints, g.Constraints
	sound := g.Issuer == p.Subject && allFit(g.Capabilities, p.Capabilities) && above.MaxUses == nil &&
		reached(&p.IssuedAt, now) && !reached(p.RevokedAt, now) && !reached(above.ExpiresAt, now) &&
		above.DelegationDepth != nil && *above.DelegationDepth > 0 && (below.DelegationDepth == nil || *below.DelegationDepth < *above.DelegationDepth) &&
		(above.NotBefore == nil || below.NotBefore != nil && reached(above.NotBefore, *below.NotBefore) && reached(above.NotBefore, now)) &&
		(above.ExpiresAt == nil || reached(below.ExpiresAt, *above.ExpiresAt))
	for _, purpose := range []string{"work", "play", "rest", "other"} {
		sound = sound && (!lists(below, purpose) || lists(above, purpose))
	}
	if !sound {
		return DelegationChainInvalid
	}
	return modelChain(p, store, now)
}

func lists(c Constraints, purpose string) bool {
	return c.Purposes == nil || slices.Contains(c.Purposes, purpose)
}

// modelAuthorize returns the reason, and the grants that may be named with it.
func modelAuthorize(m *Memory, held string, op Operation, now time.Time) (Reason, []string) {
	if op.Resource.Owner == bob {
		return InvalidRequest, nil
	}
	outcomes := map[Reason][]string{}
	for _, g := range m.Grants {
		bounds := g.Constraints
		if g.NamespaceID != "ns" || g.Subject != coder || g.Issuer != ann || !lists(bounds, "work") || !reached(&g.IssuedAt, testTime) ||
			bounds.NotBefore != nil && !reached(bounds.NotBefore, testTime) || reached(g.RevokedAt, testTime) || reached(bounds.ExpiresAt, now) ||
			!allFit([]Capability{{Resource: op.Resource, Actions: []string{op.Action}, Scope: op.Scope}}, g.Capabilities) {
			continue
		}
		outcome := modelChain(g, m.Grants, now)
		switch {
		case outcome != Allowed:
		case g.ID == held:
			outcome = HostPolicyDenied
		case bounds.MaxUses == nil:
			outcome = "unbounded"
		case m.Spent[g.ID] >= *bounds.MaxUses:
			outcome = GrantExhausted
		}
		outcomes[outcome] = append(outcomes[outcome], g.ID)
	}
	if ids := outcomes["unbounded"]; ids != nil {
		return Allowed, ids
	}
	if ids := outcomes[Allowed]; ids != nil {
		return Allowed, ids
	}
	for _, reason := range []Reason{DelegationChainUnverified, HostPolicyDenied, DelegationChainInvalid, GrantExhausted} {
		if outcomes[reason] != nil {
			return reason, nil
		}
	}
	return NoMatchingGrant, nil
}

func (d generator) store(wide Capability) *Memory {
	m := &Memory{Spent: map[string]int{}}
	for i := range 1 + d.IntN(4) {
		g := grant(fmt.Sprint(i), d.some(func() Capability { return d.near(wide) })...)
		g.Constraints, g.RevokedAt, g.IssuedAt = d.constraints(), mostly(d, 8, nil, hour(d.IntN(2))), mostly(d, 20, g.IssuedAt, *hour(d.IntN(2)))
		g.NamespaceID, g.Subject, g.Issuer = mostly(d, 20, "ns", "other"), mostly(d, 20, coder, planner), mostly(d, 20, ann, bob)
		m.Spent[g.ID] = d.IntN(3)
		for child := g; ; {
			if d.oneIn(2) {
				m.Grants = append(m.Grants, child)
				break
			}
			parent := grant(child.ID+"^", wide)
			parent.Subject, parent.Issuer, parent.RevokedAt = mostly(d, 12, child.Issuer, planner), bob, mostly(d, 12, nil, hour(d.IntN(2)))
			parent.Constraints = mostly(d, 3, Constraints{DelegationDepth: new(len(child.ID) + d.IntN(3))}, d.constraints())
			child.ParentGrantID = mostly(d, 10, parent.ID, pick(d, "missing", g.ID))
			m.Grants, child = append(m.Grants, child), parent
		}
	}
	return m
}

func TestAuthorizationAgreesWithTheModel(t *testing.T) {
	counts := map[Reason]int{}
	for seed := range 6_000 {
		d := newGenerator(seed)
		wide := d.capability()
		m, asked, held, now := d.store(wide), d.near(d.near(wide)), fmt.Sprint(d.IntN(6)), *hour(d.IntN(2))
		op := Operation{Resource: asked.Resource, Action: pick(d, asked.Actions...), Scope: asked.Scope}
		want, grants := modelAuthorize(m, held, op, now)
		counts[want]++

		k, spent := m.Kernel(), maps.Clone(m.Spent)
		k.Ceiling = ceiling(func(_ Operation, id string) (bool, error) { return id != held, nil })
		turn := k.Open(t.Context(), testContext)
		reach, err := turn.Reach(t.Context(), now)
		inReach := slices.ContainsFunc(reach, func(h Held) bool { return permitted(op.Capability()).inside(permitted(h.Capability)) })
		discovered := turn.Discover(t.Context(), op, now)
		d.Shuffle(len(m.Grants), func(i, j int) { m.Grants[i], m.Grants[j] = m.Grants[j], m.Grants[i] })
		got := k.Open(t.Context(), testContext).Execute(t.Context(), op, now)

		if got.ReasonCode != want || got.Allowed != (want == Allowed) || got.Allowed && !slices.Contains(grants, got.MatchedGrantID) {
			t.Fatalf("seed %d: got %+v, want %s by one of %v", seed, got, want, grants)
		}
		if discovered != got || err == nil && inReach != got.Allowed {
			t.Fatalf("seed %d: executed %+v, discovered %+v, in reach %v", seed, got, discovered, inReach)
		}
		if slices.ContainsFunc(m.Grants, func(g Grant) bool { return g.ID == got.MatchedGrantID && g.Constraints.MaxUses != nil }) {
			spent[got.MatchedGrantID]++
		}
		if !maps.Equal(spent, m.Spent) {
			t.Fatalf("seed %d: spent %v, want %v", seed, m.Spent, spent)
		}
	}
	seen(t, counts, Allowed, NoMatchingGrant, GrantExhausted, HostPolicyDenied, DelegationChainInvalid, DelegationChainUnverified, InvalidRequest)
}
