package kernel_test

import (
	"context"
	"errors"
	"testing"

	. "github.com/precedent/precedent/kernel" //nolint:revive // the tests read as the rules do
)

var background = context.Background()

// A ceiling is its own policy.
type ceiling func(op Operation, grantID string) (bool, error)

func (c ceiling) Policy(context.Context, Context) (Policy, error) { return c, nil }
func (c ceiling) Version() string                                 { return "1" }
func (c ceiling) Allows(op Operation, id string) (bool, error)    { return c(op, id) }

// A broken port gives the answer that would allow, beside its error.
type broken struct {
	*Memory
	fail func() error
}

func (b broken) GrantsFor(context.Context, Context) ([]Grant, error)      { return b.Grants, b.fail() }
func (b broken) Grant(context.Context, string, string) (Grant, error)     { return b.Grants[0], b.fail() }
func (b broken) Used(context.Context, string, string) (int, error)        { return 0, b.fail() }
func (b broken) Spend(context.Context, string, string, int) (bool, error) { return true, b.fail() }
func (b broken) Policy(context.Context, Context) (Policy, error) {
	return ceiling(func(Operation, string) (bool, error) { return true, nil }), b.fail()
}

func (b broken) Precedents(context.Context, string, []string) (rows []*Precedent, err error) {
	for _, p := range b.Decisions {
		// A row with no id stands for a nil one.
		if rows = append(rows, &p); p.Request.ID == "" {
			rows[len(rows)-1] = nil
		}
	}
	return rows, b.fail()
}

// everyPort returns a store in which reading files/a takes a bounded, delegated grant.
func everyPort() *Memory {
	parent, child := grant("parent", parseCapability("read files/**")), grant("child", parseCapability("read files/a"))
	parent.Subject, parent.Constraints.DelegationDepth = ann, new(1)
	child.ParentGrantID, child.Constraints.MaxUses = "parent", new(1)
	return &Memory{Grants: []Grant{parent, child}, Decisions: []Precedent{approval("p", parseCapability("read files/a"))}}
}

func TestABrokenPortDeniesAsAFailure(t *testing.T) {
	if d := everyPort().Kernel().Authorize(t.Context(), testContext, parseOperation("read files/a")); !d.Allowed {
		t.Fatalf("with sound ports: %+v", d)
	}
	type port interface {
		GrantSource
		GrantLookup
		UsageStore
		HostCeiling
		PrecedentLookup
	}
	fails, panics := func() error { return errors.New("down") }, func() error { panic("down") }
	for how, p := range map[string]port{"fails": broken{everyPort(), fails}, "panics": broken{everyPort(), panics}, "is nil": nil} {
		for _, c := range []struct {
			want    Reason
			install func(*Kernel)
		}{
			{AuthorityUnavailable, func(k *Kernel) { k.Grants = p }},
			{DelegationChainUnverified, func(k *Kernel) { k.Ancestors = p }},
			{UsageStoreUnavailable, func(k *Kernel) { k.Usage = p }},
			{HostPolicyUnavailable, func(k *Kernel) { k.Ceiling = struct{ HostCeiling }{p} }},
			{HostPolicyUnavailable, func(k *Kernel) {
				k.Ceiling = ceiling(func(Operation, string) (bool, error) { _, err := p.Policy(background, testContext); return true, err })
			}},
		} {
			m := everyPort()
			k := m.Kernel()
			c.install(&k)
			turn, want := k.Open(t.Context(), testContext), Decision{ReasonCode: c.want}
			discovered, executed := turn.Discover(t.Context(), parseOperation("read files/a"), testTime), turn.Execute(t.Context(), parseOperation("read files/a"), testTime)
			reach, err := turn.Reach(t.Context(), testTime)
			if discovered != want || executed != want || !c.want.Failure() || reach != nil || !errors.Is(err, c.want) || len(m.Spent) > 0 {
				t.Errorf("a port that %s: %+v, %+v, reach %v, %v, spent %v; want %s", how, discovered, executed, reach, err, m.Spent, c.want)
			}
		}
		if got := (Kernel{Precedents: p}).Admit(t.Context(), allowing(parseCapability("read files/a"), "p"), testTime); got != (Admission{Reason: PrecedentUnavailable}) {
			t.Errorf("a lookup that %s: %+v", how, got)
		}
	}
}

func TestALookupMustReturnExactlyTheCitedRows(t *testing.T) {
	c := parseCapability("read files/a")
	p, q := approval("p", c), approval("q", c)
	changed := func(change func(*Precedent)) []Precedent {
		q := approval("q", c)
		change(&q)
		return []Precedent{p, q}
	}
	for name, rows := range map[string][]Precedent{
		"sound":                     {q, p},
		"too few":                   {p},
		"too many":                  {p, q, approval("r", c)},
		"a nil row":                 {p, {}},
		"one twice":                 {p, p},
		"another row":               {p, approval("r", c)},
		"another namespace":         changed(func(q *Precedent) { q.Request.NamespaceID = "other" }),
		"another namespace's grant": changed(func(q *Precedent) { q.Grant.NamespaceID = "other" }),
		"an approval with no grant": changed(func(q *Precedent) { q.Grant = nil }),
		"no outcome":                changed(func(q *Precedent) { q.Outcome = "" }),
		"malformed withheld":        changed(func(q *Precedent) { q.Withheld = []Capability{{}} }),
	} {
		k := Kernel{Precedents: broken{&Memory{Decisions: rows}, func() error { return nil }}}
		if got := k.Admit(t.Context(), allowing(c, "p", "q"), testTime); got.Admitted != (name == "sound") || !got.Admitted && got.Reason != PrecedentUnavailable {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestAStoreThatCannotBeTrustedGivesNoAuthority(t *testing.T) {
	g := grant("g", parseCapability("read files/a"))
	for name, other := range map[string]Grant{"a repeated id": g, "a malformed grant": grant("h")} {
		if d := (&Memory{Grants: []Grant{g, other}}).Kernel().Authorize(t.Context(), testContext, parseOperation("read files/a")); d.ReasonCode != AuthorityUnavailable {
			t.Errorf("%s: %+v", name, d)
		}
	}
}
