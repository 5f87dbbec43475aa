package client_test

import (
	"context"
	"fmt"
	"net/http/httptest"

	"github.com/precedent/precedent/client"
	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/server"
	"github.com/precedent/precedent/toolcall"
)

func requireNoError[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// serve stands for "precedent serve" and two runs of "precedent token create".
func serve(ctx context.Context) (s *httptest.Server, agentToken, humanToken string) {
	g := requireNoError(gate.Open(ctx, gate.Options{InMemory: true, Home: "/nonexistent/state", UserHome: "/nonexistent", Config: &gate.Config{MaxOpenQuestions: 2000}}))
	token := func(spec gate.TokenSpec) string {
		_, secret, err := g.CreateToken(ctx, gate.Person{Name: "root", Channel: "cli"}, spec)
		return requireNoError(secret, err)
	}
	return httptest.NewServer(server.New(g, server.Options{})),
		token(gate.TokenSpec{Role: gate.RoleAgent, Name: "support", Owner: "ada"}), token(gate.TokenSpec{Role: gate.RoleHuman, Name: "ada"})
}

func Example() {
	ctx := context.Background()
	s, agentToken, humanToken := serve(ctx)
	defer s.Close()
	agent := requireNoError(client.New(s.URL, agentToken, client.Options{}))
	person := requireNoError(client.New(s.URL, humanToken, client.Options{}))

	call := toolcall.Call{Purpose: "shop", Tool: "get_order", Input: []byte(`{"id":"1001"}`)}
	verdict := requireNoError(agent.Check(ctx, call))
	fmt.Println(verdict.Allowed, verdict.Reason)

	requireNoError(person.Approve(ctx, verdict.Pending, gate.Person{Channel: "chat"}, gate.Choice{}))
	for range 2 {
		verdict = requireNoError(agent.Check(ctx, call))
		fmt.Println(verdict.Allowed, verdict.Reason)
	}
	// Output:
	// false no_precedent
	// true approved
	// true auto_approved
}
