package gate_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/toolcall"
)

func (w *fixture) checkBash(command string) gate.Verdict {
	w.t.Helper()
	input, err := json.Marshal(map[string]string{"command": command})
	requireNoError(w.t, err)
	return w.checkTool("Bash", string(input))
}

func TestARefusalSendsTheSameCommandWithMoreArgumentsToAPerson(t *testing.T) {
	w := newFixture(t)
	w.approve(w.checkBash("git push origin fix/a").Pending, suggested)
	for _, command := range []string{"go test ./slow", "git push"} {
		_, err := w.Deny(t.Context(), w.checkBash(command).Pending, person, suggested)
		requireNoError(t, err)
	}
	w.approve(w.checkBash("go test ./src").Pending, suggested)

	for _, command := range []string{"go test -race ./slow", "go test ./src ./slow/", "git push origin fix/b",
		"go test " + strings.Repeat("./padding ", 40) + "./slow"} {
		if v := w.checkBash(command); v.Allowed || v.Pending == "" {
			t.Errorf("%s: got %s, want a question", command, v.Reason)
		}
	}
	assertEqual(t, "the refused command", w.checkBash("go test ./slow").Reason, gate.AutoRefused)
	assertEqual(t, "another package runs", w.checkBash("go test -race ./src").Allowed, true)

	w.approve(w.checkBash("go test -race ./slow").Pending, suggested)
	w.checkBash("go test -race ./slow")
	assertEqual(t, "the exception is remembered", w.checkBash("go test -race ./slow").Reason, gate.AutoApproved)
	assertEqual(t, "the no still stands", w.checkBash("go test ./slow").Allowed, false)
}

func TestACommandThatCreatesItsOperandStaysTheSameCommand(t *testing.T) {
	w, dir := newFixture(t), t.TempDir()
	check := func(command string) gate.Verdict {
		v, err := w.Check(t.Context(), toolcall.Call{Agent: w.agent, Cwd: dir, Tool: "Bash", Input: []byte(`{"command":"` + command + `"}`)})
		requireNoError(t, err)
		return v
	}
	const create = "python3 -m venv --without-pip env"
	w.approve(check(create).Pending, gate.Choice{Width: "exact", Ran: true})
	requireNoError(t, os.Mkdir(dir+"/env", 0o700))
	assertEqual(t, "again", check(create).Reason, gate.AutoApproved)
	requireNoError(t, getError(w.Deny(t.Context(), check("pytest env").Pending, person, suggested)))
	assertEqual(t, "another spelling of a no", check("pytest ./env/").Reason, gate.AutoRefused)
}
