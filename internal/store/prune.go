package store

import (
	"encoding/json/v2"
	"errors"
	"strings"
)

// PrunedEvent is the type of the event that says where the log now starts. Its detail has an [Anchor].
const PrunedEvent = "audit.pruned"

// An Anchor is the last event that was dropped. The first one that is left chains from its hash.
type Anchor struct {
	Through int64  `json:"prunedThrough,omitzero"`
	Hash    []byte `json:"prunedHash,omitempty"`
}

// start returns the head that the log's first event follows.
func (tx *Tx) start() (Head, error) {
	// A log that has its first event was never pruned, and need not be searched to learn so.
	if _, err := tx.Event(1); !errors.Is(err, ErrNotFound) {
		return Head{}, err
	}
	detail, err := tx.queryOne(scalar[string], "SELECT detail FROM events WHERE type = ? ORDER BY id DESC LIMIT 1", PrunedEvent)
	if errors.Is(err, ErrNotFound) {
		return Head{}, nil
	} else if err != nil {
		return Head{}, err
	}
	var anchor Anchor
	if err := json.Unmarshal([]byte(*detail), &anchor); err != nil {
		return Head{}, errors.Join(ErrBrokenChain, err)
	}
	return Head{ID: anchor.Through, Hash: anchor.Hash}, nil
}

// OldEvents returns the first and last id of the run of events, from the start of the log, that are older than a time.
func (tx *Tx) OldEvents(before Time) (first, last int64, err error) {
	tx.noTimeout = true
	span, err := tx.queryOne(func(s *[2]int64) []any { return []any{&s[0], &s[1]} }, `SELECT COALESCE((SELECT MIN(id) FROM events), 1),
		COALESCE((SELECT id - 1 FROM events WHERE at >= ? ORDER BY id LIMIT 1), (SELECT MAX(id) FROM events), 0)`, before)
	if err != nil {
		return 0, 0, err
	}
	return span[0], span[1], nil
}

// PrunableEvents returns the first and last id of the run of events, from the start of the log, that
// are older than before. An event dated after now came from a fast clock, and does not end the run.
func (tx *Tx) PrunableEvents(before, now Time) (first, last int64, err error) {
	tx.noTimeout = true
	span, err := tx.queryOne(func(s *[2]int64) []any { return []any{&s[0], &s[1]} }, `SELECT COALESCE((SELECT MIN(id) FROM events), 1),
		COALESCE((SELECT id FROM events WHERE at < ? AND id < COALESCE(
			(SELECT id FROM events WHERE at BETWEEN ? AND ? ORDER BY id LIMIT 1), ?) ORDER BY id DESC LIMIT 1), 0)`, before, before, now, Never)
	if err != nil {
		return 0, 0, err
	}
	return span[0], max(span[1], span[0]-1), nil
}

// DropEvents drops the events up to an id, and the citations that they made. The caller
// has already appended the [PrunedEvent], so the log keeps its head.
func (tx *Tx) DropEvents(through int64) error {
	return errors.Join(
		tx.exec("DELETE FROM citations WHERE call_event_id <= ?", through),
		tx.exec("UPDATE questions SET decided_by_event = 0 WHERE decided_by_event BETWEEN 1 AND ?", through),
		tx.exec("DELETE FROM events WHERE id <= ?", through))
}

// DropEnded drops the answers, questions, grants and tokens that had ended before a time. It keeps
// a remembered refusal even when it has expired, since that can still hold an older approval back.
func (tx *Tx) DropEnded(before Time) (answers, questions int64, err error) {
	drop := func(statement string) (count int64) {
		args := make([]any, strings.Count(statement, "?"))
		for i := range args {
			args[i] = int64(before)
		}
		if err == nil {
			count, err = tx.execCount("DELETE FROM "+statement, args...)
		}
		return count
	}
	answers = drop(`answers WHERE NOT EXISTS (SELECT 1 FROM citations c WHERE c.answer_id = answers.id) AND (forgotten_at BETWEEN 1 AND ? OR
		(forgotten_at = 0 AND expires_at < ? AND pass_expires_at < ? AND (outcome = 'approved' OR kind = 'once')))`)
	for _, table := range []string{"precedents", "answer_words", "answer_kin"} {
		drop(table + " WHERE NOT EXISTS (SELECT 1 FROM answers a WHERE a.id = answer_id)")
	}
	questions = drop(`questions WHERE asked_at < ? AND decided_by_event = 0 AND (expires_at < ? OR state IN ('approved', 'refused'))
		AND NOT EXISTS (SELECT 1 FROM answers a WHERE a.question_id = questions.id)`)
	drop("shadows WHERE NOT EXISTS (SELECT 1 FROM questions q WHERE q.id = question_id)")
	drop("created_files WHERE written_at < ?")
	drop("replies WHERE expires_at < ?")
	drop("grants WHERE expires_at < ? OR revoked_at BETWEEN 1 AND ?")
	drop("grant_paths WHERE NOT EXISTS (SELECT 1 FROM grants g WHERE g.id = grant_id)")
	drop("tokens WHERE expires_at < ? OR revoked_at BETWEEN 1 AND ?")
	tx.tokens = nil
	tx.replyRows = replyRows{}
	if err != nil {
		return 0, 0, err
	}
	return answers, questions, errors.Join(tx.exec("DELETE FROM tallies WHERE day < ?", int64(before/MicrosPerDay)), tx.reviseAll())
}
