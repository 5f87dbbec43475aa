package store

import "slices"

// A Reply is what an operation returned, kept so that a retry gets the same and changes nothing.
type Reply struct {
	// Request is a hash of the operation and its arguments.
	Request   []byte
	Body      string
	ExpiresAt Time
}

// replyRows is what a transaction has read of the replies table.
type replyRows struct {
	// expected are the keys that its updates came with, to be read in one query.
	expected [][]byte
	// byKey holds nil for a key that has no row.
	byKey map[string]*Reply
}

// Reply returns the reply kept under an idempotency key.
func (tx *Tx) Reply(key []byte, now Time) (*Reply, error) {
	if r, waits := tx.replies[string(key)]; waits {
		return &r, nil
	}
	r, err := tx.storedReply(key)
	if err == nil && (r == nil || r.ExpiresAt <= now) {
		return nil, ErrNotFound
	}
	return r, err
}

func (tx *Tx) storedReply(key []byte) (*Reply, error) {
	rows := &tx.replyRows
	if r, read := rows.byKey[string(key)]; read {
		return r, nil
	}
	type keyed struct {
		key []byte
		Reply
	}
	keys := rows.expected
	if !slices.ContainsFunc(keys, func(expected []byte) bool { return slices.Equal(expected, key) }) {
		keys = append(keys, key)
	}
	found, err := tx.queryAllIn(func(r *keyed) []any { return []any{&r.key, &r.Request, &r.Body, &r.ExpiresAt} },
		"SELECT retry_key, request, body, expires_at FROM replies WHERE retry_key IN ", keys)
	if err != nil {
		return nil, err
	}
	rows.expected = nil
	if rows.byKey == nil {
		rows.byKey = make(map[string]*Reply, len(keys))
	}
	for _, key := range keys {
		rows.byKey[string(key)] = nil
	}
	for i := range found {
		rows.byKey[string(found[i].key)] = &found[i].Reply
	}
	return rows.byKey[string(key)], nil
}

// StoreReply keeps a reply until it expires, in place of any under its key.
func (tx *Tx) StoreReply(key []byte, r Reply, now Time) error {
	old, err := tx.storedReply(key)
	if err != nil {
		return err
	}
	// Not an upsert, for which SQLite would copy each page that it touches to a temporary file.
	if old != nil {
		if err := tx.exec("DELETE FROM replies WHERE retry_key = ?", key); err != nil {
			return err
		}
	}
	if err := tx.deleteExpiredReplies(now); err != nil {
		return err
	}
	tx.tainted = true
	if tx.replies == nil {
		tx.replies = map[string]Reply{}
	}
	tx.replies[string(key)] = r
	return nil
}

// deleteExpiredReplies drops those that have expired, at most once in each second.
func (tx *Tx) deleteExpiredReplies(now Time) error {
	second := now.Time().Unix()
	if tx.c.sweptIn == second {
		return nil
	}
	tx.c.sweptIn = second
	// Given one bound, PostgreSQL expects a third of the rows and reads them all.
	return tx.exec("DELETE FROM replies WHERE expires_at BETWEEN ? AND ?", int64(0), int64(now))
}

func (tx *Tx) addReplies(replies map[string]Reply) error {
	var values []any
	for key, r := range replies {
		values = append(values, []byte(key), r.Request, r.Body, int64(r.ExpiresAt))
	}
	return tx.insert("replies", len(values)/len(replies), values, "")
}
