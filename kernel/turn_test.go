package kernel_test

import (
	"errors"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/precedent/precedent/kernel" //nolint:revive // the tests read as the rules do
)

func expect(t *testing.T, turn *Turn, op string, now time.Time, want Reason) {
	t.Helper()
	if got := turn.Execute(t.Context(), parseOperation(op), now); got.ReasonCode != want || got.Allowed != (want == Allowed) {
		t.Errorf("%s at %v: got %+v, want %s", op, now, got, want)
	}
}

func TestNothingAddsAuthorityToAnOpenTurn(t *testing.T) {
	early := grant("early", parseCapability("read files/late"))
	early.Constraints.NotBefore = hour(1)
	m := &Memory{Grants: []Grant{grant("g", parseCapability("read files/a")), early}}
	m.Grants[0].Constraints.ExpiresAt = hour(2)
	turn := m.Kernel().Open(t.Context(), testContext)
	m.Grants[0].Capabilities[0].Actions[0], m.Grants[0].Capabilities[0].Resource.Path[0] = "*", "b"
	*m.Grants[0].Constraints.ExpiresAt = *hour(9)
	m.Grants = append(m.Grants, grant("new", parseCapability("* files/**")))
	reach, _ := turn.Reach(t.Context(), testTime)
	reach[0].Capability.Actions[0], *reach[0].Constraints.ExpiresAt = "*", *hour(9)

	expect(t, turn, "read files/a", testTime, Allowed)
	expect(t, turn, "write files/a", testTime, NoMatchingGrant)
	expect(t, turn, "read files/b", testTime, NoMatchingGrant)
	expect(t, turn, "read files/a", *hour(3), NoMatchingGrant)
	expect(t, turn, "read files/late", *hour(3), NoMatchingGrant)
}

func TestAGrantIsDeadFromTheInstantOfExpiry(t *testing.T) {
	g := grant("g", parseCapability("read files/a"))
	g.Constraints.ExpiresAt = new(hour(1).In(time.FixedZone("", -5*3600)))
	k, late := (&Memory{Grants: []Grant{g}}).Kernel(), testContext
	turn := k.Open(t.Context(), testContext)
	expect(t, turn, "read files/a", hour(1).Add(-1), Allowed)
	expect(t, turn, "read files/a", *hour(1), NoMatchingGrant)
	late.Now = *hour(1)
	expect(t, k.Open(t.Context(), late), "read files/a", testTime, NoMatchingGrant)
}

func TestASnapshotNamesAuthorityWhateverItsOrder(t *testing.T) {
	name := func(ceiling HostCeiling, grants ...Grant) string {
		hash, err := Kernel{Grants: &Memory{Grants: grants}, Ceiling: ceiling}.Open(t.Context(), testContext).Snapshot()
		if err != nil {
			t.Fatal(err)
		}
		return hash
	}
	a, b := grant("a", parseCapability("read files/a")), grant("b", parseCapability("read files/b"))
	if both := name(nil, a, b); both != name(nil, b, a) || both == name(nil, a) || both == name(ceiling(nil), a, b) {
		t.Error("the hash depends on order, or leaves out a grant or the policy")
	}
	if _, err := (Kernel{}).Open(t.Context(), testContext).Snapshot(); !errors.Is(err, AuthorityUnavailable) {
		t.Errorf("a turn that loaded nothing: %v", err)
	}
}

func TestBoundedUsesHoldUnderARace(t *testing.T) {
	g := grant("g", parseCapability("read files/a"), parseCapability("read files/**"))
	g.Constraints.MaxUses = new(5)
	k := (&Memory{Grants: []Grant{g}}).Kernel()
	shared := k.Open(t.Context(), testContext)
	var allowed atomic.Int32
	var callers sync.WaitGroup
	for range 32 {
		callers.Go(func() {
			for _, turn := range []*Turn{shared, k.Open(t.Context(), testContext)} {
				if turn.Execute(t.Context(), parseOperation("read files/a"), testTime).Allowed {
					allowed.Add(1)
				}
			}
		})
	}
	if callers.Wait(); allowed.Load() != 5 {
		t.Errorf("%d calls used a grant of 5", allowed.Load())
	}
}

