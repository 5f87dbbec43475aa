// Package claude adapts Claude Code, and the clients that load its settings, such as Cursor and Copilot.
package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
)

// Name is the name of Claude Code in commands and in stored answers.
const Name = "claude-code"

// Adapter implements agent.Adapter for Claude Code.
type Adapter struct{}

// Name returns [Name].
func (Adapter) Name() string { return Name }

// ConfigDir returns the directory of the user's settings.
func (Adapter) ConfigDir(home string) string { return getConfigDir(home) }

func getConfigDir(home string) string {
	return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
}

// getSystemDir returns the directory of the administrator's settings.
func getSystemDir() string {
	switch runtime.GOOS {
	case "darwin":
		return "/Library/Application Support/ClaudeCode"
	case "windows":
		return `C:\Program Files\ClaudeCode`
	}
	return "/etc/claude-code"
}
