package gate_test

import (
	"context"
	"fmt"
	"log"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/toolcall"
)

func Example() {
	ctx := context.Background()
	g, err := gate.Open(ctx, gate.Options{InMemory: true, Config: &gate.Config{}})
	if err != nil {
		log.Fatal(err)
	}
	defer g.Close()

	for _, id := range []string{"17", "17", "18"} {
		call := toolcall.Call{Agent: "support", Tool: "get_order", Input: []byte(`{"id":"` + id + `"}`)}
		verdict, err := g.Check(ctx, call)
		fmt.Println(id, verdict.Allowed, verdict.Reason, err)
		if verdict.Pending != "" {
			// A real host shows g.Question to a person first.
			_, err = g.Approve(ctx, verdict.Pending, gate.Person{Name: "operator", Channel: "app"}, gate.Choice{})
			fmt.Println("approved:", err == nil)
		}
	}
	// Output:
	// 17 false no_precedent <nil>
	// approved: true
	// 17 true approved <nil>
	// 18 true auto_approved <nil>
}
