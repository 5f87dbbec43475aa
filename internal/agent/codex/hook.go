package codex

import (
	"bytes"
	"crypto/rand"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/agent/claude"
	"github.com/precedent/precedent/internal/agent/hook"
	"github.com/precedent/precedent/internal/agent/rules"
	"github.com/precedent/precedent/internal/strictjson"
	"github.com/precedent/precedent/toolcall"
)

// pendingCall adds Codex's methods to the hook's type.
type pendingCall struct {
	*hook.PendingCall
	// escalated means that Reading is of the command outside Codex's sandbox.
	escalated bool
}

// HandleCall replies to a PreToolUse or PermissionRequest event.
func (Adapter) HandleCall(s *hook.Session, stage hook.Stage) (hook.Reply, error) {
	if s.Input.CursorVersion != nil {
		// Cursor must never get an allow or an ask, whichever hook command it was configured with.
		return claude.Adapter{}.HandleCall(s, stage)
	}
	call, err := s.Input.BuildCall(Name)
	if err != nil {
		return hook.Reply{}, err
	}
	escalated, recordName, err := buildEscalatedCall(s, call)
	if err != nil {
		return hook.Reply{}, err
	}
	if stage == hook.BeforePrompt {
		pending, err := s.AnalyzeCall(escalated)
		if err != nil {
			return hook.Reply{}, err
		}
		return (&pendingCall{PendingCall: pending}).handlePermissionRequest(call, recordName)
	}
	pending, err := s.AnalyzeCall(call)
	if err != nil {
		return hook.Reply{}, err
	}
	return (&pendingCall{PendingCall: pending}).handlePreToolUse(escalated, recordName)
}

// ImportAnswers does nothing, since Codex does not record who answered its prompt.
func (Adapter) ImportAnswers(*hook.Session) error { return nil }

// DeniesPromptByExitCode is true: Codex obeys exit code 2 from a PermissionRequest hook.
func (Adapter) DeniesPromptByExitCode() bool { return true }

// handlePreToolUse can only deny. An allow is spent here, and the gate repeats it for PermissionRequest.
func (p *pendingCall) handlePreToolUse(escalated toolcall.Call, recordName string) (hook.Reply, error) {
	if err := p.State.Decided.Remove(recordName); err != nil {
		return hook.Reply{}, err
	}
	isShell := p.Call.Tool == hook.ShellTool
	if p.Input.ParentID != "" && !isShell {
		// A patch that was sent through the shell has been decided as that command.
		record, verdict, err := p.confirmAllow(hook.HashKey(p.Input.Session, p.Input.ParentID))
		if err != nil {
			return hook.Reply{}, err
		}
		if verdict.Allowed {
			return hook.Reply{}, hook.WriteRecord(p.State.Decided, recordName, record)
		}
	}
	if isShell && p.Input.Mode != hook.BypassMode && len(p.Reading.Needs) > 0 {
		if deferred, err := p.evaluateUnsandboxed(escalated); deferred || err != nil {
			return hook.Reply{}, err
		}
	}
	mayPrompt := !isShell || p.escalated
	mayPatch := isShell && bytes.Contains(p.Call.Input, []byte("apply_patch"))
	if len(p.Reading.Needs) == 0 || (!mayPrompt && !mayPatch) {
		verdict, err := p.RequestVerdict(true)
		return hook.DenyUnlessPermitted(verdict), err
	}
	record := allowRecord{At: time.Now(), Key: rand.Text(), AskUnknown: p.AskUnknown}
	verdict, err := p.requestVerdictWithKey(record)
	if err != nil || !verdict.Allowed {
		return hook.DenyUnlessPermitted(verdict), err
	}
	if mayPrompt {
		err = hook.WriteRecord(p.State.Decided, recordName, record)
	}
	if err == nil && mayPatch {
		record.Parent = &p.Reading
		err = hook.WriteRecord(p.State.Decided, hook.HashKey(p.Input.Session, p.Input.CallID), record)
	}
	return hook.Reply{}, err
}

// evaluateUnsandboxed handles a command that may later ask to leave the sandbox. If the gate would allow that, it sets
// p.Reading to the escalated call, so that one decision serves both events. If deferred, only PermissionRequest decides.
func (p *pendingCall) evaluateUnsandboxed(escalated toolcall.Call) (deferred bool, err error) {
	reading, err := p.Reader.Read(escalated)
	if err != nil {
		return false, err
	}
	outside, err := p.Gate.ExplainReading(p.Ctx, reading)
	if err != nil || !outside.Allowed {
		return false, err
	}
	if outside.Reason == gate.Approved {
		// An agent often tries inside the sandbox first, and that must not spend the one-time approval.
		inside, err := p.Gate.ExplainReading(p.Ctx, p.Reading)
		leftToAgent := inside.Reason == gate.NoPrecedent && !p.AskUnknown
		if err != nil || leftToAgent || (inside.Allowed && inside.Reason != gate.Approved) {
			return true, err
		}
	}
	p.Reading = reading
	p.escalated = true
	return false, nil
}

// handlePermissionRequest is the only event at which Codex accepts an allow. call is the call as Codex sent it.
func (p *pendingCall) handlePermissionRequest(call toolcall.Call, recordName string) (hook.Reply, error) {
	if len(p.Reading.Needs) == 0 {
		return hook.Reply{}, nil
	}
	_, verdict, err := p.confirmAllow(recordName)
	if err == nil && !verdict.Allowed {
		verdict, err = p.RequestVerdict(false)
	}
	switch {
	case err != nil:
		return hook.Reply{}, err
	case hook.IsRefused(verdict), verdict.Pending != "" && p.isHeadless():
		return hook.DenyUnlessPermitted(verdict), nil
	case !verdict.Allowed:
		// Codex prompts, and does not record who answers. The question stays in the inbox.
		return hook.Reply{}, nil
	}
	settings, loadErr := Adapter{}.LoadRules(rules.Locations{Home: p.UserHome, Cwd: call.Cwd})
	if loadErr == nil && !settings.MayRestrict(call) {
		return hook.NewAllowReply(verdict), nil
	}
	return hook.Reply{}, nil
}

// buildEscalatedCall returns the call as PermissionRequest means it, and the name of its record. Codex
// does not say why it asks about a command, and runs one that is approved outside its sandbox.
func buildEscalatedCall(s *hook.Session, call toolcall.Call) (escalated toolcall.Call, name string, err error) {
	var fields map[string]jsontext.Value
	if err := strictjson.Decode(call.Input, &fields); err != nil {
		return call, "", err
	}
	if call.Tool == hook.ShellTool {
		// Only PermissionRequest has the description, and the model words it anew each time.
		delete(fields, "description")
		fields["sandbox_permissions"] = jsontext.Value(`"require_escalated"`)
	}
	call.Input, err = json.Marshal(fields, json.Deterministic(true))
	return call, hook.HashKey(s.Input.Session, s.Input.Turn, call.Cwd, call.Tool, string(call.Input)), err
}

// isHeadless reports whether this is "codex exec", which rejects whatever it would have prompted for.
func (p *pendingCall) isHeadless() bool {
	file, err := hook.OpenTranscript(p.Input.Transcript)
	if err != nil {
		return false
	}
	defer file.Close()
	return isExecTranscript(file)
}
