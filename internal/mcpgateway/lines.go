package mcpgateway

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"sync"

	"github.com/precedent/precedent/internal/strictjson"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// A lineLink carries one message, or one batch, a line. Unlike the SDK's, it outlives a bad line:
// many servers print a banner on stdout.
type lineLink struct {
	in io.Reader

	writeMu sync.Mutex
	out     io.Writer

	mu      sync.Mutex
	batches map[jsonrpc.ID]*batch
}

// A batch gathers the replies to requests that came together.
type batch struct {
	pendingCount int
	replies      [][]byte
}

func newLineLink(in io.Reader, out io.Writer) *lineLink {
	return &lineLink{in: in, out: out, batches: map[jsonrpc.ID]*batch{}}
}

var errNotMessage = errors.New("not a JSON-RPC 2.0 message")

func (l *lineLink) receive(handle func(jsonrpc.Message), onInvalid func(error) error) error {
	for line, err := range strictjson.Lines(l.in) {
		if err != nil && !errors.Is(err, strictjson.ErrTooLarge) {
			return err
		}
		var messages []jsonrpc.Message
		if err == nil {
			messages, err = l.decode(bytes.Clone(line.Data))
		}
		if err != nil {
			if err := onInvalid(err); err != nil {
				return err
			}
		}
		for _, m := range messages {
			handle(m)
		}
	}
	return nil
}

// decode is lenient, since a message is encoded afresh and a tool call is read again strictly.
func (l *lineLink) decode(line jsontext.Value) ([]jsonrpc.Message, error) {
	lenient := json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	parts, isBatch := []jsontext.Value{line}, line.Kind() == '['
	if !line.IsValid(lenient) || isBatch && (json.Unmarshal(line, &parts, lenient) != nil || len(parts) == 0) {
		return nil, errNotMessage
	}
	messages := make([]jsonrpc.Message, len(parts))
	for i, part := range parts {
		var err error
		if messages[i], err = jsonrpc.DecodeMessage(part); err != nil {
			return nil, errNotMessage
		}
	}
	if isBatch {
		l.registerBatch(messages)
	}
	return messages, nil
}

func (l *lineLink) registerBatch(messages []jsonrpc.Message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	b := &batch{}
	for _, m := range messages {
		if r, ok := m.(*jsonrpc.Request); ok && r.IsCall() && l.batches[r.ID] == nil {
			l.batches[r.ID] = b
			b.pendingCount++
		}
	}
}

// collectReply returns the line to write now that a request has its reply, or will have none.
func (l *lineLink) collectReply(id jsonrpc.ID, reply []byte) []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	b := l.batches[id]
	if b == nil {
		return reply
	}
	delete(l.batches, id)
	if reply != nil {
		b.replies = append(b.replies, reply)
	}
	b.pendingCount--
	if b.pendingCount > 0 || b.replies == nil {
		return nil
	}
	return append(append([]byte{'['}, bytes.Join(b.replies, []byte{','})...), ']')
}

func (l *lineLink) send(m jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(m)
	if err != nil {
		return err
	}
	if reply, ok := m.(*jsonrpc.Response); ok {
		line = l.collectReply(reply.ID, line)
	}
	return l.write(line)
}

func (l *lineLink) skipReply(id jsonrpc.ID) error { return l.write(l.collectReply(id, nil)) }

func (l *lineLink) write(line []byte) error {
	if line == nil {
		return nil
	}
	l.writeMu.Lock()
	defer l.writeMu.Unlock()
	_, err := l.out.Write(append(line, '\n'))
	return err
}
