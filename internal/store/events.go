package store

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
)

// An Event is one entry of the audit log.
type Event struct {
	ID                                              int64
	At                                              Time
	Type, Namespace, Owner, Agent, Purpose, Matcher string
	// Detail is a JSON object.
	Detail string
	// Hash covers the event and the hash before it.
	Hash []byte
}

const selectEvents = "SELECT e.id, e.at, e.type, e.namespace, e.owner, e.agent, e.purpose, e.matcher, e.detail, e.hash FROM events e"

func eventColumns(e *Event) []any {
	return []any{&e.ID, &e.At, &e.Type, &e.Namespace, &e.Owner, &e.Agent, &e.Purpose, &e.Matcher, &e.Detail, &e.Hash}
}

func (e *Event) hashAfter(previous []byte) []byte {
	b := append(make([]byte, 0, 1024), previous...)
	b = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(b, uint64(e.ID)), uint64(e.At))
	for _, field := range [...]string{e.Type, e.Namespace, e.Owner, e.Agent, e.Purpose, e.Matcher, e.Detail} {
		b = append(binary.AppendUvarint(b, uint64(len(field))), field...)
	}
	sum := sha256.Sum256(b)
	return sum[:]
}

// Head is the newest event of the log. It is zero while the log is empty.
type Head struct {
	ID   int64
	At   Time
	Hash []byte
}

// Head returns the end of the chain.
func (tx *Tx) Head() (Head, error) {
	if tx.head == nil {
		head, err := tx.queryOne(func(h *Head) []any { return []any{&h.ID, &h.At, &h.Hash} },
			"SELECT id, at, hash FROM events ORDER BY id DESC LIMIT 1")
		if errors.Is(err, ErrNotFound) {
			head = &Head{}
		} else if err != nil {
			return Head{}, err
		}
		tx.head = head
	}
	return *tx.head, nil
}

// NextID returns the id that the next event will get.
func (tx *Tx) NextID() (int64, error) {
	head, err := tx.Head()
	return head.ID + 1, err
}

// Append chains an event to the log, and sets its ID and Hash.
func (tx *Tx) Append(e *Event) error {
	head, err := tx.Head()
	if err != nil {
		return err
	}
	e.ID = head.ID + 1
	e.Hash = e.hashAfter(head.Hash)
	*tx.head = Head{e.ID, e.At, e.Hash}
	return tx.bufferInsert("events", e.ID, int64(e.At), e.Type, e.Namespace, e.Owner, e.Agent, e.Purpose, e.Matcher, e.Detail, e.Hash)
}

// Event returns one event.
func (tx *Tx) Event(id int64) (*Event, error) {
	return tx.queryOne(eventColumns, selectEvents+" WHERE e.id = ?", id)
}

// Events returns the events that match, of any of the types if some are given.
func (tx *Tx) Events(f Filter, types []string, matcher string) ([]Event, error) {
	var s selection
	s.whereIn("e.type", types)
	s.whereSet("e.matcher", matcher)
	clause, args, err := tx.buildSizeLimitedClause(&s, "events", "e", "octet_length(e.detail)", f)
	if err != nil {
		return nil, err
	}
	return tx.queryAll(eventColumns, selectEvents+clause, args...)
}

// ErrBrokenChain means that an event was edited, removed or moved.
var ErrBrokenChain = errors.New("the audit chain is broken")

// VerifyChain recomputes every hash and returns the head. If earlier is a head
// noted before, the log must still hold it, which catches a cut tail.
func (tx *Tx) VerifyChain(earlier Head) (Head, error) {
	head, err := tx.start()
	if err != nil {
		return Head{}, err
	} else if earlier.ID != 0 && earlier.ID <= head.ID && !bytes.Equal(earlier.Hash, head.Hash) {
		return Head{}, fmt.Errorf("%w: the earlier head is among the events up to %d, which were pruned", ErrBrokenChain, head.ID)
	}
	var broken error
	follow := func(e *Event) bool {
		switch {
		case e.ID != head.ID+1:
			broken = fmt.Errorf("%w: event %d is missing", ErrBrokenChain, head.ID+1)
		case !bytes.Equal(e.Hash, e.hashAfter(head.Hash)):
			broken = fmt.Errorf("%w: event %d was edited or moved", ErrBrokenChain, e.ID)
		case e.ID == earlier.ID && !bytes.Equal(e.Hash, earlier.Hash):
			broken = fmt.Errorf("%w: the log was rewritten at or before event %d", ErrBrokenChain, e.ID)
		}
		head = Head{e.ID, e.At, e.Hash}
		return broken == nil
	}
	for after := head.ID - 1; after != head.ID; {
		after = head.ID
		err := tx.queryEach(eventColumns, follow, selectEvents+" WHERE e.id > ? ORDER BY e.id LIMIT 4096", after)
		if err = cmp.Or(err, broken); err != nil {
			return Head{}, err
		}
	}
	// The other tables name events too, so they witness a cut tail with no earlier head.
	witnessed, err := tx.queryOne(scalar[int64], `SELECT COALESCE(MAX(id), 0) FROM (
		SELECT MAX(id) AS id FROM questions UNION ALL SELECT MAX(id) FROM answers UNION ALL
		SELECT MAX(id) FROM grants UNION ALL SELECT MAX(id) FROM tokens UNION ALL SELECT MAX(event_id) FROM citations) AS named`)
	if err != nil {
		return Head{}, err
	}
	if last := max(earlier.ID, *witnessed); head.ID < last {
		return Head{}, fmt.Errorf("%w: it ends at event %d, but once reached %d", ErrBrokenChain, head.ID, last)
	}
	return head, nil
}

// An EventCount picks the events of one type whose details start alike.
type EventCount struct {
	Type, DetailStart string
	// Events is where their number goes.
	Events *int
}

// CountEvents counts the events since a time. It reads them all, in one pass that sorts nothing.
func (tx *Tx) CountEvents(f Filter, since Time, counts []EventCount) error {
	tx.noTimeout = true
	var args, totals []any
	var types []string
	for _, c := range counts {
		args = append(args, c.Type, len(c.DetailStart), c.DetailStart)
		totals = append(totals, c.Events)
		types = append(types, c.Type)
	}
	var s selection
	s.where("at >= ?", since)
	s.whereIn("type", types)
	owned := ofOwners(f)
	s.where(strings.Join(owned.conditions, " AND "), owned.args...)
	columns := strings.Repeat(", COUNT(*) FILTER (WHERE type = ? AND substr(detail, 1, ?) = ?)", len(counts))[1:]
	_, err := tx.queryOne(func(*struct{}) []any { return totals }, "SELECT"+columns+" FROM events"+s.text(), append(args, s.args...)...)
	return err
}
