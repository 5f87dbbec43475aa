//go:build e2e

package e2e

import (
	"crypto/rand"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"strings"
	"testing"
)

const codexConfig = `model = "scripted"
model_provider = "scripted"
approval_policy = "on-request"
check_for_update_on_startup = false

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
wire_api = "responses"

[analytics]
enabled = false

[features]
apps = false
daemon_auto_start = false
plugins = false

[projects.%q]
trust_level = "trusted"
`

// trustHooks stands in for the person who trusts a new hook when Codex next starts.
const trustHooks = "--dangerously-bypass-hook-trust"

type codex struct {
	*user
	model            *model
	program, sandbox string
}

// newCodex sets Codex up with its own allow rules for the given programs, then installs Precedent. The model asks
// to leave a read-only sandbox, so every other command raises Codex's own permission request.
func newCodex(t *testing.T, allowed ...string) *codex {
	t.Helper()
	return installCodex(t, "read-only", responsesAPI{escalate: true}, allowed)
}

// newUnconfinedCodex never asks: only Precedent stands between the model and the project.
func newUnconfinedCodex(t *testing.T) *codex {
	t.Helper()
	return installCodex(t, "danger-full-access", responsesAPI{}, nil)
}

func installCodex(t *testing.T, sandbox string, api responsesAPI, allowed []string) *codex {
	t.Helper()
	c := &codex{newUser(t), newModel(t, api), findInstalled(t, "@openai/codex-linux-*/vendor/*/bin/codex"), sandbox}
	c.addToPath("codex", c.program)
	c.writeFile(".codex/config.toml", fmt.Sprintf(codexConfig, c.model.url, c.project))
	var rules strings.Builder
	for _, command := range allowed {
		fmt.Fprintf(&rules, "prefix_rule(pattern=[%q], decision=\"allow\")\n", command)
	}
	c.writeFile(".codex/rules/default.rules", rules.String())
	c.runPrecedent("install", "codex")
	return c
}

func (c *codex) runHeadless(commands ...string) []string {
	c.t.Helper()
	c.model.setScript(c.model.shell(commands))
	c.run(c.program, "exec", trustHooks, "--sandbox", c.sandbox, "Go on.")
	return c.model.getToolResults()
}

// startInteractive starts a new conversation on a terminal.
func (c *codex) startInteractive(commands ...string) *terminal {
	c.t.Helper()
	c.model.setScript(c.model.shell(commands))
	return c.openTerminal(c.program, "--no-alt-screen", trustHooks, "--sandbox", c.sandbox, "Go on.")
}

// responsesAPI is OpenAI's Responses API.
type responsesAPI struct{ escalate bool }

func (responsesAPI) path() string { return "/v1/responses" }

func (responsesAPI) read(data []byte) (results []string, offersTools bool, err error) {
	var request struct {
		Tools []jsontext.Value `json:"tools"`
		Input []struct {
			Type   string         `json:"type"`
			Output jsontext.Value `json:"output"`
		} `json:"input"`
	}
	if err := json.Unmarshal(data, &request); err != nil {
		return nil, false, err
	}
	for _, item := range request.Input {
		if item.Type == "function_call_output" {
			results = append(results, string(item.Output))
		}
	}
	return results, len(request.Tools) > 0, nil
}

func (api responsesAPI) shell(command string) toolUse {
	arguments := object{"cmd": command}
	if api.escalate {
		arguments["sandbox_permissions"], arguments["justification"] = "require_escalated", "It writes a file."
	}
	return toolUse{"exec_command", arguments}
}

func (api responsesAPI) call(id string, use toolUse) []event {
	return api.response(object{"type": "function_call", "call_id": id, "name": use.name, "arguments": encode(use.input)})
}

func (api responsesAPI) buildTextEvents(text string) []event {
	return api.response(object{
		"type": "message", "role": "assistant", "id": "msg_" + rand.Text(), "content": []object{{"type": "output_text", "text": text}},
	})
}

func (responsesAPI) response(item object) []event {
	response := object{"id": "resp_" + rand.Text(), "usage": object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}
	return []event{
		{"response.created", object{"response": response}},
		{"response.output_item.done", object{"item": item}},
		{"response.completed", object{"response": response}},
	}
}
