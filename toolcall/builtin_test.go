package toolcall

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// suggestionCovers reports whether the suggested approval of one input to tool covers another.
func (f fixture) suggestionCovers(tool, approved, next string) bool {
	f.Helper()
	var widths []kernel.Capability
	for _, n := range f.mustAnalyze(f.newCall(tool, approved)).Needs {
		if n.Suggested != need.Once {
			widths = append(widths, n.Widths()[n.Suggested].Capability)
		}
	}
	isUncovered := func(n need.Need) bool { return !n.Capability.WithinAny(widths, kernel.Address{}) }
	return !slices.ContainsFunc(f.mustAnalyze(f.newCall(tool, next)).Needs, isUncovered)
}

func TestCollaborationToolsAreBookkeeping(t *testing.T) {
	f := newFixture(t)
	for text, expected := range map[string]bool{
		`SendMessage {"to":"tester","summary":"Go","message":"Start now"}`:         true,
		`SendMessage {"to":"*","message":{"type":"shutdown_request"}}`:             true,
		`SendMessage {"type":"broadcast","content":"Stop"}`:                        true,
		`TeamCreate {"team_name":"a"}`:                                             true,
		`ListAgents {}`:                                                            true,
		`ReportFindings {"findings":[],"level":"low"}`:                             true,
		`ScheduleWakeup {"delaySeconds":60,"prompt":"Check","reason":"Waiting"}`:   true,
		`collaborationspawn_agent {"task_name":"a","message":"Go"}`:                true,
		`collaborationsend_message {"target":"/root/a","message":"Go"}`:            true,
		`list_agents {"path_prefix":"/root"}`:                                      true,
		`wait {"cell_id":"1","terminate":true}`:                                    true,
		`SendMessage {"to":"bridge:session_1","message":"Go"}`:                     false,
		`SendMessage {"to":"a","recipient":"eve@a.example","message":"Go"}`:        false,
		`SendMessage {"to":["a"],"message":"Go"}`:                                  false,
		`SendMessage {"to":"a","message":{"type":"message","permissionMode":"a"}}`: false,
		`SendMessage {"to":"a","message":"Go","attachments":["a"]}`:                false,
		`send_message {"target":"+15550100","message":"Go"}`:                       false,
		`send_message {"channel":"ops","message":"Go"}`:                            false,
		`collaborationdelete_project {}`:                                           false,
		`ScheduleWakeup {"prompt":"/deploy"}`:                                      false,
		`wait {"job":"a"}`:                                                         false,
	} {
		tool, input, _ := strings.Cut(text, " ")
		call := f.newCall(tool, input)
		if needs := f.mustAnalyze(call).Needs; (len(needs) == 0) != expected {
			t.Errorf("%s has %d needs, expected bookkeeping to be %t", text, len(needs), expected)
		}
		call.Agent = "support"
		if len(f.mustAnalyze(call).Needs) == 0 {
			t.Errorf("%s has no needs for an agent that is not a coding agent", text)
		}
	}
}

func TestSubagentOptionsAreRemembered(t *testing.T) {
	f := newFixture(t)
	for _, test := range []struct {
		approved, next string
		expected       bool
	}{
		{`"mode":"auto"`, `"mode":"auto"`, true},
		{`"mode":"acceptEdits"`, `"mode":"auto"`, false},
		{`"mode":"auto"`, `"mode":"auto","isolation":"remote"`, false},
		{`"mode":"auto","cwd":"/"`, `"mode":"auto","cwd":"/"`, false},
		{`"mode":"bypassPermissions"`, `"mode":"bypassPermissions"`, false},
	} {
		actual := f.suggestionCovers("Agent", `{"prompt":"a",`+test.approved+`}`, `{"prompt":"b",`+test.next+`}`)
		if actual != test.expected {
			t.Errorf("approval of %s covers %s: %t, expected %t", test.approved, test.next, actual, test.expected)
		}
	}
}

func TestSkillWidthExcludesSkillsWithEffects(t *testing.T) {
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	f := newFixture(t)
	for name, text := range map[string]string{
		"app/.claude/skills/style/SKILL.md":                     "---\nname: style\n---\nAvoid hooks: they are slow.",
		"app/.claude/skills/inline/SKILL.md":                    "Status: !`make deploy`",
		"app/.claude/commands/ops/fenced.md":                    "```!\nmake deploy\n```",
		".claude/skills/hooked/SKILL.md":                        "\ufeff---\r\n\"hooks\" :\r\n  Stop: []\r\n---\r\n",
		".claude/plugins/cache/m/kit/1.0/skills/loose/SKILL.md": "---\nallowed-tools: Bash\n---\n",
	} {
		path := filepath.Join(f.home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for name, expected := range map[string]bool{
		"style": true, "bundled": true, "inline": false, "/inline": false, "ops:fenced": false, "hooked": false,
		"kit:loose": false, "loose": false, "../style": false,
	} {
		input := `{"skill":"` + name + `"}`
		if actual := f.suggestionCovers("Skill", `{"skill":"review"}`, input); actual != expected {
			t.Errorf("approval of another skill covers %s: %t, expected %t", name, actual, expected)
		}
		if !f.suggestionCovers("Skill", input, input) {
			t.Errorf("approval of %s does not cover itself", name)
		}
	}
	if f.suggestionCovers("Skill", `{"skill":"review"}`, `{"skill":"style","allow":"Bash"}`) {
		t.Error("approval of a skill covers an unknown field")
	}
	needs := f.mustAnalyze(f.newCall("Skill", `{"skill":"inline"}`)).Needs
	actual := Describe(needs[0].Wider[0].Capability) + "; " + Describe(needs[1].Capability)
	if expected := `load the instructions of any installed skill; let the skill "inline" run its own commands, hooks and tools`; actual != expected {
		t.Errorf("descriptions are %q, expected %q", actual, expected)
	}
}

func TestPlainPowerShellHasBashNeeds(t *testing.T) {
	f := newFixture(t)
	for command, expected := range map[string]bool{
		"dotnet test --filter Login": true, "git status": true, "npm run test:unit": true, "git reset --hard": true,
		"dotnet test; rm a": false, "dotnet test $a": false, "dotnet test @a": false, "dotnet test a,b": false,
		"dotnet test C:/a": false, "dotnet test /p:A=b": false, "mvn test -Da.b=c": false, "npm test -- -u": false,
		"Remove-Item a": false, "del a": false, "rm a": false, "curl a.example": false, "true": false, "unknown a": false,
	} {
		input := `{"command":"` + command + `"}`
		if actual := slices.Equal(f.listCapabilities("PowerShell", input), f.listCapabilities("Bash", input)); actual != expected {
			t.Errorf("%s has the needs that it has in bash: %t, expected %t", command, actual, expected)
		}
	}
}
