package hook

import (
	"cmp"
	"context"
	"sync"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/toolcall"
)

// A Session is the state of the hook while it handles one event.
type Session struct {
	Options
	Ctx   context.Context
	Input *Input
	State StateFiles
	// Gate is nil until [Session.OpenGate] succeeds.
	Gate     Gate
	openOnce func() (Gate, error)
}

// NewSession returns a session for in. It opens the gate with o.Open on first use.
func NewSession(ctx context.Context, o Options, in *Input) *Session {
	return &Session{
		Options: o, Ctx: ctx, Input: in, State: NewStateFiles(o.StateDir),
		openOnce: sync.OnceValues(func() (Gate, error) { return o.Open(ctx) }),
	}
}

// OpenGate sets s.Gate.
func (s *Session) OpenGate() error {
	opened, err := s.openOnce()
	if err == nil {
		s.Gate = opened
	}
	return err
}

// A PendingCall has been analyzed, and awaits the gate's verdict.
type PendingCall struct {
	*Session
	Call    toolcall.Call
	Reading toolcall.Reading
	// AskUnknown means that a call with no precedent opens a question instead of being left to the agent.
	AskUnknown bool
	// mayHideDenied means that the call has unreadable code, and a deny rule or refusal may apply to it.
	mayHideDenied bool
}

// AnalyzeCall determines the needs of call, and opens the gate.
func (s *Session) AnalyzeCall(call toolcall.Call) (*PendingCall, error) {
	// The store opens on another core meanwhile. Its error or panic is returned by OpenGate.
	go func() {
		defer func() { _ = recover() }()
		_, _ = s.openOnce()
	}()
	config, configErr := s.Reader.Config()
	reading, err := s.Reader.Read(call)
	if err := cmp.Or(s.OpenGate(), configErr, err); err != nil {
		return nil, err
	}
	p := &PendingCall{Session: s, Call: call, Reading: reading}
	p.mayHideDenied, err = p.checkHiddenDenials(config)
	p.AskUnknown = config.AskUnknown || p.mayHideDenied
	return p, err
}

// RequestVerdict decides the call. With leaveUnknown, a call with no precedent is left to the agent, unless p.AskUnknown is set.
func (p *PendingCall) RequestVerdict(leaveUnknown bool) (gate.Verdict, error) {
	if leaveUnknown && !p.AskUnknown {
		return p.Gate.DecideKnown(p.Ctx, p.Reading)
	}
	v, err := p.Gate.Decide(p.Ctx, p.Reading)
	if p.mayHideDenied && v.Reason == gate.NoPrecedent {
		v.Message += " Part of the command cannot be analysed, so deny rules and refusals cannot be checked; a literal, shorter command can be."
	}
	return v, err
}
