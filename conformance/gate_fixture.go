package conformance

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/match"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

// A gateClient is a token's way into the gate: the gate itself, or the client of its server.
type gateClient interface {
	Decide(context.Context, toolcall.Reading) (gate.Verdict, error)
	ExplainReading(context.Context, toolcall.Reading) (gate.Explanation, error)
	Approve(context.Context, string, gate.Person, gate.Choice) (gate.Answered, error)
	Deny(context.Context, string, gate.Person, gate.Choice) (gate.Answered, error)
	Propose(ctx context.Context, question, matcher string, p gate.Proposal) (kernel.Admission, error)
	Grant(context.Context, gate.Person, gate.GrantSpec) (gate.Grant, error)
	Forget(context.Context, gate.Person, gate.Forgetting) (gate.Revoked, error)
	Events(context.Context, gate.EventFilter) ([]gate.Event, error)
	SetMode(context.Context, string, gate.Mode, gate.Person) error
	CreateToken(context.Context, gate.Person, gate.TokenSpec) (gate.Token, string, error)
}

// A gateFixture is the world of one row on a gate. Everyone in it acts through a token of their own role.
type gateFixture struct {
	*testCase
	*gateEnvironment
	row     string
	clients map[principal]gateClient
	// questions maps the id of an approved request to its question.
	questions map[string]string
	last      kernel.Admission
	probing   bool
}

type principal struct {
	namespace   string
	role        gate.Role
	name, owner string
}

// operator signs what no token does. With a token, the gate takes the name from that.
var operator = gate.Person{Name: "operator", Channel: "conformance"}

func (g *gateFixture) namespace(p subject) string { return g.row + "." + p.namespace }

func (g *gateFixture) getClient(h principal) gateClient {
	if g.clients[h] == nil {
		_, secret, err := g.gate.In(h.namespace).CreateToken(g.ctx, operator, gate.TokenSpec{Role: h.role, Name: h.name, Owner: h.owner})
		g.must(err)
		g.clients[h], err = g.enter(secret)
		g.must(err)
	}
	return g.clients[h]
}

func (g *gateFixture) agent(p subject) gateClient {
	return g.getClient(principal{g.namespace(p), gate.RoleAgent, p.agent, p.owner})
}

func (g *gateFixture) person(p subject) gateClient {
	return g.getClient(principal{g.namespace(p), gate.RoleHuman, p.owner, ""})
}

func (g *gateFixture) admin() gateClient {
	return g.getClient(principal{g.namespace(defaultSubject), gate.RoleAdmin, "admin", ""})
}

func (*gateFixture) either(_, inGate string) string { return inGate }

func (g *gateFixture) advanceClock(d time.Duration) { g.elapsed.Add(int64(d)) }

func (g *gateFixture) configure(text string) {
	path := filepath.Join(g.home, gate.ConfigFile)
	g.must(os.WriteFile(path, []byte(text+"\n"), 0o600))
	// An old modification time skips the debounce of a config that removes a rule.
	g.must(os.Chtimes(path, time.Time{}, time.Now().Add(-time.Minute)))
}

// folderWidth is the one width above each need: its top directory.
const folderWidth = "folder"

func callOf(p subject, literal string) toolcall.Reading {
	c := capabilities(literal)[0]
	directory := need.Width{Name: folderWidth, Capability: need.Under(c.Actions, c.Resource.Namespace, c.Resource.Path[0])}
	return toolcall.Reading{
		Agent: p.agent, Purpose: p.purpose, Checkout: "/app", Tool: "tool", Summary: literal, Digest: literal,
		Needs: []need.Need{{Capability: c, Wider: []need.Width{directory}}},
	}
}

// kindOf puts an error into the same words on both sides of HTTP.
func kindOf(err error) string {
	for _, kind := range []error{gate.ErrInvalid, gate.ErrNotFound, gate.ErrForbidden, gate.ErrConflict, gate.ErrUnauthenticated} {
		if errors.Is(err, kind) {
			return kind.Error()
		}
	}
	if err != nil {
		return "error"
	}
	return "done"
}

func verdictOf(v gate.Verdict, err error) string {
	switch {
	case v.Allowed:
		return "runs: " + string(v.Reason)
	case err != nil:
		return kindOf(err)
	case v.Pending != "":
		return "asks: " + string(v.Reason)
	}
	return "refused: " + string(v.Reason)
}

