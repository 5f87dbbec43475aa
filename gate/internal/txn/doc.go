// Package txn runs the gate's operations as transactions: it checks the token's role, scopes reads to a
// namespace and its owners, appends audit events and replays idempotent requests.
package txn
