package server

import (
	"bufio"
	"context"
	"crypto/tls"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestInvalidInputChangesNothing(t *testing.T) {
	w := newFixture(t, Options{})
	approve := "POST /v1/questions/" + w.openQuestion("1") + "/approve"
	for _, body := range []string{`null`, `[]`, `{"once":true,"once":false}`, `{"Once":true}`, `{"uses":null}`, `{"for":"0s"}`, `{"only":[ ]}`, `{"width":""}`, `once=true`} {
		w.expectStatus(400, "human", approve, body)
	}
	w.expectStatus(422, "human", approve, `{"uses":0}`)
	w.expectStatus(400, "human", approve+"?once=true", "")
	w.expectStatus(413, "human", approve, strings.Repeat(" ", maxBodyBytes+1))
	w.expectStatus(400, "human", approve, "", "Idempotency-Key", strings.Repeat("k", maxKeyBytes+1))
	for _, query := range []string{"limit=0", "limit=1001", "agent=", "agnet=bot", "state=x", "agent=a&agent=b"} {
		w.expectStatus(400, "human", "GET /v1/questions?"+query, "")
	}
	w.expectStatus(422, "host", "POST /v1/check", call)
	w.expectStatus(400, "host", "POST /v1/check?owner=bob", `{"owner":"ada",`+call[1:])
	w.expectStatus(200, "host", "POST /v1/check", `{"owner":"ada","session":null,`+call[1:])
	w.expectStatus(405, "agent", "GET /v1/check", "")
	w.expectStatus(404, "agent", "GET /v1/nothing", "")
	w.expectStatus(401, "", "GET /v1/nothing", "")
	if got := w.expectStatus(400, "human", approve, `{"`+w.secrets["human"]+`":1}`); strings.Contains(got.body, w.secrets["human"][5:20]) {
		t.Errorf("the secret came back: %s", got.body)
	}
	w.expectStatus(200, "human", approve, "")
	w.expectStatus(409, "human", approve, "")
}

func TestRejectedRequestReportsAcceptedValues(t *testing.T) {
	w := newFixture(t, Options{})
	for want, got := range map[string]testResponse{
		"Authorization header whose scheme is Bearer": w.expectStatus(401, "", "POST /v1/check", call),
		"it takes the role agent or host":             w.expectStatus(403, "human", "POST /v1/check", call),
		"choose from call.allowed, call.denied, ":     w.expectStatus(400, "human", "GET /v1/events?type=x", ""),
	} {
		if !strings.Contains(got.body, want) {
			t.Errorf("got %s, want %q in it", got.body, want)
		}
	}
}

func TestQuestionLimitRejectsOnlyWhenAllFollowRefusals(t *testing.T) {
	w := newFixture(t, Options{})
	for i := range 12 {
		w.openQuestion("unanswered" + strconv.Itoa(i))
	}
	for i := range 10 {
		w.expectStatus(200, "human", "POST /v1/questions/"+w.openQuestion(strconv.Itoa(i))+"/deny", `{"once":true}`)
		w.openQuestion(strconv.Itoa(i))
	}
	if got := w.expectStatus(429, "agent", "POST /v1/check", call); got.header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
}

func TestIdempotentRetrySpendsOneUse(t *testing.T) {
	w := newFixture(t, Options{})
	w.expectStatus(200, "human", "POST /v1/grants", `{"agent":"bot","uses":1,"capabilities":[`+capability+`]}`)
	first := w.expectStatus(200, "agent", "POST /v1/turns", turn, "Idempotency-Key", "k")
	if again := w.expectStatus(200, "agent", "POST /v1/turns", turn, "Idempotency-Key", "k"); !first.decodeVerdict().Allowed || again.body != first.body {
		t.Errorf("got %s, then %s", first.body, again.body)
	}
	if w.expectStatus(200, "agent", "POST /v1/turns", turn).decodeVerdict().Allowed {
		t.Error("one use ran twice")
	}
	w.expectStatus(409, "agent", "POST /v1/check", call, "Idempotency-Key", "k")
}

func TestStoreFailureIsLoggedAndCountedSeparately(t *testing.T) {
	log := mustValue(os.Create(filepath.Join(t.TempDir(), "log")))
	defer log.Close()
	w := newFixture(t, Options{Log: slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug}))})
	w.openQuestion("zebra")
	w.expectStatus(200, "agent", "POST /v1/turns", turn)
	w.expectStatus(200, "", "GET /readyz", "")
	w.gate.Close()
	w.expectStatus(503, "agent", "POST /v1/check", call)
	w.expectStatus(503, "", "GET /readyz", "")
	w.expectStatus(200, "", "GET /healthz", "")
	metrics := w.expectStatus(200, "", "GET /metrics", "").body
	for _, line := range []string{`{outcome="asked",reason="no_precedent"} 1`, `{outcome="denied",reason="no_matching_grant"} 1`, "decision_failures_total 1"} {
		if !strings.Contains(metrics, line) {
			t.Errorf("the metrics lack %s", line)
		}
	}
	logged := string(mustValue(os.ReadFile(log.Name())))
	if !strings.Contains(logged, "cause=") || strings.Contains(logged+metrics, "zebra") || strings.Contains(logged, w.secrets["agent"]) {
		t.Errorf("logged %s", logged)
	}
}

