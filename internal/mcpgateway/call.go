package mcpgateway

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/display"
	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/internal/strictjson"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// A toolCall is a tools/call request, read in the only way that it can be.
type toolCall struct {
	tool      string
	arguments jsontext.Value
	meta      requestMeta
	// params is what the server gets.
	params object
	// state and responses continue an earlier round. They reach the server only if that round was the server's.
	state     string
	responses jsontext.Value
	// servedDefinition is the server's definition of the tool.
	servedDefinition jsontext.Value
}

const (
	stateKey     = "requestState"
	responsesKey = "inputResponses"
)

func parseCall(params []byte) (*toolCall, error) {
	c := &toolCall{}
	if err := strictjson.Decode(params, &c.params); err != nil && len(params) > 0 {
		return c, err
	}
	c.meta = decodeLenient[requestMeta](c.params["_meta"])
	for key := range c.params {
		for _, known := range []string{"name", "arguments", "_meta", stateKey, responsesKey} {
			if key != known && strings.EqualFold(strings.Trim(key, "_- "), strings.Trim(known, "_")) {
				return c, fmt.Errorf("the key %q could be taken for %q", key, known)
			}
		}
	}
	c.tool = decodeLenient[string](c.params["name"])
	if strings.TrimSpace(c.tool) == "" {
		return c, errors.New("it names no tool")
	}
	switch c.arguments = c.params["arguments"]; {
	case c.arguments == nil || c.arguments.Kind() == 'n':
		c.arguments = []byte("{}")
	case c.arguments.Kind() != '{':
		return c, errors.New("its arguments are not a JSON object")
	}
	c.state = decodeLenient[string](c.params[stateKey])
	c.responses = c.params[responsesKey]
	delete(c.params, stateKey)
	delete(c.params, responsesKey)
	return c, nil
}

func (c *toolCall) computeIdentity(b *boundCall) string {
	return computeDigest([]byte(c.tool), []byte(b.current.Fingerprint), canonicalizeJSON(c.arguments))
}

// serveCall forwards a call that may run, and answers any other itself.
func (s *session) serveCall(ctx context.Context, f *pendingRequest, r *jsonrpc.Request) {
	c, err := parseCall(r.Params)
	var result []byte
	if err == nil {
		result, err = s.authorizeCall(ctx, f, c)
	}
	if err != nil {
		result = c.newErrorResult("Precedent could not check this call, so it did not run: " + display.Escape(redact.Text(err.Error())))
	}
	if result == nil {
		s.forwardRequest(ctx, f, &jsonrpc.Request{ID: r.ID, Method: methodCall, Params: encode(c.params), Extra: c})
	} else if s.pending.complete(f) {
		s.sendToClient(&jsonrpc.Response{ID: r.ID, Result: result})
	}
}

// maxDialogCount bounds how often one request asks, should the tool change or a duplicate call take the approval.
const maxDialogCount = 3

// authorizeCall returns the gateway's own result for a call, or nil if the call may run.
func (s *session) authorizeCall(ctx context.Context, f *pendingRequest, c *toolCall) (result []byte, err error) {
	for dialogs := 0; ; dialogs++ {
		b, err := s.bindToolVersion(ctx, c)
		if err != nil {
			return nil, err
		}
		verdict, stop, err := s.evaluateRound(ctx, c, b)
		switch {
		case err != nil || stop != nil:
			return stop, err
		case verdict.Allowed:
			if c.meta.isStateless() {
				s.pending.setResultRewriter(f, func(result []byte) ([]byte, error) { return s.wrapServerRound(result, c, b, verdict), nil })
			}
			return nil, nil
		case verdict.Pending == "":
			return c.newErrorResult(formatRefusal(verdict)), nil
		case dialogs == maxDialogCount || !f.id.IsValid() || !s.canAsk(c):
			return c.newErrorResult(formatPendingMessage(verdict, b.changes)), nil
		}
		question, err := s.newForm(ctx, verdict, b.changes)
		if err != nil {
			return nil, err
		}
		if c.meta.isStateless() {
			return question.encodeInputRequired(s.rounds.addRound(round{call: c.computeIdentity(b), expires: time.Now().Add(s.AnswerWithin), form: question})), nil
		}
		if stop, err := s.recordAnswer(ctx, c, question, s.elicitAnswer(ctx, question)); err != nil || stop != nil {
			return stop, err
		}
	}
}

// evaluateRound takes up the round that a call continues, if any, and asks the gate. A state that names no round
// of this very call counts for nothing. stop is the result where the person's reply ends the call.
func (s *session) evaluateRound(ctx context.Context, c *toolCall, b *boundCall) (verdict gate.Verdict, stop []byte, err error) {
	var r round
	var continues bool
	if c.state != "" {
		r, continues = s.rounds.takeRound(c.state, c.computeIdentity(b))
	}
	switch {
	case continues && r.form == nil:
		for key, value := range (object{stateKey: r.serverState, responsesKey: c.responses}) {
			if value != nil {
				c.params[key] = value
			}
		}
		verdict, err = s.resumeCall(ctx, b, r.verdict)
		return verdict, nil, err
	case continues:
		if stop, err = s.recordAnswer(ctx, c, r.form, decodeLenient[object](c.responses)[formKey]); err != nil || stop != nil {
			return verdict, stop, err
		}
	}
	verdict, err = s.decideCall(ctx, b)
	return verdict, nil, err
}

const inputRequired = "input_required"

// wrapServerRound stands a state of the gateway's in for the server's, to know the call when it comes back.
func (s *session) wrapServerRound(result []byte, c *toolCall, b *boundCall, verdict gate.Verdict) []byte {
	members := decodeLenient[object](result)
	if decodeLenient[string](members["resultType"]) != inputRequired {
		return result
	}
	members[stateKey] = encode(s.rounds.addRound(round{
		call: c.computeIdentity(b), expires: time.Now().Add(serverRoundLifetime),
		serverState: members[stateKey], verdict: verdict,
	}))
	return encode(members)
}

func (c *toolCall) newErrorResult(text string) []byte {
	result := object{"isError": encode(true), "content": encode([]map[string]string{{"type": "text", "text": text}})}
	if c.meta.isStateless() {
		result["resultType"] = encode("complete")
	}
	return encode(result)
}

func formatRefusal(v gate.Verdict) string {
	text := "Precedent did not run this call. " + display.Escape(v.Message)
	if v.Reason == gate.AutoRefused {
		text += " The command is `precedent approve " + v.ID + "`."
	}
	return text
}

func formatPendingMessage(v gate.Verdict, changes string) string {
	return strings.TrimSpace(fmt.Sprintf("Precedent is holding this call as question %[1]s. %[2]s "+
		"Ask the person to run `precedent approve %[1]s` or `precedent inbox`.\n%[3]s",
		v.Pending, display.Escape(v.Message), changes))
}
