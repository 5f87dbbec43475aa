package claude

import (
	"path/filepath"
	"runtime"

	"github.com/precedent/precedent/internal/agent/hook"
	"github.com/precedent/precedent/internal/agent/install"
)

// InstallProfile describes how Claude Code registers and runs hooks.
func (Adapter) InstallProfile() install.Profile {
	shell := "/bin/sh"
	if runtime.GOOS == "windows" {
		shell = "bash"
	}
	return install.Profile{
		UserFile:    "settings.json",
		ProjectFile: filepath.Join(".claude", "settings.local.json"),
		// An interrupted turn has no Stop event.
		Events:     append(hook.ListCommonEvents(), hook.Event{Name: hook.SessionEnd}),
		Shell:      shell,
		ProbeTool:  "TodoWrite",
		ProbeInput: `{"todos":[]}`,
		Limits: []string{
			"No hook sees files mentioned with @, and the hook does not see shell commands inside skills.",
			"Hooks are off under --bare, in a directory that is not yet trusted, and where managed settings forbid them.",
			"Claude Code's own deny and ask rules override a remembered approval.",
		},
	}
}

// FindObstacles reports a disableAllHooks setting.
func (Adapter) FindObstacles(w install.HookConfig, _ install.Registration) []install.Finding {
	// The first file that says anything about it wins.
	paths := []string{w.UserFile()}
	if local, err := w.ProjectFile(); err == nil {
		paths = []string{local, filepath.Join(filepath.Dir(local), "settings.json"), w.UserFile()}
	}
	for _, path := range paths {
		switch s, err := install.ReadSettings(path); {
		case err != nil:
			return []install.Finding{w.NewFinding("enabled", install.Warning, err.Error(), "Repair the file.")}
		case s.DisableAllHooks == nil:
		case *s.DisableAllHooks:
			return []install.Finding{w.NewFinding("enabled", install.Fault, "disableAllHooks is set in "+path, "Remove that setting.")}
		default:
			return nil
		}
	}
	return nil
}
