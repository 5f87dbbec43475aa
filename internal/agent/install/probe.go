package install

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/jsontext"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/precedent/precedent/internal/agent/hook"
	"github.com/precedent/precedent/internal/display"
	"github.com/precedent/precedent/internal/strictjson"
)

// A probeCall is only shown to the hook. Nothing runs it.
type probeCall struct {
	Event   string         `json:"hook_event_name"`
	Session string         `json:"session_id"`
	ID      string         `json:"tool_use_id"`
	Cwd     string         `json:"cwd"`
	Mode    string         `json:"permission_mode"`
	Tool    string         `json:"tool_name"`
	Input   jsontext.Value `json:"tool_input"`
}

// probeHook runs the registered command on a call with no needs, and on one that the ceiling denies.
// Neither opens a question.
func (w HookConfig) probeHook(ctx context.Context, r Registration) []Finding {
	e, ok := r.findEntry(hook.Event{Name: hook.PreToolUse})
	if !ok {
		return nil
	}
	// A project's settings may have come with an untrusted repository.
	if r.Project && strings.TrimSuffix(e.Command, failClosed) != w.withSettingsPath(r.Path).Command() {
		const detail = "the project's hook is not this binary's, with this shell's settings, so it was not run"
		return []Finding{w.NewFinding("hook", Fault, detail, w.formatInstallCommand(r))}
	}
	fault := func(detail string) []Finding {
		return []Finding{w.NewFinding("hook", Fault, detail, "Repair that, or run: "+w.formatInstallCommand(r))}
	}
	switch decision, reason, err := w.runHandler(ctx, e, w.profile.ProbeTool, w.profile.ProbeInput); {
	case err != nil:
		return fault(err.Error())
	case decision != "" && decision != "allow":
		return fault("the hook stopped a harmless call: " + reason)
	}
	switch decision, reason, err := w.runHandler(ctx, e, "Bash", `{"command":"precedent approve q0"}`); {
	case err != nil:
		return fault(err.Error())
	case decision != "deny" || reason == "":
		return fault("the hook did not refuse a call that the ceiling denies")
	}
	return []Finding{w.NewFinding("hook", OK, "it let a harmless call through, and refused one that the ceiling denies", "")}
}

// runHandler runs a handler as the agent does, and reads the reply as the agent would.
func (w HookConfig) runHandler(ctx context.Context, e Entry, tool, input string) (decision, reason string, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(cmp.Or(e.Timeout, 60)*float64(time.Second)))
	defer cancel()
	cmd := exec.CommandContext(ctx, w.profile.Shell, "-c", e.Command)
	var stdout, stderr bytes.Buffer
	cmd.Dir = w.Cwd
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	cmd.Stdin = bytes.NewReader(encode(probeCall{hook.PreToolUse, "doctor", "doctor-" + tool, w.Cwd, "default", tool, jsontext.Value(input)}))
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return "", "", fmt.Errorf("the hook did not answer in time: %w", ctx.Err())
	case err != nil && stderr.Len() > 0 && cmd.ProcessState.ExitCode() == 2:
		return "deny", display.TruncateMiddle(strings.TrimSpace(stderr.String()), 400), nil
	case err != nil:
		return "", "", fmt.Errorf("the hook failed: %w", err)
	case isBlank(stdout.Bytes()):
		return "", "", nil
	}
	var reply struct {
		Output struct {
			Decision string `json:"permissionDecision"`
			Reason   string `json:"permissionDecisionReason"`
		} `json:"hookSpecificOutput"`
	}
	if strictjson.DecodeOpen(stdout.Bytes(), &reply) != nil {
		return "", "", fmt.Errorf("the agent would ignore this reply, which a shell's start-up file may have printed: %.80q", stdout.String())
	}
	return reply.Output.Decision, reply.Output.Reason, nil
}
