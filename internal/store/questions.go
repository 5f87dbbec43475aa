package store

import (
	"cmp"
	"slices"
)

// A Question is a call that was put to a person, or refused for one.
type Question struct {
	ID                               int64
	Namespace, Owner, Agent, Purpose string
	Digest                           []byte
	State                            string
	AskedAt, ExpiresAt               Time
	// DecidedByEvent is the latest automatic decision of the call, if there was one.
	DecidedByEvent int64
	// Body is what the person is shown, as JSON. It never changes.
	Body string
	// Proposals is what outside matchers have had admitted so far, as JSON, or empty.
	Proposals string
}

const (
	selectSmallFields = "SELECT q.id, q.namespace, q.owner, q.agent, q.purpose, q.digest, q.state, q.asked_at, q.expires_at, q.decided_by_event, "
	selectQuestions   = selectSmallFields + "q.body, q.proposals FROM questions q"
)

func questionColumns(q *Question) []any {
	return []any{&q.ID, &q.Namespace, &q.Owner, &q.Agent, &q.Purpose, &q.Digest, &q.State,
		&q.AskedAt, &q.ExpiresAt, &q.DecidedByEvent, &q.Body, &q.Proposals}
}

// AddQuestion stores a new question.
func (tx *Tx) AddQuestion(q *Question) error {
	tx.c.asked.add(q.Digest)
	return tx.exec("INSERT INTO questions VALUES (?,?,?,?,?,?,?,?,?,?,?,?)", q.ID, q.Namespace, q.Owner, q.Agent, q.Purpose,
		q.Digest, q.State, q.AskedAt, q.ExpiresAt, q.DecidedByEvent, q.Body, q.Proposals)
}

// SaveQuestion writes back the fields of a question that can change.
func (tx *Tx) SaveQuestion(q *Question) error {
	return tx.exec("UPDATE questions SET state = ?, expires_at = ?, decided_by_event = ?, proposals = ? WHERE id = ?",
		q.State, q.ExpiresAt, q.DecidedByEvent, q.Proposals, q.ID)
}

// Question returns one question.
func (tx *Tx) Question(id int64) (*Question, error) {
	return tx.queryOne(questionColumns, selectQuestions+" WHERE q.id = ?", id)
}

// QuestionState is [Tx.Question] without the body and the proposals.
func (tx *Tx) QuestionState(id int64) (*Question, error) {
	return tx.queryOne(questionColumns, selectSmallFields+"'', '' FROM questions q WHERE q.id = ?", id)
}

// LatestQuestion returns the newest question about the call with that digest.
func (tx *Tx) LatestQuestion(digest []byte) (*Question, error) {
	if never, err := tx.neverAsked(digest); never || err != nil {
		return nil, cmp.Or(err, ErrNotFound)
	}
	return tx.queryOne(questionColumns, selectQuestions+" WHERE q.digest = ? ORDER BY q.id DESC LIMIT 1", digest)
}

// Questions returns those in a state that have not expired by now.
func (tx *Tx) Questions(f Filter, state string, now Time) ([]Question, error) {
	ids, err := tx.QuestionIDs(f, state, now)
	if err != nil {
		return nil, err
	}
	// Sorting ids first keeps the bodies of the questions past the limit unread.
	found, err := tx.QuestionsByID(ids)
	slices.SortFunc(found, func(a, b Question) int { return cmp.Compare(a.ID, b.ID) })
	if f.NewestFirst {
		slices.Reverse(found)
	}
	return found, err
}

// QuestionIDs returns only the ids of [Tx.Questions].
func (tx *Tx) QuestionIDs(f Filter, state string, now Time) ([]int64, error) {
	var s selection
	s.where("q.state = ? AND q.expires_at > ?", state, now)
	clause, args, err := tx.buildSizeLimitedClause(&s, "questions", "q", "octet_length(q.body)", f)
	if err != nil {
		return nil, err
	}
	return tx.queryAll(scalar[int64], "SELECT q.id FROM questions q"+clause, args...)
}

// QuestionsByID returns the questions with those ids.
func (tx *Tx) QuestionsByID(ids []int64) ([]Question, error) {
	return tx.queryAllIn(questionColumns, selectQuestions+" WHERE q.id IN ", ids)
}

// QuestionsWithProposals returns the unexpired questions that outside matchers have proposed for, without their bodies.
func (tx *Tx) QuestionsWithProposals(namespace string, now Time) ([]Question, error) {
	return tx.queryAll(questionColumns, selectSmallFields+"'', q.proposals FROM questions q"+
		" WHERE q.state IN ('open', 'covered', 'auto_refused') AND q.namespace = ? AND q.expires_at > ? AND q.proposals <> ''", namespace, now)
}

// StillRefused returns the id and owner of those of the questions that stand refused automatically, in order.
func (tx *Tx) StillRefused(ids []int64, now Time) ([]Refused, error) {
	// The concatenation keeps the planner on the ids, and off the index of states.
	found, err := tx.queryAllIn(func(r *Refused) []any { return []any{&r.ID, &r.Owner} },
		"SELECT id, owner FROM questions WHERE state || '' = 'auto_refused' AND expires_at > ? AND id IN ", ids, int64(now))
	slices.SortFunc(found, func(a, b Refused) int { return cmp.Compare(a.ID, b.ID) })
	return found, err
}

// Refused is a question that its owner can still overturn.
type Refused struct {
	ID    int64
	Owner string
}

// Reopen opens questions again until a time, with nothing decided or proposed.
func (tx *Tx) Reopen(ids []int64, until Time) error {
	return tx.execIn("UPDATE questions SET state = 'open', decided_by_event = 0, proposals = '', expires_at = ? WHERE id IN ", ids, int64(until))
}

// DropOldCancelled deletes the unexpired cancelled questions that match f, except the newest keepCount.
// It keeps a call's latest question if an older one was answered, since that answer would apply again.
func (tx *Tx) DropOldCancelled(f Filter, now Time, keepCount int) error {
	ids, err := tx.QuestionIDs(f, "cancelled", now)
	if err != nil || len(ids) <= keepCount {
		return err
	}
	ids = ids[:len(ids)-keepCount]
	return tx.execIn(`DELETE FROM questions WHERE (
		EXISTS (SELECT 1 FROM questions q WHERE q.digest = questions.digest AND q.id > questions.id) OR
		NOT EXISTS (SELECT 1 FROM questions q JOIN answers a ON a.question_id = q.id WHERE q.digest = questions.digest)
		) AND id IN `, ids)
}
