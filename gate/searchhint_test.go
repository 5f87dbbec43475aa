package gate_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/precedent/precedent/toolcall"
)

func TestSearchHintIsHiddenFromTokenHolders(t *testing.T) {
	w := newFixture(t)
	dir := t.TempDir()
	requireNoError(t, os.WriteFile(filepath.Join(dir, "merger.env"), nil, 0o600))
	call := toolcall.Call{Cwd: dir, Tool: "Bash", Input: []byte(`{"command":"grep -r x ."}`)}
	agent, _ := w.authenticateAs(agentToken)
	verdict, err := agent.Check(t.Context(), call)
	requireNoError(t, err)
	assertEqual(t, "token holder sees the file", strings.Contains(verdict.Message, "merger"), false)

	call.Agent = "claude-code"
	verdict, err = w.Check(t.Context(), call)
	requireNoError(t, err)
	assertEqual(t, "local caller sees the flag", strings.Contains(verdict.Message, "--exclude=merger.env"), true)
}
