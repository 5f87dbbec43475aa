package decision

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// hasOneTimeApproval reports whether a person approved this exact call after every refusal
// that overlaps it, and the call has not yet run on that approval.
func (e *evaluation) hasOneTimeApproval() bool {
	a := e.in.Answer
	if a == nil || a.Outcome != kernel.Approved || a.Kind == api.Part || a.Forgotten {
		return false
	}
	return e.now.Before(a.OneTimeGrantExpiresAt) && a.ID > e.newestOverlappingRefusalID
}

// issueOneTimeGrants gives each need a one-use grant from the person's approval of this exact call.
func (e *evaluation) issueOneTimeGrants() {
	c, answer := &e.in.Context, e.in.Answer
	for _, n := range e.result.Needs {
		n.Grant = &kernel.Grant{
			ID:          rowid.Answer.Format(answer.ID) + "." + strconv.Itoa(n.Number),
			NamespaceID: c.NamespaceID, Subject: c.Actor, Issuer: c.Owner, IssuedAt: e.now,
			Capabilities: n.Request.Capabilities,
			Constraints: kernel.Constraints{
				Purposes: []string{c.Purpose}, ExpiresAt: new(answer.OneTimeGrantExpiresAt), MaxUses: new(1),
			},
		}
	}
}

// applyStandingGrants is the first kernel turn. It sets Grant on each need that a standing grant covers.
func (e *evaluation) applyStandingGrants() error {
	if len(e.in.Grants) == 0 {
		return nil
	}
	t := openTurns(e.ctx, e.in, nil)
	for _, n := range e.result.Needs {
		// Even an overridden refusal blocks a grant: the call must cite the overriding approval, and so end with it.
		isPermitted := n.Level == Unrestricted && n.NewestRefusalID() == 0 && !e.in.RefusedOnce && !e.in.Paused
		grant, err := t.execute(e.ctx, n, func(kernel.Operation, string) (bool, error) { return isPermitted, nil })
		if err != nil {
			return err
		}
		n.Grant = grant
		n.IsStanding = grant != nil
	}
	e.result.GrantUses = t.memory.Spent
	return nil
}

// verifyGrants is the second kernel turn. The kernel checks each need against the one grant that was
// found or issued for it, and the need's Level must be at least minLevel. A failure is a bug, and denies.
func (e *evaluation) verifyGrants(minLevel Level) error {
	var issued []kernel.Grant
	for _, n := range e.result.Needs {
		if !n.IsStanding {
			issued = append(issued, *n.Grant)
		}
	}
	t := openTurns(e.ctx, e.in, issued)
	for _, n := range e.result.Needs {
		grant, err := t.execute(e.ctx, n, func(_ kernel.Operation, grantID string) (bool, error) {
			return grantID == n.Grant.ID && n.Level >= minLevel, nil
		})
		if err != nil {
			return err
		}
		if grant == nil {
			return fmt.Errorf("internal error: the kernel refused the covered need %s", need.Format(n.Capability))
		}
	}
	e.result.GrantUses = t.memory.Spent
	return nil
}

// Reach returns what the standing grants of in give the agent now, where isPermitted agrees.
func Reach(ctx context.Context, in *Input, isPermitted func(kernel.Operation) (bool, error)) ([]kernel.Held, error) {
	t := openTurns(ctx, in, nil)
	t.ceiling = func(op kernel.Operation, _ string) (bool, error) { return isPermitted(op) }
	var reach []kernel.Held
	for _, turn := range t.byIssuer {
		held, err := turn.Reach(ctx, in.Context.Now)
		if err != nil {
			return nil, err
		}
		reach = append(reach, held...)
	}
	return reach, nil
}

// A ceilingFunc reports whether a grant that matches an operation may be used for it.
type ceilingFunc func(op kernel.Operation, grantID string) (bool, error)

// turns implements the kernel's ports for one call. Uses are spent in memory, and the caller stores them only if the call runs.
type turns struct {
	in     *Input
	memory kernel.Memory
	// byIssuer has one turn for each issuer: the owner first, then each agent that has delegated.
	byIssuer []*kernel.Turn
	ceiling  ceilingFunc
}

func openTurns(ctx context.Context, in *Input, issued []kernel.Grant) *turns {
	t := &turns{in: in}
	t.memory.Grants = slices.Concat(in.Grants, issued)
	t.memory.Spent = map[string]int{}
	maps.Copy(t.memory.Spent, in.GrantUses)

	issuers := []kernel.Address{in.Context.Owner}
	for i := range t.memory.Grants {
		if issuer := t.memory.Grants[i].Issuer; !slices.Contains(issuers, issuer) {
			issuers = append(issuers, issuer)
		}
	}
	k := kernel.Kernel{Grants: &t.memory, Usage: &t.memory, Ancestors: t, Ceiling: t}
	for _, issuer := range issuers {
		c := in.Context
		c.Authority = issuer
		t.byIssuer = append(t.byIssuer, k.Open(ctx, c))
	}
	return t
}

// execute returns the grant that allows n, or nil.
func (t *turns) execute(ctx context.Context, n *NeedResult, ceiling ceilingFunc) (*kernel.Grant, error) {
	t.ceiling = ceiling
	requested := n.Request.Capabilities[0]
	op := kernel.Operation{Resource: requested.Resource, Action: n.Action(), Scope: requested.Scope}
	for _, turn := range t.byIssuer {
		d := turn.Execute(ctx, op, t.in.Context.Now)
		switch {
		case d.Allowed:
			index := slices.IndexFunc(t.memory.Grants, func(g kernel.Grant) bool { return g.ID == d.MatchedGrantID })
			return &t.memory.Grants[index], nil
		case turn.Err() != nil:
			return nil, turn.Err()
		case d.ReasonCode.Failure():
			return nil, d.ReasonCode
		}
	}
	return nil, nil
}

func (t *turns) Grant(_ context.Context, _, id string) (kernel.Grant, error) {
	return t.in.Lookup.FindGrant(id)
}

func (t *turns) Policy(context.Context, kernel.Context) (kernel.Policy, error) { return t, nil }

func (t *turns) Version() string { return t.in.CeilingVersion }

func (t *turns) Allows(op kernel.Operation, grantID string) (bool, error) {
	return t.ceiling(op, grantID)
}
