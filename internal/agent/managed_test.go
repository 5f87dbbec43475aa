package agent_test

import (
	"path/filepath"
	"strconv"
	"testing"

	"github.com/precedent/precedent/internal/agent"
	"github.com/precedent/precedent/internal/agent/claude"
	"github.com/precedent/precedent/internal/agent/codex"
	"github.com/precedent/precedent/internal/agent/rules"
	"github.com/precedent/precedent/toolcall"
)

func TestManagedRulesPreventAnAllow(t *testing.T) {
	const requirement = "[[rules.prefix_rules]]\npattern = [{token = 'helm'}, {any_of = ['install', 'upgrade']}]\ndecision = 'prompt'\n"
	const askRule = `{"permissions":{"ask":["Bash(helm *)"]}}`
	for _, test := range []struct {
		adapter                       agent.Adapter
		path, content                 string
		expectRestricted, expectError bool
	}{
		{codex.Adapter{}, "system/requirements.toml", requirement, true, false},
		{codex.Adapter{}, "system/requirements.toml", "allowed_sandbox_modes = ['read-only']", false, false},
		{codex.Adapter{}, "system/requirements.toml", "[rules", false, true},
		{codex.Adapter{}, "system/rules/a.rules", `prefix_rule(pattern=["helm"], decision="prompt")`, true, false},
		{codex.Adapter{}, ".codex/cloud-config-bundle-cache.json", `{"a":[{"contents":` + strconv.Quote(requirement) + `}]}`, true, false},
		{codex.Adapter{}, "profiles/com.openai.codex.plist", "", false, true},
		{claude.Adapter{}, "system/managed-settings.json", askRule, true, false},
		{claude.Adapter{}, "system/managed-settings.d/10-team.json", askRule, true, false},
		{claude.Adapter{}, ".claude/remote-settings.json", askRule, true, false},
		{claude.Adapter{}, "system/managed-settings.json", `{"allowManagedPermissionRulesOnly":true}`, true, false},
		{claude.Adapter{}, ".claude/settings.json", `{"allowManagedPermissionRulesOnly":true}`, false, false},
		{claude.Adapter{}, "profiles/com.anthropic.claudecode.plist", "", false, true},
	} {
		home := createHome(t, map[string]string{test.path: test.content})
		system := filepath.Join(home, "system")
		settings, err := test.adapter.LoadRules(rules.Locations{
			Home: home, Cwd: filepath.Join(home, "app"), SystemDir: system, PreferencesDir: filepath.Join(home, "profiles"),
		})
		restricted := settings.MayRestrict(toolcall.Call{Tool: rules.ShellTool, Input: []byte(`{"command":"helm upgrade api"}`)})
		if restricted != test.expectRestricted || (err != nil) != test.expectError {
			t.Errorf("%+v: got restricted=%t, err=%v", test, restricted, err)
		}
	}
}
