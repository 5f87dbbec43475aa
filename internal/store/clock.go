package store

// A ClockLead is the end of one namespace's log, where it is dated after the clock.
type ClockLead struct {
	Namespace string
	// Latest is the time of its latest event.
	Latest Time
	// Confirmed is the latest time that a later event followed by the confirmation interval, or now if there is none.
	Confirmed Time
}

// ClockLeads returns a lead for each namespace that has events after the last one dated at or before now.
func (tx *Tx) ClockLeads(now, confirmation Time) ([]ClockLead, error) {
	last, err := tx.queryOne(scalar[int64], "SELECT COALESCE((SELECT id FROM events WHERE at <= ? ORDER BY id DESC LIMIT 1), 0)", now)
	if err != nil {
		return nil, err
	}
	return tx.queryAll(func(l *ClockLead) []any { return []any{&l.Namespace, &l.Latest, &l.Confirmed} },
		`SELECT l.namespace, l.latest, COALESCE(
			(SELECT MAX(e.at) FROM events e WHERE e.id > ? AND e.namespace = l.namespace AND e.at <= l.latest - ?), ?)
		FROM (SELECT namespace, MAX(at) AS latest FROM events WHERE id > ? GROUP BY namespace) AS l`, *last, confirmation, now, *last)
}

// KeepExpired ends, as of now, a namespace's approvals, questions, grants and tokens that expire by latest.
// It keeps a clock that was set back from reviving them.
func (tx *Tx) KeepExpired(namespace string, now, latest Time) error {
	tx.tokens = nil
	for _, statement := range []string{
		"UPDATE answers SET expires_at = ? WHERE outcome = 'approved' AND expires_at BETWEEN ? AND ?",
		"UPDATE answers SET pass_expires_at = ? WHERE pass_expires_at BETWEEN ? AND ?",
		"UPDATE questions SET expires_at = ? WHERE expires_at BETWEEN ? AND ?",
		"UPDATE grants SET expires_at = ? WHERE expires_at BETWEEN ? AND ?",
		"UPDATE tokens SET expires_at = ? WHERE expires_at BETWEEN ? AND ?",
	} {
		if err := tx.exec(statement+" AND namespace = ?", now, now, latest, namespace); err != nil {
			return err
		}
	}
	return tx.revise(namespace)
}

// ExpireFutureDated ends, as of now, a namespace's approvals and grants that are dated after limit.
// It redates the approvals to now, so that renewing one takes effect at once.
func (tx *Tx) ExpireFutureDated(namespace string, now, limit Time) error {
	if err := tx.exec(`UPDATE answers SET decided_at = ?, expires_at = ?, pass_expires_at = 0
		WHERE outcome = 'approved' AND decided_at > ? AND namespace = ?`, now, now, limit, namespace); err != nil {
		return err
	}
	if err := tx.exec(`UPDATE grants SET expires_at = ? WHERE namespace = ?
		AND EXISTS (SELECT 1 FROM events e WHERE e.id = grants.id AND e.at > ?)`, now, namespace, limit); err != nil {
		return err
	}
	return tx.revise(namespace)
}
