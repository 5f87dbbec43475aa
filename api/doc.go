// Package api defines the values that the gate, the HTTP API and the Go client exchange, and the
// roles that may perform each operation. It links no database driver or shell parser.
package api
