package mcpgateway

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// maxPendingRequests bounds the client's unanswered requests.
const maxPendingRequests = 1024

// A pendingRequest is a request of the client's that has no reply yet.
type pendingRequest struct {
	id     jsonrpc.ID
	method string
	cancel context.CancelFunc

	// mu orders a cancellation against forwarding: a call is either never sent, or sent before its cancellation.
	mu        sync.Mutex
	forwarded bool
	// rewrite changes the server's result on its way back. It is guarded by the lock of [flights].
	rewrite func(result []byte) ([]byte, error)
}

type pendingRequests struct {
	mu     sync.Mutex
	byID   map[jsonrpc.ID]*pendingRequest
	closed bool
	// notificationCount counts tool calls sent as notifications, which have no id.
	notificationCount int
}

// add registers f, and calls started before the session can end.
func (fs *pendingRequests) add(f *pendingRequest, started func()) error {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	switch {
	case fs.closed:
		return errors.New("the MCP server has ended")
	case fs.byID[f.id] != nil:
		return errors.New("a request with this id is still unanswered")
	case len(fs.byID)+fs.notificationCount >= maxPendingRequests:
		return fmt.Errorf("%d requests are unanswered, which is the limit", maxPendingRequests)
	case !f.id.IsValid():
		fs.notificationCount++
	case fs.byID == nil:
		fs.byID = map[jsonrpc.ID]*pendingRequest{f.id: f}
	default:
		fs.byID[f.id] = f
	}
	started()
	return nil
}

func (fs *pendingRequests) setResultRewriter(f *pendingRequest, rewrite func([]byte) ([]byte, error)) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	f.rewrite = rewrite
}

func (fs *pendingRequests) find(id jsonrpc.ID) (f *pendingRequest, rewrite func([]byte) ([]byte, error)) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	f = fs.byID[id]
	if f != nil {
		rewrite = f.rewrite
	}
	return f, rewrite
}

// complete ends f, and reports whether its reply is still owed.
func (fs *pendingRequests) complete(f *pendingRequest) bool {
	defer f.cancel()
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if !f.id.IsValid() {
		fs.notificationCount--
	}
	if fs.byID[f.id] != f {
		return false
	}
	delete(fs.byID, f.id)
	return true
}

// hasActiveRequests reports whether some request will end by itself. A subscription will not.
func (fs *pendingRequests) hasActiveRequests() bool {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	for _, f := range fs.byID {
		if f.method != methodListen {
			return true
		}
	}
	return fs.notificationCount > 0
}

// close admits no more, and returns the requests that are left unanswered.
func (fs *pendingRequests) close() []jsonrpc.ID {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	unansweredIDs := slices.Collect(maps.Keys(fs.byID))
	fs.closed, fs.byID = true, nil
	return unansweredIDs
}
