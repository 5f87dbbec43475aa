package replay

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/internal/replay/history"
	"github.com/precedent/precedent/internal/replay/prefetch"
	"github.com/precedent/precedent/match"
)

// A Backtest is a matcher's score over a history.
type Backtest struct {
	gate.Backtest
	// Disagreements takes the place of the score's, whose ids and times are the temporary store's.
	Disagreements []Disagreement `json:"disagreements"`
	// LastFailure is the cause of the last one, masked.
	LastFailure string `json:"lastFailure,omitempty"`
}

// A Disagreement is a call that the matcher would have answered otherwise than the person.
type Disagreement struct {
	CallSummary
	Would string `json:"would"`
}

// A BacktestOptions names the matcher to test: a built-in one, or one of the config's.
type BacktestOptions struct {
	Options
	Matcher string
	// StateDir is where a command starts, as it would for a real call.
	StateDir string
}

// RunBacktest plays every entry with the matcher in shadow, and shows the totals so far to observe.
func RunBacktest(ctx context.Context, entries iter.Seq2[history.Entry, error], t BacktestOptions, observe func(Totals)) (Backtest, error) {
	var counting countingMatcher
	player, err := t.open(ctx, &counting)
	if err != nil {
		return Backtest{}, err
	}
	defer player.Close()
	var totals Totals
	asked := map[string]CallSummary{}
	for step, err := range prefetch.Buffer(prefetchCount, Steps(entries, t.Config.Config)) {
		if err != nil {
			return Backtest{}, err
		}
		r, err := player.Play(ctx, step)
		if err != nil {
			return Backtest{}, err
		}
		r.Open = nil
		if r.Outcome == Asked {
			asked[r.question] = r.Summarize()
		}
		totals.add(r)
		observe(totals)
	}
	score, err := player.gate.Score(ctx, t.Matcher, "")
	result := Backtest{Score: score, Questions: totals.Asked, Failures: int(counting.unanswered.Load())}
	if cause := counting.lastFailure.Load(); cause != nil {
		result.LastFailure = *cause
	}
	for _, d := range score.Disagreements {
		result.Disagreements = append(result.Disagreements, Disagreement{asked[d.ID], d.Would})
	}
	return result, err
}

func (t BacktestOptions) open(ctx context.Context, counting *countingMatcher) (*Player, error) {
	t.shadow = t.Matcher
	if outside, configured := t.Config.Matchers[t.Matcher]; configured {
		if err := outside.Validate(); err != nil {
			return nil, fmt.Errorf("matcher %q: %w", t.Matcher, err)
		}
		outside.Called = t.Matcher
		outside.Dir = t.StateDir
		counting.Matcher, t.outside = outside, []match.Matcher{counting}
	} else if !slices.Contains([]string{match.Exact{}.Name(), match.Within{}.Name(), match.Jaccard{}.Name()}, t.Matcher) {
		return nil, fmt.Errorf("there is no matcher %.80q, built in or in this machine's %s", t.Matcher, gate.ConfigFile)
	}
	return NewPlayer(ctx, t.Options)
}

// A countingMatcher counts failed and timed-out queries, which an in-memory gate does not record.
type countingMatcher struct {
	match.Matcher
	unanswered  atomic.Int64
	lastFailure atomic.Pointer[string]
}

func (w *countingMatcher) Propose(ctx context.Context, q match.Query) (*match.Suggestion, error) {
	// Counted first, since the gate does not wait for a slow matcher to return.
	w.unanswered.Add(1)
	suggestion, err := w.Matcher.Propose(ctx, q)
	if err = cmp.Or(ctx.Err(), err); err == nil {
		w.unanswered.Add(-1)
	} else {
		w.lastFailure.Store(new(fmt.Sprintf("%.300s", redact.Text(err.Error()))))
	}
	return suggestion, err
}