func TestCards(t *testing.T) {
	theirs := grant("theirs", parseCapability("read,write files/a"))
	theirs.Subject = planner
	m := &Memory{Grants: []Grant{theirs, grant("directory", parseCapability("read sharedos/directory/planner"))}}
	k := m.Kernel()
	k.Ceiling = ceiling(func(op Operation, _ string) (bool, error) { return op.Action == "read", nil })
	turn := k.Open(t.Context(), testContext)
	for id, want := range map[string]Held{
		"planner": {Capability: parseCapability("read files/a"), GrantID: "theirs"},
		"coder":   {Capability: parseCapability("read sharedos/directory/planner"), GrantID: "directory"},
	} {
		if card, err := turn.Card(t.Context(), id, testTime); err != nil || !reflect.DeepEqual(card, Card{Agent: Agent(id), Reach: []Held{want}}) {
			t.Errorf("%s: %+v, %v", id, card, err)
		}
	}
	for id, want := range map[string]Reason{"stranger": NoMatchingGrant, "planner/x": InvalidRequest} {
		if _, err := turn.Card(t.Context(), id, testTime); !errors.Is(err, want) {
			t.Errorf("%s: %v, want %s", id, err, want)
		}
	}
}

func delegable() (parent, child Grant) {
	parent = grant("parent", parseCapability("read,write files/**"))
	parent.Subject, parent.Issuer = ann, bob
	parent.Constraints = Constraints{Purposes: []string{"work"}, NotBefore: hour(-1), ExpiresAt: hour(1), DelegationDepth: new(1)}
	return parent, Grant{ID: "child", Subject: coder, Capabilities: []Capability{parseCapability("read files/a")}, IssuedAt: testTime}
}

func TestDerivingRefusesRatherThanClamps(t *testing.T) {
	for want, changes := range map[Reason][]func(parent, child *Grant){
		NamespaceMismatch:         {func(_, c *Grant) { c.NamespaceID = "other" }},
		IssuerNotParentSubject:    {func(_, c *Grant) { c.Issuer = bob }},
		ParentNotActive:           {func(p, _ *Grant) { p.RevokedAt = &testTime }, func(_, c *Grant) { c.IssuedAt = *hour(1) }},
		BoundedParentNotDelegable: {func(p, _ *Grant) { p.Constraints.MaxUses = new(9) }},
		ParentNotDelegable:        {func(p, _ *Grant) { p.Constraints.DelegationDepth = nil }},
		DepthNotWithinParent:      {func(_, c *Grant) { c.Constraints.DelegationDepth = new(1) }},
		CapabilityNotWithinParent: {func(_, c *Grant) { c.Capabilities = append(c.Capabilities, parseCapability("* files/a")) }},
		PurposeNotWithinParent:    {func(_, c *Grant) { c.Constraints.Purposes = []string{"work", "play"} }},
		WindowNotWithinParent:     {func(_, c *Grant) { c.Constraints.ExpiresAt = hour(2) }, func(_, c *Grant) { c.Constraints.NotBefore = hour(-2) }},
		InvalidRequest:            {func(_, c *Grant) { c.ID = "parent" }, func(_, c *Grant) { c.Constraints.Purposes = []string{} }},
	} {
		for _, change := range changes {
			parent, child := delegable()
			change(&parent, &child)
			if got, err := Derive(parent, child, ann); !errors.Is(err, want) || got.ID != "" {
				t.Errorf("got %+v, %v; want %s", got, err, want)
			}
		}
	}
}

func TestRevokingAnAncestorEndsItsDescendantsMidTurn(t *testing.T) {
	parent, child := delegable()
	child, err := Derive(parent, child, ann)
	if want := (Constraints{Purposes: []string{"work"}, NotBefore: hour(-1), ExpiresAt: hour(1)}); err != nil || !reflect.DeepEqual(child.Constraints, want) {
		t.Fatalf("derived %+v, %v", child, err)
	}
	m := &Memory{Grants: []Grant{parent, child}}
	turn := m.Kernel().Open(t.Context(), testContext)
	expect(t, turn, "read files/a", testTime, Allowed)
	m.Grants[0].RevokedAt = &testTime
	expect(t, turn, "read files/a", testTime, DelegationChainInvalid)
}

