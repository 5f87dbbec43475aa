package matchereval

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/assess"
	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/config"
	"github.com/precedent/precedent/internal/store"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/match"
	"github.com/precedent/precedent/toolcall/need"
)

// Backtest puts each question in the audit log to a matcher, with only the answers that were live
// at that moment, under today's config. It rebuilds the past in memory, and changes nothing.
func Backtest(ctx context.Context, g *txn.Scope, matcher string) (api.Backtest, error) {
	b := &backtester{source: g}
	var err error
	if b.matcher, err = txn.View(ctx, g, api.ManageRoles, func(t *txn.Txn) (match.Matcher, error) { return findMatcher(t, matcher) }); err != nil {
		return api.Backtest{}, err
	}
	memory, err := store.OpenInMemory(ctx)
	if err != nil {
		return api.Backtest{}, err
	}
	defer memory.Close()
	b.past = &txn.Scope{Shared: &txn.Shared{Config: g.Shared.Config, Store: memory, Clock: func() time.Time { return b.now }}, Namespace: g.Namespace}
	if err := b.replayEvents(ctx); err != nil {
		return api.Backtest{}, err
	}
	b.now = g.Shared.Clock()
	b.result.Score, err = Score(ctx, b.past, matcher, "")
	return b.result, err
}

func findMatcher(t *txn.Txn, name string) (match.Matcher, error) {
	for _, m := range slices.Concat(config.BuiltInMatchers, t.Rules.Matchers) {
		if m.Name() == name {
			return m, nil
		}
	}
	return nil, api.Errorf(api.ErrNotFound, "there is no matcher %.80q that the gate can run; add it to the config", name)
}

type backtester struct {
	source, past *txn.Scope
	matcher      match.Matcher
	now          time.Time
	// capped holds the answers whose uses matter, each with the last call that cited it.
	capped     map[string]string
	candidates candidateCache
	// loaded is the question of the last event, which is often that of the next.
	loaded storedQuestion
	result api.Backtest
}

func (b *backtester) replayEvents(ctx context.Context) error {
	f := api.EventFilter{Limit: 1000, Types: []api.EventType{api.EscalationRequested, api.EscalationResolved, api.AnswerRenewed, api.AnswerNarrowed, api.AnswerForgotten}}
	if err := b.seedPrunedAnswers(ctx); err != nil {
		return err
	} else if len(b.capped) > 0 {
		f.Types = append(f.Types, api.AutoDecided)
	}
	for {
		events, err := txn.View(ctx, b.source, api.ReadRoles, func(t *txn.Txn) ([]api.Event, error) { return t.QueryEvents(f) })
		if err != nil {
			return err
		}
		for i := range events {
			b.now = events[i].At
			f.After = events[i].ID
			if err := b.applyEvent(ctx, &events[i]); err != nil && !errors.Is(err, api.ErrNotFound) {
				return err
			}
		}
		if len(events) < f.Limit {
			return nil
		}
	}
}

// seedPrunedAnswers starts the past with the answers whose events have been pruned. Their expiry is today's, and their uses count from the log's start.
func (b *backtester) seedPrunedAnswers(ctx context.Context) error {
	b.capped = map[string]string{}
	older, err := txn.View(ctx, b.source, api.ReadRoles, func(t *txn.Txn) (older []api.Event, err error) {
		first, _, err := t.Tx.OldEvents(0)
		if err != nil {
			return nil, err
		}
		answers, err := t.Tx.Answers(store.AnswerFilter{Namespace: t.Scope.Namespace, Owners: t.Scope.Owners})
		for _, a := range answers {
			if a.MaxUses > 0 {
				b.capped[rowid.Answer.Format(a.ID)] = ""
			}
			if a.ID < first {
				e, err := rebuildPrunedEvent(t, &a, first)
				if err != nil {
					return nil, err
				}
				older = append(older, e)
			}
		}
		return older, err
	})
	for i := 0; err == nil && i < len(older); i++ {
		b.now = older[i].At
		err = b.applyEvent(ctx, &older[i])
	}
	return err
}

// rebuildPrunedEvent substitutes for an answer's event, with the requests that it was the precedent for when the log now starts.
func rebuildPrunedEvent(t *txn.Txn, a *store.Answer, firstEvent int64) (api.Event, error) {
	e := api.Event{Type: api.EscalationResolved, At: a.DecidedAt.Time(), Question: rowid.Question.Format(a.QuestionID), ExpiresAt: a.ExpiresAt.Time()}
	first, err := t.Tx.Event(firstEvent)
	if err != nil {
		return e, err
	}
	precedents, err := t.Tx.PrecedentsOf(a.ID)
	for _, p := range precedents {
		if p.SupersededAt == 0 || p.SupersededAt >= first.At {
			e.RequestIDs = append(e.RequestIDs, p.RequestID)
		}
	}
	return e, err
}

// storedQuestion is a question as the store has it today, with its answer if there is one.
type storedQuestion struct {
	question   *store.Question
	answer     *store.Answer
	precedents []*decision.Precedent
}

