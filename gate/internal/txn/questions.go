package txn

import (
	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/internal/store"
)

// GetQuestionState returns the state of q, taking its expiry into account.
func (t *Txn) GetQuestionState(q *store.Question) api.QuestionState {
	state := api.QuestionState(q.State)
	if (state == api.StateOpen || state == api.StateAutoRefused) && t.NowStored() >= q.ExpiresAt {
		return api.StateExpired
	}
	return state
}

// IsAnswerable reports whether a person can still answer q.
func (t *Txn) IsAnswerable(q *store.Question) bool {
	return t.NowStored() < q.ExpiresAt && api.QuestionState(q.State).IsAnswerable()
}

// FindAnswerable is [Txn.FindQuestion], with an [api.ErrConflict] if the question can no longer be answered.
func (t *Txn) FindAnswerable(id string) (*store.Question, error) {
	q, err := t.FindQuestion(id)
	if err != nil || t.IsAnswerable(q) {
		return q, err
	}
	id = rowid.Question.Format(q.ID)
	switch state := t.GetQuestionState(q); state {
	case api.StateApproved, api.StateRefused:
		return nil, api.Errorf(api.ErrConflict, "question %s was already %s; forget it to take that back", id, state)
	case api.StateCancelled:
		return nil, api.Errorf(api.ErrConflict, "question %s was cancelled; the agent must send the call again", id)
	default:
		return nil, api.Errorf(api.ErrConflict, "question %s has expired; the agent must send the call again", id)
	}
}
