package ceiling

import "testing"

func TestValidateRejectsRulesOnArguments(t *testing.T) {
	for _, text := range []string{
		"call:pay total>5", "call:pay --total=5", "call:pay>5", "call:pay?total=5",
		"call:tool/pay/with:total=5*/**", "call:tool/pay/total>5",
	} {
		rules := Rules{Ask: []string{text}}
		if Validate(rules) == nil {
			t.Errorf("Validate accepted %q", text)
		}
		// An answer may have stored the rule.
		if _, err := Compile(rules); err != nil {
			t.Errorf("Compile(%q): %v", text, err)
		}
	}
	valid := []string{"call", "call:mcp__bank__*", "call:bank.pay", "call:bank/pay", "call:tool/pay/with:total=5/**", "read:project/*.db"}
	if err := Validate(Rules{Deny: valid}); err != nil {
		t.Error(err)
	}
}

func TestRulesIgnoreUnicodeNormalizationAndAcceptBackslashes(t *testing.T) {
	const composed, decomposed = "caf\u00e9", "cafe\u0301"
	for _, c := range []struct {
		rule, capability string
		expected         Level
	}{
		{"read:" + composed + "/**", "read:project/" + decomposed + "/a", Deny},
		{"read:" + decomposed, "read:project/CAF\u00c9/a", Deny},
		{"read:caf?/**", "read:project/" + decomposed + "/a", Deny},
		{"read:docs/cafe*", "read:project/docs/" + decomposed, Deny},
		{"read:" + composed, "read:project/cafe/a", Open},
		{"call:" + composed, "call:tool/" + decomposed, Deny},
		{`read:vault\**`, "read:project/vault/a", Deny},
		{`write:db\schema\*.sql`, "write:project/db/schema/1.sql", Deny},
		{`read:vault\**`, "read:project/src/a", Open},
		{`read:app/\[id\]`, "read:project/app/[id]/a", Deny},
	} {
		if level, _ := compileDenyRule(c.rule).EvaluateNeed(parseNeed(c.capability), appAnalysis); level != c.expected {
			t.Errorf("%q on %s: %s, expected %s", c.rule, c.capability, level, c.expected)
		}
	}
}
