package claude

import (
	"os"
	"slices"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/agent/hook"
	"github.com/precedent/precedent/internal/agent/rules"
	"github.com/precedent/precedent/toolcall/need"
)

// session and pendingCall add Claude Code's methods to the hook's types.
type (
	session     struct{ *hook.Session }
	pendingCall struct{ *hook.PendingCall }
)

// A decisionRecord prevents a call from being decided, and a use from being spent, a second time.
type decisionRecord struct {
	At time.Time `json:"at"`
}

// HandleCall replies to a PreToolUse or PermissionRequest event of Claude Code, or of a client that loads its settings.
func (Adapter) HandleCall(s *hook.Session, stage hook.Stage) (hook.Reply, error) {
	if client := detectForeignClient(s.Input); client != "" {
		return session{s}.decideForeignCall(client, stage), nil
	}
	call, err := s.Input.BuildCall(Name)
	if err != nil {
		return hook.Reply{}, err
	}
	pending, err := s.AnalyzeCall(call)
	if err != nil {
		return hook.Reply{}, err
	}
	if stage == hook.BeforeCall {
		return pendingCall{pending}.handlePreToolUse()
	}
	return pendingCall{pending}.handlePermissionRequest()
}

// DeniesPromptByExitCode is false: Claude Code takes only JSON from a PermissionRequest hook.
func (Adapter) DeniesPromptByExitCode() bool { return false }

// Claude Code's permission modes.
const (
	defaultMode = "default"
	editsMode   = "acceptEdits"
	planMode    = "plan"
	autoMode    = "auto"
	dontAskMode = "dontAsk"
)

// Claude Code's names for how it was started. Under any other, a program shows the prompt, or answers it.
const (
	terminalEntrypoint = "cli"
	headlessEntrypoint = "sdk-cli"
)

func getEntrypoint() string {
	if name := os.Getenv("CLAUDE_CODE_ENTRYPOINT"); name != "" {
		return name
	}
	return terminalEntrypoint
}

// canPrompt reports whether an ask is known to stop the call until someone answers.
func (p pendingCall) canPrompt() bool {
	switch p.Input.Mode {
	case "", defaultMode, editsMode, planMode, autoMode:
		return getEntrypoint() != headlessEntrypoint
	}
	return false
}

// requiresSafetyCheck reports whether an allow would skip auto mode's safety check for a call whose effects
// are not all known. A program or tool may run code that has changed since it was approved.
func (p pendingCall) requiresSafetyCheck() bool {
	knownEffects := []string{need.List, need.Read, need.Write, need.Delete, need.Fetch}
	return p.Input.Mode == autoMode && slices.ContainsFunc(p.Reading.Needs, func(n need.Need) bool {
		return !slices.Contains(knownEffects, n.Action())
	})
}

// getRecordKey names the call by what PermissionRequest also has, which is not its id.
func (p pendingCall) getRecordKey() string {
	return hook.HashKey(p.Input.Session, p.Input.Subagent, p.Reading.Digest)
}

func (p pendingCall) handlePreToolUse() (hook.Reply, error) {
	if err := (Adapter{}).ImportAnswers(p.Session); err != nil {
		return hook.Reply{}, err
	}
	// Claude Code skips a file that it cannot read, and applies its own rules after an allow from this event.
	settings, _ := p.loadRules()
	restricted := settings.Restricts(p.Call)
	v, err := p.RequestVerdict(restricted || p.isDecidedByAgent(settings))
	switch {
	case err != nil || v.Reason == gate.NoNeeds:
		return hook.Reply{}, err
	case v.Reason == gate.LeftToAgent:
		return hook.Reply{}, p.State.Decided.Remove(p.getRecordKey())
	case hook.IsRefused(v), v.Pending != "" && !p.canPrompt():
		return hook.DenyUnlessPermitted(v), nil
	}
	if err := hook.WriteRecord(p.State.Decided, p.getRecordKey(), decisionRecord{At: time.Now()}); err != nil {
		return hook.Reply{}, err
	}
	switch {
	case v.Pending != "":
		return p.askInPrompt(v)
	case restricted, p.requiresSafetyCheck(), p.Input.Mode == planMode && !isReadOnlyCall(p.Reading):
		return hook.Reply{}, nil
	}
	return hook.NewAllowReply(v), nil
}

// handlePermissionRequest decides a call that was left to Claude Code, which now wants to prompt.
func (p pendingCall) handlePermissionRequest() (hook.Reply, error) {
	if _, decided := hook.TakeRecord[decisionRecord](p.State.Decided, p.getRecordKey()); decided || len(p.Reading.Needs) == 0 {
		// The prompt is our own question, or one that Claude Code insists on in spite of our allow.
		return hook.Reply{}, nil
	}
	v, err := p.Gate.Decide(p.Ctx, p.Reading)
	switch {
	case err != nil:
		return hook.Reply{}, err
	case hook.IsRefused(v), v.Pending != "" && (getEntrypoint() == headlessEntrypoint || p.Input.Mode == dontAskMode):
		return hook.DenyUnlessPermitted(v), nil
	case !v.Allowed, p.requiresSafetyCheck(), p.Input.Mode == planMode:
		return hook.Reply{}, nil
	}
	// An allow from this event beats the person's own ask rules, so any doubt about them leaves the prompt up.
	if settings, loadErr := p.loadRules(); loadErr == nil && !settings.MayRestrict(p.Call) {
		return hook.NewAllowReply(v), nil
	}
	return hook.Reply{}, nil
}

func (p pendingCall) loadRules() (rules.Settings, error) {
	return Adapter{}.LoadRules(rules.Locations{Home: p.UserHome, Cwd: p.Call.Cwd})
}
