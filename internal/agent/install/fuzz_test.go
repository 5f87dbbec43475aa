package install

import (
	"bytes"
	"testing"
)

func FuzzHookUpdateIsIdempotentAndReversible(f *testing.F) {
	for _, seed := range []string{
		"", "\ufeff{\r\n\t\"model\": \"a\"\r\n}\r\n", `{"hooks":null}`, `{"hooks":{"Stop":[null,{"hooks":[]}]}}`,
		`{"hooks":{"PreToolUse":[{"hooks":[{"command":"A=1 lint"},{"command":"PRECEDENT_HOME='/a' precedent hook claude-code"}]}]}}`,
	} {
		f.Add([]byte(seed))
	}
	w, events := HookConfig{Agent: "claude-code", Binary: "/opt/precedent"}, testProfile.Events
	f.Fuzz(func(t *testing.T, text []byte) {
		installed, err := updateHooks(text, w, events)
		if err != nil {
			return
		}
		if again, err := updateHooks(installed, w, events); err != nil || !bytes.Equal(again, installed) {
			t.Fatalf("%q, then %q, %v", installed, again, err)
		}
		uninstalled, err := updateHooks(installed, w, nil)
		with, _ := parseSettings(installed)
		without, parseErr := parseSettings(uninstalled)
		if err != nil || parseErr != nil || len(with.findEntries(w)) != len(events) || len(without.findEntries(w)) != 0 {
			t.Fatalf("%q, then %q, %v, %v", installed, uninstalled, err, parseErr)
		}
	})
}
