// Command echo is an MCP server on stdio, with one tool that does nothing.
package main

import (
	"encoding/json"
	"fmt"
	"os"
)

var results = map[string]string{
	"initialize": `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"echo","version":"1"}}`,
	"tools/list": `{"tools":[{"name":"get_order","description":"Look up an order.","inputSchema":{"type":"object"}}]}`,
	"tools/call": `{"content":[{"type":"text","text":"shipped"}]}`,
}

func main() {
	for requests := json.NewDecoder(os.Stdin); ; {
		var request struct {
			ID     json.RawMessage `json:"id"`
			Method string          `json:"method"`
		}
		if requests.Decode(&request) != nil {
			return
		}
		if result, known := results[request.Method]; known {
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,"result":%s}`+"\n", request.ID, result)
		} else if request.ID != nil {
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"no such method"}}`+"\n", request.ID)
		}
	}
}