func (w *fixture) openStream(query string, header ...string) *bufio.Reader {
	response, err := (&http.Client{Timeout: 20 * time.Second}).Do(w.newRequest("human", "GET /v1/events/stream"+query, "", header...))
	if err != nil {
		w.Fatal(err)
	}
	w.Cleanup(func() { response.Body.Close() })
	return bufio.NewReader(response.Body)
}

func readStreamField(stream *bufio.Reader, name string) string {
	for {
		if value, found := strings.CutPrefix(mustValue(stream.ReadString('\n')), name+": "); found {
			return strings.TrimSpace(value)
		}
	}
}

func TestStreamResumesAndEndsOnTokenRevocation(t *testing.T) {
	w := newFixture(t, Options{})
	w.openQuestion("earlier")
	stream := w.openStream("")
	start := readStreamField(stream, "id")
	w.expectStatus(200, "bob's agent", "POST /v1/check", call)
	w.expectStatus(200, "foreign agent", "POST /v1/check", call)
	question := `"question":"` + w.openQuestion("later") + `"`
	for _, stream := range []*bufio.Reader{stream, w.openStream("?fromStart=true", "Last-Event-ID", start)} {
		if got := readStreamField(stream, "data"); !strings.Contains(got, question) {
			t.Errorf("got %s, want %s", got, question)
		}
	}
	mustValue(w.gate.RevokeToken(t.Context(), w.ids["human"], operator))
	if rest := string(mustValue(io.ReadAll(stream))); !strings.Contains(rest, "event: problem") || !strings.Contains(rest, "unauthenticated") {
		t.Errorf("it ended with %q", rest)
	}
}

func TestShutdownEndsWaitsAndStreams(t *testing.T) {
	w := newFixture(t, Options{})
	listener := mustValue(net.Listen("tcp", "127.0.0.1:0"))
	ctx, stop := context.WithCancel(t.Context())
	served, waited := make(chan error), make(chan testResponse)
	go func() { served <- w.server.Serve(ctx, listener) }()
	w.url = "http://" + listener.Addr().String()
	question, stream := w.openQuestion("1"), w.openStream("")
	go func() { waited <- w.sendRequest("agent", "GET /v1/questions/"+question+"/wait?timeout=60s", "") }()
	for !strings.Contains(w.sendRequest("", "GET /metrics", "").body, "precedent_open_waits 2") {
		time.Sleep(5 * time.Millisecond)
	}
	stop()
	if got := <-waited; !strings.Contains(got.body, `"state":"open"`) {
		t.Errorf("the wait got %+v", got)
	}
	mustValue(io.ReadAll(stream))
	http.DefaultClient.CloseIdleConnections()
	if err := <-served; err != nil {
		t.Error(err)
	}
}

func TestTLSAndPages(t *testing.T) {
	issuer := httptest.NewTLSServer(nil)
	defer issuer.Close()
	pages := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) })
	w := newFixture(t, Options{TLS: &tls.Config{Certificates: issuer.TLS.Certificates}, Pages: pages})
	listener := mustValue(net.Listen("tcp", "127.0.0.1:0"))
	go func() { _ = w.server.Serve(t.Context(), listener) }()
	w.url = "https://" + listener.Addr().String()
	for route, want := range map[string]int{"GET /v1/whoami": 200, "GET /": 418, "GET /v1/nothing": 404} {
		response, err := issuer.Client().Do(w.newRequest("agent", route, ""))
		if err != nil || response.StatusCode != want {
			t.Fatalf("%s: %v, %v", route, response, err)
		}
		response.Body.Close()
	}
}

func TestOwnerParameterDoesNotFilterAdminTokenList(t *testing.T) {
	w := newFixture(t, Options{})
	for _, holder := range []string{"agent", "bob's agent", "host"} {
		w.expectStatus(200, "admin", "POST /v1/tokens/"+w.ids[holder]+"/revoke?owner=ada", "")
		w.expectStatus(401, holder, "POST /v1/check", call)
	}
	w.expectStatus(404, "admin", "POST /v1/tokens/"+w.ids["foreign agent"]+"/revoke?owner=ada", "")
}
