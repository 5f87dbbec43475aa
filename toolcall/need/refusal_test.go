package need_test

import (
	"testing"

	"github.com/precedent/precedent/toolcall/need"
)

func TestRefusalScope(t *testing.T) {
	for _, c := range []struct {
		refused, asked string
		all, some      bool
	}{
		{"read:project/a", "read:project/A", true, true},
		{"read:project/a/**", "read:project/A/b", true, true},
		{"read:project/a/b", "read:project/A/**", false, true},
		{"read:project/a", "read:unsandboxed-project/a", true, true},
		{"read:unsandboxed-project/a", "read:project/a", false, false},
		{"fetch:web/h/https/%2Fa", "fetch:web/h/https/%2Fb%2F..%2F%2561%2F", true, true},
		{"fetch:web/h/https/%2Fa", "fetch:web/h/https/%2Fa/?x", false, true},
		{"fetch:web/h/https/%2Fa", "fetch:web/h/https/%2Fab", false, false},
		{"read:project/a/date:1", "read:project/a/date:2", false, false},
		{"delete:project/a", "write-settings:project/a", true, true},
		{"read-secret:project/**", "read:project/a", false, false},
		{"run:shell/tool/**", "run-destructive:shell/tool/wipe/(plain)", true, true},
		{"run:shell/helm/(plain)", "run:shell/helm/(implied) on live/(plain)", true, true},
		{"run:shell/helm/(implied) on dev/(plain)", "run:shell/helm/(implied) on live/(plain)", false, true},
		{"run:shell/gh/pr/close/(plain)", "run:shell/gh/pr/close/(plain)/(implied) topic", true, true},
		{"read:project/a", "write:project/a", false, false},
		{"read:project/a", "read:project/a/b", false, false},
	} {
		refused, _ := need.Parse(c.refused)
		requested, _ := need.Parse(c.asked)
		if all, some := need.Refuses(refused, requested), need.OverlapsRefusal(refused, requested); all != c.all || some != c.some {
			t.Errorf("a no to %s against %s: all %v, some %v", c.refused, c.asked, all, some)
		}
	}
}
