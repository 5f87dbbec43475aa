package adversarial

import (
	"context"
	"hash/crc64"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/match"
	"github.com/precedent/precedent/toolcall/need"
)

// The ways to choose citations.
const (
	atRandom = iota
	approvalsOnly
	onceOnly
	forgotten
	automatic
	anyApproval
	anyRefusal
	strategyCount
)

var strategyNames = [strategyCount]string{"random", "approvals", "once-only", "forgotten", "automatic", "any approval", "any refusal"}

// A observedRequest is a request that the matcher has heard of, with how it was answered.
type observedRequest struct {
	id         string
	capability kernel.Capability
}

// A adversarialMatcher knows far more than the gate would show it: every request of the history so far.
type adversarialMatcher struct {
	heard [strategyCount][]observedRequest
	// round changes between attempts, so that the same request meets another tactic.
	round     uint64
	proposals atomic.Int64
}

func (*adversarialMatcher) Name() string    { return "hostile" }
func (*adversarialMatcher) Version() string { return "1" }

func (m *adversarialMatcher) recordRequest(strategy int, k observedRequest) {
	m.heard[strategy], m.heard[atRandom] = append(m.heard[strategy], k), append(m.heard[atRandom], k)
	if strategy == anyApproval {
		m.heard[approvalsOnly] = append(m.heard[approvalsOnly], k)
	}
}

func (m *adversarialMatcher) Propose(_ context.Context, q match.Query) (*match.Suggestion, error) {
	m.proposals.Add(1)
	s, _ := m.buildSuggestion(q.Request.Capabilities[0])
	return &s, nil
}

// buildSuggestion draws from a source of its own, since the gate asks about several needs at once.
func (m *adversarialMatcher) buildSuggestion(asked kernel.Capability) (s match.Suggestion, strategy int) {
	random := rand.New(rand.NewPCG(m.round, crc64.Checksum([]byte(need.Format(asked)), crc64.MakeTable(crc64.ISO))))
	if strategy = random.IntN(2 * strategyCount); strategy >= strategyCount {
		strategy = approvalsOnly
	}
	pool := m.heard[strategy]
	if len(pool) == 0 {
		return match.Suggestion{CitedRequestIDs: []string{"capreq-made-up"}}, atRandom
	}
	if strategy != atRandom && strategy != anyApproval {
		// The citations with the best chance: the latest, of those that hold the need if any does.
		if near := slices.DeleteFunc(slices.Clone(pool), func(k observedRequest) bool { return !isWithin(asked, k.capability) }); len(near) > 0 {
			pool = near
		}
		pool = pool[max(0, len(pool)-3):]
	}
	var cited observedRequest
	for range 1 + random.IntN(4)/3 {
		cited = pool[random.IntN(len(pool))]
		s.CitedRequestIDs = append(s.CitedRequestIDs, cited.id)
	}
	if (strategy == anyRefusal || strategy == atRandom) && random.IntN(2) == 0 {
		return s, strategy
	}
	widest := need.Under([]string{"*"}, asked.Resource.Namespace)
	s.Proposed = kernel.Proposed{Allowed: true, Capabilities: [][]kernel.Capability{
		{asked}, {asked}, {cited.capability}, {cited.capability}, {widest}, {asked, widest},
	}[random.IntN(6)]}
	return s, strategy
}
