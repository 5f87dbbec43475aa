package kernel_test

import (
	"fmt"
	"testing"

	. "github.com/precedent/precedent/kernel" //nolint:revive // the tests read as the rules do
)

func manyGrants(n int) Kernel {
	m := &Memory{}
	for i := range n {
		g := grant(fmt.Sprint(i), parseCapability(fmt.Sprintf("read,write files/projects/%d/**", i)))
		g.Constraints = Constraints{Purposes: []string{"work"}, ExpiresAt: hour(1)}
		m.Grants = append(m.Grants, g)
	}
	return m.Kernel()
}

func TestACheckAllocatesNothing(t *testing.T) {
	k := manyGrants(10)
	m := k.Grants.(*Memory)
	m.Grants[2].Constraints.MaxUses = new(1 << 20)
	k.Ceiling = ceiling(func(op Operation, _ string) (bool, error) { return op.Action == "read", nil })
	turn := k.Open(t.Context(), testContext)
	for text, want := range map[string]Reason{
		"read files/projects/1/a": Allowed, "read files/projects/2/a": Allowed, "write files/projects/1": HostPolicyDenied, "read mail/a": NoMatchingGrant,
	} {
		op, got := parseOperation(text), Decision{}
		if n := testing.AllocsPerRun(100, func() { got = turn.Execute(background, op, testTime) }); n != 0 || got.ReasonCode != want {
			t.Errorf("%s: %v allocations, %+v", text, n, got)
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	for _, n := range []int{10, 1_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			turn, ops := manyGrants(n).Open(b.Context(), testContext), make([]Operation, 1024)
			for i := range ops {
				ops[i] = parseOperation(fmt.Sprintf("read files/projects/%d/src/a.go", i*7919%n))
			}
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if !turn.Execute(background, ops[i%len(ops)], testTime).Allowed {
					b.Fatal("denied")
				}
			}
		})
	}
}

func BenchmarkOpenWith1000Grants(b *testing.B) {
	k := manyGrants(1_000)
	for b.Loop() {
		k.Open(background, testContext)
	}
}

func BenchmarkAdmitCitingThree(b *testing.B) {
	m := &Memory{Decisions: []Precedent{approval("a", parseCapability("read files/**")), approval("b", parseCapability("read,write files/app/**")), approval("c", parseCapability("read files/app/src/**"))}}
	for i, p := range m.Decisions {
		p.Grant.Constraints = Constraints{Purposes: []string{"work"}, ExpiresAt: hour(1 + i), MaxUses: new(1 + i)}
	}
	k, p := m.Kernel(), allowing(parseCapability("read files/app/src/a.go"), "a", "b", "c")
	b.ReportAllocs()
	for b.Loop() {
		if !k.Admit(background, p, testTime).Admitted {
			b.Fatal("inadmissible")
		}
	}
}
