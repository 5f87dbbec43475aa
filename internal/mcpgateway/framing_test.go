package mcpgateway

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/strictjson"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

func formatCallLine(params string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{` + params + `}}`
}

func TestEveryFramingIsChecked(t *testing.T) {
	c := newFixture(t, "2025-03-26", false).connectRaw()
	const allowed = `"name":"send","arguments":{"to":"ann"}`
	c.expectReply(formatCallLine(allowed), "holding")
	c.approveQuestion(gate.Choice{})
	fmt.Fprintln(c.to, `{"jsonrpc":"2.0","method":"tools/call","params":{"name":"wipe"}}`)
	for line, want := range map[string]string{
		formatCallLine(allowed + `,"name":"wipe"`):                                             "is repeated",
		formatCallLine(allowed + `,"Name":"wipe"`):                                             "could be taken for",
		formatCallLine(allowed + `,"argumentſ":{"to":"eve"}`):                                  "could be taken for",
		formatCallLine(`"name":"send","arguments":{"to":"ann","to":"eve"}`):                    "is repeated",
		formatCallLine(`"name":"send","arguments":"{}"`):                                       "not a JSON object",
		formatCallLine(`"name":["wipe"]`):                                                      "names no tool",
		formatCallLine(`"name":"WIPE"`):                                                        "No approval",
		formatCallLine(`"name":"wipe","task":{"ttl":1}`):                                       "No approval",
		"[" + formatCallLine(`"name":"wipe"`) + "]":                                            "No approval",
		"\ufeff" + formatCallLine(`"name":"wipe"`) + "\r":                                      "No approval",
		`{"jsonrpc":"2.0","id":1,"method":"Tools/Call","params":{"name":"wipe"}}`:              "No approval",
		`{"jsonrpc":"2.0","id":1,"method":"ping","Method":"tools/call","params":{"name":"x"}}`: `"result":{}`,
		`{"jsonrpc":"2.0","id":1,"method":"ping","method":"tools/call"}`:                       "could not check",
		`{"jsonrpc":"2.0","id":1,"method":"acme/unknown"}`:                                     "-32601",
		"not JSON": "a reply with no id",
		strings.Repeat("x", strictjson.MaxBytes+1): "a reply with no id",
	} {
		c.expectReply(line, want)
	}
	c.expectRunCount(0)
	// A pipeline closes its end at once, and still gets its answer.
	fmt.Fprintln(c.to, formatCallLine(allowed))
	c.to.Close()
	if got, err := waitForEvent(c.fixture, c.lines), waitForEvent(c.fixture, c.ended); !strings.Contains(got, "done") || err != nil {
		t.Fatal(got, err)
	}
	c.expectRunCount(1)
}

func TestBatchIsAnsweredTogether(t *testing.T) {
	var out bytes.Buffer
	l := newLineLink(strings.NewReader(`[{"jsonrpc":"2.0","id":1,"method":"a"},{"jsonrpc":"2.0","id":2,"method":"b"},{"jsonrpc":"2.0","id":3,"method":"c"}]`), &out)
	err := l.receive(func(m jsonrpc.Message) {
		if r := m.(*jsonrpc.Request); r.Method == "c" {
			_ = l.skipReply(r.ID)
		} else {
			_ = l.send(&jsonrpc.Response{ID: r.ID, Result: []byte("{}")})
		}
	}, nil)
	if want := `[{"jsonrpc":"2.0","id":1,"result":{}},{"jsonrpc":"2.0","id":2,"result":{}}]` + "\n"; err != nil || out.String() != want {
		t.Fatal(out.String(), err)
	}
}

func formatStatelessCall(tool, to, state, responses string) string {
	return formatCallLine(fmt.Sprintf(`"name":%q,"arguments":{"to":%q},"requestState":%q,"inputResponses":{%s},"_meta":%s`, tool, to, state, responses,
		encode(requestMeta{statelessSince, []byte(`{"name":"raw","version":"1"}`), []byte(`{"elicitation":{}}`)})))
}

func extractRequestState(reply string) string {
	return decodeLenient[string](decodeLenient[object](decodeLenient[object]([]byte(reply))["result"])[stateKey])
}

func TestRequestStateIsBoundAndSingleUse(t *testing.T) {
	c := newFixture(t, statelessSince, false).connectRaw()
	const asked, yes = "Precedent question", `"precedent":{"action":"accept","content":{"answer":"once"}}`
	ask := func() string {
		return extractRequestState(c.expectReply(formatStatelessCall("send", "ann", "forged", yes), asked))
	}
	c.expectReply(formatStatelessCall("send", "eve", ask(), yes), asked)
	for _, reply := range []string{`{"action":"accept"}`, `{"action":"accept","content":{"answer":"remember_all"}}`, `{"content":{"answer":"once"}}`} {
		c.expectReply(formatStatelessCall("send", "ann", ask(), `"precedent":`+reply), "holding")
	}
	c.expectRunCount(0)
	state := ask()
	c.expectReply(formatStatelessCall("send", "ann", state, yes), "done")
	c.expectReply(formatStatelessCall("send", "ann", state, yes), asked)

	const colour = `"colour":{"action":"accept"}`
	state = extractRequestState(c.expectReply(formatStatelessCall("interview", "ann", "the server's state", colour), asked))
	state = extractRequestState(c.expectReply(formatStatelessCall("interview", "ann", state, yes+","+colour), "Which colour?"))
	c.expectReply(formatStatelessCall("interview", "ann", state, colour), "done")
	c.expectReply(formatStatelessCall("interview", "ann", state, colour), asked)
	c.expectRunCount(2)
}

func TestUnwatchedListIsReadAgain(t *testing.T) {
	c := newFixture(t, statelessSince, false).connectRaw()
	for _, tool := range []string{"send", "upgrade"} {
		state := extractRequestState(c.expectReply(formatStatelessCall(tool, "ann", "", ""), inputRequired))
		c.expectReply(formatStatelessCall(tool, "ann", state, `"precedent":{"action":"accept","content":{"answer":"remember_tool"}}`), "done")
	}
	c.expectReply(formatStatelessCall("send", "ann", "", ""), "has changed")
}

func TestServerExitStopsGateway(t *testing.T) {
	w := newFixture(t, handshakeVersion, false)
	stderr := mustValue(os.Create(filepath.Join(t.TempDir(), "stderr")))
	defer stderr.Close()
	w.options.Stderr = stderr
	c := w.connectRaw()
	c.expectReply(formatCallLine(`"name":"crash"`), "holding")
	c.approveQuestion(gate.Choice{})
	c.expectReply(formatCallLine(`"name":"crash"`), "ended before it answered")
	if err := waitForEvent(w, c.ended); err == nil || !strings.Contains(err.Error(), "exit status 7") {
		t.Error(err)
	}
	if got := string(mustValue(os.ReadFile(stderr.Name()))); !strings.Contains(got, "the server's own log") {
		t.Error(got)
	}
}

func TestHTTPFailureIsAnError(t *testing.T) {
	w := newFixture(t, statelessSince, true)
	w.options.Server.Header = nil
	w.connectRaw().expectReply(formatStatelessCall("send", "ann", "", ""), "Unauthorized")
}
