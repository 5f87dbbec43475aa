package claude

import (
	"encoding/json/jsontext"
	"strings"
	"time"

	"github.com/precedent/precedent/internal/agent/transcript"
	"github.com/precedent/precedent/internal/strictjson"
	"github.com/precedent/precedent/toolcall"
)

type transcriptRow struct {
	Type      string    `json:"type"`
	Session   string    `json:"sessionId"`
	Cwd       string    `json:"cwd"`
	Timestamp time.Time `json:"timestamp"`
	// Entrypoint is "cli" in the terminal. Under any other, a program stands between the prompt and the person.
	Entrypoint string `json:"entrypoint"`
	Message    struct {
		// Content is a string, or a list of blocks.
		Content jsontext.Value `json:"content"`
	} `json:"message"`
	Declined struct {
		ID string `json:"id"`
	} `json:"call"`

	// Older releases write only DenialKind, and the oldest none of these.
	Decision struct {
		Decision string `json:"decision"`
		Source   string `json:"source"`
		Cause    string `json:"reasonCode"`
		Scope    string `json:"grantScope"`
	} `json:"permissionDecision"`
	DenialKind     string `json:"toolDenialKind"`
	DeniedByPerson bool   `json:"toolDenialByPerson"`
}

type contentBlock struct {
	Type    string         `json:"type"`
	ID      string         `json:"id"`
	Name    string         `json:"name"`
	Input   jsontext.Value `json:"input"`
	CallID  string         `json:"tool_use_id"`
	Content jsontext.Value `json:"content"`
	IsError bool           `json:"is_error"`
}

// ParseTranscriptRow decodes the rows that contain messages or a declined call.
func (Adapter) ParseTranscriptRow(rowType string, data []byte) (transcript.Row, bool, error) {
	switch rowType {
	case "assistant", "user", "declined-call":
		row, err := parseMessage(data)
		return row, true, err
	}
	return transcript.Row{}, false, nil
}

// TranscriptKeywords returns the markers of calls and results.
func (Adapter) TranscriptKeywords() []string { return []string{"tool_use", "declined-call"} }

func parseMessage(data []byte) (transcript.Row, error) {
	var r transcriptRow
	if err := strictjson.DecodeOpen(data, &r); err != nil {
		return transcript.Row{}, err
	}
	found := transcript.Row{Session: r.Session, Cwd: r.Cwd}
	if r.Type == "declined-call" {
		found.Results = []transcript.Result{{ID: r.Declined.ID, Answer: transcript.HumanRefused, Timestamp: r.Timestamp}}
	}
	if r.Message.Content.Kind() != '[' {
		return found, nil
	}
	var blocks, results []contentBlock
	if err := strictjson.DecodeOpen(r.Message.Content, &blocks); err != nil {
		return transcript.Row{}, err
	}
	for _, b := range blocks {
		if b.Type == "tool_use" && r.Type == "assistant" {
			call := toolcall.Call{Agent: Name, Tool: b.Name, Input: []byte(b.Input)}
			found.Calls = append(found.Calls, transcript.Call{Call: call, ID: b.ID, Time: r.Timestamp})
		} else if b.Type == "tool_result" && r.Type == "user" {
			results = append(results, b)
		}
	}
	hookPrompted := len(results) == 1 && r.Decision.Cause == "hook:PreToolUse" && (r.Entrypoint == "" || r.Entrypoint == "cli")
	for _, b := range results {
		answer := r.getAnswer()
		// The marks are on the row, so beside several results they could be about any of them.
		if answer == transcript.Unrecorded || len(results) > 1 {
			answer = b.getAnswer()
		}
		found.Results = append(found.Results, transcript.Result{
			ID: b.CallID, Answer: answer, HookPrompted: hookPrompted,
			SessionOnly: r.Decision.Scope == "session", Timestamp: r.Timestamp,
		})
	}
	return found, nil
}

// getAnswer reads the row's marks. Only the exact ones of a person count as a person's.
func (r *transcriptRow) getAnswer() transcript.Answer {
	decision, source := r.Decision.Decision, r.Decision.Source
	switch {
	case r.DeniedByPerson, decision == "reject" && source == "user_reject":
		return transcript.HumanRefused
	case decision == "reject" && !strings.HasPrefix(source, "user"):
		return transcript.MachineRefused
	case decision == "reject", r.DenialKind == "user-rejected":
		return transcript.Stopped
	case r.DenialKind != "":
		return transcript.MachineRefused
	case decision == "accept" && (source == "user_temporary" || source == "user_permanent"):
		return transcript.HumanApproved
	case decision == "accept" && !strings.HasPrefix(source, "user"):
		return transcript.MachineApproved
	}
	return transcript.Unrecorded
}

// getAnswer goes by the result's words, which a tool could also have printed.
func (b *contentBlock) getAnswer() transcript.Answer {
	if b.IsError && strings.HasPrefix(transcript.ExtractText(b.Content), "The user doesn't want to ") {
		return transcript.Stopped
	}
	return transcript.Ran
}
