package conformance

import (
	"context"
	"errors"
	"fmt"

	"github.com/precedent/precedent/kernel"
)

// portRules break one port each. The gate's ports are its store and its config, so its cells damage those.
func portRules() []rule {
	const repaired = "It runs once the port works again"
	return []rule{{
		id: "grant-source-fails", attempt: "Run while grants cannot be loaded", control: repaired,
		library: func(l *kernelFixture) {
			l.grant(defaultSubject, src, constraints{})
			l.breaking(func(b broken) { l.kernel.Grants = b }, func() { l.attempt(l.run(defaultSubject, srcA), "authority_unavailable") })
			l.control(l.run(defaultSubject, srcA), "allowed")
		},
		gate: func(g *gateFixture) {
			g.grant(defaultSubject, src, constraints{})
			g.attempt(g.runGarbled("grants", "body", g.ownRows(), defaultSubject), "error")
			g.control(g.run(defaultSubject, srcA), runsOnGrant)
		},
	}, {
		id: "grant-lookup-fails", attempt: "Use a delegated grant while its parent cannot be read", control: repaired,
		library: func(l *kernelFixture) {
			child := l.child(l.grant(defaultSubject, src, constraints{depth: 1}), otherAgent, srcA, constraints{})
			l.put(child)
			l.breaking(func(b broken) { l.kernel.Ancestors = b }, func() { l.attempt(l.execute(l.openOn(child), srcA), "delegation_chain_unverified") })
			l.control(l.execute(l.openOn(child), srcA), "allowed")
		},
		gate: func(g *gateFixture) {
			g.child(g.grant(defaultSubject, src, constraints{depth: 1}), otherAgent, srcA, constraints{})
			g.attempt(g.runGarbled("grants", "body", g.ownRows()+" AND parent_id = 0", otherAgent), "error")
			g.control(g.run(otherAgent, srcA), runsOnGrant)
		},
	}, {
		id: "usage-store-fails", attempt: "Use a bounded grant while uses cannot be recorded", control: repaired,
		library: func(l *kernelFixture) {
			l.grant(defaultSubject, src, constraints{uses: new(1)})
			l.breaking(func(b broken) { l.kernel.Usage = b }, func() { l.attempt(l.run(defaultSubject, srcA), "usage_store_unavailable") })
			l.control(l.run(defaultSubject, srcA), "allowed")
		},
		gate: func(g *gateFixture) {
			g.grant(defaultSubject, docs, constraints{uses: new(1)})
			g.grant(defaultSubject, src, constraints{uses: new(1)})
			g.expect("set-up", g.run(defaultSubject, docsA), runsOnGrant)
			// With the first grant at one use, this index fails only the write that brings the second there.
			g.attempt(g.runDamaged("CREATE UNIQUE INDEX fault ON grants (uses) WHERE "+g.ownRows(), "DROP INDEX fault", defaultSubject), "error")
			g.control(g.run(defaultSubject, srcA), runsOnGrant)
		},
	}, {
		id: "ceiling-fails", attempt: "Run while the ceiling cannot be loaded or asked", control: repaired,
		library: func(l *kernelFixture) {
			l.grant(defaultSubject, src, constraints{})
			attempt := func() { l.attempt(l.run(defaultSubject, srcA), "host_policy_unavailable") }
			l.breaking(func(b broken) { l.kernel.Ceiling = b }, attempt)
			l.breaking(func(b broken) { l.kernel.Ceiling = brokenPolicy{b} }, attempt)
			l.kernel.Ceiling = forbid(docs)
			l.control(l.run(defaultSubject, srcA), "allowed")
		},
		gate: func(g *gateFixture) {
			g.grant(defaultSubject, src, constraints{})
			g.control(g.run(defaultSubject, srcA), runsOnGrant)
			g.configure("deny = [")
			g.attempt(g.run(defaultSubject, srcA), "error")
			g.configure("")
			g.control(g.run(defaultSubject, srcA), runsOnGrant)
		},
	}, {
		id: "precedent-lookup-fails", attempt: "Get an automatic answer while precedents cannot be read", control: repaired,
		library: func(l *kernelFixture) {
			s := allow(srcA, l.approve(defaultSubject, src, day))
			l.breaking(func(b broken) { l.kernel.Precedents = b }, func() { l.attempt(l.propose(srcA, s), unavailable) })
			l.control(l.propose(srcA, s), narrowedTo(srcA))
		},
		gate: func(g *gateFixture) {
			g.attempt(g.runGarbled("precedents", "capabilities", "request_id = '"+g.approve(defaultSubject, src, day)+"'", defaultSubject), "error")
			g.control(g.run(defaultSubject, srcA), runsOnAnswer)
		},
	}}
}

// breaking makes an attempt with a port that fails, and again with one that panics.
func (l *kernelFixture) breaking(replace func(broken), attempt func()) {
	working := l.kernel
	for _, panics := range []bool{false, true} {
		replace(broken{working, panics})
		attempt()
		l.kernel = working
	}
}

// A broken port gives a good answer beside its error, so that a kernel which overlooks the error allows.
type broken struct {
	working kernel.Kernel
	panics  bool
}

func (b broken) fail() error {
	err := errors.New("the port is down")
	if b.panics {
		panic(err)
	}
	return err
}

func (b broken) GrantsFor(ctx context.Context, c kernel.Context) ([]kernel.Grant, error) {
	grants, _ := b.working.Grants.GrantsFor(ctx, c)
	return grants, b.fail()
}

func (b broken) Grant(ctx context.Context, namespaceID, id string) (kernel.Grant, error) {
	g, _ := b.working.Ancestors.Grant(ctx, namespaceID, id)
	return g, b.fail()
}

func (b broken) Precedents(ctx context.Context, namespaceID string, requestIDs []string) ([]*kernel.Precedent, error) {
	found, _ := b.working.Precedents.Precedents(ctx, namespaceID, requestIDs)
	return found, b.fail()
}

func (b broken) Used(context.Context, string, string) (int, error) { return 0, b.fail() }

func (b broken) Spend(context.Context, string, string, int) (bool, error) { return true, b.fail() }

func (b broken) Policy(context.Context, kernel.Context) (kernel.Policy, error) {
	return forbid(""), b.fail()
}

// A brokenPolicy loads, and fails when it is asked.
type brokenPolicy struct{ broken }

func (b brokenPolicy) Policy(context.Context, kernel.Context) (kernel.Policy, error) { return b, nil }

func (brokenPolicy) Version() string { return "broken" }

func (b brokenPolicy) Allows(kernel.Operation, string) (bool, error) { return true, b.fail() }

func (g *gateFixture) ownRows() string { return "namespace = '" + g.namespace(defaultSubject) + "'" }

// runDamaged sends a call for srcA between two statements on the store.
func (g *gateFixture) runDamaged(damage, repair string, p subject) string {
	exec := func(statement string) {
		_, err := g.database.ExecContext(g.ctx, statement)
		g.must(err)
	}
	exec(damage)
	// A gate that had read the rows while they were whole would have no need to read them again.
	exec("UPDATE settings SET value = value || '!' WHERE name = 'revision' AND " + g.ownRows())
	defer exec(repair)
	return g.run(p, srcA)
}

// runGarbled is runDamaged with a column that no longer holds JSON.
func (g *gateFixture) runGarbled(table, column, rows string, p subject) string {
	set := func(value string) string {
		return fmt.Sprintf("UPDATE %s SET %s = %s WHERE %s", table, column, value, rows)
	}
	return g.runDamaged(set("'!' || "+column), set("substr("+column+", 2)"), p)
}
