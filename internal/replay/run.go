package replay

import (
	"context"
	"iter"

	"github.com/precedent/precedent/internal/replay/history"
	"github.com/precedent/precedent/internal/replay/prefetch"
)

// Run plays every entry into counter, and shows each result to observe.
func Run(ctx context.Context, entries iter.Seq2[history.Entry, error], o Options, counter *Counter, observe func(Result) error) error {
	everyCall, err := NewPlayer(ctx, o)
	if err != nil {
		return err
	}
	defer everyCall.Close()
	// Precedent learns nothing from a call that the agent's own rules let through, so the
	// prompts that were actually shown are replayed against a separate store.
	promptsOnly, err := NewPlayer(ctx, o)
	if err != nil {
		return err
	}
	defer promptsOnly.Close()

	for step, err := range prefetch.Buffer(prefetchCount, Steps(entries, o.Config.Config)) {
		if err != nil {
			return err
		}
		r, err := everyCall.Play(ctx, step)
		if err != nil {
			return err
		}
		counter.Add(r)
		if err := observe(r); err != nil {
			return err
		}
		if step.Entry.Prompted {
			if r, err = promptsOnly.Play(ctx, step); err != nil {
				return err
			}
			counter.AddPrompt(r)
		}
	}
	return nil
}
