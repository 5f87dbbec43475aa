package mcpgateway

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// A link carries messages to and from one side.
type link interface {
	// receive handles messages in order until the side ends, or bad returns an error for one that cannot be read.
	receive(handle func(jsonrpc.Message), onInvalid func(error) error) error
	// send does not wait for a reply.
	send(jsonrpc.Message) error
}

// A peer is a link on which the gateway also makes requests of its own.
type peer struct {
	link
	// prefix starts the ids of those requests. The other side never sees it, so it cannot forge or catch a reply.
	prefix string
	ended  chan struct{}

	mu      sync.Mutex
	waiters map[jsonrpc.ID]chan *jsonrpc.Response
}

func newPeer(l link) *peer {
	return &peer{link: l, prefix: "precedent-" + rand.Text(), ended: make(chan struct{}), waiters: map[jsonrpc.ID]chan *jsonrpc.Response{}}
}

func (p *peer) receive(handle func(jsonrpc.Message), onInvalid func(error) error) error {
	defer close(p.ended)
	return p.link.receive(func(m jsonrpc.Message) {
		if reply, ok := m.(*jsonrpc.Response); !ok || !p.ownsID(reply.ID) {
			handle(m)
		} else if waiter := p.removeWaiter(reply.ID); waiter != nil {
			waiter <- reply
		}
	}, onInvalid)
}

func (p *peer) ownsID(id jsonrpc.ID) bool {
	text, _ := id.Raw().(string)
	return strings.HasPrefix(text, p.prefix)
}

func (p *peer) removeWaiter(id jsonrpc.ID) chan *jsonrpc.Response {
	p.mu.Lock()
	defer p.mu.Unlock()
	waiter := p.waiters[id]
	delete(p.waiters, id)
	return waiter
}

func (p *peer) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// sendRequest returns the result of one of the gateway's own requests, and withdraws it if ctx ends first.
func (p *peer) sendRequest(ctx context.Context, method string, params []byte) ([]byte, error) {
	name := p.prefix + rand.Text()
	id, _ := jsonrpc.MakeID(name) // Any string is an id.
	waiter := make(chan *jsonrpc.Response, 1)
	p.mu.Lock()
	p.waiters[id] = waiter
	p.mu.Unlock()
	defer p.removeWaiter(id)

	if err := p.send(&jsonrpc.Request{ID: id, Method: method, Params: params}); err != nil {
		return nil, err
	}
	select {
	case reply := <-waiter:
		return reply.Result, reply.Error
	case <-p.ended:
		return nil, errors.New("the connection ended")
	case <-ctx.Done():
		return nil, errors.Join(ctx.Err(), p.send(&jsonrpc.Request{Method: notifyCancelled, Params: encode(object{"requestId": encode(name)})}))
	}
}
