package codex

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/precedent/precedent/internal/agent/rules"
)

func FuzzCodexRulesAreWholeOrAnError(f *testing.F) {
	for _, seed := range []string{
		`prefix_rule(pattern = ["git", ['push', "pull"]], decision = "prompt") # a`, `prefix_rule(pattern=[[["a"]]])`, `prefix_rule(pattern=[x])`, `prefix_rule(pattern=["a\`,
		`prefix_rule(pattern=["a"], decision="maybe")`,
	} {
		f.Add([]byte(seed))
	}
	path := filepath.Join(f.TempDir(), "default.rules")
	f.Fuzz(func(t *testing.T, text []byte) {
		if err := os.WriteFile(path, text, 0o600); err != nil {
			t.Fatal(err)
		}
		var s ruleLoader
		_ = s.addRuleFile(path) // The rules before an error count too.
		for _, rule := range s.Rules {
			// A rule with no words would match every command.
			if len(rule.Prefix) == 0 || !slices.Contains([]rules.List{rules.Allow, rules.Ask, rules.Deny}, rule.List) {
				t.Fatalf("got %+v", rule)
			}
		}
	})
}
