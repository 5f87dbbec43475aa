package webui_test

import (
	"encoding/json/v2"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/server"
	"github.com/precedent/precedent/internal/server/webui"
	"github.com/precedent/precedent/toolcall"
)

// A webFixture is the inbox of one person, ada, on a real store.
type webFixture struct {
	*testing.T
	gate    *gate.Gate
	server  *httptest.Server
	project string
	token   string
}

func newAdaActor() gate.Person { return gate.Person{Name: "ada", Channel: "test"} }

func mustValue[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newWebFixture(t *testing.T, config gate.Config) *webFixture {
	config.Owner = "ada"
	d := &webFixture{T: t, project: t.TempDir()}
	if err := os.Mkdir(filepath.Join(d.project, ".git"), 0o700); err != nil {
		t.Fatal(err)
	}
	d.gate = mustValue(gate.Open(t.Context(), gate.Options{Home: t.TempDir(), UserHome: t.TempDir(), Config: &config}))
	pages := webui.New(d.gate, webui.Options{Hosts: []string{"inbox.test", "*.team.test"}})
	d.server = httptest.NewServer(server.New(d.gate, server.Options{Pages: pages}))
	t.Cleanup(func() { d.server.Close(); d.gate.Close() })
	d.token = d.newToken(gate.TokenSpec{Role: gate.RoleHuman, Name: "ada"})
	return d
}

func (d *webFixture) newToken(spec gate.TokenSpec) string {
	_, secret, err := d.gate.CreateToken(d.Context(), newAdaActor(), spec)
	return mustValue(secret, err)
}

func (d *webFixture) createSignInLink() string {
	return webui.SignInLink("", mustValue(d.gate.NewSignInCode(d.Context(), newAdaActor(), "")))
}

func (d *webFixture) checkCommand(command string) gate.Verdict {
	input := mustValue(json.Marshal(map[string]string{"command": command}))
	return mustValue(d.gate.Check(d.Context(), toolcall.Call{Agent: "builder", Cwd: d.project, Tool: "Bash", Input: input}))
}

// openQuestion returns the question that a command raises.
func (d *webFixture) openQuestion(command string) string {
	d.Helper()
	verdict := d.checkCommand(command)
	if verdict.Pending == "" {
		d.Fatalf("%q asks nobody: %s", command, verdict.Message)
	}
	return verdict.Pending
}

// expectAnswer compares "OUTCOME KIND CAPABILITY…", or the state of a question without an answer.
func (d *webFixture) expectAnswer(id, want string) gate.Answer {
	d.Helper()
	trace := mustValue(d.gate.Why(d.Context(), id))
	got, answer := string(trace.Question.State), gate.Answer{}
	if trace.Answer != nil {
		answer = *trace.Answer
		got += " " + string(answer.Kind)
		for _, w := range answer.Widths {
			got += " " + w.Capability
		}
	}
	if got != want {
		d.Errorf("%s is %q, want %q", id, got, want)
	}
	return answer
}

type response struct {
	status  int
	header  http.Header
	cookies []*http.Cookie
	body    string
}

// sendRequest makes one request, with headers as name and value in turn, and follows no redirect.
func (d *webFixture) sendRequest(route string, form url.Values, header ...string) response {
	method, path, _ := strings.Cut(route, " ")
	r := mustValue(http.NewRequestWithContext(d.Context(), method, d.server.URL+path, strings.NewReader(form.Encode())))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	r.Host = r.Header.Get("Host")
	reply, err := d.server.Client().Transport.RoundTrip(r)
	if err != nil {
		d.Fatal(err)
	}
	defer reply.Body.Close()
	return response{reply.StatusCode, reply.Header, reply.Cookies(), string(mustValue(io.ReadAll(reply.Body)))}
}

func (d *webFixture) sendAsAda(route string, form url.Values, header ...string) response {
	return d.sendRequest(route, form, append(header, "Authorization", "Bearer "+d.token)...)
}

func (d *webFixture) expectResponse(e response, status int, parts ...string) response {
	d.Helper()
	if e.status != status {
		d.Errorf("the status is %d, want %d:\n%.2000s", e.status, status, e.body)
	}
	for _, part := range parts {
		if !strings.Contains(e.body, part) {
			d.Errorf("the page lacks %q:\n%.2000s", part, e.body)
		}
	}
	return e
}

func parseForm(query string) url.Values { return mustValue(url.ParseQuery(query)) }

// openSignedInTab signs a browser in, and shows it the inbox.
func (d *webFixture) openSignedInTab() *tab {
	b := newTab(d.T, d.server.URL)
	b.expectError("status of 401")
	b.navigateTo(d.createSignInLink())
	b.waitForText("This link works once")
	b.clickAndWaitForLoad("#sign-in button")
	b.waitForText("Sign out")
	return b
}
