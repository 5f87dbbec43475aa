package mcpgateway

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

func FuzzOneMessageNeverBecomesTwo(f *testing.F) {
	f.Add([]byte("banner\r\n" + `{"jsonrpc":"2.0","id":1,"method":"ping","params":{"a":` + "\r" + `1}}`))
	f.Add([]byte(`[{"jsonrpc":"2.0","id":"a","method":"ping"},{"jsonrpc":"2.0","method":"note"}]` + "\n[]"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		err := newLineLink(bytes.NewReader(stream), nil).receive(func(m jsonrpc.Message) {
			var sent bytes.Buffer
			if err := newLineLink(nil, &sent).send(m); err == nil && (bytes.IndexAny(sent.Bytes(), "\r\n") != sent.Len()-1 || !json.Valid(sent.Bytes())) {
				t.Fatalf("sent %q", &sent)
			}
		}, func(error) error { return nil })
		if err != nil {
			t.Fatal(err)
		}
	})
}

// The standard library folds the case of keys and keeps the last of two, as a server might.
func FuzzTheServerGetsTheCallThatWasChecked(f *testing.F) {
	for _, seed := range []string{
		`{"name":"a","arguments":{"b":1}}`, `{"name":"a","Name":"b"}`, `{"name":"a","argumentſ":{"b":1}}`, `{"name":"a","Arguments":{"b":1}}`, `{"name":"a","arguments":null}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, params []byte) {
		c, err := parseCall(params)
		if err != nil {
			return
		}
		var served struct {
			Name      string
			Arguments json.RawMessage
		}
		err = json.Unmarshal(encode(c.params), &served)
		if served.Arguments == nil || string(served.Arguments) == "null" {
			served.Arguments = []byte("{}")
		}
		if err != nil || served.Name != c.tool || !bytes.Equal(canonicalizeJSON([]byte(served.Arguments)), canonicalizeJSON(c.arguments)) {
			t.Fatalf("checked %s %s, served %s, %v", c.tool, c.arguments, served, err)
		}
	})
}
