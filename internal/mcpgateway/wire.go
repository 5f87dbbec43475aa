package mcpgateway

import (
	stdjson "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"

	"github.com/precedent/precedent/internal/strictjson"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// The methods that the gateway looks into.
const (
	methodCall        = "tools/call"
	methodList        = "tools/list"
	methodInitialize  = "initialize"
	methodElicit      = "elicitation/create"
	methodListen      = "subscriptions/listen"
	notifyInitialized = "notifications/initialized"
	notifyCancelled   = "notifications/cancelled"
	notifyListChanged = "notifications/tools/list_changed"
	notifyListening   = "notifications/subscriptions/acknowledged"
)

// statelessSince is the first revision with no handshake, and no requests from the server.
const statelessSince = "2026-07-28"

// An object is a JSON object whose unknown members are kept as they came.
type object map[string]jsontext.Value

// encode is for values made of strings and JSON that was already read, which cannot fail.
func encode[T any](value T) []byte {
	data, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err)
	}
	return data
}

// decodeLenient reads what it can of a message that is passed on whatever it holds.
func decodeLenient[T any](data []byte) (value T) {
	_ = strictjson.DecodeOpen(data, &value) // What cannot be read counts as absent.
	return value
}

// canonicalizeJSON spells a value so that key order, spacing and escapes make no difference.
func canonicalizeJSON(value jsontext.Value) jsontext.Value {
	value = value.Clone()
	_ = value.Format(jsontext.ReorderRawObjects(true)) // On failure it stays as it was spelled.
	return value
}

// requestMeta is what each request says of its client in the stateless revisions.
type requestMeta struct {
	Version      string         `json:"io.modelcontextprotocol/protocolVersion,omitempty"`
	Client       jsontext.Value `json:"io.modelcontextprotocol/clientInfo,omitzero"`
	Capabilities jsontext.Value `json:"io.modelcontextprotocol/clientCapabilities,omitzero"`
}

func (m requestMeta) isStateless() bool { return m.Version >= statelessSince }

// supportsForms reports whether a client's capabilities include elicitation by form.
func supportsForms(capabilities []byte) bool {
	modes := decodeLenient[map[string]jsontext.Value](decodeLenient[object](capabilities)["elicitation"])
	return modes != nil && (len(modes) == 0 || modes["form"].Kind() == '{')
}

// getCancelledID returns the request that a cancellation names.
func getCancelledID(notification *jsonrpc.Request) jsonrpc.ID {
	return parseID(decodeLenient[object](notification.Params)["requestId"])
}

func parseID(named jsontext.Value) jsonrpc.ID {
	if named.Kind() == '"' {
		id, _ := jsonrpc.MakeID(decodeLenient[string](named)) // Any string is an id.
		return id
	}
	id, _ := jsonrpc.MakeID(stdjson.Number(named)) // What is not a number names no request.
	return id
}
