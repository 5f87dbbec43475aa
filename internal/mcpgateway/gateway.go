// Package mcpgateway stands between an MCP client and one server, and puts every tool call through the gate.
//
// It relays JSON-RPC messages, so the two sides agree on a protocol revision between themselves,
// and whatever it does not know passes through.
package mcpgateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/display"
	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// Gate is the part of [gate.Gate] that the gateway uses.
type Gate interface {
	Read(toolcall.Call) (toolcall.Reading, error)
	Decide(context.Context, toolcall.Reading) (gate.Verdict, error)
	ExplainReading(context.Context, toolcall.Reading) (gate.Explanation, error)
	DeniesTool(name string) (bool, error)

	// The rest serve elicitation alone.

	Question(ctx context.Context, id string) (gate.Question, error)
	Approve(ctx context.Context, id string, by gate.Person, choice gate.Choice) (gate.Answered, error)
	Deny(ctx context.Context, id string, by gate.Person, choice gate.Choice) (gate.Answered, error)
}

// Options configure [Serve].
type Options struct {
	Gate   Gate
	Server Server
	// Name makes the server's tools mcp__NAME__tool. The default is [Server.DefaultName].
	Name string
	// Agent, Cwd and Purpose are those of every [toolcall.Call].
	Agent, Cwd, Purpose string
	// Person is who answers the client's dialogs.
	Person string
	// NoElicit leaves every question in the inbox, whatever the client can show.
	NoElicit bool
	// AnswerWithin bounds the wait for a dialog's answer. The default is ten minutes.
	AnswerWithin time.Duration
	// Directory keeps the definitions of the tools that were called.
	Directory string
	// Stderr gets the server's own stderr, and the gateway's warnings. It must be safe for concurrent use.
	Stderr io.Writer
}

// shutdownStepTimeout is how long each step of an orderly end may take.
const shutdownStepTimeout = 2 * time.Second

// A session is one client and its server.
type session struct {
	Options
	client, server *peer
	clientLines    *lineLink
	catalog        catalog
	versions       *versionStore
	rounds         roundStore
	pending        pendingRequests
	// activeCalls counts the tool calls that the gateway itself is busy with.
	activeCalls sync.WaitGroup

	mu sync.Mutex
	// supportsForms is what the client declared in its handshake.
	supportsForms bool
}

// Serve relays between the client on in and out and the server, until either ends or ctx does.
func Serve(ctx context.Context, in io.Reader, out io.Writer, o Options) error {
	o.Name, o.AnswerWithin = cmp.Or(o.Name, o.Server.DefaultName()), cmp.Or(o.AnswerWithin, 10*time.Minute)
	if err := validateName(o.Name); err != nil {
		return err
	}
	s := &session{Options: o, clientLines: newLineLink(in, out)}
	var err error
	if s.versions, err = openVersionStore(o.Directory, o.Server); err != nil {
		return fmt.Errorf("cannot keep tool definitions: %w", err)
	}
	upstream, err := o.Server.connect(ctx, s)
	if err != nil {
		return err
	}
	s.client, s.server = newPeer(s.clientLines), newPeer(upstream)
	return s.run(ctx, upstream)
}

func (s *session) run(ctx context.Context, upstream io.Closer) (err error) {
	calls, stopCalls := context.WithCancel(ctx)
	defer stopCalls()
	clientEnded, serverEnded := make(chan error, 1), make(chan error, 1)
	go func() {
		clientEnded <- s.client.receive(func(m jsonrpc.Message) { s.handleClientMessage(calls, m) }, s.handleInvalidClientLine)
	}()
	go func() {
		err := s.server.receive(s.handleServerMessage, s.handleInvalidServerLine)
		if err != nil {
			err = errors.New("the server ended: " + redact.Text(err.Error()))
		}
		serverEnded <- err
	}()

	select {
	case err = <-serverEnded:
	case err = <-clientEnded:
		// A client may close its end and still read, as a pipeline does.
		for end := time.Now().Add(shutdownStepTimeout); s.pending.hasActiveRequests() && time.Now().Before(end) && !s.server.hasEnded(); {
			time.Sleep(5 * time.Millisecond)
		}
		if err == nil && s.server.hasEnded() {
			err = <-serverEnded
		}
	case <-ctx.Done():
	}
	stopCalls()
	if closeErr := upstream.Close(); closeErr != nil {
		s.logWarning("closing the server: %v", closeErr)
	}
	// A client that has stopped reading must not keep the gateway alive.
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		<-s.server.ended
		for _, id := range s.pending.close() {
			s.replyError(id, jsonrpc.CodeInternalError, "the MCP server ended before it answered")
		}
		s.activeCalls.Wait()
	}()
	select {
	case <-drained:
	case <-time.After(shutdownStepTimeout):
	}
	return err
}

func (s *session) logWarning(format string, args ...any) {
	fmt.Fprintln(s.Stderr, "precedent:", display.Escape(redact.Text(fmt.Sprintf(format, args...))))
}

// qualifyToolName is what rules and questions call one of the server's tools.
func (s *session) qualifyToolName(tool string) string { return "mcp__" + s.Name + "__" + tool }
