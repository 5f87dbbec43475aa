//go:build e2e

package e2e

import (
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// finished is what the model says when its script is used up.
const finished = "The script is finished."

// modelAPI is one vendor's model API.
type modelAPI interface {
	path() string
	// read returns the tool results in a request, and whether it offers tools. Side requests, as for a title, do not.
	read(request []byte) (results []string, offersTools bool, err error)
	shell(command string) toolUse
	call(id string, use toolUse) []event
	buildTextEvents(text string) []event
}

// object is free-form JSON, for the messages that the tests only write.
type object map[string]any

type toolUse struct {
	name  string
	input object
}

type event struct {
	name   string
	fields object
}

// model is a scripted model API. It asks for one tool call after another, whatever came of the last. It finds
// its place by counting the results in the request, so a retried request gets the same reply.
type model struct {
	t       *testing.T
	dialect modelAPI
	url     string

	mu           sync.Mutex
	conversation int
	script       []toolUse
	results      []string
}

func newModel(t *testing.T, d modelAPI) *model {
	m := &model{t: t, dialect: d}
	routes := http.NewServeMux()
	routes.HandleFunc("POST "+d.path(), m.reply)
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

// setScript sets the script of the next conversation.
func (m *model) setScript(script []toolUse) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.conversation++
	m.script, m.results = script, nil
}

func (m *model) shell(commands []string) (script []toolUse) {
	for _, command := range commands {
		script = append(script, m.dialect.shell(command))
	}
	return script
}

// getToolResults returns what the agent told the model about each call, and fails unless all were tried.
func (m *model) getToolResults() []string {
	m.t.Helper()
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.results) != len(m.script) {
		m.t.Fatalf("the model asked for %q and heard %q", m.script, m.results)
	}
	m.t.Logf("the model asked for %q and heard %q", m.script, m.results)
	return m.results
}

func (m *model) reply(w http.ResponseWriter, r *http.Request) {
	request, err := io.ReadAll(r.Body)
	if err != nil {
		return // The agent hung up.
	}
	results, offersTools, err := m.dialect.read(request)
	if err != nil {
		m.t.Errorf("reading the agent's request: %v", err)
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	events := m.dialect.buildTextEvents("A side request.")
	if offersTools {
		events = m.next(results)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, e := range events {
		e.fields["type"] = e.name
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", e.name, encode(e.fields))
	}
}

func (m *model) next(results []string) []event {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.results = results
	step := len(results)
	if step >= len(m.script) {
		return m.dialect.buildTextEvents(finished)
	}
	return m.dialect.call(fmt.Sprintf("call_%d_%d", m.conversation, step), m.script[step])
}

func encode(value object) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}
