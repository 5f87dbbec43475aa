package server

import (
	"encoding/json/v2"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
)

const (
	call       = `{"agent":"bot","purpose":"shop","tool":"refund","input":{"order":"zebra"}}`
	capability = `{"resource":{"namespace":"crm","path":["zebra"]},"actions":["read"],"scope":"exact"}`
	turn       = `{"agent":"bot","purpose":"shop","operations":[{"resource":{"namespace":"crm","path":["zebra"]},"action":"read"}]}`
)

var operator = gate.Person{Name: "root", Channel: "test"}

// A fixture is a server on a real store, with a token for each role.
type fixture struct {
	*testing.T
	gate         *gate.Gate
	server       *Server
	url          string
	secrets, ids map[string]string
}

func mustValue[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newFixture(t *testing.T, o Options) *fixture {
	g := mustValue(gate.Open(t.Context(), gate.Options{Home: t.TempDir(), UserHome: t.TempDir(), Config: &gate.Config{MaxOpenQuestions: 10}}))
	w := &fixture{T: t, gate: g, server: New(g, o), secrets: map[string]string{}, ids: map[string]string{}}
	listening := httptest.NewServer(w.server)
	t.Cleanup(func() { w.server.beginShutdown(); listening.Close(); g.Close() })
	w.url = listening.URL
	for namespace, prefix := range map[string]string{gate.DefaultNamespace: "", "other": "foreign "} {
		in := g.In(namespace)
		w.createToken(prefix+"agent", in, gate.TokenSpec{Role: gate.RoleAgent, Name: "bot", Owner: "ada"})
		w.createToken(prefix+"human", in, gate.TokenSpec{Role: gate.RoleHuman, Name: "ada"})
		for _, role := range []gate.Role{gate.RoleHost, gate.RoleMatcher, gate.RoleAdmin} {
			w.createToken(prefix+string(role), in, gate.TokenSpec{Role: role, Name: string(role)})
		}
	}
	w.createToken("bob's agent", g, gate.TokenSpec{Role: gate.RoleAgent, Name: "bot", Owner: "bob"})
	w.createToken("bob's human", g, gate.TokenSpec{Role: gate.RoleHuman, Name: "bob"})
	return w
}

func (w *fixture) createToken(caller string, g *gate.Gate, spec gate.TokenSpec) string {
	token, secret, err := g.CreateToken(w.Context(), operator, spec)
	w.secrets[caller] = mustValue(secret, err)
	w.ids[caller] = token.ID
	return token.ID
}

func (w *fixture) newRequest(caller, route, body string, header ...string) *http.Request {
	method, path, _ := strings.Cut(route, " ")
	r := mustValue(http.NewRequestWithContext(w.Context(), method, w.url+path, strings.NewReader(body)))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded") // as curl sends
	if caller != "" {
		r.Header.Set("Authorization", "Bearer "+w.secrets[caller])
	}
	if header != nil {
		r.Header.Set(header[0], header[1])
	}
	return r
}

type testResponse struct {
	status int
	header http.Header
	body   string
}

func (w *fixture) sendRequest(caller, route, body string, header ...string) testResponse {
	response, err := http.DefaultClient.Do(w.newRequest(caller, route, body, header...))
	if err != nil {
		return testResponse{body: err.Error()}
	}
	defer response.Body.Close()
	got := testResponse{status: response.StatusCode, header: response.Header}
	if response.Header.Get("Content-Type") != "text/event-stream" {
		got.body = string(mustValue(io.ReadAll(response.Body)))
	}
	return got
}

func (w *fixture) expectStatus(status int, caller, route, body string, header ...string) testResponse {
	w.Helper()
	got := w.sendRequest(caller, route, body, header...)
	if got.status != status {
		w.Errorf("%s as %q with %.80q: got %d %.300s, want %d", route, caller, body, got.status, got.body, status)
	}
	return got
}

func (r testResponse) decodeVerdict() (v gate.Verdict) {
	err := json.Unmarshal([]byte(r.body), &v)
	return mustValue(v, err)
}

func (w *fixture) openQuestion(order string) string {
	w.Helper()
	got := w.expectStatus(200, "agent", "POST /v1/check", strings.Replace(call, "zebra", order, 1))
	v := got.decodeVerdict()
	if v.Pending == "" {
		w.Fatalf("want a question, got %s", got.body)
	}
	return v.Pending
}
