// Package subcommands classifies Precedent's top-level commands for the shell analyzer.
// A test in internal/cli compares the lists with the command tree.
package subcommands

import "slices"

// ReadOnly lists the commands that an agent may run.
var ReadOnly = []string{
	"audit", "check", "completion", "conformance", "doctor", "eval", "explain", "help", "list", "reach", "replay",
	"request", "stats", "status", "version", "why",
}

// Deciding lists the commands that can change or export decisions. The default ceiling denies them.
var Deciding = []string{
	"approve", "cancel", "deny", "export", "forget", "grant", "hook", "import", "inbox", "install", "login", "matcher",
	"mcp", "narrow", "pause", "prune", "renew", "resume", "revoke", "serve", "suggest", "token", "uninstall",
}

// IsReadOnly reports whether name is in [ReadOnly].
func IsReadOnly(name string) bool { return slices.Contains(ReadOnly, name) }

// IsDeciding reports whether name is in [Deciding].
func IsDeciding(name string) bool { return slices.Contains(Deciding, name) }
