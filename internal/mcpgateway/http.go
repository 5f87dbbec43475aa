package mcpgateway

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/precedent/precedent/internal/httpsonly"
	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/internal/strictjson"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// An httpLink reaches a server through the SDK's streamable HTTP connection,
// and does the part that the SDK leaves to its own client session.
type httpLink struct {
	conn    mcp.Connection
	headers *headerTransport
	catalog *catalog
	ctx     context.Context
	stop    context.CancelFunc

	// failed carries the replies that stand for requests which could not be posted.
	failed chan jsonrpc.Message
	// streamID is the id of the request that stands for the server's own stream.
	streamID  jsonrpc.ID
	streaming sync.Once

	mu    sync.Mutex
	posts map[jsonrpc.ID]pendingPost
}

// A pendingPost is a request whose reply has not come.
type pendingPost struct {
	method    string
	stateless bool
	abort     context.CancelFunc
}

func dialHTTP(ctx context.Context, server Server, tools *catalog) (_ upstream, err error) {
	address, ok := httpsonly.Parse(server.URL)
	if !ok {
		return nil, errors.New("the server's URL must start with http:// or https:// and name a host")
	}
	if err := httpsonly.Check(address, server.AllowPlainHTTP, "pass --allow-plain-http"); err != nil {
		return nil, err
	}
	l := &httpLink{
		headers: &headerTransport{origin: address, configuredHeader: server.Header}, catalog: tools,
		failed: make(chan jsonrpc.Message), posts: map[jsonrpc.ID]pendingPost{},
	}
	l.streamID, _ = jsonrpc.MakeID(rand.Text()) // Any string is an id.
	transport := mcp.StreamableClientTransport{Endpoint: server.URL, HTTPClient: &http.Client{Transport: l.headers}, MaxEventSize: strictjson.MaxBytes}
	if l.conn, err = transport.Connect(ctx); err != nil {
		return nil, err
	}
	l.ctx, l.stop = context.WithCancel(context.WithoutCancel(ctx))
	return l, nil
}

func (l *httpLink) Close() error {
	l.stop()
	return l.conn.Close()
}

func (l *httpLink) receive(handle func(jsonrpc.Message), _ func(error) error) error {
	read, ended := make(chan jsonrpc.Message), make(chan error, 1)
	go func() {
		for {
			m, err := l.conn.Read(l.ctx)
			if err != nil {
				ended <- err
				return
			}
			read <- m
		}
	}()
	for {
		var m jsonrpc.Message
		select {
		case m = <-read:
		case m = <-l.failed:
		case err := <-ended:
			return err
		}
		if reply, ok := m.(*jsonrpc.Response); !ok || l.recordReply(reply) {
			handle(m)
		}
	}
}

// recordReply reports whether a reply is for the session.
func (l *httpLink) recordReply(reply *jsonrpc.Response) bool {
	if reply.ID == l.streamID {
		time.AfterFunc(time.Second, l.openStream)
		return false
	}
	if p, ok := l.removePost(reply.ID); ok {
		// Once the stream has had time to end by itself, which keeps its connection for the next request.
		time.AfterFunc(time.Second, p.abort)
		if p.method == methodInitialize && reply.Error == nil {
			version := decodeLenient[string](decodeLenient[object](reply.Result)["protocolVersion"])
			l.headers.version.Store(&version)
		}
	}
	if reply.Error != nil {
		// The client needs the server's own code and data to fall back to another revision.
		failure, fromServer := errors.AsType[*jsonrpc.Error](reply.Error)
		if !fromServer || failure.Code == codeRejected {
			failure = &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: redact.Text(reply.Error.Error())}
		}
		reply.Error = failure
	}
	return true
}

// codeRejected is what the SDK gives its own failures to deliver.
const codeRejected = -32005

func (l *httpLink) removePost(id jsonrpc.ID) (pendingPost, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	p, ok := l.posts[id]
	delete(l.posts, id)
	return p, ok
}

func (l *httpLink) send(m jsonrpc.Message) error {
	r, isRequest := m.(*jsonrpc.Request)
	switch {
	case !isRequest:
	case r.IsCall():
		l.postRequest(r)
		return nil
	case r.Method == notifyCancelled:
		p, ok := l.removePost(getCancelledID(r))
		if !ok {
			return nil
		}
		defer p.abort()
		if p.stateless {
			return nil // Closing the stream is the cancellation.
		}
	case r.Method == notifyInitialized:
		// First, or the server's first request might find no stream to go on.
		l.streaming.Do(l.waitForStream)
	}
	// These keep their order, so each waits for the server to accept it.
	ctx, cancel := context.WithTimeout(l.ctx, acceptTimeout)
	defer cancel()
	return l.conn.Write(ctx, m)
}

const acceptTimeout = 10 * time.Second

func (l *httpLink) postRequest(r *jsonrpc.Request) {
	ctx, abort := context.WithCancel(l.ctx)
	meta := decodeLenient[struct {
		Meta requestMeta `json:"_meta"`
	}](r.Params).Meta
	l.mu.Lock()
	l.posts[r.ID] = pendingPost{r.Method, meta.isStateless(), abort}
	l.mu.Unlock()
	if call, ok := r.Extra.(*toolCall); ok && meta.isStateless() {
		ctx = context.WithValue(ctx, argumentHeadersKey{}, buildArgumentHeaders(call))
	}
	go func() {
		if err := l.conn.Write(ctx, r); err != nil && ctx.Err() == nil {
			select {
			case l.failed <- &jsonrpc.Response{ID: r.ID, Error: err}:
			case <-ctx.Done():
			}
		}
	}()
}

// waitForStream does not wait long, since some servers send no headers until they have an event.
func (l *httpLink) waitForStream() {
	opened := make(chan struct{})
	go func() {
		defer close(opened)
		l.openStream()
	}()
	select {
	case <-opened:
	case <-time.After(time.Second):
	}
}

// openStream listens for what an older server sends outside any request. The SDK opens that stream
// only for its own client, so it is given a request to post, which [headerWriter] turns into the GET.
func (l *httpLink) openStream() {
	err := l.conn.Write(context.WithValue(l.ctx, streamKey{}, true), &jsonrpc.Request{ID: l.streamID, Method: "ping"})
	l.catalog.invalidate() // A change may have gone unheard.
	if err != nil && !errors.Is(err, errNoStream) && l.ctx.Err() == nil {
		time.AfterFunc(acceptTimeout, l.openStream)
	}
}
