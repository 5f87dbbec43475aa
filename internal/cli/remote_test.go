package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
)

// runOnServer runs with the server's own home and state.
func (m fixture) runOnServer(args ...string) *exec.Cmd {
	cmd, served := m.newCommand(args...), filepath.Join(m.root, "served")
	cmd.Env = append(cmd.Env, "HOME="+served, "PRECEDENT_HOME="+served)
	return cmd
}

// serve starts the real server on loopback.
func (m fixture) serve() (address string, stop func(), err error) {
	cmd := m.runOnServer("serve", "--listen", "127.0.0.1:0")
	output, written, err := os.Pipe()
	if err != nil {
		return "", nil, err
	}
	cmd.Stdout, cmd.Stderr = written, written
	if err := errors.Join(cmd.Start(), written.Close()); err != nil {
		return "", nil, err
	}
	defer killAfterTimeout(cmd).Stop()
	stop = sync.OnceFunc(func() { _, _, _ = cmd.Process.Kill(), cmd.Wait(), output.Close() })
	var message string
	for lines := bufio.NewScanner(output); lines.Scan(); message += lines.Text() {
		if found := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(lines.Text()); found != "" {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return "http://" + found, stop, nil
		}
	}
	stop()
	return "", nil, errors.New("the server did not start: " + message)
}

// runningServers maps each script to the function that stops its server.
var runningServers sync.Map

func startServer(ts *testscript.TestScript, _ bool, _ []string) {
	address, stop, err := ts.Value(fixture{}).(fixture).serve()
	ts.Check(err)
	ts.Defer(stop)
	runningServers.Store(ts, stop)
	ts.Setenv("SERVER", address)
	ts.Setenv("PORT", address[strings.LastIndex(address, ":")+1:])
}

func stopServer(ts *testscript.TestScript, _ bool, _ []string) {
	stop, _ := runningServers.Load(ts)
	stop.(func())()
}

func TestTheGatewayLeavesAnswersToTheServersInbox(t *testing.T) {
	t.Parallel()
	var runs, dialogs atomic.Int32
	tools := mcp.NewServer(&mcp.Implementation{Name: "door"}, nil)
	mcp.AddTool(tools, &mcp.Tool{Name: "ring"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		runs.Add(1)
		return &mcp.CallToolResult{}, nil, nil
	})
	site := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools }, nil))
	defer site.Close()
	m := newFixture(t)
	token := runProcess(m.runOnServer("token", "create", "--agent", "visitor", "--owner", "ada"), "").stdout
	address, stop, err := m.serve()
	if err != nil {
		t.Fatal(err)
	}
	defer stop()

	gateway := m.newCommand("mcp", "--name", "door", "--url", site.URL)
	gateway.Env = append(gateway.Env, "PRECEDENT_URL="+address, "PRECEDENT_TOKEN="+token)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "client"}, &mcp.ClientOptions{
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			dialogs.Add(1)
			return &mcp.ElicitResult{Action: "cancel"}, nil
		},
	}).Connect(t.Context(), &mcp.CommandTransport{Command: gateway}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	ring := func(held bool, wantRuns int32) {
		t.Helper()
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "ring"})
		if err != nil || result.IsError != held || runs.Load() != wantRuns || dialogs.Load() != 0 {
			t.Fatalf("%+v, %v, after %d runs and %d dialogs", result, err, runs.Load(), dialogs.Load())
		}
	}
	ring(true, 0)
	for _, q := range decodeLines[gate.Question](t, runProcess(m.runOnServer("inbox", "--json"), "").stdout) {
		runProcess(m.runOnServer("approve", q.ID), "")
	}
	ring(false, 1)
	ring(false, 2)
	stop()
	ring(true, 2)
}

func TestServerFailureDoesNotFallBackToLocalStore(t *testing.T) {
	t.Parallel()
	m := newFixture(t)
	m.mustRun(t, "grant", "create", "--agent", "claude-code", "read:project/**")
	call := m.buildCall("claude-code", "Read", "src/a.go")
	event := strings.NewReplacer(`"agent":"claude-code"`, `"hook_event_name":"PreToolUse","session_id":"s"`, `"tool"`, `"tool_name"`, `"input"`, `"tool_input"`).Replace(call)
	if got := m.run(event, "hook", "claude-code"); got.code != 0 || !strings.Contains(got.stdout, `"allow"`) {
		t.Fatalf("the local store should allow the call: %+v", got)
	}
	replying := func(status int, kind, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", kind)
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}
	}
	const approval = `{"allowed":true,"reason":"approved","message":"m"}`
	for name, handler := range map[string]http.HandlerFunc{
		"a login page":      replying(200, "text/html", "<h1>Sign in</h1>"),
		"nothing":           replying(200, "application/json", ""),
		"an empty object":   replying(200, "application/json", "{}"),
		"null":              replying(200, "application/json", "null"),
		"half a yes":        replying(200, "application/json", approval[:20]),
		"a yes and a no":    replying(200, "application/json", `{"allowed":false,`+approval[1:]),
		"a yes in an error": replying(500, "application/json", approval),
		"silence": func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := httptest.NewServer(handler)
			defer site.Close()
			var both sync.WaitGroup
			for _, use := range []struct {
				stdin, args string
				code        int
			}{{call, "check", 1}, {event, "hook claude-code", 2}} {
				both.Go(func() {
					cmd := m.newCommand(strings.Fields(use.args)...)
					cmd.Env = append(cmd.Env, "PRECEDENT_URL="+site.URL, "PRECEDENT_TOKEN=prcd_unseen")
					if got := runProcess(cmd, use.stdin); got.code != use.code || got.stderr == "" || strings.Contains(got.stdout+got.stderr, "prcd_unseen") {
						t.Errorf("%s: %+v", use.args, got)
					}
				})
			}
			both.Wait()
		})
	}
}
