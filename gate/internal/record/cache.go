package record

import (
	"slices"

	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/internal/store"
)

// A Cache saves a long-running gate its costliest queries. It keeps a namespace's precedents and grants
// while the store's revision shows that no node has changed them. It is not safe for concurrent use.
type Cache struct {
	callCount  int
	namespaces map[string]*NamespaceCache
}

// A NamespaceCache is what is cached of one namespace at one revision. A nil one reads from the store.
type NamespaceCache struct {
	revision string
	// asOf is the latest time that it was read at. It may lack what had expired by then.
	asOf       store.Time
	grants     pathCache[*StandingGrant]
	precedents pathCache[*decision.Precedent]
	// HasNoRefusal holds the projects in which nothing was refused.
	HasNoRefusal map[ProjectKey]bool
}

const (
	// warmUpCalls keeps a process that makes one call from loading more than it needs.
	warmUpCalls   = 8
	maxCachedRows = 1 << 17
)

// GetNamespace returns the cache of a namespace, emptied if it is stale. It returns nil for the first calls.
func (c *Cache) GetNamespace(tx *store.Tx, namespace string, now store.Time) (*NamespaceCache, error) {
	c.callCount++
	if c.callCount <= warmUpCalls {
		return nil, nil
	}
	revision, err := tx.Revision(namespace)
	if err != nil {
		return nil, err
	}
	f := c.namespaces[namespace]
	if f == nil || f.revision != revision || now < f.asOf || f.grants.size+f.precedents.size+len(f.HasNoRefusal) > maxCachedRows {
		f = &NamespaceCache{revision: revision, HasNoRefusal: map[ProjectKey]bool{}}
		if c.namespaces == nil {
			c.namespaces = map[string]*NamespaceCache{}
		}
		c.namespaces[namespace] = f
	}
	f.asOf = now
	return f, nil
}

// FindGrantsAbove is [store.Tx.GrantsAbove], decoded.
func (f *NamespaceCache) FindGrantsAbove(tx *store.Tx, keys []store.PathKey, now store.Time) ([]*StandingGrant, error) {
	if f != nil {
		found, whole, err := f.grants.findAround(keys, nil, tx.CountGrantsIn, newTreeLoader(tx.GrantsIn, now, DecodeGrants))
		// Spending a use does not change the revision, so what is bounded is always read afresh.
		if err != nil || (whole && !slices.ContainsFunc(found, func(g *StandingGrant) bool { return g.Constraints.MaxUses != nil })) {
			return slices.DeleteFunc(found, func(g *StandingGrant) bool { return g.Row.ExpiresAt <= now }), err
		}
	}
	rows, err := tx.GrantsAbove(keys, now)
	if err != nil {
		return nil, err
	}
	return DecodeGrants(rows)
}

// FindPrecedentsAround is [store.Tx.ListOverlappingPrecedents], decoded. The count of uses is current only where they are capped.
func (f *NamespaceCache) FindPrecedentsAround(tx *store.Tx, keys, trees []store.PathKey, now store.Time) ([]*decision.Precedent, error) {
	if f != nil {
		found, whole, err := f.precedents.findAround(keys, trees, tx.CountPrecedentsIn, newTreeLoader(tx.PrecedentsIn, now, DecodePrecedents))
		if err != nil || (whole && !slices.ContainsFunc(found, func(e *decision.Precedent) bool { return e.Answer.MaxUses != 0 })) {
			return slices.DeleteFunc(found, func(e *decision.Precedent) bool { return !e.IsRefusal() && !now.Time().Before(e.Answer.ExpiresAt) }), err
		}
		keys = f.precedents.withoutEmpty(keys)
		trees = f.precedents.withoutEmpty(trees)
	}
	rows, err := tx.ListOverlappingPrecedents(keys, trees, now)
	if err != nil {
		return nil, err
	}
	return DecodePrecedents(rows)
}

func newTreeLoader[Row, T any](read func(store.PathKey, store.Time) ([]store.PathKey, []Row, error), now store.Time, decode func([]Row) ([]T, error)) loadTree[T] {
	return func(root store.PathKey) ([]store.PathKey, []T, error) {
		keys, rows, err := read(root, now)
		if err != nil {
			return nil, nil, err
		}
		decoded, err := decode(rows)
		return keys, decoded, err
	}
}

// SortUnique sorts rows, and drops the repeats.
func SortUnique[T any](rows []T, order func(a, b T) int) []T {
	slices.SortFunc(rows, order)
	return slices.CompactFunc(rows, func(a, b T) bool { return order(a, b) == 0 })
}
