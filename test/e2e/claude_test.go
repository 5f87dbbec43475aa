//go:build e2e

package e2e

import (
	"crypto/rand"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"testing"
)

type claudeCode struct {
	*user
	model   *model
	program string
}

// newClaudeCode sets Claude Code up with its own allow rules for the given programs, then installs Precedent.
func newClaudeCode(t *testing.T, allowed ...string) *claudeCode {
	t.Helper()
	c := &claudeCode{newUser(t), newModel(t, messagesAPI{}), findInstalled(t, "@anthropic-ai/claude-code-linux-*/claude")}
	c.addToPath("claude", c.program)
	c.env = append(c.env,
		"ANTHROPIC_BASE_URL="+c.model.url, "ANTHROPIC_API_KEY=unused",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1")
	c.writeFile(".claude.json", encode(object{
		"hasCompletedOnboarding": true,
		"theme":                  "dark",
		"customApiKeyResponses":  object{"approved": []string{"unused"}, "rejected": []string{}},
		"projects":               object{c.project: object{"hasTrustDialogAccepted": true}},
	}))
	var rules []string
	for _, command := range allowed {
		rules = append(rules, "Bash("+command+" *)")
	}
	c.writeFile(".claude/settings.json", encode(object{"permissions": object{"allow": rules}}))
	c.runPrecedent("install", "claude-code")
	return c
}

func (c *claudeCode) runHeadless(commands ...string) []string {
	c.t.Helper()
	c.model.setScript(c.model.shell(commands))
	c.run(c.program, "--permission-mode", "default", "-p", "Go on.")
	return c.model.getToolResults()
}

// startInteractive starts a new conversation on a terminal.
func (c *claudeCode) startInteractive(commands ...string) *terminal {
	c.t.Helper()
	return c.startWithScript(c.model.shell(commands)...)
}

func (c *claudeCode) startWithScript(script ...toolUse) *terminal {
	c.t.Helper()
	c.model.setScript(script)
	return c.openTerminal(c.program, "--permission-mode", "default", "Go on.")
}

// messagesAPI is Anthropic's Messages API.
type messagesAPI struct{}

func (messagesAPI) path() string { return "/v1/messages" }

func (messagesAPI) read(data []byte) (results []string, offersTools bool, err error) {
	var request struct {
		Tools    []jsontext.Value `json:"tools"`
		Messages []struct {
			Content jsontext.Value `json:"content"`
		} `json:"messages"`
	}
	if err := json.Unmarshal(data, &request); err != nil {
		return nil, false, err
	}
	for _, message := range request.Messages {
		if message.Content.Kind() != '[' {
			continue
		}
		var blocks []struct {
			Type    string         `json:"type"`
			Content jsontext.Value `json:"content"`
		}
		if err := json.Unmarshal(message.Content, &blocks); err != nil {
			return nil, false, err
		}
		for _, block := range blocks {
			if block.Type == "tool_result" {
				results = append(results, string(block.Content))
			}
		}
	}
	return results, len(request.Tools) > 0, nil
}

func (messagesAPI) shell(command string) toolUse {
	return toolUse{"Bash", object{"command": command}}
}

func (api messagesAPI) call(id string, use toolUse) []event {
	return api.message("tool_use",
		object{"type": "tool_use", "id": id, "name": use.name, "input": object{}},
		object{"type": "input_json_delta", "partial_json": encode(use.input)})
}

func (api messagesAPI) buildTextEvents(text string) []event {
	return api.message("end_turn", object{"type": "text", "text": ""}, object{"type": "text_delta", "text": text})
}

func (messagesAPI) message(stopReason string, block, delta object) []event {
	usage := object{"input_tokens": 1, "output_tokens": 1}
	return []event{
		{"message_start", object{"message": object{
			"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "model": "scripted", "content": []object{}, "usage": usage,
		}}},
		{"content_block_start", object{"index": 0, "content_block": block}},
		{"content_block_delta", object{"index": 0, "delta": delta}},
		{"content_block_stop", object{"index": 0}},
		{"message_delta", object{"delta": object{"stop_reason": stopReason}, "usage": usage}},
		{"message_stop", object{}},
	}
}