func (b *backtester) loadQuestion(ctx context.Context, id string) (_ storedQuestion, err error) {
	if b.loaded.answer != nil && rowid.Question.Format(b.loaded.question.ID) == id {
		return b.loaded, nil
	}
	b.loaded, err = txn.View(ctx, b.source, api.ReadRoles, func(t *txn.Txn) (s storedQuestion, err error) {
		if s.question, err = t.FindQuestion(id); err != nil {
			return s, err
		}
		if s.answer, err = t.Tx.AnswerTo(s.question.ID); errors.Is(err, store.ErrNotFound) {
			return s, nil
		} else if err != nil {
			return s, err
		}
		rows, err := t.Tx.PrecedentsOf(s.answer.ID)
		if err == nil {
			s.precedents, err = record.DecodePrecedents(rows)
		}
		return s, err
	})
	return b.loaded, err
}

func (b *backtester) updatePast(ctx context.Context, change func(*txn.Txn) error) error {
	_, err := txn.Transact(ctx, b.past, api.OperatorOnly, true, func(t *txn.Txn) (struct{}, error) { return struct{}{}, change(t) })
	return err
}

func (b *backtester) applyEvent(ctx context.Context, e *api.Event) error {
	if e.Type == api.AutoDecided {
		return b.countUses(ctx, e)
	}
	s, err := b.loadQuestion(ctx, e.Question)
	if err != nil {
		return err
	}
	var queries []assess.MatcherQuery
	var timeout api.Duration
	err = b.updatePast(ctx, func(t *txn.Txn) error {
		c, fresh, err := restoreQuestion(t, s.question)
		switch timeout = t.Rules.MatcherTimeout; {
		case err != nil:
		case e.Type != api.EscalationRequested && s.answer == nil:
		case e.Type == api.EscalationResolved:
			err = b.replayAnswer(c, e, s)
		case e.Type != api.EscalationRequested:
			b.candidates.clear()
			err = replayChange(c, e, s.answer.ID)
		case fresh && c.Origin != api.OriginSuggestion:
			b.result.Questions++
			if err = c.LoadHistory(); err == nil {
				queries, err = c.BuildQueriesFrom(b.candidates.listLatest, []match.Matcher{b.matcher})
			}
		}
		return err
	})
	if err != nil || queries == nil {
		return err
	}
	proposals, failures := assess.QueryMatchers(ctx, queries, timeout)
	b.result.Failures += len(failures)
	if proposals == nil {
		return nil
	}
	return b.updatePast(ctx, func(t *txn.Txn) error {
		c, _, err := restoreQuestion(t, s.question)
		if err == nil {
			err = c.LoadHistory()
		}
		for i := 0; err == nil && i < len(proposals); i++ {
			_, err = c.RecordShadow(proposals[i])
		}
		return err
	})
}

// restoreQuestion puts a question into the past if it is not there yet, and returns its call.
func restoreQuestion(t *txn.Txn, q *store.Question) (c *assess.Call, fresh bool, err error) {
	if _, err = t.Tx.Question(q.ID); errors.Is(err, store.ErrNotFound) {
		asked := *q
		asked.State = string(api.StateOpen)
		asked.ExpiresAt = store.Never
		asked.Proposals = ""
		fresh = true
		err = t.Tx.AddQuestion(&asked)
	}
	if err != nil {
		return nil, false, err
	}
	c, err = assess.FromQuestion(t, q)
	return c, fresh, err
}

// replayAnswer gives an answer in the past, as it was at first.
func (b *backtester) replayAnswer(c *assess.Call, e *api.Event, s storedQuestion) error {
	a := *s.answer
	a.ExpiresAt = store.At(e.ExpiresAt)
	a.PassExpiresAt = 0
	a.Uses = 0
	a.ForgottenAt = 0
	for _, p := range s.precedents {
		if !slices.Contains(e.RequestIDs, p.RequestID) {
			continue
		}
		if err := c.InsertPrecedent(&a, p.RequestID, decision.Entry{Capabilities: p.Capabilities, OverriddenRefusalID: p.OverriddenRefusalID}); err != nil {
			return err
		}
		cached := *p
		cached.Answer = record.ToAnswer(&a)
		cached.Superseded = false
		b.candidates.add(assess.BuildPrecedentKey(c.Input.Context, kernel.Outcome(a.Outcome), p.Capabilities[0]).Root(), &cached)
	}
	return c.Txn.Tx.AddAnswer(&a)
}

// replayChange does to an answer in the past what an event says was done to it.
func replayChange(c *assess.Call, e *api.Event, answer int64) error {
	a, err := c.Txn.Tx.Answer(answer)
	switch {
	case err != nil:
		return err
	case e.Type == api.AnswerNarrowed:
		widths, err := record.MapAll(e.Capabilities, func(literal *string) (kernel.Capability, error) { return need.Parse(*literal) })
		if err != nil {
			return err
		}
		return c.ReplaceWidths(a, widths)
	case e.Type == api.AnswerRenewed:
		a.ExpiresAt = store.At(e.ExpiresAt)
	default:
		a.ForgottenAt = c.Txn.NowStored()
	}
	return c.Txn.Tx.SaveAnswer(a)
}

func (b *backtester) countUses(ctx context.Context, e *api.Event) error {
	for _, id := range e.CitedAnswers {
		if lastCall, capped := b.capped[id]; capped && lastCall != e.Call && e.Allowed != nil && *e.Allowed {
			b.capped[id] = e.Call
			b.candidates.clear()
			number, _ := rowid.Answer.Parse(id)
			if err := b.updatePast(ctx, func(t *txn.Txn) error { return t.Tx.CountUse(number) }); err != nil {
				return err
			}
		}
	}
	return nil
}
