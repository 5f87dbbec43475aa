// Package peers models the workload in Precedent's kernel and in other engines, each at its best.
package peers

import (
	"context"
	"time"

	"github.com/precedent/precedent/bench/internal/workload"
	"github.com/precedent/precedent/kernel"
)

// A Check answers a query. It starts from the query's strings, so building the engine's request is part of it.
type Check func(q *workload.Query) (allowed bool, err error)

// A Model loads grants into an engine.
type Model func(ctx context.Context, grants []workload.Grant) (Check, error)

var (
	now    = time.Now()
	expiry = now.Add(24 * time.Hour)
	owner  = kernel.Human("owner")
)

// OpenTurn checks against turns that are already open, one for each agent and purpose.
func OpenTurn(ctx context.Context, grants []workload.Grant) (Check, error) {
	k, turns := kernel.Kernel{Grants: indexGrants(grants)}, map[actor]*kernel.Turn{}
	return func(q *workload.Query) (bool, error) {
		turn := turns[actor{q.Agent, q.Purpose}]
		if turn == nil {
			turn = k.Open(ctx, kernelContext(q))
			turns[actor{q.Agent, q.Purpose}] = turn
		}
		return turn.Execute(ctx, q.Operation(), now).Allowed, nil
	}, nil
}

// NewTurn opens a turn for every check, which validates, copies and indexes the agent's grants for that purpose.
func NewTurn(ctx context.Context, grants []workload.Grant) (Check, error) {
	k := kernel.Kernel{Grants: indexGrants(grants)}
	return func(q *workload.Query) (bool, error) {
		turn := k.Open(ctx, kernelContext(q))
		return turn.Execute(ctx, q.Operation(), now).Allowed, turn.Err()
	}, nil
}

func kernelContext(q *workload.Query) kernel.Context {
	return kernel.Context{NamespaceID: "bench", Actor: kernel.Agent(q.Agent), Authority: owner, Owner: owner, Purpose: q.Purpose, TraceID: "trace", Now: now}
}

type actor struct{ agent, purpose string }

type grantIndex map[actor][]kernel.Grant

func (index grantIndex) GrantsFor(_ context.Context, c kernel.Context) ([]kernel.Grant, error) {
	return index[actor{c.Actor.ID, c.Purpose}], nil
}

func indexGrants(grants []workload.Grant) grantIndex {
	index := grantIndex{}
	for _, g := range grants {
		index[actor{g.Agent, g.Purpose}] = append(index[actor{g.Agent, g.Purpose}], kernelGrant(g))
	}
	return index
}

func kernelGrant(g workload.Grant) kernel.Grant {
	return kernel.Grant{
		ID: g.Directory(), NamespaceID: "bench", Subject: kernel.Agent(g.Agent), Issuer: owner, IssuedAt: now,
		Capabilities: []kernel.Capability{g.Capability()}, Constraints: kernel.Constraints{Purposes: []string{g.Purpose}, ExpiresAt: &expiry},
	}
}

// Admission returns a function that has the kernel admit a read of one file, citing approvals of three directories above it.
func Admission(ctx context.Context) func() (admitted bool) {
	q := workload.Query{Agent: workload.AgentName(0), Purpose: "project", Action: "read", Path: []string{"team", "folder", "shared", "item"}}
	c, wanted := kernelContext(&q), q.Operation().Capability()
	proposal := kernel.Proposal{
		Request: c.Request(wanted), Marker: kernel.Marker{Matcher: "bench"},
		Proposed: kernel.Proposed{Allowed: true, Capabilities: []kernel.Capability{wanted}},
	}
	memory := &kernel.Memory{}
	for depth := 1; depth <= 3; depth++ {
		grant := kernelGrant(workload.Grant{Agent: q.Agent, Purpose: q.Purpose, Prefix: q.Path[:depth], Actions: []string{"read", "write"}})
		request := c.Request(grant.Capabilities...)
		memory.Decisions = append(memory.Decisions, kernel.Precedent{
			Request: request, Outcome: kernel.Approved, DecidedBy: owner, DecidedAt: now, Grant: &grant,
		})
		proposal.CitedRequestIDs = append(proposal.CitedRequestIDs, request.ID)
	}
	k := memory.Kernel()
	return func() bool { return k.Admit(ctx, proposal, now).Admitted }
}
