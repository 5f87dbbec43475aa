package mcpgateway

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/internal/strictjson"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

func (s *session) handleClientMessage(ctx context.Context, m jsonrpc.Message) {
	r, isRequest := m.(*jsonrpc.Request)
	switch {
	case !isRequest:
		s.sendToServer(m)
	case strings.EqualFold(strings.TrimSpace(r.Method), methodCall): // A server may be as lax as this.
		r.Method = methodCall
		s.startRequest(ctx, r)
	case r.IsCall():
		s.startRequest(ctx, r)
	case r.Method == notifyCancelled:
		s.cancelRequest(r)
	default:
		s.sendToServer(m)
	}
}

func (s *session) startRequest(ctx context.Context, r *jsonrpc.Request) {
	ctx, cancel := context.WithCancel(ctx)
	f := &pendingRequest{id: r.ID, method: r.Method, cancel: cancel}
	err := s.pending.add(f, func() {
		if r.Method == methodCall {
			s.activeCalls.Go(func() { s.serveCall(ctx, f, r) })
		}
	})
	if err != nil {
		cancel()
		s.replyError(r.ID, jsonrpc.CodeInvalidRequest, err.Error())
		return
	}
	switch r.Method {
	case methodCall:
		return
	case methodList:
		s.pending.setResultRewriter(f, s.filterList)
	case methodInitialize:
		s.mu.Lock()
		s.supportsForms = supportsForms(decodeLenient[object](r.Params)["capabilities"])
		s.mu.Unlock()
	}
	s.forwardRequest(ctx, f, r)
}

// forwardRequest sends a request to the server, unless it was cancelled.
func (s *session) forwardRequest(ctx context.Context, f *pendingRequest, r *jsonrpc.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	err := ctx.Err()
	if err == nil {
		f.forwarded, err = true, s.server.send(r)
	}
	if (err != nil || !r.IsCall()) && s.pending.complete(f) {
		s.replyError(f.id, jsonrpc.CodeInternalError, "cannot reach the MCP server: "+redact.Text(err.Error()))
	}
}

func (s *session) cancelRequest(notification *jsonrpc.Request) {
	f, _ := s.pending.find(getCancelledID(notification))
	if f == nil {
		s.sendToServer(notification)
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if s.pending.complete(f) {
		s.catalog.removeSubscription(f.id)
		s.logWriteError(s.clientLines.skipReply(f.id))
	}
	if f.forwarded {
		s.sendToServer(notification)
	}
}

func (s *session) handleServerMessage(m jsonrpc.Message) {
	switch m := m.(type) {
	case *jsonrpc.Response:
		f, rewrite := s.pending.find(m.ID)
		if f == nil {
			return // It was cancelled.
		}
		s.catalog.removeSubscription(m.ID)
		if rewrite != nil && m.Error == nil {
			var err error
			if m.Result, err = rewrite(m.Result); err != nil {
				m.Result, m.Error = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "Precedent: " + err.Error()}
			}
		}
		if !s.pending.complete(f) {
			return
		}
	case *jsonrpc.Request:
		switch m.Method {
		case notifyListChanged:
			s.catalog.invalidate()
		case notifyListening:
			s.recordSubscription(m)
		case notifyCancelled: // This is how a server ends a subscription.
			s.catalog.removeSubscription(getCancelledID(m))
		}
	}
	s.sendToClient(m)
}

func (s *session) handleInvalidClientLine(cause error) error {
	failure := jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: "Precedent: the line is " + cause.Error()}
	// The SDK would leave the id out, where JSON-RPC wants null.
	return s.clientLines.write(encode(object{"jsonrpc": encode("2.0"), "id": []byte("null"), "error": encode(failure)}))
}

func (s *session) handleInvalidServerLine(cause error) error {
	if errors.Is(cause, strictjson.ErrTooLarge) {
		// Nobody can tell which request it answered, and that one would wait for ever.
		return fmt.Errorf("it sent a message %w", cause)
	}
	s.logWarning("ignored a line from the server that is %v", cause)
	return nil
}

func (s *session) replyError(id jsonrpc.ID, code int64, message string) {
	if !id.IsValid() {
		s.logWarning("dropped a notification: %s", message)
		return
	}
	s.sendToClient(&jsonrpc.Response{ID: id, Error: &jsonrpc.Error{Code: code, Message: "Precedent: " + message}})
}

func (s *session) sendToClient(m jsonrpc.Message) { s.logWriteError(s.client.send(m)) }
func (s *session) sendToServer(m jsonrpc.Message) { s.logWriteError(s.server.send(m)) }

// A side that cannot be written to is ending, and its reader will end the session.
func (s *session) logWriteError(err error) {
	if err != nil {
		s.logWarning("a message was not delivered: %v", err)
	}
}
