package store

import "hash/maphash"

// askedSet spares a long-running writer a query for each call that was never a question.
// It may hold more than was asked, but never less.
type askedSet struct {
	lookups int
	seed    maphash.Seed
	digests map[uint64]struct{}
	// through is the newest committed question that the set is known to hold with all before it.
	through int64
}

const (
	// warmUpLookups keeps a process that makes one call from loading the set.
	warmUpLookups = 32
	askedPerLoad  = 4096
)

func (s *askedSet) add(digest []byte) {
	if s.digests != nil {
		s.digests[maphash.Bytes(s.seed, digest)] = struct{}{}
	}
}

// neverAsked reports whether it is certain that no question has that digest.
func (tx *Tx) neverAsked(digest []byte) (bool, error) {
	s := &tx.c.asked
	s.lookups++
	if !tx.writing || s.lookups <= warmUpLookups {
		return false, nil
	}
	if !tx.askedLoaded && !tx.allAsked {
		if s.digests == nil {
			s.seed = maphash.MakeSeed()
			s.digests = map[uint64]struct{}{}
		}
		newer, err := tx.queryAll(func(q *Question) []any { return []any{&q.ID, &q.Digest} },
			"SELECT id, digest FROM questions WHERE id > ? ORDER BY id LIMIT ?", s.through, askedPerLoad)
		if err != nil {
			return false, err
		}
		for _, q := range newer {
			s.add(q.Digest)
			tx.askedThrough = q.ID
		}
		tx.askedLoaded = true
		tx.allAsked = len(newer) < askedPerLoad
	}
	_, held := s.digests[maphash.Bytes(s.seed, digest)]
	return tx.allAsked && !held, nil
}
