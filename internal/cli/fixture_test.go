package cli

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/test/bintest"
)

func TestMain(m *testing.M) { bintest.Main(m) }

// A fixture is a temporary home directory with one project and no state.
type fixture struct {
	binary, root string
}

func newFixtureAt(root string) (fixture, error) {
	binary, err := bintest.Precedent()
	m := fixture{binary, root}
	for _, directory := range []string{"src", "docs", ".git"} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(m.project(), directory), 0o755))
	}
	return m, errors.Join(err, os.WriteFile(filepath.Join(m.project(), ".git", "HEAD"), []byte("ref: refs/heads/main\n"), 0o644))
}

func newFixture(tb testing.TB) fixture {
	tb.Helper()
	root, err := filepath.EvalSymlinks(tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	m, err := newFixtureAt(root)
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

func (m fixture) project() string { return filepath.Join(m.root, "app") }
func (m fixture) state() string   { return filepath.Join(m.root, "state") }
func (m fixture) store() string   { return filepath.Join(m.state(), "precedent.db") }

func (m fixture) environment() []string {
	return []string{"HOME=" + m.root, "USERPROFILE=" + m.root, "USER=ada", "TZ=UTC", "PRECEDENT_HOME=" + m.state()}
}

func (m fixture) newCommand(args ...string) *exec.Cmd {
	cmd := exec.Command(m.binary, args...)
	cmd.Dir, cmd.Env = m.project(), m.environment()
	return cmd
}

type processResult struct {
	code           int
	stdout, stderr string
}

func (m fixture) run(stdin string, args ...string) processResult {
	return runProcess(m.newCommand(args...), stdin)
}

func runProcess(cmd *exec.Cmd, stdin string) processResult {
	var stdout, stderr bytes.Buffer
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return processResult{code: -1, stderr: err.Error()}
	}
	return processResult{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func (m fixture) mustRun(tb testing.TB, args ...string) string {
	tb.Helper()
	got := m.run("", args...)
	if got.code != 0 {
		tb.Fatalf("precedent %q: %+v", args, got)
	}
	return got.stdout
}

// buildCall returns the stdin of check, for a file in the project or a shell command.
func (m fixture) buildCall(agent, tool, text string) string {
	input := map[string]string{"file_path": filepath.Join(m.project(), text)}
	if tool == "Bash" {
		input = map[string]string{"command": text}
	}
	data, err := json.Marshal(map[string]any{"agent": agent, "cwd": m.project(), "tool": tool, "input": input})
	if err != nil {
		panic(err)
	}
	return string(data)
}

// createQuestion sends a call that must go to a person, and returns the question's id.
func (m fixture) createQuestion(tb testing.TB, call string) string {
	tb.Helper()
	got := m.run(call, "check")
	var verdict gate.Verdict
	if err := json.Unmarshal([]byte(got.stdout), &verdict); err != nil || got.code != 3 || verdict.Pending == "" {
		tb.Fatalf("want a question, got %+v", got)
	}
	return verdict.Pending
}

func decodeLines[T any](tb testing.TB, text string) (rows []T) {
	tb.Helper()
	for line := range strings.Lines(text) {
		var row T
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			tb.Fatalf("%v in %q", err, line)
		}
		rows = append(rows, row)
	}
	return rows
}

// killAfterTimeout kills the process after a timeout, so that a blocked read fails.
func killAfterTimeout(started *exec.Cmd) *time.Timer {
	return time.AfterFunc(30*time.Second, func() { _ = started.Process.Kill() })
}
