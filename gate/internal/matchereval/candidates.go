package matchereval

import (
	"slices"

	"github.com/precedent/precedent/gate/internal/assess"
	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/internal/store"
)

// candidateCache keep what [call.latestIn] returns from one question of a backtest to the next,
// which saves each question a pass over its whole tree. The zero value is empty.
type candidateCache struct {
	byTree map[string][]*decision.Precedent
	// treeByRequest says where a request was last listed.
	treeByRequest map[string]string
}

func (s *candidateCache) listLatest(c *assess.Call, root store.PathKey) ([]*decision.Precedent, error) {
	if latest, kept := s.byTree[string(root)]; kept {
		return latest, nil
	}
	latest, err := c.ListLatestPrecedents(root)
	if err != nil {
		return nil, err
	}
	if s.byTree == nil {
		s.byTree = map[string][]*decision.Precedent{}
		s.treeByRequest = map[string]string{}
	}
	s.byTree[string(root)] = latest
	for _, e := range latest {
		s.treeByRequest[e.RequestID] = string(root)
	}
	return latest, nil
}

// add follows the filing of a precedent.
func (s *candidateCache) add(root store.PathKey, e *decision.Precedent) {
	// What it supersedes makes room for an older one, which only the store knows.
	delete(s.byTree, s.treeByRequest[e.RequestID])
	latest, kept := s.byTree[string(root)]
	if !kept {
		return
	}
	at, _ := slices.BinarySearchFunc(latest, e, decision.CompareNewestFirst)
	latest = slices.Insert(latest, at, e)
	s.byTree[string(root)], s.treeByRequest[e.RequestID] = latest[:min(len(latest), assess.MaxCandidates)], string(root)
}

// clear follows any other change to an answer.
func (s *candidateCache) clear() { *s = candidateCache{} }
