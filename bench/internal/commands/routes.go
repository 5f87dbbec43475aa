package commands

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/precedent/precedent/gate"
)

// A route is one request. Its line and body may contain placeholders.
type route struct {
	line, body string
	role       gate.Role
	// want is text that the reply must contain.
	want string
}

const (
	agent, human, matcher, admin = gate.RoleAgent, gate.RoleHuman, gate.RoleMatcher, gate.RoleAdmin

	wikiPage = `[{"resource":{"namespace":"wiki","path":["home"]},"actions":["read"],"scope":"exact"}]`
)

var routes = []step{
	route{"GET /healthz", "", "", "ok"},
	route{"GET /readyz", "", "", "ok"},
	route{"GET /metrics", "", "", "precedent_"},
	route{"GET /openapi.json", "", "", "/v1/check"},
	route{"GET /v1/whoami", "", agent, "claude-code"},
	route{"POST /v1/escalations", `{"cwd":"PROJECT","capabilities":` + wikiPage + `}`, agent, "no_precedent"},
	route{"POST /v1/readings/decide", "READING", agent, "auto_approved"},
	route{"POST /v1/readings/decide-known", "READING", agent, "auto_approved"},
	route{"POST /v1/readings/explain", "READING", agent, "auto_approved"},
	route{"POST /v1/cards", `{"agent":"claude-code","cwd":"PROJECT"}`, agent, "go test"},
	route{"GET /v1/ceiling/tool?name=Write", "", agent, `"denied":false`},
	route{"GET /v1/questions", "", human, `"state":"open"`},
	route{"GET /v1/questions/QUESTION", "", human, `"state":"open"`},
	route{"GET /v1/questions/q1/wait", "", human, `"state":"approved"`},
	route{"POST /v1/questions/QUESTION/approve", `{"width":"folder"}`, human, `"outcome":"approved"`},
	route{"POST /v1/questions/QUESTION/deny", `{}`, human, `"outcome":"refused"`},
	route{"POST /v1/questions/QUESTION/cancel", `{}`, human, `"id"`},
	route{"POST /v1/questions/QUESTION/proposals", `{"need":1,"citedRequestIds":["none"],"proposed":{"allowed":false}}`, matcher, "matcher_in_shadow"},
	route{"GET /v1/precedents", "", human, "go test"},
	route{"POST /v1/precedents/q1/renew", `{}`, human, `"state":"live"`},
	route{"POST /v1/precedents/ANSWER/narrow", `{"width":"exact"}`, human, `"superseded":true`},
	route{"POST /v1/forget", `{"id":"ANSWER"}`, human, `"state":"forgotten"`},
	route{"GET /v1/why/q1", "", human, "go test"},
	route{"POST /v1/grants", `{"agent":"lead","capabilities":` + wikiPage + `}`, human, `"agent":"lead"`},
	route{"GET /v1/grants", "", human, "wiki"},
	route{"GET /v1/events", "", human, "escalation.requested"},
	route{"GET /v1/events?type=gate.paused", "", human, `"items":[]`},
	route{"GET /v1/events?agent=nobody", "", human, `"items":[]`},
	route{"GET /v1/events/stream", "", human, "id: e"},
	route{"GET /v1/stats", "", human, `"autoApproved"`},
	route{"POST /v1/suggestions/SUGGESTION/offer", `{}`, human, `"state":"open"`},
	route{"GET /v1/suggestions", "", human, `"saved"`},
	route{"GET /v1/matchers", "", human, "within"},
	route{"GET /v1/matchers/jaccard/score", "", human, `"saved"`},
	route{"POST /v1/matchers/jaccard/backtest", `{}`, admin, `"failures":0`},
	route{"POST /v1/matchers/jaccard/mode", `{"mode":"shadow"}`, admin, "shadow"},
	route{"POST /v1/revoke", `{"all":true,"dryRun":true}`, admin, `"decisions"`},
	route{"POST /v1/pause", `{}`, admin, "true"},
	route{"POST /v1/resume", `{}`, admin, "false"},
	route{"GET /v1/pause", "", admin, "false"},
	route{"POST /v1/tokens", `{"role":"host","name":"platform"}`, admin, "prcd_"},
	route{"GET /v1/tokens", "", admin, "admin"},
	route{"POST /v1/tokens/TOKEN/revoke", `{}`, admin, `"id"`},
	route{"POST /v1/sign-in-codes", `{}`, human, `"code"`},
}

func (r route) String() string { return r.line }

func (route) isRepeatable() bool { return true }

func (r route) measure(ctx context.Context, s *deployment) (time.Duration, error) {
	method, path, _ := strings.Cut(r.line, " ")
	path, pathErr := s.expandPlaceholders(ctx, path)
	body, bodyErr := s.expandPlaceholders(ctx, r.body)
	request, err := http.NewRequestWithContext(ctx, method, "http://"+s.address+path, strings.NewReader(body))
	if err := errors.Join(pathErr, bodyErr, err); err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", "application/json")
	if r.role != "" {
		request.Header.Set("Authorization", "Bearer "+s.secrets[r.role])
	}
	start := time.Now()
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	var reader io.Reader = response.Body
	if response.Header.Get("Content-Type") == "text/event-stream" {
		reader = io.LimitReader(reader, int64(len(r.want)))
	}
	reply, err := io.ReadAll(reader)
	took := time.Since(start)
	if response.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("%s: %s", response.Status, reply)
	}
	return took, errors.Join(err, expectSubstring(reply, r.want))
}
