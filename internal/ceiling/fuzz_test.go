package ceiling

import (
	"testing"

	"github.com/precedent/precedent/toolcall/need"
)

func FuzzARuleOnlyTightens(f *testing.F) {
	f.Add("read:~/private/**", "read:project/private/a")
	f.Add("run:git push *", "run:shell/git/push/**")
	f.Add("fetch:*.example.com:443", "send:web/com/example/**")
	f.Add("call:mcp__*", "call:tool/mcp__a__b")
	f.Add("touch-state", "touch-state:files/state")
	f.Add("write:project/{a,[b}/**", "*:project/**")
	f.Fuzz(func(t *testing.T, text, literal string) {
		c, err := need.Parse(literal)
		if err != nil {
			return
		}
		judge := func(rules Rules) (Level, bool) {
			ceiling, err := Compile(rules)
			if err != nil {
				return Open, false
			}
			level, _ := ceiling.EvaluateNeed(need.Need{Capability: c}, nil)
			return level, true
		}
		denied, ok := judge(Rules{Deny: []string{text}})
		asked, askOK := judge(Rules{Ask: []string{text}})
		if ok != askOK || (denied == Deny) != (asked == Ask) {
			t.Fatalf("as a deny rule: %s, %t; as an ask rule: %s, %t", denied, ok, asked, askOK)
		}
		builtIn, _ := judge(Defaults())
		if both, _ := judge(Rules{Deny: Defaults().Deny, Ask: append([]string{text}, Defaults().Ask...)}); ok && both != max(builtIn, asked) {
			t.Fatalf("%s alone and %s by default, but %s together", asked, builtIn, both)
		}
	})
}
