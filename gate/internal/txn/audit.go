package txn

import (
	"cmp"
	"encoding/hex"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/internal/store"
)

// GetEvent returns the event with that id, if the scope can see it.
func (t *Txn) GetEvent(id string) (api.Event, error) {
	row, err := t.findEvent(id)
	if err != nil {
		return api.Event{}, err
	}
	return ToEvent(row)
}

// Subject is what events are filtered by.
type Subject struct{ Owner, Agent, Purpose, Matcher string }

// NewAnswerSubject returns the subject of events about a.
func NewAnswerSubject(a *store.Answer) Subject {
	return Subject{Owner: a.Owner, Agent: a.Agent, Purpose: a.Purpose}
}

// AppendEvent appends an event, which commits with the rest of the transaction or not at all.
func (t *Txn) AppendEvent[D api.Detail | api.CallDetail](kind api.EventType, about Subject, detail D) (int64, error) {
	encoded, err := record.EncodeStored(&detail)
	if err != nil {
		return 0, err
	}
	e := store.Event{
		At: t.NowStored(), Type: string(kind), Namespace: t.Scope.Namespace,
		Owner: about.Owner, Agent: about.Agent, Purpose: about.Purpose, Matcher: about.Matcher, Detail: encoded,
	}
	err = t.Tx.Append(&e)
	return e.ID, err
}

// ToEvent decodes an event's row.
func ToEvent(e *store.Event) (api.Event, error) {
	result := api.Event{
		ID: rowid.Event.Format(e.ID), Type: api.EventType(e.Type), At: e.At.Time(),
		Owner: e.Owner, Agent: e.Agent, Purpose: e.Purpose, Matcher: e.Matcher, Hash: hex.EncodeToString(e.Hash),
	}
	err := record.DecodeStored(e.Detail, &result.Detail)
	return result, err
}

// QueryEvents returns the events that match f.
func (t *Txn) QueryEvents(f api.EventFilter) ([]api.Event, error) {
	types := make([]string, len(f.Types))
	for i, kind := range f.Types {
		types[i] = string(kind)
	}
	filter, err := t.BuildFilter(f.Filter)
	if err = cmp.Or(err, api.ValidateNames("type", types), api.ValidateText("matcher", f.Matcher)); err != nil {
		return nil, err
	}
	rows, err := t.Tx.Events(filter, types, f.Matcher)
	if err != nil {
		return nil, err
	}
	return record.MapAll(rows, ToEvent)
}
