package ceiling

import (
	"encoding/json/v2"
	"slices"
	"strings"
	"testing"

	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

func TestDenyRuleAppliesToUnparsedScript(t *testing.T) {
	mapper, ceiling := mustValue(toolcall.New(toolcall.Options{})), compileDenyRule("run:pulumi destroy")
	manyNeeds, manyStatements := "touch f{1..450}; ", strings.Repeat("true; ", 21_000)
	for command, expected := range map[string]bool{
		manyNeeds + "pulumi destroy":                    true,
		manyStatements + `bin/pul""umi --cwd a destroy`: true,
		manyNeeds + "P=$(which pulumi); $P destroy":     true,
		"P=$(which pulumi); $P destroy":                 true,
		`"$(command -v pulumi)" destroy`:                true,
		"`which pulumi` destroy":                        true,
		"${P:-pulumi} destroy":                          true,
		"P=$(which pulumi); sudo $P destroy":            true,
		manyStatements + "pulumi preview; echo destroy": false,
		"P=$(which pulumi); $P preview":                 false,
		"P=$(which vagrant); $P destroy":                false,
		"$EDITOR notes; git commit -m 'pulumi destroy'": false,
	} {
		input := mustValue(json.Marshal(map[string]string{"command": command}))
		analysis := mustValue(mapper.Read(toolcall.Call{Agent: "coder", Cwd: t.TempDir(), Tool: "Bash", Input: input}))
		denied := slices.ContainsFunc(analysis.Needs, func(n need.Need) bool {
			level, _ := ceiling.EvaluateNeed(n, &analysis)
			return level == Deny
		})
		if denied != expected {
			t.Errorf("command ending in %q: denied is %v, expected %v", command[max(0, len(command)-60):], denied, expected)
		}
	}
}
