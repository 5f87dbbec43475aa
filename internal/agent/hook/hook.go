// Package hook reads one hook event, passes it to an [Agent] under a deadline, and writes the reply.
// It makes no decisions, and any failure blocks the call.
package hook

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/toolcall"
)

// A Gate is what the hook uses of [gate.Gate].
type Gate interface {
	ExplainReading(context.Context, toolcall.Reading) (gate.Explanation, error)
	Decide(context.Context, toolcall.Reading) (gate.Verdict, error)
	DecideKnown(context.Context, toolcall.Reading) (gate.Verdict, error)
	Question(ctx context.Context, id string) (gate.Question, error)
	Approve(ctx context.Context, id string, by gate.Person, choice gate.Choice) (gate.Answered, error)
	Cancel(ctx context.Context, id string, by gate.Person) error
	Answers(context.Context, gate.AnswerFilter) ([]gate.Answer, error)
	Forget(context.Context, gate.Person, gate.Forgetting) (gate.Revoked, error)
	Close() error
}

// An Agent is the agent-specific part of the hook.
type Agent interface {
	// HandleCall replies to an event whose stage is [BeforeCall] or [BeforePrompt].
	HandleCall(*Session, Stage) (Reply, error)
	// ImportAnswers passes the answers given at the agent's own prompt to the gate.
	ImportAnswers(*Session) error
	// DeniesPromptByExitCode reports whether the agent treats exit code 2 at [BeforePrompt] as a denial.
	DeniesPromptByExitCode() bool
}

// DefaultDeadline is well under [TimeoutSeconds].
const DefaultDeadline = 8 * time.Second

// Options configure [Run].
type Options struct {
	// Agent may be nil only if Err is set.
	Agent Agent
	// Reader reads calls as the gate would.
	Reader *gate.Reader
	// Open is called at most once, and only for an event that needs the gate.
	Open func(context.Context) (Gate, error)
	// Idempotent returns g with an idempotency key, as [gate.Gate.Idempotent] does.
	Idempotent func(g Gate, key string) Gate
	// StateDir contains the hook's state files. UserHome contains the agent's settings.
	StateDir, UserHome string
	// InboxRemembers is for a gate that takes no answers from the hook, such as a server reached
	// with an agent's token. A Yes at the agent's prompt then runs the call once, and the prompt says so.
	InboxRemembers bool
	// Deadline replaces [DefaultDeadline].
	Deadline time.Duration
	// Err is a failure to set the hook up. It blocks the call like any other.
	Err error
}

// Run answers the event on stdin, and returns the exit code. Whatever goes wrong blocks the call.
// The process must exit when Run returns, since work that missed the deadline may still be going on.
func Run(ctx context.Context, o Options, stdin io.Reader, stdout, stderr io.Writer) int {
	deadline := cmp.Or(o.Deadline, DefaultDeadline)
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	var seen atomic.Int32
	done := make(chan Reply, 1)
	go func() { done <- processEvent(ctx, o, stdin, &seen) }()
	var result Reply
	select {
	case result = <-done:
	case <-ctx.Done():
		result = NewFailureReply(fmt.Errorf("no decision within %s: "+
			"the store is locked by another process, the server is slow, or stdin was left open", deadline))
	}
	return result.write(o.Agent, Stage(seen.Load()), stdout, stderr)
}

func processEvent(ctx context.Context, o Options, stdin io.Reader, seen *atomic.Int32) (result Reply) {
	defer func() {
		if cause := recover(); cause != nil {
			result = NewFailureReply(fmt.Errorf("internal error, please report it: %v", cause))
		}
	}()
	in, err := readInput(stdin, seen)
	if err = cmp.Or(o.Err, err); err != nil {
		return NewFailureReply(err)
	}
	r := NewSession(ctx, o, in)
	defer func() {
		if r.Gate != nil {
			// Every change is durable before the gate reports it, so failing to close loses nothing.
			_ = r.Gate.Close()
		}
	}()
	if result, err = r.handleEvent(Stage(seen.Load())); err != nil {
		return NewFailureReply(err)
	}
	return result
}

func (s *Session) handleEvent(stage Stage) (Reply, error) {
	switch stage {
	case BeforeCall, BeforePrompt:
		return s.Agent.HandleCall(s, stage)
	case afterTurn:
		s.State.deleteExpired()
		return Reply{}, s.Agent.ImportAnswers(s)
	case afterCall:
		return Reply{}, s.Agent.ImportAnswers(s)
	case unknownStage:
		return Reply{}, s.Input.rejectUnknownEvent()
	default:
		return Reply{}, nil
	}
}
