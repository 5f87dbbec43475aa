package codex

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
	"strings"
	"time"

	"github.com/precedent/precedent/internal/agent/transcript"
	"github.com/precedent/precedent/internal/strictjson"
	"github.com/precedent/precedent/toolcall"
)

type transcriptRow[Payload any] struct {
	Timestamp time.Time `json:"timestamp"`
	Payload   Payload   `json:"payload"`
}

type responseItem struct {
	Type      string `json:"type"`
	CallID    string `json:"call_id"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// A function has Arguments, a string of JSON. A custom tool has Input, free text. The local shell has Action.
	Arguments jsontext.Value            `json:"arguments"`
	Input     jsontext.Value            `json:"input"`
	Action    map[string]jsontext.Value `json:"action"`
	Output    jsontext.Value            `json:"output"`
}

// ParseTranscriptRow decodes the context and response rows of a rollout file.
func (Adapter) ParseTranscriptRow(rowType string, data []byte) (row transcript.Row, known bool, err error) {
	switch rowType {
	case "session_meta", "turn_context":
		row, err = parseContext(data)
	case "response_item":
		row, err = parseItem(data)
	default:
		return row, false, nil
	}
	return row, true, err
}

// TranscriptKeywords returns the markers of calls, results and context rows.
func (Adapter) TranscriptKeywords() []string { return []string{"call_id", "turn_context"} }

func parseContext(data []byte) (transcript.Row, error) {
	var r transcriptRow[struct {
		ID  string `json:"id"`
		Cwd string `json:"cwd"`
	}]
	err := strictjson.DecodeOpen(data, &r)
	return transcript.Row{Session: r.Payload.ID, Cwd: r.Payload.Cwd}, err
}

// isExecTranscript reports whether a transcript was started by "codex exec", which has nobody to prompt.
func isExecTranscript(file io.Reader) bool {
	var first transcriptRow[struct {
		Originator string `json:"originator"`
	}]
	for line, err := range strictjson.Lines(file) {
		return err == nil && strictjson.DecodeOpen(line.Data, &first) == nil && first.Payload.Originator == "codex_exec"
	}
	return false
}

func parseItem(data []byte) (_ transcript.Row, err error) {
	var r transcriptRow[responseItem]
	if err := strictjson.DecodeOpen(data, &r); err != nil {
		return transcript.Row{}, err
	}
	item := r.Payload
	call := toolcall.Call{Agent: Name, Tool: item.getToolName()}
	switch item.Type {
	case "function_call_output", "custom_tool_call_output":
		return transcript.Row{Results: []transcript.Result{{ID: item.CallID, Answer: classifyOutput(item.Output)}}}, nil
	case "function_call":
		call.Input = []byte(transcript.ExtractText(item.Arguments))
	case "custom_tool_call":
		call.Input, err = json.Marshal(map[string]string{"input": transcript.ExtractText(item.Input)})
	case "local_shell_call":
		delete(item.Action, "type")
		for name, value := range item.Action {
			if value.Kind() == 'n' {
				delete(item.Action, name)
			}
		}
		call.Tool = "local_shell"
		call.Input, err = json.Marshal(item.Action, json.Deterministic(true))
	default:
		return transcript.Row{}, nil
	}
	return transcript.Row{Calls: []transcript.Call{{Call: call, ID: item.CallID, Time: r.Timestamp}}}, err
}

// getToolName names a server's tool as Codex's hooks do, so that two servers' tools stay apart.
func (item *responseItem) getToolName() string {
	if !strings.HasPrefix(item.Namespace, "mcp__") || strings.HasPrefix(item.Name, item.Namespace) {
		return item.Name
	}
	return strings.TrimSuffix(item.Namespace, "__") + "__" + item.Name
}

// classifyOutput goes by Codex's own short notice, and never by what a command printed. Codex does not record approvals.
func classifyOutput(output jsontext.Value) transcript.Answer {
	const longestNotice = 400
	if len(output) > longestNotice {
		return transcript.Ran
	}
	notice, _, _ := strings.Cut(transcript.ExtractText(output), "Output:")
	if strings.HasPrefix(notice, "{") {
		return transcript.Ran
	}
	for _, words := range []string{"rejected by user", "aborted by user", "user rejected MCP tool call"} {
		if strings.Contains(notice, words) {
			return transcript.Stopped
		}
	}
	return transcript.Ran
}
