package server

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/toolcall"
)

const (
	all     = "agent host human matcher admin"
	asking  = "agent host"
	reading = "human matcher admin"
	read    = `{"agent":"bot","purpose":"shop","tool":"t","summary":"s","digest":"d","needs":[{"capability":` + capability + `}]}`
	wanted  = `{"agent":"bot","purpose":"shop","capabilities":[` + capability + `]}`
)

// In a path or body, $Q is an open question of ada's, $A an answered one, $S a suggestion to her and $T a token.
var routeCases = []struct{ route, id, body, roles string }{
	{"POST /v1/check", "", call, asking},
	{"POST /v1/turns", "", turn, asking},
	{"POST /v1/escalations", "", wanted, asking},
	{"POST /v1/readings/decide", "", read, asking},
	{"POST /v1/readings/decide-known", "", read, asking},
	{"POST /v1/readings/explain", "", read, all},
	{"POST /v1/cards", "", `{"agent":"bot","purpose":"shop"}`, all},
	{"GET /v1/ceiling/tool?name=refund", "", "", all},
	{"GET /v1/questions", "", "", all},
	{"GET /v1/questions/{id}", "$Q", "", all},
	{"GET /v1/questions/{id}/wait?timeout=0s", "$Q", "", all},
	{"POST /v1/questions/{id}/approve", "$Q", "", "human"},
	{"POST /v1/questions/{id}/deny", "$Q", `{"once":true}`, "human"},
	{"POST /v1/questions/{id}/cancel", "$Q", "", "agent host human admin"},
	{"POST /v1/questions/{id}/proposals", "$Q", `{"need":1,"citedRequestIds":[],"proposed":{"allowed":false}}`, "matcher"},
	{"GET /v1/precedents", "", "", reading},
	{"POST /v1/precedents/{id}/renew", "$A", `{"for":"60d"}`, "human"},
	{"POST /v1/precedents/{id}/narrow", "$A", `{"width":"1"}`, "human admin"},
	{"POST /v1/forget", "", `{"id":"$A"}`, "human admin"},
	{"GET /v1/why/{id}", "$A", "", reading},
	{"GET /v1/grants", "", "", reading},
	{"POST /v1/grants", "", `{"agent":"other","capabilities":[{"resource":{"namespace":"crm","path":["x"]},"actions":["read"],"scope":"exact"}]}`, "human admin"},
	{"GET /v1/events", "", "", reading},
	{"GET /v1/events/stream", "", "", reading},
	{"GET /v1/matchers", "", "", reading},
	{"POST /v1/matchers/{id}/mode", "exact", `{"mode":"off"}`, "admin"},
	{"GET /v1/matchers/{id}/score", "jaccard", "", reading},
	{"POST /v1/matchers/{id}/backtest", "jaccard", "", "admin"},
	{"GET /v1/stats?since=2020-01-01T00:00:00Z", "", "", reading},
	{"GET /v1/suggestions", "", "", reading},
	{"POST /v1/suggestions/{id}/offer", "$S", "", "human admin"},
	{"POST /v1/revoke", "", `{"all":true}`, "admin"},
	{"GET /v1/pause", "", "", all},
	{"POST /v1/pause", "", "", "admin"},
	{"POST /v1/resume", "", "", "admin"},
	{"GET /v1/tokens", "", "", "admin"},
	{"POST /v1/tokens", "", `{"role":"host","name":"h"}`, "admin"},
	{"POST /v1/tokens/{id}/revoke", "$T", "", "admin"},
	{"POST /v1/sign-in-codes", "", "", "human"},
	{"GET /v1/whoami", "", "", all},
}

// createSuggestion has ada approve neighbouring files one by one, and returns the suggestion that comes of it.
func (w *fixture) createSuggestion() string {
	agent := mustValue(w.gate.As(w.Context(), w.secrets["agent"]))
	for _, name := range []string{"a", "b", "c"} {
		read := toolcall.Call{Cwd: "/srv/okapi", Tool: "Read", Input: []byte(`{"file_path":"src/` + name + `.go"}`)}
		w.expectStatus(200, "human", "POST /v1/questions/"+mustValue(agent.Check(w.Context(), read)).Pending+"/approve", `{"width":"exact"}`)
	}
	return mustValue(w.gate.Suggestions(w.Context(), gate.Filter{}))[0].ID
}

