package kernel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"math/bits"
	"slices"
)

// A snapshot is a turn's own copy of the grants that count, indexed by path.
type snapshot struct {
	grants []Grant
	// buckets is a hash table, in which each chain is in the order of the grants.
	buckets []*indexEntry
	// Every entry's path has from shallowest to deepest segments.
	shallowest, deepest int
}

// An indexEntry is one capability of one grant.
type indexEntry struct {
	key        pathKey
	next       *indexEntry
	grant      *Grant
	capability Capability
}

// A pathKey hashes a path a segment at a time. Its seed changes no decision: a collision only adds a candidate.
type pathKey uint64

var pathSeed = maphash.MakeSeed()

func (k pathKey) child(segment string) pathKey {
	return k*31 + pathKey(maphash.String(pathSeed, segment))
}

func newSnapshot(loaded []Grant, c Context) (snapshot, error) {
	counting := make([]*Grant, 0, 16)
	for i := range loaded {
		g := &loaded[i]
		if err := g.Validate(); err != nil {
			return snapshot{}, err
		}
		if g.NamespaceID == c.NamespaceID && g.Subject == c.Actor && g.Issuer == c.Authority &&
			g.isActive(c.Now) && g.Constraints.serves(c.Purpose) {
			counting = append(counting, g)
		}
	}
	// Sorted, so that neither a decision nor the hash depends on the store's order.
	slices.SortFunc(counting, func(a, b *Grant) int { return cmp.Compare(a.ID, b.ID) })
	s, capabilities := snapshot{grants: make([]Grant, len(counting)), shallowest: MaxEntries}, 0
	for i, g := range counting {
		if i > 0 && g.ID == counting[i-1].ID {
			return snapshot{}, fmt.Errorf("two grants have the id %.40q", g.ID)
		}
		own := *g
		own.Capabilities, own.Constraints = cloneCapabilities(g.Capabilities), g.Constraints.clone()
		own.RevokedAt = nil
		own.Metadata = Metadata{}
		s.grants[i] = own
		capabilities += len(own.Capabilities)
	}
	s.index(capabilities)
	return s, nil
}

func (s *snapshot) index(capabilities int) {
	indexEntries := make([]indexEntry, 0, capabilities)
	s.buckets = make([]*indexEntry, 2<<bits.Len(uint(capabilities)))
	for i := len(s.grants) - 1; i >= 0; i-- {
		for _, c := range s.grants[i].Capabilities {
			key := pathKey(0).child(c.Resource.Namespace)
			for _, segment := range c.Resource.Path {
				key = key.child(segment)
			}
			indexEntries = append(indexEntries, indexEntry{key, *s.bucket(key), &s.grants[i], c})
			*s.bucket(key) = &indexEntries[len(indexEntries)-1]
			s.shallowest = min(s.shallowest, len(c.Resource.Path))
			s.deepest = max(s.deepest, len(c.Resource.Path))
		}
	}
}

func (s *snapshot) bucket(key pathKey) **indexEntry { return &s.buckets[key&pathKey(len(s.buckets)-1)] }

// visitPath visits the entries on the way from the root to r, until visit returns
// false. The index only picks candidates; [Capability.Within] decides.
func (s *snapshot) visitPath(r *Resource, visit func(*indexEntry) bool) {
	last := min(len(r.Path), s.deepest)
	if last < s.shallowest {
		return
	}
	key := pathKey(0).child(r.Namespace)
	for depth := 0; ; depth++ {
		if depth >= s.shallowest {
			for h := *s.bucket(key); h != nil; h = h.next {
				if h.key == key && len(h.capability.Resource.Path) == depth && !visit(h) {
					return
				}
			}
		}
		if depth == last {
			return
		}
		key = key.child(r.Path[depth])
	}
}

// hash uses encoding/json v1, because audit events store the result and v2 escapes strings differently.
func (s *snapshot) hash(policyVersion string) (string, error) {
	grants, err := json.Marshal(s.grants)
	if err != nil {
		return "", err
	}
	return digest("snapshot-", append(appendString(appendString(nil, "precedent/snapshot/1"), policyVersion), grants...)), nil
}
