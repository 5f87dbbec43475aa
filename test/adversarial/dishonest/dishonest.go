// Package dishonest is a test fixture: a holder of an agent's token that sends forged readings.
// Each interface's tests use it to check that the stored capability is the displayed and selected one.
package dishonest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

// Owner is the person whom the agent asks.
var Owner = gate.Person{Name: "ada", Channel: "test"}

// A Fixture is a gate on a real store, with a token for the agent and one for its owner.
type Fixture struct {
	// Gate has the operator's rights, and AgentGate those of AgentToken.
	Gate, AgentGate        *gate.Gate
	AgentToken, OwnerToken string
	Random                 *rand.Rand
	t                      *testing.T
}

// NewFixture opens a store in stateDirectory.
func NewFixture(t *testing.T, stateDirectory string) *Fixture {
	f := &Fixture{t: t, Random: rand.New(rand.NewPCG(3, 4))}
	var err error
	f.Gate, err = gate.Open(t.Context(), gate.Options{
		Home: stateDirectory, UserHome: t.TempDir(), Config: &gate.Config{Owner: Owner.Name},
	})
	f.requireNoError(err)
	t.Cleanup(func() { f.requireNoError(f.Gate.Close()) })
	f.AgentToken = f.createToken(gate.TokenSpec{Role: gate.RoleAgent, Name: "coder", Owner: Owner.Name})
	f.OwnerToken = f.createToken(gate.TokenSpec{Role: gate.RoleHuman, Name: Owner.Name})
	f.AgentGate, err = f.Gate.As(t.Context(), f.AgentToken)
	f.requireNoError(err)
	return f
}

func (f *Fixture) createToken(spec gate.TokenSpec) string {
	_, secret, err := f.Gate.CreateToken(f.t.Context(), Owner, spec)
	f.requireNoError(err)
	return secret
}

func (f *Fixture) requireNoError(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// forgeNeed returns a need whose widths may have ambiguous names and be out of order.
func (f *Fixture) forgeNeed(action string) need.Need {
	names := []string{
		"1", "2", "3", "4", "exact", "once", "suggested", "Wide", "wide,wide", " wide",
		"wide", "wide", "near", "near", "far", "far", "file", "file",
	}
	path := []string{"docs", "api", "index.md"}
	n := need.Need{Capability: need.Exactly(action, need.Project, path...)}
	for depth := range slices.Backward(path) {
		n.Wider = append(n.Wider, need.Width{
			Name: names[f.Random.IntN(len(names))], Capability: need.Under([]string{action}, need.Project, path[:depth]...),
		})
	}
	if f.Random.IntN(4) == 0 {
		slices.Reverse(n.Wider)
	}
	n.Suggested = f.Random.IntN(len(n.Wider) + 1)
	return n
}

// CheckStoredWidths forges readings, with one need for each of actions, until the gate has accepted questionCount.
// The approve callback answers a question through one interface and returns the texts displayed for its selection.
func (f *Fixture) CheckStoredWidths(questionCount int, actions []string, approve func(gate.Question) []string) {
	ctx := f.t.Context()
	for attempt, accepted := 0, 0; accepted < questionCount; attempt++ {
		if attempt > 10_000*questionCount {
			f.t.Fatalf("the gate accepted only %d of %d readings", accepted, attempt)
		}
		reading := toolcall.Reading{Purpose: fmt.Sprint("project-", attempt), Tool: "Edit", Summary: "index.md", Digest: "digest"}
		for _, action := range actions {
			reading.Needs = append(reading.Needs, f.forgeNeed(action))
		}
		verdict, err := f.AgentGate.Decide(ctx, reading)
		if errors.Is(err, gate.ErrInvalid) {
			continue
		}
		f.requireNoError(err)
		accepted++
		question, err := f.Gate.Question(ctx, verdict.Pending)
		f.requireNoError(err)
		displayed := approve(question)
		trace, err := f.Gate.Why(ctx, question.ID)
		f.requireNoError(err)
		if trace.Answer == nil {
			f.t.Fatalf("question %s has no answer", question.ID)
		}
		var stored []string
		for _, width := range trace.Answer.Widths {
			capability, err := need.Parse(width.Capability)
			f.requireNoError(err)
			stored = append(stored, toolcall.Describe(capability))
		}
		slices.Sort(stored)
		slices.Sort(displayed)
		if len(stored) == 0 || !slices.Equal(stored, displayed) {
			f.t.Fatalf("displayed %q, stored %q, for the needs %+v", displayed, stored, reading.Needs)
		}
	}
}
