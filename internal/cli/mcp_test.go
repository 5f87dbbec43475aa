package cli

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestMCPBlocksCallUntilApproved(t *testing.T) {
	var runs atomic.Int32
	server := mcp.NewServer(&mcp.Implementation{Name: "bank"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "ring"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		runs.Add(1)
		return &mcp.CallToolResult{}, nil, nil
	})
	// This handler keeps sessions, so the client must fall back to a handshake through the gateway.
	site := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server {
		if r.Header.Get("X-Team") != "a, b" {
			return nil
		}
		return server
	}, nil))
	defer site.Close()

	m := newFixture(t)
	transport := &mcp.CommandTransport{Command: m.newCommand("mcp", "--name", "door", "--url", site.URL, "--header", "X-Team: a, b")}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "client"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	for want := range int32(3) {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "ring"})
		if err != nil || result.IsError != (want == 0) || runs.Load() != want {
			t.Fatalf("call %d: %+v, %v, after %d runs", want, result, err, runs.Load())
		}
		for _, q := range decodeLines[gate.Question](t, m.mustRun(t, "inbox", "--json")) {
			if q.Tool != "mcp__door__ring" || q.Agent != "mcp-client" || q.Purpose != m.project() {
				t.Errorf("%+v", q)
			}
			m.mustRun(t, "approve", q.ID)
		}
	}
	if err := session.Close(); err != nil {
		t.Error("the gateway did not end cleanly:", err)
	}
}

func TestMCPFailsWithAServerThatFailsAfterTheClientsLastRequest(t *testing.T) {
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("it needs a shell")
	}
	const requests = `{"jsonrpc":"2.0","id":1,"method":"tools/call"}
{"jsonrpc":"2.0","id":2,"method":"ping"}
`
	got := newFixture(t).run(requests, "mcp", "--", shell, "-c", "read request; sleep 0.2; exit 7")
	if got.code != 1 || !strings.Contains(got.stderr, "exit status 7") || !strings.Contains(got.stdout, "it names no tool") {
		t.Errorf("%+v", got)
	}
}

func TestMCPRefusesBadArguments(t *testing.T) {
	m := newFixture(t)
	for args, want := range map[string]string{
		"":                                      "name one server",
		"--url http://127.0.0.1:1 -- cat":       "name one server",
		"--header A:b -- cat":                   "goes with --url",
		"--url http://127.0.0.1:1 --header bad": "header 1 is not",
		"--url 127.0.0.1":                       "must start with http",
		"--name a__b -- cat":                    "cannot name a server",
		"-- ./missing":                          "cannot start the server",
	} {
		if got := m.run("", strings.Fields("mcp "+args)...); got.code != 1 || got.stdout != "" || !strings.Contains(got.stderr, want) {
			t.Errorf("mcp %s: %+v", args, got)
		}
	}
}
