package store

// An Outbox is how far one target of notifications has got through the audit log.
type Outbox struct {
	Target string
	// Done is the last event that needs no sending.
	Done int64
	// Lease names the attempt under way, if there is one.
	Lease string
	// DueAt is when the lease ends, or the wait after a failure.
	DueAt Time
	// Failures counts the failed attempts at the next notice, and Rejections those of them that the target refused.
	Failures, Rejections int
}

// Outbox returns a target's outbox.
func (tx *Tx) Outbox(target string) (*Outbox, error) {
	return tx.queryOne(func(o *Outbox) []any {
		return []any{&o.Target, &o.Done, &o.Lease, &o.DueAt, &o.Failures, &o.Rejections}
	},
		"SELECT target, done, lease, due_at, failures, rejections FROM outboxes WHERE target = ?", target)
}

// AddOutbox starts a target after an event, unless it has an outbox already.
func (tx *Tx) AddOutbox(target string, done int64) error {
	return tx.exec("INSERT INTO outboxes VALUES (?,?,'',0,0,0) ON CONFLICT (target) DO NOTHING", target, done)
}

// SwapOutbox stores next only if the outbox is still as it was read, and reports whether it did.
func (tx *Tx) SwapOutbox(read, next Outbox) (bool, error) {
	changed, err := tx.execCount(`UPDATE outboxes SET done = ?, lease = ?, due_at = ?, failures = ?, rejections = ?
		WHERE target = ? AND done = ? AND lease = ? AND due_at = ?`,
		next.Done, next.Lease, next.DueAt, next.Failures, next.Rejections, read.Target, read.Done, read.Lease, read.DueAt)
	return changed == 1, err
}
