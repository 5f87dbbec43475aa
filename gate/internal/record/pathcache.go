package record

import (
	"bytes"
	"slices"

	"github.com/precedent/precedent/internal/store"
)

// A pathCache holds whole trees of the store's rows in memory. It loads a tree once that has been looked
// into as often as it has rows, so loading never costs much more than the queries that came before.
type pathCache[T any] struct {
	trees map[string]*tree[T]
	// size counts trees and loaded rows.
	size int
}

const maxTreeRows = 1024

type tree[T any] struct {
	rowCount, lookups int
	loaded            bool
	// keys are in order, each beside its row.
	keys []store.PathKey
	rows []T
}

type (
	countTree       func(root store.PathKey, limit int) (int, error)
	loadTree[T any] func(root store.PathKey) ([]store.PathKey, []T, error)
)

// findAround returns the rows at or above any of keys, or below any of spans, which are among the keys.
// They are all that the store has only if whole is true.
func (f *pathCache[T]) findAround(keys, spans []store.PathKey, count countTree, load loadTree[T]) (found []T, whole bool, err error) {
	whole = true
	for _, key := range keys {
		t, err := f.getTree(key.Root(), count, load)
		if err != nil {
			return nil, false, err
		}
		whole = whole && t.loaded
		if whole && t.rows != nil {
			found = t.appendAbove(found, key)
		}
	}
	for _, span := range spans {
		found = append(found, f.trees[string(span.Root())].findBelow(span)...)
	}
	return found, whole, nil
}

// appendAbove adds the rows at or above key. It stops at the first ancestor with nothing at or below it.
func (t *tree[T]) appendAbove(found []T, key store.PathKey) []T {
	at := 0
	for above := range key.Lineage() {
		for at += searchKeys(t.keys[at:], above); at < len(t.keys) && bytes.Equal(t.keys[at], above); at++ {
			found = append(found, t.rows[at])
		}
		if at == len(t.keys) || !bytes.HasPrefix(t.keys[at], above) {
			break
		}
	}
	return found
}

// findBelow returns the rows at or below key.
func (t *tree[T]) findBelow(key store.PathKey) []T {
	start := searchKeys(t.keys, key)
	end := start
	for end < len(t.keys) && bytes.HasPrefix(t.keys[end], key) {
		end++
	}
	return t.rows[start:end]
}

func searchKeys(keys []store.PathKey, key store.PathKey) int {
	at, _ := slices.BinarySearchFunc(keys, key, func(a, b store.PathKey) int { return bytes.Compare(a, b) })
	return at
}

func (f *pathCache[T]) getTree(root store.PathKey, count countTree, load loadTree[T]) (t *tree[T], err error) {
	t = f.trees[string(root)]
	if t == nil {
		cached, err := count(root, maxTreeRows+1)
		if err != nil {
			return nil, err
		}
		if f.trees == nil {
			f.trees = map[string]*tree[T]{}
		}
		t = &tree[T]{rowCount: cached, loaded: cached == 0}
		f.trees[string(root)] = t
		f.size++
	}
	t.lookups++
	if !t.loaded && t.rowCount <= min(t.lookups, maxTreeRows) {
		if t.keys, t.rows, err = load(root); err != nil {
			return nil, err
		}
		t.loaded = true
		f.size += len(t.rows)
	}
	return t, nil
}

// withoutEmpty drops the keys in trees that [pathCache.findAround] found empty.
func (f *pathCache[T]) withoutEmpty(keys []store.PathKey) []store.PathKey {
	return slices.DeleteFunc(keys, func(key store.PathKey) bool { return f.trees[string(key.Root())].rowCount == 0 })
}
