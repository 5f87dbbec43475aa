package conformance

import (
	"context"
	"fmt"
	"time"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/match"
	"github.com/precedent/precedent/toolcall/need"
)

// A kernelFixture is the world of the bare kernel, over a host's ports.
type kernelFixture struct {
	*testCase
	host   Host
	kernel kernel.Kernel
	now    time.Time
	last   kernel.Admission
	// grants and precedents hold what was put, by id.
	grants     map[string]kernel.Grant
	precedents map[string]kernel.Precedent
}

func libraryColumn(ctx context.Context, newHost func() (Host, error), all []rule) (cells []Cell) {
	for _, r := range all {
		if r.notInLibrary != "" {
			cells = append(cells, Cell{Column: Library, Status: NotApplicable, Reason: r.notInLibrary})
			continue
		}
		cells = append(cells, try(ctx, Library, func(t *testCase) {
			host, err := newHost()
			t.must(err)
			l := &kernelFixture{testCase: t, host: host, kernel: host.Kernel(), now: epoch(), grants: map[string]kernel.Grant{}, precedents: map[string]kernel.Precedent{}}
			l.kernel.Ceiling = nil
			if r.library != nil {
				r.library(l)
			} else if r.everywhere != nil {
				r.everywhere(l)
			}
		}))
	}
	return cells
}

func (*kernelFixture) either(inLibrary, _ string) string { return inLibrary }

func (l *kernelFixture) advanceClock(d time.Duration) { l.now = l.now.Add(d) }

func (l *kernelFixture) request(p subject, width string) kernel.Request {
	return p.context(l.now).Request(capabilities(width)...)
}

func (l *kernelFixture) file(p kernel.Precedent) string {
	l.must(l.host.PutPrecedent(l.ctx, p))
	l.precedents[p.Request.ID] = p
	return p.Request.ID
}

func (l *kernelFixture) approval(p subject, width string, lasts time.Duration) kernel.Precedent {
	g := l.newGrant(p, width, constraints{lasts: lasts, uses: new(1)})
	return kernel.Precedent{Request: l.request(p, width), Outcome: kernel.Approved, DecidedBy: g.Issuer, DecidedAt: l.now, Grant: &g}
}

func (l *kernelFixture) approve(p subject, width string, lasts time.Duration) string {
	return l.file(l.approval(p, width, lasts))
}

func (l *kernelFixture) refuse(width string) string {
	r := l.request(defaultSubject, width)
	return l.file(kernel.Precedent{Request: r, Outcome: kernel.Refused, DecidedBy: r.Owner, DecidedAt: l.now})
}

func (l *kernelFixture) forget(requestID string) {
	p := l.precedents[requestID]
	p.Grant = new(*p.Grant)
	p.Grant.RevokedAt = new(l.now)
	l.file(p)
}

func (l *kernelFixture) proposal(asked string, s match.Suggestion) kernel.Proposal {
	return kernel.Proposal{Request: l.request(defaultSubject, asked), CitedRequestIDs: s.CitedRequestIDs, Proposed: s.Proposed, Marker: kernel.Marker{Matcher: matcherName}}
}

func (l *kernelFixture) admit(p kernel.Proposal) string {
	l.last = l.kernel.Admit(l.ctx, p, l.now)
	return describe(l.last)
}

func (l *kernelFixture) propose(asked string, s match.Suggestion) string {
	return l.admit(l.proposal(asked, s))
}

// proposeAsExact gives the request the id of the precedent that it cites.
func (l *kernelFixture) proposeAsExact(asked string, s match.Suggestion) string {
	p := l.proposal(asked, s)
	p.Request.ID = s.CitedRequestIDs[0]
	return l.admit(p)
}

func (l *kernelFixture) admitted() *kernel.AutoDecision { return l.last.Decision }

func (l *kernelFixture) newGrant(p subject, width string, t constraints) kernel.Grant {
	g := kernel.Grant{
		ID: fmt.Sprint("grant-", len(l.grants)+1), NamespaceID: p.namespace, Subject: kernel.Agent(p.agent), Issuer: kernel.Human(p.owner),
		Capabilities: capabilities(width), IssuedAt: l.now,
		Constraints: kernel.Constraints{Purposes: []string{p.purpose}, MaxUses: t.uses, DelegationDepth: &t.depth},
	}
	if t.lasts != 0 {
		g.Constraints.ExpiresAt = new(l.now.Add(t.lasts))
	}
	l.grants[g.ID] = g
	return g
}

func (l *kernelFixture) put(g kernel.Grant) string {
	l.must(l.host.PutGrant(l.ctx, g))
	l.grants[g.ID] = g
	return g.ID
}

func (l *kernelFixture) grant(p subject, width string, t constraints) string {
	return l.put(l.newGrant(p, width, t))
}

func (l *kernelFixture) revoke(grantID string) {
	g := l.grants[grantID]
	g.RevokedAt = new(l.now)
	l.put(g)
}

// child returns a grant that names a parent, whether or not it lies inside it.
func (l *kernelFixture) child(parentID string, p subject, width string, t constraints) kernel.Grant {
	g := l.newGrant(p, width, t)
	g.Issuer = l.grants[parentID].Subject
	g.ParentGrantID = parentID
	return g
}

func (l *kernelFixture) open(p subject) *kernel.Turn { return l.kernel.Open(l.ctx, p.context(l.now)) }

// openOn opens a turn for a delegated grant's subject, on the authority of its issuer.
func (l *kernelFixture) openOn(g kernel.Grant) *kernel.Turn {
	c := defaultSubject.context(l.now)
	c.Actor = g.Subject
	c.Authority = g.Issuer
	return l.kernel.Open(l.ctx, c)
}

func operationOf(literal string) kernel.Operation {
	return need.Need{Capability: capabilities(literal)[0]}.Operation()
}

func (l *kernelFixture) execute(turn *kernel.Turn, operation string) string {
	return reasonOf(turn.Execute(l.ctx, operationOf(operation), l.now))
}

func (l *kernelFixture) run(p subject, operation string) string {
	return l.execute(l.open(p), operation)
}

func reasonOf(d kernel.Decision) string {
	if d.Allowed != (d.ReasonCode == kernel.Allowed) {
		return fmt.Sprintf("%s, with allowed %t", d.ReasonCode, d.Allowed)
	}
	return string(d.ReasonCode)
}

// forbid is a ceiling that holds one capability down.
type forbid string

func (f forbid) Policy(context.Context, kernel.Context) (kernel.Policy, error) { return f, nil }

func (f forbid) Version() string { return string(f) }

func (f forbid) Allows(op kernel.Operation, _ string) (bool, error) {
	return !op.Capability().OverlapsAny(capabilities(string(f)), kernel.Human(defaultSubject.owner)), nil
}
