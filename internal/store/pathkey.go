package store

import (
	"bytes"
	"hash/fnv"
	"iter"
	"slices"

	"github.com/precedent/precedent/kernel"
)

// A PathKey files a resource so that its ancestors' keys are prefixes of its own: a
// hash of whose it is, then a short hash for each segment. A collision only adds a
// candidate, since the kernel judges every row that a key finds.
type PathKey []byte

const (
	rootKeyBytes    = 8
	segmentKeyBytes = 4
)

// KeyOf returns the key of a resource among those indexed under the same scope.
func KeyOf(r kernel.Resource, scope ...string) PathKey {
	root, segment := fnv.New64a(), fnv.New32a()
	for _, part := range scope {
		_, _ = root.Write([]byte(part))
		_, _ = root.Write([]byte{0})
	}
	_, _ = root.Write([]byte(r.Namespace))
	key := root.Sum(make([]byte, 0, rootKeyBytes+segmentKeyBytes*len(r.Path)))
	for _, name := range r.Path {
		segment.Reset()
		_, _ = segment.Write([]byte(name))
		key = segment.Sum(key)
	}
	return key
}

// Root returns the key of the tree that k is in.
func (k PathKey) Root() PathKey { return k[:rootKeyBytes] }

// Lineage yields the keys from the root down to k.
func (k PathKey) Lineage() iter.Seq[PathKey] {
	return func(yield func(PathKey) bool) {
		for end := rootKeyBytes; end <= len(k); end += segmentKeyBytes {
			if !yield(k[:end]) {
				return
			}
		}
	}
}

// withAncestors returns the keys and all their ancestors', each once.
func withAncestors(keys []PathKey) [][]byte {
	var lineage [][]byte
	for _, key := range keys {
		for above := range key.Lineage() {
			lineage = append(lineage, above)
		}
	}
	slices.SortFunc(lineage, bytes.Compare)
	return slices.CompactFunc(lineage, bytes.Equal)
}

// pastDescendants returns a key above every descendant of k, and below every other key above k.
func (k PathKey) pastDescendants() []byte {
	return slices.Concat(k, bytes.Repeat([]byte{0xff}, segmentKeyBytes*kernel.MaxEntries+1))
}

// queryTree completes a query that ends in "p.path_key", and whose last column is that, to read a whole tree.
func (tx *Tx) queryTree[T any](columns func(*T) []any, query string, root PathKey, now Time) (keys []PathKey, rows []T, err error) {
	type keyedRow struct {
		key []byte
		row T
	}
	found, err := tx.queryAll(func(f *keyedRow) []any { return append(columns(&f.row), &f.key) },
		query+" >= ? AND p.path_key < ? ORDER BY p.path_key", int64(now), []byte(root), root.pastDescendants())
	for _, f := range found {
		keys = append(keys, f.key)
		rows = append(rows, f.row)
	}
	return keys, rows, err
}

func (tx *Tx) countTreeRows(table string, root PathKey, limit int) (int, error) {
	count, err := tx.queryOne(scalar[int], "SELECT COUNT(*) FROM (SELECT 1 FROM "+table+" WHERE path_key >= ? AND path_key < ? LIMIT ?) AS filed",
		[]byte(root), root.pastDescendants(), limit)
	if err != nil {
		return 0, err
	}
	return *count, nil
}
