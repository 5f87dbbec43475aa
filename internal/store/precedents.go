package store

import (
	"cmp"
	"slices"
)

// A Precedent is one request that an answer was filed under.
type Precedent struct {
	RequestID string
	// Capabilities are the request's, as JSON.
	Capabilities string
	// Overturns is the newest refusal that stood against this very request when it was approved.
	Overturns    int64
	SupersededAt Time
	Answer       Answer
}

const (
	precedentFields  = "p.request_id, p.capabilities, p.overturns, p.superseded_at, " + answerFields
	selectPrecedents = "SELECT " + precedentFields + " FROM precedents p JOIN answers a ON a.id = p.answer_id"
)

func precedentColumns(p *Precedent) []any {
	return append([]any{&p.RequestID, &p.Capabilities, &p.Overturns, &p.SupersededAt}, answerColumns(&p.Answer)...)
}

// InsertPrecedent makes p the precedent for its request, and supersedes the one before for good.
func (tx *Tx) InsertPrecedent(key PathKey, p *Precedent, now Time) error {
	if err := tx.Supersede(p, now); err != nil {
		return err
	}
	return tx.exec("INSERT INTO precedents VALUES (?,?,?,?,?,0)", []byte(key), p.Answer.ID, p.RequestID, p.Capabilities, p.Overturns)
}

// Supersede ends the precedent for p's request, if it has one.
func (tx *Tx) Supersede(p *Precedent, now Time) error {
	if err := tx.revise(p.Answer.Namespace); err != nil {
		return err
	}
	return tx.exec("UPDATE precedents SET superseded_at = ? WHERE request_id = ? AND superseded_at = 0", now, p.RequestID)
}

// HasBeenAnswered reports whether a request was ever filed by that answer, or by a later one or a refusal that is not forgotten.
func (tx *Tx) HasBeenAnswered(requestID string, answerID int64) (bool, error) {
	found, err := tx.queryAll(scalar[int64], `SELECT a.id FROM precedents p JOIN answers a ON a.id = p.answer_id
		WHERE p.request_id = ? AND (a.id = ? OR (a.forgotten_at = 0 AND (a.id > ? OR a.outcome = 'refused'))) LIMIT 1`, requestID, answerID, answerID)
	return found != nil, err
}

// whereActive leaves out forgotten precedents and dead approvals.
const whereActive = " WHERE a.forgotten_at = 0 AND (a.outcome = 'refused' OR (p.superseded_at = 0 AND a.expires_at > ?)) AND p.path_key"

// ListOverlappingPrecedents returns the precedents filed at or above any of keys, or below any of trees, in any
// order and maybe more than once. It leaves out forgotten ones and dead approvals.
func (tx *Tx) ListOverlappingPrecedents(keys, trees []PathKey, now Time) ([]Precedent, error) {
	found, err := tx.queryAllIn(precedentColumns, selectPrecedents+whereActive+" IN ", withAncestors(keys), int64(now))
	if err != nil {
		return nil, err
	}
	for _, tree := range trees {
		below, err := tx.queryAll(precedentColumns, selectPrecedents+whereActive+" > ? AND p.path_key < ?", int64(now), []byte(tree), tree.pastDescendants())
		if err != nil {
			return nil, err
		}
		found = append(found, below...)
	}
	return found, nil
}

// PrecedentsIn returns all that [Tx.ListOverlappingPrecedents] could find in a tree, in the order of their keys.
func (tx *Tx) PrecedentsIn(root PathKey, now Time) ([]PathKey, []Precedent, error) {
	return tx.queryTree(precedentColumns, "SELECT "+precedentFields+", p.path_key FROM precedents p JOIN answers a ON a.id = p.answer_id"+whereActive, root, now)
}

// CountPrecedentsIn counts what was ever filed in a tree, up to limit.
func (tx *Tx) CountPrecedentsIn(root PathKey, limit int) (int, error) {
	return tx.countTreeRows("precedents", root, limit)
}

// LatestPrecedentsIn returns the newest precedents of a tree that are not superseded, even if their answers have ended.
func (tx *Tx) LatestPrecedentsIn(root PathKey, limit int) ([]Precedent, error) {
	// CROSS JOIN keeps SQLite from walking every answer to save itself a sort.
	return tx.queryAll(precedentColumns, "SELECT "+precedentFields+` FROM (
		SELECT * FROM precedents WHERE path_key >= ? AND path_key < ? AND superseded_at = 0 ORDER BY answer_id DESC, request_id LIMIT ?) p
		CROSS JOIN answers a WHERE a.id = p.answer_id ORDER BY p.answer_id DESC, p.request_id`, []byte(root), root.pastDescendants(), limit)
}

// PrecedentsFor returns the current precedent of each request that has one.
func (tx *Tx) PrecedentsFor(requestIDs []string) ([]Precedent, error) {
	return tx.queryAllIn(precedentColumns, selectPrecedents+" WHERE p.superseded_at = 0 AND a.forgotten_at = 0 AND p.request_id IN ", requestIDs)
}

// PrecedentsOf returns all that the answers were filed under, superseded or not.
func (tx *Tx) PrecedentsOf(answerIDs ...int64) ([]Precedent, error) {
	found, err := tx.queryAllIn(precedentColumns, selectPrecedents+" WHERE p.answer_id IN ", answerIDs)
	slices.SortFunc(found, func(a, b Precedent) int { return cmp.Compare(a.Capabilities, b.Capabilities) })
	return found, err
}

// A Refusal is a refused answer and its question. A one-off refusal has no RequestID and no Capabilities.
type Refusal struct {
	Precedent
	QuestionDigest []byte
	QuestionBody   string
}

const selectRefusals = `SELECT COALESCE(p.request_id, ''), COALESCE(p.capabilities, ''), 0, COALESCE(p.superseded_at, 0), ` + answerFields +
	`, q.digest, q.body FROM answers a JOIN questions q ON q.id = a.question_id LEFT JOIN precedents p ON p.answer_id = a.id
	WHERE a.outcome = 'refused' AND a.forgotten_at = 0`

func refusalColumns(r *Refusal) []any {
	return append(precedentColumns(&r.Precedent), &r.QuestionDigest, &r.QuestionBody)
}

// ListRefusalsAfter returns a project's unforgotten refusals whose answer id is greater than afterID.
func (tx *Tx) ListRefusalsAfter(namespace, owner, purpose string, afterID int64) ([]Refusal, error) {
	return tx.queryAll(refusalColumns, selectRefusals+" AND a.namespace = ? AND a.owner = ? AND a.purpose = ? AND a.id > ?",
		namespace, owner, purpose, afterID)
}

// ListRefusalsByKey returns the unforgotten refusals that [Tx.AddSimilarityKey] indexed under key.
func (tx *Tx) ListRefusalsByKey(key PathKey) ([]Refusal, error) {
	return tx.queryAll(refusalColumns, selectRefusals+" AND a.id IN (SELECT answer_id FROM answer_kin WHERE kin_key = ?)", []byte(key))
}

// RecordOneOffRefusal changes a namespace's revision, since a cache may have recorded that a project has no refusal.
func (tx *Tx) RecordOneOffRefusal(namespace string) error { return tx.revise(namespace) }
