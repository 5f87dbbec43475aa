package server

import (
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/httpapi"
	"github.com/precedent/precedent/toolcall"
)

// startUpload starts a check, and sends all of it but the end. A length of -1 leaves the size unstated.
func (w *fixture) startUpload(caller string, size int, length int64) (finish func(), replied <-chan *httptest.ResponseRecorder) {
	body, sender := io.Pipe()
	r := httptest.NewRequest("POST", "/v1/check", body)
	r.ContentLength = length
	r.Header.Set("Authorization", "Bearer "+w.secrets[caller])
	replies, finished := make(chan *httptest.ResponseRecorder, 1), make(chan struct{})
	go func() {
		reply := httptest.NewRecorder()
		w.server.ServeHTTP(reply, r)
		body.Close()
		replies <- reply
	}()
	go func() {
		if _, err := io.WriteString(sender, call+strings.Repeat(" ", size-len(call))); err != nil {
			w.Errorf("the upload was cut off: %v", err)
		}
		<-finished
		sender.Close()
	}()
	synctest.Wait()
	return func() { close(finished); synctest.Wait() }, replies
}

func TestLargeBodiesAreLimitedPerToken(t *testing.T) {
	w := newFixture(t, Options{})
	synctest.Test(t, func(t *testing.T) {
		want := func(name string, replied <-chan *httptest.ResponseRecorder, status int, after time.Duration) {
			startTime := time.Now()
			if got := <-replied; got.Code != status || time.Since(startTime) != after {
				t.Errorf("%s: got %d %s after %v, want %d after %v", name, got.Code, got.Body, time.Since(startTime), status, after)
			}
		}
		const large = 2 * smallBodyBytes
		send := func(caller string, size int, length int64) <-chan *httptest.ResponseRecorder {
			finish, replied := w.startUpload(caller, size, length)
			finish()
			return replied
		}
		var stalled []func()
		for range 4 {
			finish, _ := w.startUpload("agent", large, maxReservedBytes/4)
			stalled = append(stalled, finish)
		}
		want("small", send("agent", smallBodyBytes, smallBodyBytes), 200, 0)
		want("small, of no stated size", send("agent", smallBodyBytes, -1), 200, 0)
		want("another token's", send("bob's agent", large, large), 200, 0)
		want("large", send("agent", large, large), 429, reserveTimeout)
		want("large, of no stated size", send("agent", large, -1), 429, reserveTimeout)
		waiting := send("agent", large, large)
		for _, finish := range stalled {
			finish()
		}
		want("large, once there is room", waiting, 200, 0)
	})
}

// listEventPages follows a list of events to its end.
func (w *fixture) listEventPages(query string) (sizes []int, ids []string) {
	for cursor := ""; ; {
		var page httpapi.Page[gate.Event]
		if err := json.Unmarshal([]byte(w.expectStatus(200, "admin", "GET /v1/events?"+query+cursor, "").body), &page); err != nil {
			w.Fatal(err)
		}
		for _, e := range page.Items {
			ids = append(ids, e.ID)
		}
		sizes = append(sizes, len(page.Items))
		cursor = "&cursor=" + page.Next
		if page.Next == "" {
			return sizes, ids
		}
	}
}

// recordCalls logs that many calls of an agent, and returns the events' ids.
func (w *fixture) recordCalls(agent string, calls, size int) (ids []string) {
	reading := toolcall.Reading{Agent: agent, Purpose: "shop", Tool: "plan", Digest: "d", Summary: strings.Repeat("x", size)}
	for range calls {
		ids = append(ids, mustValue(w.gate.For("ada").Decide(w.Context(), reading)).ID)
	}
	return ids
}

func TestPaginationReturnsEachRowOnceWithinSizeLimit(t *testing.T) {
	w := newFixture(t, Options{})
	recorded := map[string][]string{"small": w.recordCalls("small", 6, 1), "large": w.recordCalls("large", 3, maxPageBytes/2)}
	for _, c := range []struct {
		agent string
		limit int
		sizes []int
	}{
		{"small", 3, []int{3, 3}},
		{"small", 5, []int{5, 1}},
		{"small", 6, []int{6}},
		{"small", httpapi.MaxPageSize, []int{6}},
		{"large", httpapi.MaxPageSize, []int{2, 1}},
	} {
		for _, newestFirst := range []bool{false, true} {
			query := fmt.Sprintf("agent=%s&limit=%d&newestFirst=%t", c.agent, c.limit, newestFirst)
			sizes, ids := w.listEventPages(query)
			if newestFirst {
				slices.Reverse(ids)
			}
			if !slices.Equal(sizes, c.sizes) || !slices.Equal(ids, recorded[c.agent]) {
				t.Errorf("%s: pages of %v with %v, want %v with %v", query, sizes, ids, c.sizes, recorded[c.agent])
			}
		}
	}
	if got := w.expectStatus(200, "admin", "GET /v1/events?agent=nobody", "").body; got != `{"items":[]}`+"\n" {
		t.Errorf("an empty page is %s", got)
	}
}

func TestStreamSendsEachLargeEventOnce(t *testing.T) {
	w := newFixture(t, Options{})
	recorded := append(w.recordCalls("large", 3, maxPageBytes/2), w.recordCalls("large", 1, 1)...)
	stream := w.openStream("?fromStart=true&agent=large")
	for _, want := range recorded {
		if got := readStreamField(stream, "id"); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}
