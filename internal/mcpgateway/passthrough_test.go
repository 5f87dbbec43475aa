//nolint:staticcheck // Roots and sampling are deprecated, and servers still use them.
package mcpgateway

import (
	"context"
	stdjson "encoding/json"
	"fmt"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// handleGreetPrompt is a prompt that the server can only write with the client's roots and model.
func handleGreetPrompt(_ context.Context, r *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	roots, hasRoots := r.Params.InputResponses["roots"].(*mcp.ListRootsResult)
	if !hasRoots {
		sample := &mcp.CreateMessageParams{MaxTokens: 9, Messages: []*mcp.SamplingMessage{{Role: "user", Content: &mcp.TextContent{Text: r.Params.Arguments["name"]}}}}
		return &mcp.GetPromptResult{InputRequests: mcp.InputRequestMap{"roots": &mcp.ListRootsParams{}, "words": sample}}, nil
	}
	words := decodeLenient[struct {
		Content struct {
			Text string `json:"text"`
		} `json:"content"`
	}](mustValue(stdjson.Marshal(r.Params.InputResponses["words"])))
	text := fmt.Sprint(words.Content.Text, " in ", roots.Roots[0].URI)
	return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: text}}}}, nil
}

func TestPromptsRootsAndSamplingPassThrough(t *testing.T) {
	runWithEachTransport(t, func(w *fixture) {
		client := mcp.NewClient(&mcp.Implementation{Name: "client", Version: "1"}, &mcp.ClientOptions{
			CreateMessageHandler: func(_ context.Context, r *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
				name := r.Params.Messages[0].Content.(*mcp.TextContent).Text
				return &mcp.CreateMessageResult{Role: "assistant", Model: "m", Content: &mcp.TextContent{Text: "Hello, " + name}}, nil
			},
		})
		client.AddRoots(&mcp.Root{URI: "file:///notes"})
		from, to, _ := w.startGateway()
		session := mustValue(client.Connect(w.Context(), &mcp.IOTransport{Reader: from, Writer: to}, &mcp.ClientSessionOptions{ProtocolVersion: w.version}))
		defer session.Close()
		if listed := mustValue(session.ListPrompts(w.Context(), nil)).Prompts; len(listed) != 1 || listed[0].Name != "greet" {
			w.Fatal(listed)
		}
		prompt := mustValue(session.GetPrompt(w.Context(), &mcp.GetPromptParams{Name: "greet", Arguments: map[string]string{"name": "Zoë"}}))
		if got := prompt.Messages[0].Content.(*mcp.TextContent).Text; got != "Hello, Zoë in file:///notes" {
			w.Fatal(got)
		}
	})
}
