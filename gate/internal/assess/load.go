package assess

import (
	"cmp"
	"errors"
	"slices"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/internal/store"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// LoadHistory adds to Input what the store knows: the pause, the call's question, precedents and standing grants.
func (c *Call) LoadHistory() (err error) {
	if c.Input.Paused, err = c.Txn.IsPaused(); err != nil {
		return err
	}
	if err := c.loadQuestion(); err != nil {
		return err
	}
	cache, err := c.getCache()
	if err != nil {
		return err
	}
	if err := c.restateCreatedFiles(); err != nil {
		return err
	}
	if err := c.LoadPrecedents(cache); err != nil {
		return err
	}
	c.restateLearnedNeeds()
	return c.loadGrants(cache)
}

// getCache returns nil outside a write transaction. Only those use the cache, because they run one at a time.
func (c *Call) getCache() (*record.NamespaceCache, error) {
	if !c.Txn.Writing {
		return nil, nil
	}
	return c.Txn.Scope.Shared.Cache.GetNamespace(c.Txn.Tx, c.Txn.Scope.Namespace, c.Txn.NowStored())
}

func (c *Call) loadQuestion() (err error) {
	c.Question, err = c.Txn.Tx.LatestQuestion(c.digest[:])
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	state := api.QuestionState(c.Question.State)
	if state == api.StateApproved || state == api.StateRefused {
		row, err := c.Txn.Tx.AnswerTo(c.Question.ID)
		if err != nil {
			return err
		}
		answer := record.ToAnswer(row)
		c.Input.Answer = &answer
		if answer.Outcome == kernel.Refused {
			c.Input.RefusedOnce = answer.Kind == api.Once && answer.IsActive(c.Txn.Now)
			return nil
		}
	} else if !c.Txn.IsAnswerable(c.Question) {
		return nil
	}

	var header record.QuestionHeader
	if err := record.DecodeStored(c.Question.Body, &header); err != nil {
		return err
	}
	if c.Input.Answer == nil {
		c.askedNeeds = header.AskedNeeds
		c.Input.RefusedOnce = header.Declined
	}
	// A script's contents are not in the call's digest, so that a one-time refusal survives an edit.
	if c.displaysAnotherCall(&header) || header.ScriptDigest != c.Reading.ScriptDigest {
		// Its approval does not apply. If it is open, it asks about none of these needs, so a new question replaces it.
		c.Input.Answer = nil
		c.askedNeeds.Open = nil
		return nil
	}
	if c.Question.Proposals == "" {
		return nil
	}
	err = record.DecodeStored(c.Question.Proposals, &c.storedProposals)
	c.Input.Proposals = slices.Clone(c.storedProposals)
	return err
}

// BuildPrecedentKey returns the index key of a precedent. An approval is indexed for
// its agent, and a refusal for all of the owner's agents in the project.
func BuildPrecedentKey(c kernel.Context, outcome kernel.Outcome, capability kernel.Capability) store.PathKey {
	if outcome == kernel.Refused {
		return store.KeyOf(need.RefusalIndex(capability), c.NamespaceID, c.Owner.ID, c.Purpose)
	}
	return store.KeyOf(need.Fold(need.ToSandboxed(capability)).Resource, c.NamespaceID, c.Owner.ID, c.Purpose, c.Actor.ID)
}

// LoadPrecedents sets Input.Approvals and Input.Refusals. cache may be nil.
func (c *Call) LoadPrecedents(cache *record.NamespaceCache) error {
	in := &c.Input
	keys := make([]store.PathKey, 0, 2*len(in.Needs))
	trees := c.findMaskedTrees()
	for i := range in.Needs {
		n := &in.Needs[i]
		keys = append(keys, BuildPrecedentKey(in.Context, kernel.Approved, n.Capability))
		for _, equivalent := range n.Equivalents {
			keys = append(keys, BuildPrecedentKey(in.Context, kernel.Approved, equivalent))
		}
		if n.Usage != nil {
			familyKey := BuildPrecedentKey(in.Context, kernel.Approved, n.FamilyRoot())
			keys = append(keys, familyKey)
			trees = append(trees, familyKey)
		}
		for _, effect := range n.Effects {
			refusalKey := BuildPrecedentKey(in.Context, kernel.Refused, effect)
			keys = append(keys, refusalKey)
			if effect.Scope == kernel.Descendants {
				trees = append(trees, refusalKey)
			}
		}
	}
	found, err := cache.FindPrecedentsAround(c.Txn.Tx, keys, trees, c.Txn.NowStored())
	if err != nil {
		return err
	}
	// Answers with no cap on uses come first, so that no capped one is spent needlessly. Then the newest do.
	order := func(a, b *decision.Precedent) int {
		return cmp.Or(cmp.Compare(min(a.Answer.MaxUses, 1), min(b.Answer.MaxUses, 1)), decision.CompareNewestFirst(a, b))
	}
	for _, p := range record.SortUnique(found, order) {
		switch {
		case !p.Answer.IsInProject(&in.Context):
		case p.IsRefusal():
			in.Refusals = append(in.Refusals, p)
		default:
			in.Approvals = append(in.Approvals, p)
		}
	}
	if err := c.remaskRefusals(); err != nil {
		return err
	}
	return c.recognizeRefusals(cache)
}

// BuildGrantKey returns the index key of one capability of a standing grant.
func BuildGrantKey(namespace, owner, agent string, c kernel.Capability) store.PathKey {
	return store.KeyOf(need.Fold(c).Resource, namespace, owner, agent)
}

func (c *Call) loadGrants(cache *record.NamespaceCache) error {
	owner := c.Input.Context.Owner.ID
	keys := make([]store.PathKey, len(c.Input.Needs))
	for i := range keys {
		keys[i] = BuildGrantKey(c.Txn.Scope.Namespace, owner, c.Reading.Agent, c.Input.Needs[i].Capability)
	}
	found, err := cache.FindGrantsAbove(c.Txn.Tx, keys, c.Txn.NowStored())
	if err != nil {
		return err
	}
	found = slices.DeleteFunc(found, func(g *record.StandingGrant) bool { return g.Row.Owner != owner })
	c.SetGrants(record.SortUnique(found, func(a, b *record.StandingGrant) int { return cmp.Compare(a.Row.ID, b.Row.ID) }))
	return nil
}

// SetGrants sets the standing grants of Input.
func (c *Call) SetGrants(standing []*record.StandingGrant) {
	c.Standing = standing
	c.Input.GrantUses = map[string]int{}
	for _, g := range standing {
		c.Input.Grants = append(c.Input.Grants, g.Grant)
		if g.Row.Uses > 0 {
			c.Input.GrantUses[g.ID] = g.Row.Uses
		}
	}
}