func TestAChainHasALimit(t *testing.T) {
	for ancestors, want := range map[int]Reason{MaxChainLength: Allowed, MaxChainLength + 1: DelegationChainInvalid} {
		m := &Memory{Grants: []Grant{grant("0", parseCapability("read files/a"))}}
		for i := range ancestors {
			parent := grant(fmt.Sprint(i+1), parseCapability("read files/a"))
			parent.Subject, parent.Constraints.DelegationDepth, m.Grants[i].ParentGrantID = ann, new(i+1), parent.ID
			m.Grants = append(m.Grants, parent)
		}
		expect(t, m.Kernel().Open(t.Context(), testContext), "read files/a", testTime, want)
	}
}

func TestEscalatingEndsTheTurn(t *testing.T) {
	k, requested, foreign := (&Memory{Grants: []Grant{grant("g", parseCapability("read files/a"))}}).Kernel(), []Capability{parseCapability("write files/a")}, parseCapability("read files/a")
	foreign.Resource.Owner = bob
	turn := k.Open(t.Context(), testContext)
	for _, ask := range []Ask{{}, {Capabilities: []Capability{foreign}}, {Capabilities: requested, Metadata: Metadata{AutoDecided: &AutoDecided{}}}} {
		if _, err := turn.Escalate(ask); !errors.Is(err, InvalidRequest) {
			t.Errorf("%+v: %v", ask, err)
		}
	}
	expect(t, turn, "read files/a", testTime, Allowed)

	request, err := turn.Escalate(Ask{Capabilities: requested})
	if required := k.Authorize(t.Context(), testContext, parseOperation("write files/a")).RequiredAuthority; err != nil || !reflect.DeepEqual(&request, required) ||
		request.Requester != coder || request.Owner != ann || !request.RequestedAt.Equal(testTime) {
		t.Errorf("escalated %+v, %v; a denial requires %+v", request, err, required)
	}
	expect(t, turn, "read files/a", testTime, InvalidContext)
	_, again := turn.Escalate(Ask{Capabilities: requested})
	if _, reach := turn.Reach(t.Context(), testTime); !errors.Is(again, InvalidContext) || !errors.Is(reach, InvalidContext) {
		t.Errorf("after escalating: %v, %v", again, reach)
	}
}

func TestRequestIDs(t *testing.T) {
	id := func(change func(*Request)) string {
		r := testContext.Request(parseCapability("read,write files/a/b"), parseCapability("read mail/**"))
		change(&r)
		return r.DeriveID()
	}
	// Ids are stored, so this one must never change.
	const pinned = "capreq-9bb556997328f473fe1f827be09044eaadb80e90359546f3d4680b46572c6f34"
	for i, same := range []func(*Request){
		func(*Request) {},
		func(r *Request) { r.ID, r.RequestedAt, r.Constraints.MaxUses = "x", *hour(1), new(1) },
		func(r *Request) { r.Capabilities[0].Resource.Owner = ann },
		func(r *Request) {
			r.Capabilities = []Capability{r.Capabilities[1], parseCapability("write,read,write files/a/b"), r.Capabilities[0]}
		},
	} {
		if got := id(same); got != pinned {
			t.Errorf("change %d gives %s", i, got)
		}
	}
	ids := map[string]bool{pinned: true}
	for i, other := range []func(*Request){
		func(r *Request) { r.NamespaceID = "other" },
		func(r *Request) { r.Requester = Human("coder") },
		func(r *Request) { r.Owner = bob },
		func(r *Request) { r.Purpose = "play" },
		func(r *Request) { r.Capabilities[0].Resource.Owner = bob },
		func(r *Request) { r.Capabilities[0] = parseCapability("read,write files/ab") },
		func(r *Request) { r.Capabilities[0] = parseCapability("b,read,write files/a") },
		func(r *Request) { r.Capabilities[0].Scope = Descendants },
		func(r *Request) {
			r.Capabilities = []Capability{parseCapability("read files/a/b"), parseCapability("write files/a/b"), r.Capabilities[1]}
		},
	} {
		if ids[id(other)] {
			t.Errorf("change %d gives another question's id", i)
		}
		ids[id(other)] = true
	}
}