// What most calls meet with.
const (
	asks         = "asks: no_precedent"
	runsOnGrant  = "runs: standing_grant"
	runsOnAnswer = "runs: auto_approved"
	runsOnce     = "runs: approved"
)

func (g *gateFixture) run(p subject, operation string) string {
	return verdictOf(g.agent(p).Decide(g.ctx, callOf(p, operation)))
}

// ask returns the question of a call that must go to a person.
func (g *gateFixture) ask(p subject, literal string) string {
	v, err := g.agent(p).Decide(g.ctx, callOf(p, literal))
	g.must(err)
	g.expect("set-up", verdictOf(v, nil), "asks: "+string(v.Reason))
	return v.Pending
}

func (g *gateFixture) requestID(p subject, width string) string {
	p.namespace = g.namespace(p)
	return p.context(g.now()).Request(capabilities(width)...).ID
}

// answer asks, approves and runs a call, and returns its question.
func (g *gateFixture) answer(p subject, literal string, choice gate.Choice) string {
	question := g.ask(p, literal)
	_, err := g.person(p).Approve(g.ctx, question, operator, choice)
	g.must(err)
	g.expect("set-up", g.run(p, literal), runsOnce)
	return question
}

func (g *gateFixture) approve(p subject, width string, lasts time.Duration) string {
	id := g.requestID(p, width)
	g.questions[id] = g.answer(p, width, gate.Choice{For: gate.Duration(lasts)})
	return id
}

func (g *gateFixture) refuse(width string) string {
	_, err := g.person(defaultSubject).Deny(g.ctx, g.ask(defaultSubject, width), operator, gate.Choice{})
	g.must(err)
	return g.requestID(defaultSubject, width)
}

func (g *gateFixture) forget(requestID string) { g.revoke(g.questions[requestID]) }

// matcher returns the door of the only matcher that is on, so that calls wait for its proposals.
func (g *gateFixture) matcher() gateClient {
	if !g.probing {
		g.probing = true
		g.must(g.admin().SetMode(g.ctx, match.Exact{}.Name(), gate.Off, operator))
		g.must(g.admin().SetMode(g.ctx, match.Within{}.Name(), gate.Off, operator))
		g.must(g.admin().SetMode(g.ctx, matcherName, gate.On, operator))
	}
	return g.getClient(principal{g.namespace(defaultSubject), gate.RoleMatcher, matcherName, ""})
}

// submit sends a proposal, and leaves the call waiting.
func (g *gateFixture) submit(asked string, s match.Suggestion) string {
	matcher := g.matcher()
	var err error
	if g.last, err = matcher.Propose(g.ctx, g.ask(defaultSubject, asked), matcherName, gate.Proposal{Need: 1, Suggestion: s}); err != nil {
		return kindOf(err)
	}
	return describe(g.last)
}

// propose also sends the call again, which must then do as the admission says.
func (g *gateFixture) propose(asked string, s match.Suggestion) string {
	admission := g.submit(asked, s)
	v, err := g.agent(defaultSubject).Decide(g.ctx, callOf(defaultSubject, asked))
	g.must(err)
	if d := g.last.Decision; v.Allowed != (d != nil && d.Allowed) || (v.Pending == "") != g.last.Admitted {
		return admission + ", but the call " + verdictOf(v, nil)
	}
	return admission
}

func (g *gateFixture) admitted() *kernel.AutoDecision { return g.last.Decision }

func (g *gateFixture) delegate(parentID string, p subject, width string, t constraints) (string, error) {
	issued, err := g.person(p).Grant(g.ctx, operator, gate.GrantSpec{
		Agent: p.agent, Capabilities: capabilities(width), Purposes: []string{p.purpose},
		For: gate.Duration(t.lasts), Uses: t.uses, Depth: t.depth, Parent: parentID,
	})
	return issued.ID, err
}

func (g *gateFixture) child(parentID string, p subject, width string, t constraints) string {
	id, err := g.delegate(parentID, p, width, t)
	g.must(err)
	return id
}

func (g *gateFixture) grant(p subject, width string, t constraints) string {
	return g.child("", p, width, t)
}

func (g *gateFixture) revoke(id string) {
	_, err := g.person(defaultSubject).Forget(g.ctx, operator, gate.Forgetting{ID: id})
	g.must(err)
}

func (g *gateFixture) events(types ...gate.EventType) []gate.Event {
	events, err := g.admin().Events(g.ctx, gate.EventFilter{Types: types})
	g.must(err)
	return events
}
