package assess

import (
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/internal/store"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// A refusal may have been stored before masking recognised one of its secrets. The segment then
// reads differently from the call's, but both stand for the same text and have the same digest.

func isMaskedSegment(segment string) bool {
	return !need.IsComplete(segment) && strings.Contains(segment, redact.Placeholder)
}

// findMaskedTrees returns the roots of the refusal trees to read whole. A masked segment
// cannot give the key under which its unmasked spelling was indexed.
func (c *Call) findMaskedTrees() (trees []store.PathKey) {
	for _, n := range c.Input.Needs {
		for _, effect := range n.Effects {
			if !slices.ContainsFunc(effect.Resource.Path, isMaskedSegment) {
				continue
			}
			index := need.RefusalIndex(effect)
			if at := slices.IndexFunc(index.Path, isMaskedSegment); at >= 0 {
				index.Path = index.Path[:at]
				trees = append(trees, store.KeyOf(index, c.Txn.Scope.Namespace, c.Input.Context.Owner.ID, c.Input.Context.Purpose))
			}
		}
	}
	return trees
}

// remaskRefusals respells each segment of the call's refusals that has the digest of one of its masked segments.
func (c *Call) remaskRefusals() error {
	if len(c.Input.Refusals) == 0 {
		return nil
	}
	byDigest := map[string]string{}
	for _, n := range c.Input.Needs {
		for _, effect := range n.Effects {
			for _, segment := range effect.Resource.Path {
				if isMaskedSegment(segment) {
					byDigest[extractDigest(segment)] = segment
				}
			}
		}
	}
	if len(byDigest) == 0 {
		return nil
	}
	settings, err := c.Txn.Tx.Settings(c.Txn.Scope.Namespace)
	if err != nil {
		return err
	}
	for i, stored := range c.Input.Refusals {
		// The index shares the stored evidence between calls.
		refusal := new(*stored)
		refusal.Capabilities = nil
		for _, capability := range stored.Capabilities {
			refusal.Capabilities = append(refusal.Capabilities, respellSegments(capability, byDigest, settings[digestKeySetting]))
		}
		c.Input.Refusals[i] = refusal
	}
	return nil
}

func respellSegments(c kernel.Capability, byDigest map[string]string, digestKey string) kernel.Capability {
	c.Resource.Path = slices.Clone(c.Resource.Path)
	for i, segment := range c.Resource.Path {
		if need.IsComplete(segment) {
			segment = need.NewHashedSegment("", need.Text(segment))
		}
		for _, candidate := range []string{segment, need.ApplyDigestKey(segment, digestKey)} {
			if current, found := byDigest[extractDigest(candidate)]; found {
				c.Resource.Path[i] = current
			}
		}
	}
	return c
}

// extractDigest returns the digest of a segment that is not whole.
func extractDigest(segment string) string { return segment[strings.LastIndexByte(segment, '#')+1:] }
