package record

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/precedent/precedent/internal/store"
	"github.com/precedent/precedent/kernel"
)

func TestTreeLookupsMatchALinearScan(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	draw := func() store.PathKey {
		path := make([]string, random.IntN(5))
		for i := range path {
			path[i] = string(rune('a' + random.IntN(3)))
		}
		return store.KeyOf(kernel.Resource{Namespace: "docs", Path: path})
	}
	for range 2000 {
		var cached tree[int]
		for row := range random.IntN(20) {
			cached.keys = append(cached.keys, draw())
			cached.rows = append(cached.rows, row)
		}
		slices.SortFunc(cached.keys, func(a, b store.PathKey) int { return bytes.Compare(a, b) })
		key := draw()
		above := slices.DeleteFunc(slices.Clone(cached.rows), func(row int) bool { return !bytes.HasPrefix(key, cached.keys[row]) })
		below := slices.DeleteFunc(slices.Clone(cached.rows), func(row int) bool { return !bytes.HasPrefix(cached.keys[row], key) })
		if !slices.Equal(cached.appendAbove(nil, key), above) || !slices.Equal(cached.findBelow(key), below) {
			t.Fatalf("around %x in %x: found %v and %v, want %v and %v", key, cached.keys, cached.appendAbove(nil, key), cached.findBelow(key), above, below)
		}
	}
}
