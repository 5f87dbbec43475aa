package kernel

import (
	"context"
	"fmt"
	"slices"
	"sync"
)

// Memory implements the storage ports over slices, for tests, examples and
// stateless evaluation. Do not change its fields while a kernel is using it.
type Memory struct {
	Grants    []Grant
	Decisions []Precedent
	// Spent maps a grant's id to its spent uses.
	Spent map[string]int

	mu sync.Mutex
}

// Kernel returns a kernel over m, with no ceiling.
func (m *Memory) Kernel() Kernel { return Kernel{Grants: m, Ancestors: m, Usage: m, Precedents: m} }

// GrantsFor implements [GrantSource].
func (m *Memory) GrantsFor(context.Context, Context) ([]Grant, error) { return m.Grants, nil }

// Grant implements [GrantLookup].
func (m *Memory) Grant(_ context.Context, namespaceID, id string) (Grant, error) {
	var found []Grant
	for _, g := range m.Grants {
		if g.NamespaceID == namespaceID && g.ID == id {
			found = append(found, g)
		}
	}
	if len(found) != 1 {
		return Grant{}, fmt.Errorf("%d grants have the id %q", len(found), id)
	}
	return found[0], nil
}

// Used implements [UsageStore].
func (m *Memory) Used(_ context.Context, _, grantID string) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.Spent[grantID], nil
}

// Spend implements [UsageStore].
func (m *Memory) Spend(_ context.Context, _, grantID string, limit int) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.Spent[grantID] >= limit {
		return false, nil
	}
	if m.Spent == nil {
		m.Spent = map[string]int{}
	}
	m.Spent[grantID]++
	return true, nil
}

// Precedents implements [PrecedentLookup].
func (m *Memory) Precedents(_ context.Context, namespaceID string, requestIDs []string) ([]*Precedent, error) {
	found := make([]*Precedent, 0, len(requestIDs))
	for i := range m.Decisions {
		if r := &m.Decisions[i].Request; r.NamespaceID == namespaceID && slices.Contains(requestIDs, r.ID) {
			found = append(found, &m.Decisions[i])
		}
	}
	return found, nil
}