func TestRouteCasesCoverOpenAPIDocument(t *testing.T) {
	var document struct {
		Paths map[string]map[string]jsontext.Value `json:"paths"`
	}
	if err := json.Unmarshal([]byte(newFixture(t, Options{}).expectStatus(200, "", "GET /openapi.json", "").body), &document); err != nil {
		t.Fatal(err)
	}
	var documented, tried []string
	for path, methods := range document.Paths {
		for method := range methods {
			documented = append(documented, strings.ToUpper(method)+" "+path)
		}
	}
	for _, row := range routeCases {
		route, _, _ := strings.Cut(row.route, "?")
		tried = append(tried, route)
	}
	slices.Sort(documented)
	slices.Sort(tried)
	if !slices.Equal(documented, tried) {
		t.Errorf("documented %q\ntried %q", documented, tried)
	}
}

func TestEveryRouteWithEveryCaller(t *testing.T) {
	for _, row := range routeCases {
		t.Run(row.route, func(t *testing.T) {
			w := newFixture(t, Options{})
			var open, answered string
			renew := func(round string) {
				open = w.openQuestion("okapi open " + round)
				answered = w.openQuestion("okapi answered " + round)
				w.expectStatus(200, "human", "POST /v1/questions/"+answered+"/approve", `{"width":"1"}`)
			}
			renew("first")
			w.expectStatus(200, "human", "POST /v1/grants", strings.NewReplacer(`"purpose":"shop",`, "", "zebra", "okapi").Replace(wanted))
			spare := w.createToken("spare", w.gate, gate.TokenSpec{Role: gate.RoleHost, Name: "okapi"})
			suggestion := ""
			if row.id == "$S" {
				suggestion = w.createSuggestion()
			}
			try := func(status int, caller, query, body string) testResponse {
				t.Helper()
				fill := strings.NewReplacer("$Q", open, "$A", answered, "$T", spare, "$S", suggestion)
				route := fill.Replace(strings.Replace(row.route, "{id}", row.id, 1))
				if strings.Contains(route, "/tokens") {
					query = "" // A token belongs to no owner.
				} else if query != "" && strings.Contains(route, "?") {
					query = "&" + query[1:]
				}
				return w.expectStatus(status, caller, route+query, fill.Replace(body))
			}

			// The token has been used, so that the node knows it from before its revocation.
			role, _, _ := strings.Cut(row.roles, " ")
			spec := mustValue(mustValue(w.gate.As(t.Context(), w.secrets[role])).Whoami(t.Context())).TokenSpec
			w.secrets["unknown"] = "prcd_NOTATOKEN"
			for _, body := range []string{"{", row.body} {
				id := w.createToken("revoked", w.gate, spec)
				w.expectStatus(200, "revoked", "GET /v1/whoami", "")
				mustValue(w.gate.RevokeToken(t.Context(), id, operator))
				for _, caller := range []string{"", "unknown", "revoked"} {
					try(401, caller, "", body)
				}
			}

			strangers := []string{"bob's agent", "bob's human", "foreign agent", "foreign host", "foreign human", "foreign matcher", "foreign admin"}
			for _, caller := range append(strangers, strings.Fields(all)...) {
				role, stranger := caller[strings.LastIndex(caller, " ")+1:], slices.Contains(strangers, caller)
				switch status := 200; {
				case !strings.Contains(row.roles, role):
					try(403, caller, "?owner=ada", row.body)
					try(403, caller, "", "{")
				case !stranger:
					try(status, caller, "?owner=ada", row.body)
					renew(caller)
				default:
					if strings.Contains(row.id+row.body, "$") {
						status = 404
					}
					query := "?owner=ada"
					if caller == "bob's human" {
						query = ""
						if !strings.Contains(row.route, "/ceiling/") {
							try(403, caller, "?owner=ada", row.body)
						}
					}
					if got := try(status, caller, query, row.body); strings.Contains(got.body, "okapi") {
						t.Errorf("%s saw what is ada's: %s", caller, got.body)
					}
				}
			}
		})
	}
}
