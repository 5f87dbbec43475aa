package assess

import (
	"crypto/rand"
	"slices"

	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

const digestKeySetting = "digest-key"

// ApplyDigestKey puts the digests of a capability's secrets under this store's own key, so that
// a listing, the audit log or a matcher gives nobody a way to test guesses at them.
func ApplyDigestKey(t *txn.Txn, c kernel.Capability) (kernel.Capability, error) {
	if !hasPlainDigest(c) {
		return c, nil
	}
	key, err := t.GetOrInitSetting(digestKeySetting, rand.Text)
	c.Resource.Path = slices.Clone(c.Resource.Path)
	for i, segment := range c.Resource.Path {
		if need.HasPlainDigest(segment) {
			c.Resource.Path[i] = need.ApplyDigestKey(segment, key)
		}
	}
	return c, err
}

func hasPlainDigest(c kernel.Capability) bool {
	return slices.ContainsFunc(c.Resource.Path, need.HasPlainDigest)
}

func needsKeying(n need.Need) bool {
	return (n.Usage != nil && hasPlainDigest(listUsageSegments(n.Usage))) ||
		hasPlainDigest(n.Capability) || slices.ContainsFunc(n.IndirectNeeds, needsKeying) ||
		slices.ContainsFunc(n.Wider, func(w need.Width) bool { return hasPlainDigest(w.Capability) })
}

func applyDigestKeyToNeeds(t *txn.Txn, needs []need.Need) ([]need.Need, error) {
	return record.MapAll(needs, func(original *need.Need) (n need.Need, err error) {
		n = *original
		if n.Capability, err = ApplyDigestKey(t, n.Capability); err != nil {
			return n, err
		}
		if n.IndirectNeeds, err = applyDigestKeyToNeeds(t, n.IndirectNeeds); err != nil {
			return n, err
		}
		if n.Usage, err = applyDigestKeyToUsage(t, n.Usage); err != nil {
			return n, err
		}
		n.Wider, err = record.MapAll(n.Wider, func(w *need.Width) (need.Width, error) {
			c, err := ApplyDigestKey(t, w.Capability)
			return need.Width{Name: w.Name, Capability: c}, err
		})
		return n, err
	})
}

// listUsageSegments returns the family and then each argument's value, as the path of a capability.
func listUsageSegments(u *need.Usage) kernel.Capability {
	path := slices.Clone(u.Family)
	for _, a := range u.Arguments {
		path = append(path, a.Value)
	}
	return kernel.Capability{Resource: kernel.Resource{Path: path}}
}

func applyDigestKeyToUsage(t *txn.Txn, u *need.Usage) (*need.Usage, error) {
	if u == nil {
		return nil, nil
	}
	segments, err := ApplyDigestKey(t, listUsageSegments(u))
	path := segments.Resource.Path
	keyed := &need.Usage{Family: slices.Clip(path[:len(u.Family)]), Arguments: slices.Clone(u.Arguments)}
	for i := range keyed.Arguments {
		keyed.Arguments[i].Value = path[len(u.Family)+i]
	}
	return keyed, err
}
