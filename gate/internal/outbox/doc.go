// Package outbox leases audit events to the senders of notifications.
package outbox
