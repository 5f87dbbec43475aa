// Package auth issues, revokes and authenticates tokens and browser sessions.
package auth
