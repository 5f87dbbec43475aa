package txn

import (
	"errors"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/internal/store"
)

// Find loads the row that id names. Another owner's or namespace's row reads as missing.
func Find[T any](t *Txn, kind rowid.Kind, id string, load func(int64) (*T, error), whose func(*T) (namespace, owner, agent string)) (*T, error) {
	if number, ok := kind.Parse(id); ok {
		row, err := load(number)
		if err == nil && t.Scope.CanSee(whose(row)) {
			return row, nil
		} else if err != nil && !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
	}
	noun := map[rowid.Kind]string{rowid.Question: "question", rowid.Answer: "answer", rowid.Grant: "grant", rowid.Event: "event", rowid.Token: "token"}[kind]
	return nil, api.Errorf(api.ErrNotFound, "there is no %s %.40q", noun, id)
}

// FindQuestion returns the question with that id, if the scope can see it.
func (t *Txn) FindQuestion(id string) (*store.Question, error) {
	return Find(t, rowid.Question, id, t.Tx.Question, getQuestionScope)
}

// FindQuestionState leaves the body unread, since it may be large.
func (t *Txn) FindQuestionState(id string) (*store.Question, error) {
	return Find(t, rowid.Question, id, t.Tx.QuestionState, getQuestionScope)
}

func getQuestionScope(q *store.Question) (namespace, owner, agent string) {
	return q.Namespace, q.Owner, q.Agent
}

// FindGrant returns the grant with that id, if the scope can see it.
func (t *Txn) FindGrant(id string) (*store.Grant, error) {
	return Find(t, rowid.Grant, id, t.Tx.Grant, func(g *store.Grant) (string, string, string) { return g.Namespace, g.Owner, g.Agent })
}

func (t *Txn) findEvent(id string) (*store.Event, error) {
	return Find(t, rowid.Event, id, t.Tx.Event, func(e *store.Event) (string, string, string) { return e.Namespace, e.Owner, e.Agent })
}

// FindAnswer takes the answer's own id, or its question's.
func (t *Txn) FindAnswer(id string) (*store.Answer, error) {
	if rowid.Answer.Matches(id) {
		return Find(t, rowid.Answer, id, t.Tx.Answer, func(a *store.Answer) (string, string, string) { return a.Namespace, a.Owner, a.Agent })
	}
	q, err := t.FindQuestion(id)
	if err != nil {
		return nil, err
	}
	a, err := t.Tx.AnswerTo(q.ID)
	if errors.Is(err, store.ErrNotFound) {
		return nil, api.Errorf(api.ErrConflict, "no person has answered %s; approve or deny it", rowid.Question.Format(q.ID))
	}
	return a, err
}

// BuildFilter validates f, and limits it to the scope.
func (t *Txn) BuildFilter(f api.Filter) (store.Filter, error) {
	rows := store.Filter{
		Namespace: t.Scope.Namespace, Owners: t.Scope.Owners, Agent: t.Scope.ResolveAgent(f.Agent), Purpose: f.Purpose,
		NewestFirst: f.NewestFirst, Limit: f.Limit, MaxBytes: f.MaxBytes, Cut: f.Cut,
	}
	if f.Limit < 0 || f.MaxBytes < 0 {
		return rows, api.Errorf(api.ErrInvalid, "limit is %d and maxBytes is %d, expected neither to be negative", f.Limit, f.MaxBytes)
	}
	var after, before error
	rows.After, after = parseCursor(f.After)
	rows.Before, before = parseCursor(f.Before)
	return rows, errors.Join(after, before, api.ValidateText("agent", f.Agent), api.ValidateText("purpose", f.Purpose))
}

func parseCursor(id string) (int64, error) {
	for _, kind := range []rowid.Kind{rowid.Question, rowid.Answer, rowid.Grant, rowid.Event, rowid.Token} {
		if number, ok := kind.Parse(id); ok || id == "" {
			return number, nil
		}
	}
	return 0, api.Errorf(api.ErrInvalid, "%.40q is not an id to page from", id)
}
