package cli

import (
	"fmt"
	"io"
	"maps"
	"os/exec"
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
)

const concurrentProcessCount = 32

// runConcurrentChecks starts the checks, releases their stdin at the same time, and counts their exit codes.
func (m fixture) runConcurrentChecks(t *testing.T, call func(process int) string, want map[int]int) {
	t.Helper()
	var commands [concurrentProcessCount]*exec.Cmd
	var stdins [concurrentProcessCount]io.WriteCloser
	var stderrs [concurrentProcessCount]strings.Builder
	for i := range concurrentProcessCount {
		var err error
		commands[i] = m.newCommand("check")
		commands[i].Stderr = &stderrs[i]
		if stdins[i], err = commands[i].StdinPipe(); err != nil {
			t.Fatal(err)
		}
		if err := commands[i].Start(); err != nil {
			t.Fatal(err)
		}
		fmt.Fprint(stdins[i], call(i))
	}
	for _, stdin := range stdins {
		stdin.Close()
	}
	got := map[int]int{}
	for i, cmd := range commands {
		_ = cmd.Wait()
		if stderrs[i].Len() > 0 {
			t.Error(stderrs[i].String())
		}
		got[cmd.ProcessState.ExitCode()]++
	}
	if !maps.Equal(got, want) {
		t.Errorf("processes by exit code: %v, want %v", got, want)
	}
	m.mustRun(t, "audit", "verify")
	if allowed := strings.Count(m.mustRun(t, "audit", "--type", "call.allowed", "--json"), "\n"); allowed != want[0] {
		t.Errorf("the log has %d allowed calls, want %d", allowed, want[0])
	}
}

func TestProcessesRacingForOneUseGetExactlyOne(t *testing.T) {
	oneWinner := map[int]int{0: 1, 3: concurrentProcessCount - 1}
	ownFile := func(m fixture) func(int) string {
		return func(process int) string { return m.buildCall("coder", "Read", fmt.Sprintf("src/%d.go", process)) }
	}
	t.Run("once, from no store", func(t *testing.T) {
		m := newFixture(t)
		sameCall := func(int) string { return m.buildCall("coder", "Write", "src/a.go") }
		m.runConcurrentChecks(t, sameCall, map[int]int{3: concurrentProcessCount})
		questions := decodeLines[gate.Question](t, m.mustRun(t, "inbox", "--json"))
		if len(questions) != 1 {
			t.Fatalf("one call made %d questions", len(questions))
		}
		m.mustRun(t, "approve", questions[0].ID, "--once")
		m.runConcurrentChecks(t, sameCall, oneWinner)
	})
	t.Run("remembered for one use", func(t *testing.T) {
		m := newFixture(t)
		m.mustRun(t, "approve", m.createQuestion(t, m.buildCall("coder", "Read", "src/a.go")), "--uses", "1")
		m.runConcurrentChecks(t, ownFile(m), oneWinner)
	})
	t.Run("standing grant", func(t *testing.T) {
		m := newFixture(t)
		m.mustRun(t, "grant", "create", "--agent", "coder", "read:project/**", "--uses", "1")
		m.runConcurrentChecks(t, ownFile(m), oneWinner)
	})
}
