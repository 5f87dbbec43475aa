package gate_test

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/kernel"
)

// BenchmarkAutomaticAnswer is the gate's own work for one call, without the disk's sync.
func BenchmarkAutomaticAnswer(b *testing.B) {
	for _, precedents := range []int{1, 10_000} {
		b.Run(fmt.Sprint(precedents, " precedents"), func(b *testing.B) {
			g, err := gate.Open(b.Context(), gate.Options{InMemory: true, Config: &gate.Config{}})
			requireNoError(b, err)
			defer g.Close()
			w := newFixture(b).withGate(g)
			for i := range precedents {
				w.approve(w.expectPending(fmt.Sprintf("write:project/folder%d/a", i)), suggested)
			}
			reading := w.buildReading("write:project/folder0/deep/b")
			for b.Loop() {
				if v, err := g.Decide(b.Context(), reading); err != nil || v.Reason != gate.AutoApproved {
					b.Fatal(v, err)
				}
			}
		})
	}
}

// BenchmarkStandingGrants is what a busy server asks of the gate: durable turns under a token, half of them allowed.
func BenchmarkStandingGrants(b *testing.B) {
	w := newFixture(b)
	for i := range 1000 {
		w.withGate(w.For("owner")).withAgent(fmt.Sprint("agent", i%100)).grant(fmt.Sprintf("read:docs/team/%d/**", i), gate.GrantSpec{For: gate.Day})
	}
	host, _ := w.authenticateAs(gate.TokenSpec{Role: gate.RoleHost, Name: "platform"})
	var calls atomic.Int64
	b.SetParallelism(8)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			i := calls.Add(1)
			file := kernel.Resource{Namespace: "docs", Path: []string{"team", fmt.Sprint(i % 2000), "notes", fmt.Sprint(i)}}
			turn := gate.Turn{Agent: fmt.Sprint("agent", i%100), Operations: []kernel.Operation{{Resource: file, Action: "read"}}}
			if v, err := host.For("owner").RunTurn(b.Context(), turn); err != nil || v.Allowed != (i%2000 < 1000) {
				b.Error(v, err)
			}
		}
	})
}
