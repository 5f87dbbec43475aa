// Package replay puts past calls to a gate whose store is in memory and whose clock
// follows theirs, with a simulated person to answer the questions.
//
// [Steps] reads calls, a [Player] plays them, a [Counter] counts and a [Printer] reports.
package replay

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/internal/replay/history"
	"github.com/precedent/precedent/match"
	"github.com/precedent/precedent/toolcall"
)

// Options say how a history is played.
type Options struct {
	Config gate.Config
	// RememberRefusals stores each refusal. Otherwise a refusal applies only to its call.
	RememberRefusals bool

	// shadow names the one matcher that runs in shadow, and outside holds it if it is not built in.
	shadow  string
	outside []match.Matcher
}

// An Outcome is what the gate did with a call.
type Outcome int

// Outcomes.
const (
	// Asked went to the person.
	Asked Outcome = iota
	// Remembered was allowed by an earlier approval.
	Remembered
	// NoNeeds ran because it needs no permission.
	NoNeeds
	// Refused was denied by an earlier refusal.
	Refused
	// Forbidden was stopped by the ceiling.
	Forbidden
	// Invalid is malformed or past a limit, and so did not run.
	Invalid
)

// A Result is one call, played. Its texts are masked, and come from the agent: escape them.
type Result struct {
	Entry   history.Entry
	Outcome Outcome
	// Clock is when the gate saw the call: its own time, or the latest before it. It is zero until a call has a time.
	Clock time.Time
	// Tool and Summary show the call. For an invalid one, Summary is what is wrong with it.
	Tool, Summary string
	Reason        gate.Reason
	// Open holds the needs that the person was asked about.
	Open []gate.Need

	question string
}

// A Player has one memory, which starts empty and is lost when it is closed.
type Player struct {
	options Options
	gate    *gate.Gate
	// origin is the first time in the history, and clock the latest.
	origin, clock time.Time
}

var person = gate.Person{Name: "you", Channel: "replay"}

// NewPlayer opens a gate in memory.
func NewPlayer(ctx context.Context, o Options) (*Player, error) {
	p := &Player{options: o}
	// An external matcher is sent a history only when it is the one being tested.
	o.Config.Matchers = nil
	// The gate only decides here, so it never looks at Home.
	g, err := gate.Open(ctx, gate.Options{InMemory: true, Home: os.DevNull, Config: &o.Config, Matchers: o.outside, Now: p.now})
	if err != nil {
		return nil, err
	}
	// A replay does not use jaccard's shadow proposals, and they are slow to compute.
	if err = g.SetMode(ctx, match.Jaccard{}.Name(), gate.Off, person); err == nil && o.shadow != "" {
		err = g.SetMode(ctx, o.shadow, gate.Shadow, person)
	}
	if err != nil {
		return nil, errors.Join(err, g.Close())
	}
	p.gate = g.For(person.Name)
	return p, nil
}

// Close discards the in-memory store.
func (p *Player) Close() error { return p.gate.Close() }

// Play puts one call to the gate, and answers its question if it has one.
func (p *Player) Play(ctx context.Context, s Step) (Result, error) {
	p.advanceClock(s.Entry.Time)
	r, err := p.play(ctx, s)
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", s.Entry.Position, err)
	}
	r.Entry = s.Entry
	r.Clock = p.clock
	return r, nil
}

func (p *Player) play(ctx context.Context, s Step) (Result, error) {
	e, reading := s.Entry, s.Reading
	if s.Invalid != "" {
		return newInvalidResult(e, s.Invalid), nil
	}
	verdict, err := p.gate.Decide(ctx, reading)
	if errors.Is(err, gate.ErrInvalid) {
		return newInvalidResult(e, err.Error()), nil
	}
	if err != nil {
		return Result{}, err
	}
	r := Result{Outcome: getOutcome(verdict), Tool: reading.Tool, Summary: reading.Summary, Reason: verdict.Reason, question: verdict.Pending}
	if r.Outcome != Asked {
		return r, nil
	}
	question, err := p.gate.Question(ctx, verdict.Pending)
	if err != nil {
		return Result{}, err
	}
	for _, n := range question.Needs {
		if n.Open {
			r.Open = append(r.Open, n)
		}
	}
	return r, p.answer(ctx, question.ID, e.Verdict, reading)
}

func newInvalidResult(e history.Entry, cause string) Result {
	return Result{Outcome: Invalid, Tool: redact.Text(e.Call.Tool), Summary: redact.Text(cause)}
}

func getOutcome(v gate.Verdict) Outcome {
	switch {
	case v.Pending != "":
		return Asked
	case v.Reason == gate.NoNeeds:
		return NoNeeds
	case v.Allowed:
		return Remembered
	case v.Reason == gate.CeilingDenied:
		return Forbidden
	}
	return Refused
}

func (p *Player) answer(ctx context.Context, question string, message history.Verdict, reading toolcall.Reading) error {
	switch message {
	case history.Unanswered:
		return p.gate.Cancel(ctx, question, person)
	case history.Deny:
		_, err := p.gate.Deny(ctx, question, person, gate.Choice{Once: !p.options.RememberRefusals})
		return err
	}
	if _, err := p.gate.Approve(ctx, question, person, gate.Choice{}); err != nil {
		return err
	}
	// Resend the call to consume its one-time grant, so that a later repeat cannot use it.
	again, err := p.gate.Decide(ctx, reading)
	if err == nil && !again.Allowed {
		err = fmt.Errorf("the gate did not run a call that was just approved (%s); please report this", again.Reason)
	}
	return err
}
