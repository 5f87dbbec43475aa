package server

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/httpapi"
)

const (
	// maxOpenWaits bounds one token's open waits and streams on a node, since each polls the store.
	maxOpenWaits       = 256
	streamPollInterval = 200 * time.Millisecond
	streamBatchSize    = 500
	keepAliveInterval  = 15 * time.Second
)

// beginLongRequest begins a long request. Its context also ends at shutdown.
func (s *Server) beginLongRequest(r *request) (ctx context.Context, done func(), err error) {
	if r.tokenState.openWaitCount.Add(1) > maxOpenWaits {
		r.tokenState.openWaitCount.Add(-1)
		return nil, nil, httpapi.TooManyWaits.Problem(fmt.Sprintf("this token has %d waits and streams open already", maxOpenWaits))
	}
	s.metrics.openWaits.Inc()
	ctx, cancel := context.WithCancel(r.ctx)
	release := context.AfterFunc(s.shutdownCtx, cancel)
	return ctx, func() {
		release()
		cancel()
		s.metrics.openWaits.Dec()
		r.tokenState.openWaitCount.Add(-1)
	}, nil
}

// extendWriteDeadline gives a request that much longer than the usual time to write.
func (r *request) extendWriteDeadline(by time.Duration) {
	// A writer that takes no deadline has none to extend.
	_ = http.NewResponseController(r.response).SetWriteDeadline(time.Now().Add(by + requestTimeout))
}

func (s *Server) waitForQuestion(r *request, in *httpapi.WaitQuery) (gate.Question, error) {
	timeout, err := time.ParseDuration(cmp.Or(in.Timeout, httpapi.DefaultWait.String()))
	if err != nil || timeout < 0 || timeout > httpapi.MaxWait {
		return gate.Question{}, newMalformedError("the timeout must be a duration such as 500ms or 45s, up to %.0fs", httpapi.MaxWait.Seconds())
	}
	ctx, done, err := s.beginLongRequest(r)
	if err != nil {
		return gate.Question{}, err
	}
	defer done()
	r.extendWriteDeadline(timeout)
	q, err := r.gate.Wait(ctx, r.id(), timeout)
	if err != nil && s.shutdownCtx.Err() != nil {
		return r.gate.Question(r.ctx, r.id())
	}
	return q, err
}

// A eventFeed reads the audit log onward from a cursor. It polls the store, so it sees every node's events.
type eventFeed struct {
	tokenGate, namespaceGate *gate.Gate
	filter                   gate.EventFilter
	// hasMore means that the last read was full, so more may be waiting.
	hasMore bool
}

func (f *eventFeed) getLatestEventID(ctx context.Context) (string, error) {
	newest, err := f.namespaceGate.Events(ctx, gate.EventFilter{NewestFirst: true, Limit: 1})
	if len(newest) == 0 {
		return "", err
	}
	return newest[0].ID, err
}

func (f *eventFeed) readBatch(ctx context.Context) ([]gate.Event, error) {
	head, err := f.getLatestEventID(ctx)
	if err != nil {
		return nil, err
	}
	isTruncated := false
	f.filter.Cut = &isTruncated
	events, err := f.tokenGate.Events(ctx, f.filter)
	if err != nil {
		return nil, err
	}
	f.hasMore = isTruncated || len(events) == streamBatchSize
	// With no match up to the head, a narrow filter need not pass over those events again.
	f.filter.After = head
	if len(events) > 0 {
		f.filter.After = events[len(events)-1].ID
	}
	return events, nil
}

func (s *Server) streamEvents(r *request, in *httpapi.StreamQuery) error {
	if err := validateEventTypes(in.Types); err != nil {
		return err
	}
	ctx, done, err := s.beginLongRequest(r)
	if err != nil {
		return err
	}
	defer done()
	start := cmp.Or(r.http.Header.Get("Last-Event-ID"), in.After)
	f := &eventFeed{tokenGate: r.gate, namespaceGate: s.gate.In(r.tokenState.token.Namespace), filter: gate.EventFilter{
		Agent: in.Agent, Purpose: in.Purpose, After: start, Limit: streamBatchSize, MaxBytes: maxPageBytes, Types: in.Types, Matcher: in.Matcher,
	}}
	preamble := ": following\n\n"
	if start == "" && !in.FromStart {
		if f.filter.After, err = f.getLatestEventID(r.ctx); err != nil {
			return err
		}
		// This lets a reader resume even if it is cut off before the first event.
		preamble = "id: " + f.filter.After + "\n" + preamble
	}
	// The first read comes before the status, so that a refusal is an ordinary one.
	events, err := f.readBatch(r.ctx)
	if err != nil {
		return err
	}
	setContentType(r.response, "text/event-stream")
	r.response.Header().Set("X-Accel-Buffering", "no")
	if err := sendEvents(ctx, r, f, []byte(preamble), events); err != nil && ctx.Err() == nil {
		problem := httpapi.ProblemOf(err)
		if problem.Code == httpapi.Unavailable {
			s.logFailure(r.http.Pattern, err)
		}
		data, _ := encodeJSON(problem) // A problem is only strings and a number.
		r.writeAndFlush(fmt.Appendf(nil, "event: problem\ndata: %s\n\n", data))
	}
	return nil
}

// sendEvents sends events until the reader leaves or the feed fails, as it does once the token is revoked.
func sendEvents(ctx context.Context, r *request, f *eventFeed, text []byte, events []gate.Event) (err error) {
	for lastSent := time.Now(); err == nil; events, err = f.readBatch(ctx) {
		for i := range events {
			data, err := encodeJSON(&events[i])
			if err != nil {
				return err
			}
			text = fmt.Appendf(text, "id: %s\ndata: %s\n\n", events[i].ID, data)
		}
		if len(text) == 0 && time.Since(lastSent) >= keepAliveInterval {
			text = append(text, ": still here\n\n"...)
		}
		if len(text) > 0 {
			if !r.writeAndFlush(text) {
				return nil
			}
			text = nil
			lastSent = time.Now()
		}
		if !f.hasMore {
			select {
			case <-time.After(streamPollInterval):
			case <-ctx.Done():
				return nil
			}
		}
	}
	return err
}

func (r *request) writeAndFlush(text []byte) (delivered bool) {
	r.extendWriteDeadline(0)
	_, err := r.response.Write(text)
	return err == nil && http.NewResponseController(r.response).Flush() == nil
}
