package notify

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/test/pgtest"
	"github.com/precedent/precedent/toolcall"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

func TestMain(m *testing.M) { os.Exit(pgtest.OnBothEngines(m)) }

// Both hold "hush", which no error or log may.
const (
	secret     = "whsec_hushAAAABBBBCCCCDDDDEEEEFFFFGGGG"
	secretPath = "/in/hush"
)

// A fixture is one store and config, with a clock that the test can put forward.
type fixture struct {
	*gate.Gate
	t       *testing.T
	options gate.Options
	ahead   atomic.Int64
	log     *os.File
}

func newFixture(t *testing.T, tables ...string) *fixture {
	w := &fixture{t: t}
	w.options = gate.Options{Home: t.TempDir(), UserHome: t.TempDir(), Now: func() time.Time { return time.Now().Add(time.Duration(w.ahead.Load())) }}
	if pgtest.Current != nil {
		w.options.Database = pgtest.Current.URL(t)
	}
	var err error
	w.log, err = os.Create(filepath.Join(t.TempDir(), "log"))
	requireNoError(t, err)
	t.Cleanup(func() {
		if strings.Contains(w.readLog(), "hush") {
			t.Errorf("the log shows a secret:\n%s", w.readLog())
		}
		requireNoError(t, w.log.Close())
	})
	w.writeConfig(tables...)
	w.Gate = w.openGate()
	return w
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s = %v, want %v", what, got, want)
	}
}

func (w *fixture) openGate() *gate.Gate {
	g, err := gate.Open(w.t.Context(), w.options)
	requireNoError(w.t, err)
	w.t.Cleanup(func() { requireNoError(w.t, g.Close()) })
	return g
}

func (w *fixture) writeConfig(tables ...string) {
	path := filepath.Join(w.options.Home, gate.ConfigFile)
	requireNoError(w.t, os.WriteFile(path+".new", []byte("owner = 'ada'\npublic_url = 'https://gate.example/base/'\n"+strings.Join(tables, "\n")), 0o600))
	requireNoError(w.t, os.Rename(path+".new", path))
}

// startNode starts a sender with its own connections, as a server has.
func (w *fixture) startNode() (stop func()) {
	stop, err := startWithTiming(w.t.Context(), w.openGate(), slog.New(slog.NewTextHandler(w.log, nil)), timing{pollInterval: 5 * time.Millisecond, stopTimeout: 200 * time.Millisecond})
	requireNoError(w.t, err)
	w.t.Cleanup(stop)
	return stop
}

func (w *fixture) readLog() string {
	text, err := os.ReadFile(w.log.Name())
	requireNoError(w.t, err)
	return string(text)
}

func (w *fixture) waitForLog(text string, count int) {
	w.t.Helper()
	for giveUp := time.Now().Add(20 * time.Second); strings.Count(w.readLog(), text) < count; time.Sleep(2 * time.Millisecond) {
		if time.Now().After(giveUp) {
			w.t.Fatalf("want %q %d times in:\n%s", text, count, w.readLog())
		}
	}
}

// accelerateClock keeps the clock racing for the rest of the test, so that no wait lasts. Leases do not either.
func (w *fixture) accelerateClock() {
	go func() {
		for ctx := w.t.Context(); ctx.Err() == nil; time.Sleep(time.Millisecond) {
			w.ahead.Add(int64(30 * time.Second))
		}
	}()
}

func (w *fixture) openQuestionAs(g *gate.Gate, agent, command string) string {
	w.t.Helper()
	input, err := json.Marshal(map[string]string{"command": command})
	requireNoError(w.t, err)
	v, err := g.Check(w.t.Context(), toolcall.Call{Agent: agent, Cwd: w.options.UserHome, Purpose: "app", Tool: "Bash", Input: input})
	if err != nil || v.Pending == "" {
		w.t.Fatalf("want a question, got %+v, %v", v, err)
	}
	return v.Pending
}

func (w *fixture) openQuestion(command string) string {
	return w.openQuestionAs(w.Gate, "coder", command)
}

type delivery struct {
	path   string
	header http.Header
	body   []byte
}

type receiver struct {
	*httptest.Server
	t   *testing.T
	got chan delivery
}

// newReceiver records each request, then lets reply answer it.
func newReceiver(t *testing.T, reply func(http.ResponseWriter, *http.Request, delivery)) *receiver {
	r := &receiver{t: t, got: make(chan delivery, 256)}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		d := delivery{request.URL.Path, request.Header, body}
		r.got <- d
		if reply != nil {
			reply(w, request, d)
		}
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *receiver) formatTarget(kind string, more ...string) string {
	if kind == "webhook" {
		more = append(more, fmt.Sprintf("secret = %q", secret))
	}
	return fmt.Sprintf("[[notify]]\nkind = %q\nurl = %q\n%s\n", kind, r.URL+secretPath, strings.Join(more, "\n"))
}

func (r *receiver) waitForDelivery() delivery {
	r.t.Helper()
	select {
	case d := <-r.got:
		return d
	case <-time.After(20 * time.Second):
		r.t.Fatal("nothing was delivered")
		return delivery{}
	}
}

// expectWebhook verifies the next webhook, which must be about the question. kind is "opened" when empty.
func (r *receiver) expectWebhook(question, kind string) (m message) {
	r.t.Helper()
	d := r.waitForDelivery()
	verifier, err := standardwebhooks.NewWebhook(secret)
	requireNoError(r.t, err)
	requireNoError(r.t, verifier.Verify(d.body, d.header))
	requireNoError(r.t, json.Unmarshal(d.body, &m))
	expectEqual(r.t, "notice", m.Type+" "+m.Data.ID, "question."+cmp.Or(kind, "opened")+" "+question)
	m.id = d.header.Get("webhook-id")
	return m
}

func (r *receiver) expectNoDelivery() {
	r.t.Helper()
	select {
	case d := <-r.got:
		r.t.Fatalf("unexpected delivery: %s", d.body)
	case <-time.After(60 * time.Millisecond):
	}
}
