package gate_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/toolcall"
)

func TestEditingAScriptEndsAOneTimeApprovalButNotARefusal(t *testing.T) {
	for _, command := range []string{"python3 task.py", "./task.py", "uv run task.py"} {
		w, dir := newFixture(t), t.TempDir()
		checkWith := func(contents string) gate.Verdict {
			requireNoError(t, os.WriteFile(filepath.Join(dir, "task.py"), []byte(contents), 0o755))
			input := json.RawMessage(`{"command":"` + command + `"}`)
			v, err := w.Check(t.Context(), toolcall.Call{Agent: w.agent, Cwd: dir, Tool: "Bash", Input: input})
			requireNoError(t, err)
			return v
		}
		w.approve(checkWith("print(1)").ID, once)
		assertEqual(t, command+", unchanged", checkWith("print(1)").Reason, gate.Approved)

		w.approve(checkWith("print(1)").ID, once)
		edited := checkWith("print(2)")
		assertEqual(t, command+", edited", edited.Reason, gate.NoPrecedent)

		_, err := w.Deny(t.Context(), edited.ID, person, once)
		requireNoError(t, err)
		refused := checkWith("print(2)").Reason
		assertEqual(t, command+", edited after a refusal", checkWith("print(3)").Reason, refused)
		if refused == gate.NoPrecedent {
			t.Errorf("%s: the refusal has no effect", command)
		}
	}
}
