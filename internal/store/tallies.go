package store

import (
	"hash/fnv"
	"slices"

	"github.com/precedent/precedent/internal/normalize"
)

// A Stream is all that happened in one way for one agent in one project.
type Stream struct {
	Namespace, Owner, Agent, Purpose, Matcher, Kind string
}

// ID files the stream's citations.
func (s Stream) ID() int64 {
	h := fnv.New64a()
	_, _ = h.Write(normalize.AppendQuoted(make([]byte, 0, 256), s.Namespace, s.Owner, s.Agent, s.Purpose, s.Matcher, s.Kind))
	return int64(h.Sum64())
}

// A DailyCount counts a stream's calls on one day, or on all.
type DailyCount struct {
	Stream
	// Day counts UTC days since 1970.
	Day       int64
	Calls     int
	LastEvent int64
}

// MicrosPerDay turns a [Time] into a day and back.
const MicrosPerDay = 24 * 60 * 60 * 1_000_000

// Count adds calls to a stream's tally, and notes its latest event.
func (tx *Tx) Count(s Stream, calls int, event int64, at Time) error {
	tx.tainted = true
	day := int64(at / MicrosPerDay)
	i := slices.IndexFunc(tx.tallies, func(t DailyCount) bool { return t.Day == day && t.Stream == s })
	if i < 0 {
		i = len(tx.tallies)
		tx.tallies = append(tx.tallies, DailyCount{Stream: s, Day: day})
	}
	tx.tallies[i].Calls += calls
	tx.tallies[i].LastEvent = event
	if len(tx.tallies) < rowsPerInsert {
		return nil
	}
	return tx.flushBefore("tallies")
}

func (tx *Tx) addDailyCounts(tallies []DailyCount) error {
	var values []any
	for _, t := range tallies {
		values = append(values, t.Namespace, t.Owner, t.ID(), t.Day, t.Agent, t.Purpose, t.Matcher, t.Kind, t.Calls, t.LastEvent)
	}
	return tx.insert("tallies", len(values)/len(tallies), values,
		" ON CONFLICT (namespace, owner, stream, day) DO UPDATE SET calls = tallies.calls + excluded.calls, last_event = excluded.last_event")
}

func ofOwners(f Filter) *selection {
	var s selection
	s.where("namespace = ?", f.Namespace)
	s.whereIn("owner", f.Owners)
	s.whereSet("agent", f.Agent)
	s.whereSet("purpose", f.Purpose)
	return &s
}

// Streams returns each stream's total, the most recently active first.
func (tx *Tx) Streams(f Filter) ([]DailyCount, error) {
	s := ofOwners(f)
	return tx.queryAll(func(t *DailyCount) []any {
		return []any{&t.Namespace, &t.Owner, &t.Agent, &t.Purpose, &t.Matcher, &t.Kind, &t.Calls, &t.LastEvent}
	}, `SELECT namespace, owner, agent, purpose, matcher, kind, total, latest FROM (
		SELECT namespace, owner, stream, MAX(day) AS day, SUM(calls) AS total, MAX(last_event) AS latest FROM tallies`+s.text()+`
		GROUP BY namespace, owner, stream) totals JOIN tallies USING (namespace, owner, stream, day) ORDER BY latest DESC`, s.args...)
}

// Days returns the calls of each kind on each day since a time, oldest first.
func (tx *Tx) Days(f Filter, since Time) ([]DailyCount, error) {
	s := ofOwners(f)
	s.where("day >= ?", int64(since/MicrosPerDay))
	return tx.queryAll(func(t *DailyCount) []any { return []any{&t.Day, &t.Kind, &t.Calls} },
		"SELECT day, kind, SUM(calls) FROM tallies"+s.text()+" GROUP BY day, kind ORDER BY day", s.args...)
}

// DecisionsIn returns the ids of a stream's latest automatic decisions before an event.
func (tx *Tx) DecisionsIn(s Stream, before int64, limit int) ([]int64, error) {
	return tx.queryAll(scalar[int64], "SELECT DISTINCT event_id FROM citations WHERE stream = ? AND event_id < ? ORDER BY event_id DESC LIMIT ?",
		s.ID(), before, limit)
}
