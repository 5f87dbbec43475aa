package cluster

import (
	"bufio"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/precedent/precedent/client"
	"github.com/precedent/precedent/gate"
	_ "github.com/precedent/precedent/internal/cli" // So that a change to the binary is not answered from the test cache.
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/test/bintest"
	"github.com/precedent/precedent/test/pgtest"
	"github.com/precedent/precedent/toolcall"
)

// maxCalls bounds a loop that should be ended by something else.
const maxCalls = 100_000

var (
	person = gate.Person{Name: "owner", Channel: "test"}
	report = kernel.Operation{Resource: kernel.Resource{Namespace: "docs", Path: []string{"report"}}, Action: "read"}
)

func TestMain(m *testing.M) { bintest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s = %v, want %v", what, got, want)
	}
}

type cluster struct {
	t        *testing.T
	postgres *pgtest.Server
	// operator sets the store up and inspects it, past the nodes.
	operator   *gate.Gate
	nodes      [2]*node
	agentToken string
}

// A node is one server process, and its clients.
type node struct {
	t                   *testing.T
	agent, human, admin *client.Client
}

// newCluster verifies the audit chain when the test ends.
func newCluster(t *testing.T) *cluster {
	c := &cluster{t: t, postgres: pgtest.New(t)}
	database := c.postgres.URL(t)
	// The store must ask for durable commits itself.
	pgtest.Exec(t, database, "ALTER DATABASE postgres SET synchronous_commit = off")
	g, err := gate.Open(t.Context(), gate.Options{Home: t.TempDir(), UserHome: t.TempDir(), Database: database})
	must(t, err)
	c.operator = g.For(person.Name)
	t.Cleanup(func() {
		defer g.Close()
		_, err := g.VerifyAudit(context.WithoutCancel(t.Context()), "")
		must(t, err)
	})
	token := func(spec gate.TokenSpec) (id, secret string) {
		made, secret, err := g.CreateToken(t.Context(), person, spec)
		must(t, err)
		return made.ID, secret
	}
	var agent string
	c.agentToken, agent = token(gate.TokenSpec{Role: gate.RoleAgent, Name: "support", Owner: person.Name})
	_, human := token(gate.TokenSpec{Role: gate.RoleHuman, Name: person.Name})
	_, admin := token(gate.TokenSpec{Role: gate.RoleAdmin, Name: "admin"})
	for i := range c.nodes {
		address := serve(t, database)
		connect := func(secret string) *client.Client {
			connected, err := client.New(address, secret, client.Options{Timeout: time.Minute})
			must(t, err)
			return connected
		}
		c.nodes[i] = &node{t, connect(agent), connect(human), connect(admin)}
	}
	return c
}

// serve starts a process that is killed when the test ends, and returns its URL.
func serve(t *testing.T, database string) string {
	binary, err := bintest.Precedent()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), binary, "serve", "--listen", "127.0.0.1:0")
	cmd.Env, cmd.Stderr = []string{"HOME=" + t.TempDir(), "PRECEDENT_HOME=" + t.TempDir(), "PRECEDENT_DB=" + database}, t.Output()
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	line, err := bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	return strings.TrimPrefix(line, "listening on ")
}

// race releases n goroutines at once, half on each node, and waits for them.
func (c *cluster) race(n int, run func(int, *node)) {
	var racers sync.WaitGroup
	start := make(chan struct{})
	for i := range n {
		racers.Go(func() {
			<-start
			run(i, c.nodes[i%2])
		})
	}
	close(start)
	racers.Wait()
}

// grant covers [node.turn].
func (c *cluster) grant(uses *int) string {
	g, err := c.operator.Grant(c.t.Context(), person, gate.GrantSpec{Agent: "support", Capabilities: []kernel.Capability{report.Capability()}, Uses: uses})
	must(c.t, err)
	return g.ID
}

func (c *cluster) ask(order int) string {
	v, err := c.nodes[0].lookUp(order)
	must(c.t, err)
	equal(c.t, "asked", v.Pending != "", true)
	return v.Pending
}

func (c *cluster) events(kind gate.EventType) []gate.Event {
	events, err := c.operator.Events(c.t.Context(), gate.EventFilter{Types: []gate.EventType{kind}})
	must(c.t, err)
	return events
}

func (c *cluster) why(id string) gate.Trace {
	trace, err := c.operator.Why(c.t.Context(), id)
	must(c.t, err)
	return trace
}

func (n *node) turn(session string) (gate.Verdict, error) {
	return n.agent.RunTurn(n.t.Context(), gate.Turn{Agent: "support", Session: session, Operations: []kernel.Operation{report}})
}

// lookUp makes a call whose remembered approval covers every order.
func (n *node) lookUp(order int) (gate.Verdict, error) {
	return n.agent.Check(n.t.Context(), toolcall.Call{Agent: "support", Purpose: "desk", Tool: "get_order", Input: fmt.Appendf(nil, `{"order":%d}`, order)})
}

func (n *node) remember(id string) error {
	_, err := n.human.Approve(n.t.Context(), id, person, gate.Choice{})
	return err
}

func (n *node) answerOnce(id string, yes bool) error {
	answer := n.human.Deny
	if yes {
		answer = n.human.Approve
	}
	_, err := answer(n.t.Context(), id, person, gate.Choice{Once: true})
	return err
}

func (n *node) forget(id string) (gate.Revoked, error) {
	return n.human.Forget(n.t.Context(), person, gate.Forgetting{ID: id})
}

func (n *node) revokeToken(id string) error {
	_, err := n.admin.RevokeToken(n.t.Context(), id, person)
	return err
}
