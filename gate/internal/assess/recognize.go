package assess

import (
	"slices"
	"sync"

	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/internal/store"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// buildRefusalKey returns the index key of the project's refusals that have one call identity or program.
func (c *Call) buildRefusalKey(name string) store.PathKey {
	scope := &c.Input.Context
	return store.KeyOf(kernel.Resource{Namespace: "refusal"}, scope.NamespaceID, scope.Owner.ID, scope.Purpose, name)
}

// loadRefusedCalls returns at least the project's refusals that are indexed under one of names. Refusals
// are indexed here, by the next write after them, so that those of an older store format are found too.
func (c *Call) loadRefusedCalls(cache *record.NamespaceCache, listNames func() []string) ([]*record.RefusedCall, error) {
	project := record.ProjectKey{Owner: c.Input.Context.Owner.ID, Purpose: c.Input.Context.Purpose}
	if cache != nil && cache.HasNoRefusal[project] {
		return nil, nil
	}
	// Every indexed refusal is also under the empty name.
	lastIndexed, err := c.Txn.Tx.ListSimilarAnswers(c.buildRefusalKey(""), 1)
	if err != nil {
		return nil, err
	}
	var lastIndexedID int64
	if len(lastIndexed) > 0 {
		lastIndexedID = lastIndexed[0].ID
	}
	rows, err := c.Txn.Tx.ListRefusalsAfter(c.Txn.Scope.Namespace, project.Owner, project.Purpose, lastIndexedID)
	if err != nil {
		return nil, err
	}
	unindexedCount := len(rows)
	if lastIndexedID != 0 {
		for _, name := range listNames() {
			indexed, err := c.Txn.Tx.ListRefusalsByKey(c.buildRefusalKey(name))
			if err != nil {
				return nil, err
			}
			rows = append(rows, indexed...)
		}
	} else if cache != nil && unindexedCount == 0 {
		cache.HasNoRefusal[project] = true
	}
	refused, err := record.DecodeRefusals(rows)
	if err != nil || !c.Txn.Writing {
		return refused, err
	}
	return refused, c.indexRefusals(refused[:unindexedCount])
}

func (c *Call) indexRefusals(refused []*record.RefusedCall) error {
	for _, r := range refused {
		for _, name := range slices.Concat(record.IdentifyCall(&r.Question.Reading), r.ListPrograms(), []string{""}) {
			if err := c.Txn.Tx.AddSimilarityKey(c.buildRefusalKey(name), r.Refusal.Answer.ID); err != nil {
				return err
			}
		}
	}
	return nil
}

// recognizeRefusals adds the refusals that the keys of the call's needs do not find: those of a program
// that it starts in another way, and those of this exact call, stored under another encoding.
func (c *Call) recognizeRefusals(cache *record.NamespaceCache) error {
	listIdentities := sync.OnceValue(func() []string { return record.IdentifyCall(c.Reading) })
	listPrograms := sync.OnceValue(c.listPrograms)
	candidates, err := c.loadRefusedCalls(cache, func() []string {
		return slices.DeleteFunc(slices.Concat(listIdentities(), listPrograms()), func(name string) bool { return name == "" })
	})
	if err != nil || len(candidates) == 0 {
		return err
	}
	var restated, sameProgram []*decision.Precedent
	for _, refused := range candidates {
		if hasCommonElement(refused.ListPrograms(), listPrograms()) {
			sameProgram = append(sameProgram, refused.Refusal)
		}
		if !hasCommonElement(record.IdentifyCall(&refused.Question.Reading), listIdentities()) {
			continue
		}
		if len(refused.Refusal.Capabilities) > 0 {
			restated = append(restated, c.restateRefusal(refused))
		} else if err := c.applyOneOffRefusal(refused); err != nil {
			return err
		}
	}
	found := slices.Concat(restated, c.Input.Refusals, sameProgram)
	// The sort is stable so that a restated refusal replaces the stored one.
	slices.SortStableFunc(found, decision.CompareNewestFirst)
	c.Input.Refusals = slices.CompactFunc(found, func(a, b *decision.Precedent) bool { return decision.CompareNewestFirst(a, b) == 0 })
	return nil
}

// restateRefusal returns a refusal of this call in terms of the needs that the call has now.
func (c *Call) restateRefusal(refused *record.RefusedCall) *decision.Precedent {
	current, stored := c.Input.ListCapabilities(), refused.Refusal.Capabilities
	isStillRefused := !slices.ContainsFunc(stored, func(s kernel.Capability) bool {
		return !slices.ContainsFunc(current, func(capability kernel.Capability) bool { return need.Refuses(s, capability) })
	})
	if isStillRefused || need.HaveDifferentTargets(stored, current) {
		return refused.Refusal
	}
	// What was already covered when the person was asked is not what they refused.
	open := slices.Clone(current)
	for i, n := range refused.Question.Needs {
		if !slices.Contains(refused.Question.Open, i) {
			open = slices.DeleteFunc(open, func(capability kernel.Capability) bool { return decision.IsSame(capability, n.Capability) })
		}
	}
	if len(open) == 0 {
		open = current
	}
	restated := *refused.Refusal
	restated.Capabilities = open[:min(len(open), kernel.MaxEntries)]
	return &restated
}

// applyOneOffRefusal declines the call if its latest question was refused once, or follows such a refusal,
// and has another digest only because the needs were encoded differently.
func (c *Call) applyOneOffRefusal(refused *record.RefusedCall) error {
	if refused.Question.Digest != c.Reading.Digest || slices.Equal(refused.QuestionDigest, c.digest[:]) {
		return nil
	}
	latest, err := c.Txn.Tx.LatestQuestion(refused.QuestionDigest)
	if err != nil || (c.Question != nil && c.Question.ID > latest.ID) {
		return err
	}
	if answer := &refused.Refusal.Answer; latest.ID == answer.QuestionID {
		c.Input.RefusedOnce = c.Input.RefusedOnce || c.Txn.Now.Before(answer.ExpiresAt)
		return nil
	}
	var followUp record.AskedNeeds
	if c.Txn.IsAnswerable(latest) {
		err = record.DecodeStored(latest.Body, &followUp)
	}
	c.Input.RefusedOnce = c.Input.RefusedOnce || followUp.Declined
	return err
}

func (c *Call) listPrograms() (programs []string) {
	for i := range c.Input.Needs {
		programs = append(programs, need.ListPrograms(c.Input.Needs[i].Need)...)
	}
	slices.Sort(programs)
	return slices.Compact(programs)
}

func hasCommonElement(a, b []string) bool {
	return slices.ContainsFunc(a, func(element string) bool { return slices.Contains(b, element) })
}
