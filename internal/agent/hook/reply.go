package hook

import (
	"encoding/json/v2"
	"fmt"
	"io"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/display"
)

// A Decision is what a reply tells the agent to do with a call.
type Decision string

// Decisions.
const (
	Allow Decision = "allow"
	Ask   Decision = "ask"
	Deny  Decision = "deny"
)

// A Reply is the hook's answer. The zero value is silence, which leaves the call to the agent.
type Reply struct {
	Decision Decision
	// Text is escaped already.
	Text string
	// AgentContext goes to the model with an Ask, whose Text only the person sees. Only Claude Code accepts it.
	AgentContext string
	// ByExitCode denies in the one way that every client obeys before a call.
	ByExitCode bool
	// cause is what went wrong, if the denial is a failure.
	cause error
}

// NewFailureReply blocks the call because of err.
func NewFailureReply(err error) Reply {
	text := "Precedent could not check this call, so it is blocked: " + err.Error() + ". Tell the user; 'precedent doctor' can say more."
	return Reply{Decision: Deny, Text: display.Escape(text), ByExitCode: true, cause: err}
}

// NewAllowReply allows the call, with the message of v as the reason.
func NewAllowReply(v gate.Verdict) Reply {
	return Reply{Decision: Allow, Text: "Precedent: " + display.Escape(v.Message)}
}

// IsRefused reports whether v is a final refusal.
func IsRefused(v gate.Verdict) bool {
	return !v.Allowed && v.Pending == "" && v.Reason != gate.LeftToAgent
}

// DenyUnlessPermitted is for events that cannot prompt. It is silent if v is an allow or leaves the call to the agent.
func DenyUnlessPermitted(v gate.Verdict) Reply {
	if v.Allowed || v.Reason == gate.LeftToAgent {
		return Reply{}
	}
	text := "Precedent: " + display.Escape(v.Message)
	if v.Pending != "" {
		text += " Ask the user to run 'precedent approve " + v.Pending + "' or 'precedent inbox' in a terminal of their own."
	}
	return Reply{Decision: Deny, Text: text}
}

// output has no other keys, since Codex ignores a denial that has one it does not know.
type output struct {
	Specific struct {
		Event    string   `json:"hookEventName"`
		Decision Decision `json:"permissionDecision,omitzero"`
		Reason   string   `json:"permissionDecisionReason,omitzero"`
		Context  string   `json:"additionalContext,omitzero"`
		Prompt   struct {
			Behavior Decision `json:"behavior"`
			Message  string   `json:"message,omitzero"`
		} `json:"decision,omitzero"`
	} `json:"hookSpecificOutput"`
}

// exitBlock blocks a call before it runs. After a turn it would keep the agent going.
const exitBlock = 2

func (r Reply) write(agent Agent, stage Stage, stdout, stderr io.Writer) int {
	var out output
	switch specific := &out.Specific; {
	case r.Decision == "":
		return 0
	case stage != unknownStage && stage != BeforeCall && stage != BeforePrompt:
		fmt.Fprintln(stderr, "precedent:", display.Escape(r.cause.Error()))
		return 0
	case r.ByExitCode && (stage != BeforePrompt || (agent != nil && agent.DeniesPromptByExitCode())):
		fmt.Fprintln(stderr, r.Text)
		return exitBlock
	case stage == BeforePrompt:
		specific.Event = PermissionRequest
		specific.Prompt.Behavior = r.Decision
		if r.Decision == Deny {
			specific.Prompt.Message = r.Text
		}
	default:
		specific.Event = PreToolUse
		specific.Decision = r.Decision
		specific.Reason = r.Text
		specific.Context = r.AgentContext
	}
	data, err := json.Marshal(out)
	if err == nil {
		_, err = stdout.Write(append(data, '\n'))
	}
	if err != nil {
		fmt.Fprintln(stderr, NewFailureReply(err).Text)
		return exitBlock
	}
	return 0
}
