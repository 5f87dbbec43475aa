package client_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/precedent/precedent/client"
	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/toolcall"
)

func newOrderCall() toolcall.Call {
	return toolcall.Call{Purpose: "shop", Tool: "get_order", Input: []byte(`{"id":1}`)}
}

func TestAnUnexpectedReplyIsAnError(t *testing.T) {
	const yes = `{"allowed":true,"reason":"approved","message":""}`
	for _, reply := range []struct {
		status            int
		contentType, body string
	}{
		{307, "application/json", yes}, {500, "application/json", yes}, {200, "text/html", yes}, {200, "application/json", yes + yes},
		{200, "application/json", `{}`}, {200, "application/json", `null`}, {403, "application/problem+json", `{}`},
		{200, "application/json", `{"allowed":true,"reason":"auto_refused","message":""}`},
		{200, "application/json", `{"pending":"q1",` + yes[1:]}, {200, "application/json", `{"allowed":false,` + yes[1:]},
	} {
		s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/elsewhere" {
				t.Error("a redirect was followed")
			}
			w.Header().Set("Content-Type", reply.contentType)
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(reply.status)
			_, _ = io.WriteString(w, reply.body)
		}))
		c := requireNoError(client.New(s.URL, "token", client.Options{}))
		if v, err := c.Check(t.Context(), newOrderCall()); v.Allowed || !errors.Is(err, client.ErrUnavailable) {
			t.Errorf("%+v gave %+v, %v", reply, v, err)
		}
		if denied, err := c.DeniesTool("x"); !denied || err == nil {
			t.Errorf("%+v gave %v, %v", reply, denied, err)
		}
		s.Close()
	}
}

// lossyTransport loses every other reply, after the server has acted.
type lossyTransport struct{ sent int }

func (l *lossyTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(r)
	l.sent++
	if err == nil && l.sent%2 == 1 {
		response.Body.Close()
		return nil, io.ErrUnexpectedEOF
	}
	return response, err
}

func TestALostReplyIsRetriedAndDecidesNothingTwice(t *testing.T) {
	ctx := t.Context()
	s, agentToken, humanToken := serve(ctx)
	defer s.Close()
	agent, person := requireNoError(client.New(s.URL, agentToken, client.Options{Transport: &lossyTransport{}})), requireNoError(client.New(s.URL, humanToken, client.Options{Transport: &lossyTransport{}}))
	id := requireNoError(agent.Check(ctx, newOrderCall())).Pending
	if _, err := agent.Approve(ctx, id, gate.Person{}, gate.Choice{}); !errors.Is(err, gate.ErrForbidden) {
		t.Errorf("an agent's approval gave %v", err)
	}
	if a := requireNoError(person.Approve(ctx, id, gate.Person{Name: "eve", Channel: "chat"}, gate.Choice{Once: true})); a.Person != "ada" || a.Channel != "chat" {
		t.Errorf("got %+v", a)
	}
	if q := requireNoError(agent.Wait(ctx, id, time.Minute)); q.State != gate.StateApproved {
		t.Errorf("got %+v", q)
	}
	if first, second := requireNoError(agent.Check(ctx, newOrderCall())), requireNoError(agent.Check(ctx, newOrderCall())); !first.Allowed || second.Allowed {
		t.Errorf("one use gave %+v, then %+v", first, second)
	}
}

func TestListsSpanPages(t *testing.T) {
	ctx := t.Context()
	s, agentToken, humanToken := serve(ctx)
	defer s.Close()
	agent, person := requireNoError(client.New(s.URL, agentToken, client.Options{})), requireNoError(client.New(s.URL, humanToken, client.Options{}))
	const calls = 1003
	for range calls {
		requireNoError(agent.DecideKnown(ctx, toolcall.Reading{Purpose: "shop", Tool: "t", Digest: "d"}))
	}
	oldest := requireNoError(person.Events(ctx, gate.EventFilter{}))
	newest := requireNoError(person.Events(ctx, gate.EventFilter{NewestFirst: true, Limit: calls - 1}))
	if len(oldest) != calls || len(newest) != calls-1 || newest[calls-2].ID != oldest[1].ID {
		t.Errorf("got %d oldest first and %d newest first", len(oldest), len(newest))
	}
}

func TestPlainHTTPToAnotherMachineTakesAnOption(t *testing.T) {
	const elsewhere = "http://precedent.invalid"
	if _, err := client.New(elsewhere, "token", client.Options{}); !errors.Is(err, client.ErrPlainHTTP) || !strings.Contains(err.Error(), "AllowPlainHTTP") {
		t.Errorf("by default: %v", err)
	}
	if _, err := client.New(elsewhere, "token", client.Options{AllowPlainHTTP: true}); err != nil {
		t.Errorf("with the option: %v", err)
	}
}
