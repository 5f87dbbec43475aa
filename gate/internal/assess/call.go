// Package assess connects the pure decision to the store. It loads the input of a call's decision,
// records the result, and stores people's answers. It decides nothing itself.
package assess

import (
	"crypto/sha256"
	"slices"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/ceiling"
	"github.com/precedent/precedent/internal/config"
	"github.com/precedent/precedent/internal/normalize"
	"github.com/precedent/precedent/internal/store"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

// A Call is one tool call inside a transaction.
type Call struct {
	Txn     *txn.Txn
	Reading *toolcall.Reading
	Origin  api.Origin

	// Input is filled by [NewCall] and [Call.LoadHistory]. Result is its evaluation.
	Input  decision.Input
	Result decision.Result

	// Question is the latest question about this exact call, or nil.
	Question *store.Question
	// Asked are the needs that a stored question asked about, if the call came from [FromQuestion].
	Asked []*decision.Need
	// Standing are the rows of Input.Grants.
	Standing []*record.StandingGrant
	// joined is set by [Call.Record] if the call's question was already open.
	joined bool

	// digest identifies the call among questions.
	digest [sha256.Size]byte
	// askedNeeds is what Question asks, while it can be answered.
	askedNeeds record.AskedNeeds
	// storedProposals is what Question keeps of Input.Proposals.
	storedProposals []decision.Proposal
	// ceiling is the current one. ceilings caches those that answers stored, by their JSON.
	ceiling  *ceiling.Ceiling
	ceilings map[string]*ceiling.Ceiling
}

// NewCall applies the ceiling to each need of a reading. It reads nothing from the store.
func NewCall(t *txn.Txn, owner string, r *toolcall.Reading) *Call {
	c := &Call{Txn: t, Reading: r, Origin: api.OriginAgent, ceiling: resolveOnDisk(t.Rules.Ceiling, r)}
	c.Input = decision.Input{
		Context: kernel.Context{
			NamespaceID: t.Scope.Namespace, Actor: kernel.Agent(r.Agent), Authority: kernel.Human(owner), Owner: kernel.Human(owner),
			Purpose: r.Purpose, TraceID: r.Digest, Now: t.Now,
		},
		Needs:          make([]decision.Need, len(r.Needs)),
		CeilingVersion: t.Rules.CeilingJSON,
		Matchers:       config.BuiltInMatchers,
		Lookup:         lookup{c},
	}
	// The needs are part of the digest, so a call whose links or globs now lead elsewhere is another call.
	identity := normalize.AppendQuoted(make([]byte, 0, 512), t.Scope.Namespace, owner, r.Agent, r.Purpose, r.Cwd, r.Digest)
	for i, n := range r.Needs {
		level, rule := c.ceiling.EvaluateNeed(n, r)
		request := c.Input.Context.Request(n.Capability)
		effects := []kernel.Capability{n.Capability}
		for _, reached := range n.IndirectNeeds {
			effects = append(effects, reached.Capability)
			identity = normalize.AppendQuoted(identity, need.Format(reached.Capability))
		}
		identity = append(identity, request.ID...)
		c.Input.Needs[i] = decision.Need{Need: n, Number: i + 1, Request: request, Effects: effects, Level: toLevel(level), Rule: rule}
	}
	c.digest = sha256.Sum256(identity)
	return c
}

func toLevel(level ceiling.Level) decision.Level {
	switch level {
	case ceiling.Open:
		return decision.Unrestricted
	case ceiling.Ask:
		return decision.Ask
	}
	return decision.Deny
}

// resolveOnDisk lets the ceiling follow symbolic links, unless the reading came from another machine.
func resolveOnDisk(c *ceiling.Ceiling, r *toolcall.Reading) *ceiling.Ceiling {
	if r.Elsewhere {
		return c
	}
	return c.ResolveOnDisk(r)
}

// Load returns a new call with the complete input of its decision.
func Load(t *txn.Txn, r toolcall.Reading) (*Call, error) {
	owner, err := t.GetOwner()
	if err != nil {
		return nil, err
	}
	if len(r.Needs) == 0 {
		if r.Needs, err = findImplicitNeeds(t, owner, r); err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(r.Needs, needsKeying) {
		if r.Needs, err = applyDigestKeyToNeeds(t, r.Needs); err != nil {
			return nil, err
		}
	}
	c := NewCall(t, owner, &r)
	return c, c.loadIfRequired()
}

// findImplicitNeeds makes calling the tool the need of a call that has none, if a ceiling rule names the
// tool, or if a person refused the tool or this call when it still had needs.
func findImplicitNeeds(t *txn.Txn, owner string, r toolcall.Reading) ([]need.Need, error) {
	r.Needs = []need.Need{{Capability: need.Exactly(need.Call, need.Tool, need.Segment(r.Tool))}}
	if level, _ := t.Rules.Ceiling.EvaluateTool(r.Tool); level != ceiling.Open {
		return r.Needs, nil
	}
	probe := NewCall(t, owner, &r)
	cache, err := probe.getCache()
	if err != nil {
		return nil, err
	}
	if err := probe.LoadPrecedents(cache); err != nil {
		return nil, err
	}
	isActive := func(p *decision.Precedent) bool { return p.IsCitable(t.Now) }
	if probe.Input.RefusedOnce || slices.ContainsFunc(probe.Input.Refusals, isActive) {
		return r.Needs, nil
	}
	return []need.Need{}, nil
}

func (c *Call) loadIfRequired() error {
	if !c.Input.DependsOnHistory() {
		return nil
	}
	return c.LoadHistory()
}

// Evaluate sets Result from Input.
func (c *Call) Evaluate() (err error) {
	c.Result, err = decision.Evaluate(c.Txn.Ctx, &c.Input)
	return err
}

// LoadAndEvaluate completes the input of a call from [NewCall], and evaluates it.
func (c *Call) LoadAndEvaluate() error {
	if err := c.loadIfRequired(); err != nil {
		return err
	}
	return c.Evaluate()
}
