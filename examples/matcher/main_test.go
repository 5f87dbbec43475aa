package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/match"
	"github.com/precedent/precedent/toolcall"
)

// The gate starts the test's own binary as the matcher.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_AS_MATCHER") != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

// newMockAPI gives texts on one topic the same vector, and lists them last first.
func newMockAPI(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		Model string
		Input []string
	}
	if json.NewDecoder(r.Body).Decode(&asked) != nil || asked.Model != "tiny" || r.URL.Path != "/v1/embeddings" || r.Header.Get("Authorization") != "Bearer test-key" {
		http.Error(w, "{}", http.StatusBadRequest)
		return
	}
	var data []map[string]any
	for i, text := range slices.Backward(asked.Input) {
		vector := make([]float64, 4)
		vector[1+slices.IndexFunc([][]string{{"billing", "invoices"}, {"src", "lib"}, {"notes"}}, func(topic []string) bool {
			return slices.ContainsFunc(topic, func(word string) bool { return strings.Contains(text, word) })
		})] = 2
		data = append(data, map[string]any{"index": i, "embedding": vector})
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
}

func TestItDecidesThroughTheGate(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	var down atomic.Bool
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			http.Error(w, `{"error":{}}`, http.StatusTooManyRequests)
			return
		}
		newMockAPI(w, r)
	}))
	defer api.Close()
	self, err := os.Executable()
	must(err)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("RUN_AS_MATCHER", "1")
	t.Setenv("OPENAI_API_KEY", "test-key")
	ctx, person := t.Context(), gate.Person{Name: "owner"}
	g, err := gate.Open(ctx, gate.Options{Home: t.TempDir(), Config: &gate.Config{
		MatcherTimeout: gate.Duration(5 * time.Second),
		Matchers:       map[string]match.Outside{"embeddings": {Command: []string{self, "-url", api.URL + "/v1", "-model", "tiny"}}},
	}})
	must(err)
	defer g.Close()
	must(g.SetMode(ctx, "embeddings", gate.On, person))
	must(g.SetMode(ctx, "within", gate.Off, person))
	write := func(path string, want gate.Reason) string {
		t.Helper()
		v, err := g.Check(ctx, toolcall.Call{Agent: "coder", Cwd: "/app", Tool: "Write", Input: fmt.Appendf(nil, `{"file_path":"/app/%s"}`, path)})
		if err != nil || v.Reason != want {
			t.Fatalf("%s: %+v, %v; want %s", path, v, err, want)
		}
		return v.ID
	}

	_, err = g.Deny(ctx, write("billing/a.go", gate.NoPrecedent), person, gate.Choice{})
	must(err)
	_, err = g.Approve(ctx, write("src/a.go", gate.NoPrecedent), person, gate.Choice{Width: "2"})
	must(err)
	write("invoices/b.go", gate.AutoRefused)
	write("src/b.go", gate.AutoApproved)
	// Alike in meaning, but outside what the person approved.
	write("lib/b.go", gate.NoPrecedent)
	write("notes/b.md", gate.NoPrecedent)
	down.Store(true)
	write("src/c.go", gate.NoPrecedent)
	if stats, err := g.Stats(ctx, gate.Filter{}, time.Time{}); err != nil || stats.MatcherFailures != 1 {
		t.Fatalf("stats = %+v, %v; want one failure of the matcher", stats, err)
	}
}

func TestPlainHTTPToAnotherMachineIsRefused(t *testing.T) {
	api := httptest.NewServer(http.HandlerFunc(newMockAPI))
	defer api.Close()
	defer func(defaults string) { *baseURL = defaults }(*baseURL)
	// The address is not loopback, but cannot route to another host.
	*baseURL = strings.Replace(api.URL, "127.0.0.1", "0.0.0.0", 1)
	if _, err := fetchEmbeddings([]string{"a"}); err == nil || !strings.Contains(err.Error(), "-allow-plain-http") {
		t.Errorf("got %v", err)
	}
}
