// Package codex adapts Codex: its hook events, settings, rules and transcripts.
package codex

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
)

// Name is the name of Codex in commands and in stored answers.
const Name = "codex"

// Adapter implements agent.Adapter for Codex.
type Adapter struct{}

// Name returns [Name].
func (Adapter) Name() string { return Name }

// ConfigDir returns the directory of the user's settings.
func (Adapter) ConfigDir(home string) string { return getConfigDir(home) }

func getConfigDir(home string) string {
	return cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex"))
}

// getSystemDir returns the directory of the administrator's settings.
func getSystemDir() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(cmp.Or(os.Getenv("ProgramData"), `C:\ProgramData`), "OpenAI", "Codex")
	}
	return "/etc/codex"
}
