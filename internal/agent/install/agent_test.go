package install

import "github.com/precedent/precedent/internal/agent/hook"

// stubAgent has no settings that can disable a hook.
type stubAgent struct{ Agent }

func (stubAgent) FindObstacles(HookConfig, Registration) []Finding { return nil }

var testProfile = Profile{
	UserFile: "settings.json", ProjectFile: ".agent/settings.json",
	Events: append(hook.ListCommonEvents(), hook.Event{Name: hook.SessionEnd}),
	Shell:  "/bin/sh", ProbeTool: "TodoWrite", ProbeInput: `{"todos":[]}`,
}
