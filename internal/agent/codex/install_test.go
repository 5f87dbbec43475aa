package codex

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/precedent/precedent/internal/agent/install"
)

func TestTrustRequiresUnchangedHook(t *testing.T) {
	// Codex 0.177.4 reports this hash for this entry.
	const hash = "sha256:001b3736555acd0124b1799f9e10fee70afa48b724e453feb3b83c4624ea03c3"
	trusted := install.Entry{Event: "PreToolUse", Matcher: "*", GroupIndex: 1,
		Type: "command", Command: "true é || exit 2", Timeout: 30, OnFailure: "block"}
	changed, moved := trusted, trusted
	changed.Command, moved.GroupIndex = "true", 0
	w := install.HookConfig{ConfigDir: t.TempDir()}
	path := filepath.Join(w.ConfigDir, "hooks.json")
	for _, c := range []struct {
		entry install.Entry
		more  string
		runs  bool
	}{{trusted, "", true}, {trusted, "enabled = false", false}, {changed, "", false}, {moved, "", false}} {
		config := fmt.Sprintf("[hooks.state.'%s:pre_tool_use:1:0']\ntrusted_hash = %q\n%s", path, hash, c.more)
		if err := os.WriteFile(filepath.Join(w.ConfigDir, "config.toml"), []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
		if found := (Adapter{}).FindObstacles(w, install.Registration{Path: path, Entries: []install.Entry{c.entry}}); (len(found) == 0) != c.runs {
			t.Errorf("%+v: got %+v", c, found)
		}
	}
}
