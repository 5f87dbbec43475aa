package remote_test

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/precedent/precedent/client"
	"github.com/precedent/precedent/client/remote"
	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/server"
	"github.com/precedent/precedent/toolcall"
)

// newRemoteGate returns a gate with localConfig, connected to a new server with the default config.
func newRemoteGate(t *testing.T, localConfig gate.Config) *remote.Gate {
	t.Helper()
	options := gate.Options{InMemory: true, Home: t.TempDir(), UserHome: t.TempDir(), Config: &gate.Config{}}
	serverGate, err := gate.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = serverGate.Close() })
	spec := gate.TokenSpec{Role: gate.RoleAgent, Name: "support", Owner: "ada"}
	_, token, err := serverGate.CreateToken(t.Context(), gate.Person{Name: "root", Channel: "cli"}, spec)
	if err != nil {
		t.Fatal(err)
	}
	httpServer := httptest.NewServer(server.New(serverGate, server.Options{}))
	t.Cleanup(httpServer.Close)
	httpClient, err := client.New(httpServer.URL, token, client.Options{})
	if err != nil {
		t.Fatal(err)
	}
	options.Config = &localConfig
	reader, err := gate.NewReader(options)
	if err != nil {
		t.Fatal(err)
	}
	return remote.New(reader, httpClient)
}

func TestCheckEnforcesLocalCeiling(t *testing.T) {
	base := newRemoteGate(t, gate.Config{Deny: []string{"run:make deploy"}})
	gates := map[string]*remote.Gate{"New": base, "For": base.For("ada"), "Idempotent": base.Idempotent("key-1")}
	for name, g := range gates {
		t.Run(name, func(t *testing.T) {
			call := toolcall.Call{Agent: "support", Cwd: t.TempDir(), Tool: "Bash", Input: []byte(`{"command":"make deploy"}`)}
			if _, err := g.Check(t.Context(), call); err == nil || !strings.Contains(err.Error(), "make deploy") {
				t.Errorf("got error %v, want one that names the local deny rule", err)
			}
			call.Input = []byte(`{"command":"make test"}`)
			if verdict, err := g.Check(t.Context(), call); err != nil || verdict.Pending == "" {
				t.Errorf("got %+v and error %v, want a pending question", verdict, err)
			}
		})
	}
}
