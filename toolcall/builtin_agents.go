package toolcall

import (
	"maps"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/strictjson"
)

// isPlainName reports whether text has only ASCII letters, digits, hyphens and underscores, and is not empty.
func isPlainName(text string) bool { return text != "" && consistsOf(text, "-_") }

// consistsOf reports whether each character of text is an ASCII letter, a digit or in punctuation.
func consistsOf(text, punctuation string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		isAlphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
		return !isAlphanumeric && !strings.ContainsRune(punctuation, r)
	})
}

// isTeamMessage reports whether a SendMessage call addresses agents by name or id, and changes no permission.
// The address of a socket or a remote session has a scheme.
func isTeamMessage(in input) bool {
	for _, field := range []string{"to", "recipient"} {
		recipient, err := in.getString(field)
		if err != nil || recipient != "*" && !consistsOf(recipient, "-_") {
			return false
		}
	}
	if in.fields["message"].Kind() != '{' {
		return true
	}
	var message struct {
		Type      string `json:"type"`
		RequestID string `json:"request_id"`
		Reason    string `json:"reason"`
		Feedback  string `json:"feedback"`
		Approve   bool   `json:"approve"`
	}
	return strictjson.Decode(in.fields["message"], &message) == nil && slices.Contains(teamMessageTypes, message.Type)
}

var teamMessageTypes = []string{"message", "broadcast", "shutdown_request", "shutdown_response", "plan_approval_response"}

// isSubagentMessage distinguishes Codex's send_message from a chat tool with the same name.
func isSubagentMessage(in input) bool {
	target, _ := in.getString("target")
	isOtherField := func(name string) bool { return name != "target" && name != "message" && name != "interrupt" }
	return target != "" && consistsOf(target, "-_/") && !slices.ContainsFunc(slices.Collect(maps.Keys(in.fields)), isOtherField)
}

// isPlainWakeup is false for a prompt that is a slash command other than /loop, which could load a skill without a call.
func isPlainWakeup(in input) bool {
	prompt, err := in.getString("prompt")
	command, _, _ := strings.Cut(strings.TrimSpace(prompt), " ")
	return err == nil && (command == "/loop" || !strings.HasPrefix(command, "/"))
}

// isCellPoll reports whether a call to wait polls a cell of Codex's code mode.
func isCellPoll(in input) bool { return in.hasField("cell_id") }
