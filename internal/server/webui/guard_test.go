package webui_test

import (
	"encoding/json/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/server/webui"
)

const allowOnce = "seen=open&need-1=on&once="

func TestPagesRequireHumanRole(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	id := d.openQuestion("touch zebra")
	_, code, _ := strings.Cut(d.createSignInLink(), "#")
	for secret, status := range map[string]int{
		"": 401, "prcd_unknown": 401, code: 401,
		d.newToken(gate.TokenSpec{Role: gate.RoleAgent, Name: "builder", Owner: "ada"}): 403,
		d.newToken(gate.TokenSpec{Role: gate.RoleAdmin, Name: "ops"}):                   403,
	} {
		for _, route := range []string{"GET /", "GET /waiting", "GET /memory", "GET /nothing", "GET /questions/" + id, "POST /questions/" + id + "/approve"} {
			if e := d.expectResponse(d.sendRequest(route, parseForm(allowOnce), "Authorization", "Bearer "+secret), status); strings.Contains(e.body, "zebra") {
				t.Errorf("%s shows the call with status %d", route, status)
			}
		}
	}
	bob := "Bearer " + d.newToken(gate.TokenSpec{Role: gate.RoleHuman, Name: "bob"})
	d.expectResponse(d.sendRequest("GET /waiting", nil, "Authorization", bob), 200, "[]")
	d.expectResponse(d.sendRequest("POST /questions/"+id+"/approve", parseForm(allowOnce), "Authorization", bob), 404)
	d.expectAnswer(id, "open")
	d.expectResponse(d.sendAsAda("GET /", nil), 200, "touch zebra", "<title>(1) Inbox")
}

func TestSignInLinkIsSingleUseAndSignOutEndsSession(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	link := d.createSignInLink()
	d.expectResponse(d.sendRequest("GET "+link, nil), 401, "Sign in")
	pasted := url.Values{"secret": {" " + d.server.URL + link + "\r\n"}, "next": {"/memory?q=a"}}
	e := d.expectResponse(d.sendRequest("POST /sign-in", pasted), 200, `"next":"/memory?q=a"`)
	c := e.cookies[0]
	if !c.HttpOnly || c.SameSite != http.SameSiteLaxMode || c.Secure {
		t.Errorf("signing in gave %v", e.header)
	}
	d.expectResponse(d.sendRequest("POST /sign-in", pasted), 401, "used up")

	session := c.Name + "=" + c.Value
	var reply struct {
		Key string `json:"key"`
	}
	mustValue(0, json.Unmarshal([]byte(e.body), &reply))
	d.expectResponse(d.sendRequest("GET /", nil, "Cookie", session, "Precedent-Key", reply.Key, "Authorization", "Basic cHJveHk6"), 200, "Sign out")
	d.expectResponse(d.sendRequest("POST /sign-out", url.Values{"session-key": {reply.Key}}, "Cookie", session), 303)
	d.expectResponse(d.sendRequest("GET /questions/q1?a=b", nil, "Cookie", session, "Precedent-Key", reply.Key), 401, `name="next" value="/questions/q1?a=b"`)

	agent := d.newToken(gate.TokenSpec{Role: gate.RoleAgent, Name: "builder", Owner: "ada"})
	d.expectResponse(d.sendRequest("POST /sign-in", url.Values{"secret": {agent}}), 401, "Only people")
}

func TestSignInHasNoOpenRedirect(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	for _, next := range []string{"", "https://other.test/", "//other.test", `/\other.test`, "/\t/other.test", "///other.test", "javascript:1", "/sign-in"} {
		d.expectResponse(d.sendRequest("POST /sign-in", url.Values{"secret": {d.token}, "next": {next}}), 200, `"next":"/"`)
	}
}

func TestCookieIsSecureOverHTTPS(t *testing.T) {
	proxied, direct := newWebFixture(t, gate.Config{PublicURL: "https://public.test"}), newWebFixture(t, gate.Config{})
	direct.server.Close()
	direct.server = httptest.NewTLSServer(webui.New(direct.gate, webui.Options{}))
	for _, d := range []*webFixture{proxied, direct} {
		if c := d.sendRequest("POST /sign-in", url.Values{"secret": {d.token}}).cookies[0]; !c.Secure || !strings.HasPrefix(c.Name, "__Host-") {
			t.Errorf("the cookie %s is not secure", c.Name)
		}
	}
}

func TestUnknownHostIsRejected(t *testing.T) {
	d := newWebFixture(t, gate.Config{PublicURL: "https://Public.test:8443/"})
	for host, status := range map[string]int{
		"localhost:1": 200, "[::1]:1": 200, "192.0.2.1": 200, "INBOX.test.": 200, "a.team.test": 200, "public.test": 200,
		"other.test": 421, "localhost.other.test": 421, "127.0.0.1.other.test": 421, "a.b.team.test": 421, "team.test": 421,
	} {
		if got := d.sendAsAda("GET /", nil, "Host", host).status; got != status {
			t.Errorf("the host %s gets %d, want %d", host, got, status)
		}
	}
}

func TestCrossOriginPostIsRejected(t *testing.T) {
	d := newWebFixture(t, gate.Config{PublicURL: "https://public.test"})
	id := d.openQuestion("touch a")
	approve := "POST /questions/" + id + "/approve"
	for _, header := range [][]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "http://127.0.0.1:1"}, {"Origin", "null"}} {
		d.expectResponse(d.sendAsAda(approve, parseForm(allowOnce), header...), 403)
		d.expectResponse(d.sendRequest("POST /sign-in", url.Values{"secret": {d.token}}, header...), 403)
	}
	d.expectResponse(d.sendAsAda("GET /questions/"+id+"/approve?"+allowOnce, nil), 404)
	d.expectResponse(d.sendAsAda(approve, parseForm(allowOnce+"&reason="+strings.Repeat("a", 300<<10))), 413)
	d.expectAnswer(id, "open")
	d.expectResponse(d.sendAsAda(approve, parseForm(allowOnce), "Origin", "https://public.test"), 200)
	d.expectAnswer(id, "approved once")
}

func TestEveryResponseHasContentSecurityPolicy(t *testing.T) {
	d := newWebFixture(t, gate.Config{})
	for _, e := range []response{d.sendRequest("GET /", nil), d.sendAsAda("GET /", nil), d.sendAsAda("GET /nothing", nil), d.expectResponse(d.sendRequest("GET /static/site.js", nil), 200)} {
		policy := e.header.Get("Content-Security-Policy")
		if !strings.Contains(policy, "frame-ancestors 'none'") || !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") ||
			e.header.Get("Cache-Control") != "no-store" || e.header.Get("Referrer-Policy") != "same-origin" {
			t.Errorf("a reply with status %d has the headers %v", e.status, e.header)
		}
	}
}
