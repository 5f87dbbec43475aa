package serving

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/precedent/precedent/bench/internal/process"
	"github.com/precedent/precedent/bench/internal/workload"
	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall"
)

const owner = "owner"

var person = gate.Person{Name: owner, Channel: "bench"}

// A node is `precedent serve` with its default settings, and the operator's gate on its store.
type node struct {
	*gate.Gate
	engine, address, token string
	server                 *process.Server
}

// startPrecedent uses SQLite if database is empty.
func startPrecedent(ctx context.Context, dir, program, engine, database string) (n *node, err error) {
	if dir, err = os.MkdirTemp(dir, "home"); err != nil {
		return nil, err
	}
	g, err := gate.Open(ctx, gate.Options{Home: dir, UserHome: dir, Database: database})
	if err != nil {
		return nil, err
	}
	n = &node{Gate: g.For(owner), engine: engine}
	if _, n.token, err = g.CreateToken(ctx, person, gate.TokenSpec{Role: gate.RoleHost, Name: "platform"}); err != nil {
		return nil, err
	}
	if n.address, err = process.FindFreeAddress(); err != nil {
		return nil, err
	}
	n.server, err = process.Serve(ctx, dir, "http://"+n.address+"/healthz", []string{"PRECEDENT_HOME=" + dir, "PRECEDENT_DB=" + database},
		program, "serve", "--listen", n.address)
	return n, err
}

func (n *node) stop() {
	n.server.Stop()
	_ = n.Close()
}

// newBenchServer counts what it logged by verifying the whole chain. A decision is that many events.
func (n *node) newBenchServer(ctx context.Context, load string, exchanges []exchange, eventsEach int) *benchServer {
	return &benchServer{"Precedent on " + n.engine + ", " + load, n.address, n.server, exchanges, false, func() (int, error) {
		chain, err := n.VerifyAudit(ctx, "")
		return int(chain.Events) / eventsEach, err
	}}
}

func (n *node) standingGrants(ctx context.Context, grants []workload.Grant, queries []workload.Query) (_ *benchServer, err error) {
	for _, g := range grants {
		spec := gate.GrantSpec{
			Agent: g.Agent, Capabilities: []kernel.Capability{g.Capability()}, Purposes: []string{g.Purpose}, For: gate.Day,
		}
		if _, err := n.Grant(ctx, person, spec); err != nil {
			return nil, err
		}
	}
	type ownersTurn struct {
		Owner string `json:"owner"`
		gate.Turn
	}
	exchanges := make([]exchange, len(queries))
	for i, q := range queries {
		turn := ownersTurn{owner, gate.Turn{Agent: q.Agent, Purpose: q.Purpose, Operations: []kernel.Operation{q.Operation()}}}
		if exchanges[i], err = newPostExchange(n.address, "/v1/turns", n.token, turn, fmt.Sprint(`"allowed":`, q.Allowed)); err != nil {
			return nil, err
		}
	}
	return n.newBenchServer(ctx, "standing grants", exchanges, 1), nil
}

// automaticDecisions has a person approve one lookup for each agent. The load is other lookups, which cite those answers.
func (n *node) automaticDecisions(ctx context.Context, calls int) (_ *benchServer, err error) {
	lookup := func(i int) toolcall.Call {
		return toolcall.Call{Agent: workload.AgentName(i), Purpose: "support", Tool: "get_order", Input: fmt.Appendf(nil, `{"order":%d}`, i)}
	}
	for i := range workload.Agents {
		asked, askErr := n.Check(ctx, lookup(i))
		if _, err := n.Approve(ctx, asked.Pending, person, gate.Choice{}); err != nil {
			return nil, errors.Join(askErr, err)
		}
	}
	type ownersCall struct {
		Owner string `json:"owner"`
		toolcall.Call
	}
	exchanges := make([]exchange, calls)
	for i := range exchanges {
		body := ownersCall{owner, lookup(workload.Agents + i)}
		exchanges[i], err = newPostExchange(n.address, "/v1/check", n.token, body, string(gate.AutoApproved))
		if err != nil {
			return nil, err
		}
	}
	return n.newBenchServer(ctx, "automatic decisions", exchanges, 2), nil
}
