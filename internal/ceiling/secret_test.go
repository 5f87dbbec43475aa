package ceiling

import (
	"testing"

	"github.com/precedent/precedent/toolcall/need"
)

func TestRulesOnPassedSecret(t *testing.T) {
	n := parseNeed("pass-secret:shell/.env/node")
	n.IndirectNeeds = []need.Need{parseNeed("read-secret:project/.env")}
	for _, c := range []struct {
		rules    Rules
		expected Level
	}{
		{Defaults(), Open},
		{Rules{Deny: []string{"read-secret:.env.local"}}, Open},
		{Rules{Ask: []string{"pass-secret"}}, Ask},
		{Rules{Ask: []string{"read-secret", "read-secret:.env"}}, Ask},
		{Rules{Ask: []string{"read"}}, Ask},
		{Rules{Deny: []string{"read-secret"}}, Deny},
		{Rules{Deny: []string{"read:.env"}}, Deny},
	} {
		if level, _ := mustValue(Compile(c.rules)).EvaluateNeed(n, appAnalysis); level != c.expected {
			t.Errorf("%+v: got %s, expected %s", c.rules, level, c.expected)
		}
	}
	if _, err := Compile(Rules{Ask: []string{"pass-secret:.env"}}); err == nil {
		t.Error("expected an error for a pass-secret rule with a target")
	}
}
