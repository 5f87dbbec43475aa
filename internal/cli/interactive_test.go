//go:build unix

package cli

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/precedent/precedent/gate"
	"golang.org/x/term"
)

// A terminalSession is an inbox process attached to a pseudo-terminal.
type terminalSession struct {
	t             *testing.T
	cmd           *exec.Cmd
	keyboard, tty *os.File
	screen        *bufio.Reader
	before        *term.State
}

func (m fixture) openInbox(t *testing.T, typedAhead string) terminalSession {
	t.Helper()
	keyboard, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	s := terminalSession{t: t, cmd: m.newCommand("inbox"), keyboard: keyboard, tty: tty, screen: bufio.NewReader(keyboard)}
	if s.before, err = term.GetState(int(tty.Fd())); err != nil {
		t.Fatal(err)
	}
	if err := pty.Setsize(tty, &pty.Winsize{Rows: 24, Cols: 100}); err != nil {
		t.Fatal(err)
	}
	fmt.Fprint(keyboard, typedAhead)
	s.cmd.Stdin = tty
	s.cmd.Stdout = tty
	s.cmd.Stderr = tty
	s.cmd.Env = append(s.cmd.Env, "NO_COLOR=1")
	if err := s.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	// Close the parent's copy, so that a read fails when the process exits.
	stuck := time.AfterFunc(30*time.Second, func() { _, _ = s.cmd.Process.Kill(), tty.Close() })
	t.Cleanup(func() { stuck.Stop(); tty.Close(); keyboard.Close() })
	return s
}

// expectOutput waits for each text in turn to appear.
func (s terminalSession) expectOutput(texts ...string) {
	s.t.Helper()
	for _, text := range texts {
		for seen := []byte{}; !strings.HasSuffix(string(seen), text); {
			b, err := s.screen.ReadByte()
			seen = append(seen, b)
			if err != nil {
				s.t.Fatalf("waiting for %q, saw %q", text, seen)
			}
		}
	}
}

func (s terminalSession) pressKeys(keys string, then ...string) {
	s.t.Helper()
	fmt.Fprint(s.keyboard, keys)
	s.expectOutput(then...)
}

func (s terminalSession) expectExit() {
	s.t.Helper()
	if err := s.cmd.Wait(); err != nil {
		s.t.Error(err)
	}
	if after, err := term.GetState(int(s.tty.Fd())); err != nil || !reflect.DeepEqual(after, s.before) {
		s.t.Errorf("the terminal was not restored: %v", err)
	}
}

func TestEachKeyGivesItsAnswer(t *testing.T) {
	t.Parallel()
	m := newFixture(t)
	for _, agent := range []string{"yes", "rung", "once", "not-now", "skip"} {
		m.createQuestion(t, m.buildCall(agent, "Read", "src/a.go"))
	}
	m.createQuestion(t, m.buildCall("no", "Write", "src/a.go"))
	m.run("", "request", "--agent", "each", "read:project/docs/**", "write:project/docs/**")
	s := m.openInbox(t, "")
	s.expectOutput("read anything in this project (suggested)", "Answer q1: ")
	for i, key := range "y2oxsn" {
		s.pressKeys(string(key), fmt.Sprintf("Answer q%d: ", i+2))
	}
	s.pressKeys("w", "Width for need 1", "quit): ")
	s.pressKeys("1", "Width for need 2", "quit): ")
	s.pressKeys("o", "That was the last question")
	s.expectExit()

	got := map[string]string{}
	for _, a := range decodeLines[gate.Answer](t, m.mustRun(t, "list", "--all", "--json")) {
		got[a.Agent] = describeAnswer(a)
		for _, w := range a.Widths {
			got[a.Agent] += " " + w.Capability
		}
	}
	if want := map[string]string{
		"yes": "yes list,read:project/**", "rung": "yes list,read:project/src/**", "once": "one-off yes",
		"not-now": "one-off no", "no": "no write:project/src/a.go", "each": "yes read:project/docs/**",
	}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestStrayInputIsNotAnAnswer(t *testing.T) {
	t.Parallel()
	for name, strayInput := range map[string]func(terminalSession){
		"Ctrl-C": func(s terminalSession) { s.pressKeys("\x03", "Stopped") },
		"Ctrl-D": func(s terminalSession) { s.pressKeys("\x04", "Stopped") },
		"signal": func(s terminalSession) { _ = s.cmd.Process.Signal(syscall.SIGTERM); s.expectOutput("Stopped") },
		"Enter, a function key and a paste": func(s terminalSession) {
			for _, keys := range []string{"\r", "\x1b[11~", "yes you may", "9"} {
				s.pressKeys(keys, "press one of", "Answer q1: ")
			}
			s.pressKeys("q", "Stopped")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newFixture(t)
			m.createQuestion(t, m.buildCall("coder", "Read", "src/a.go"))
			s := m.openInbox(t, "y\n")
			s.expectOutput("Answer q1: ")
			strayInput(s)
			s.expectExit()
			if answers := m.mustRun(t, "list", "--all", "--json"); answers != "" {
				t.Errorf("it was answered: %s", answers)
			}
		})
	}
}

func TestAQuestionAnsweredElsewhereIsNotAnsweredAgain(t *testing.T) {
	t.Parallel()
	m := newFixture(t)
	id := m.createQuestion(t, m.buildCall("coder", "Bash", strings.Repeat("make\n", 40)+"make the-tail"))
	s := m.openInbox(t, "")
	s.expectOutput("make the-tail", "Scroll up", "Answer q1: ")
	m.mustRun(t, "deny", id)
	s.pressKeys("y", "Not recorded: question q1 was already refused")
	s.expectExit()
}

func TestApprovalDoesNotOverrideUndisplayedRefusal(t *testing.T) {
	t.Parallel()
	m := newFixture(t)
	m.createQuestion(t, m.buildCall("coder", "Bash", "make; rm a"))
	refused := m.createQuestion(t, m.buildCall("coder", "Bash", "make"))
	s := m.openInbox(t, "")
	s.expectOutput("Answer q1: ")
	m.mustRun(t, "deny", refused)
	s.pressKeys("y", "Not recorded: another answer")
	s.expectExit()
}

func TestSuggestionCannotBecomeWideRefusal(t *testing.T) {
	t.Parallel()
	m := newFixture(t)
	for _, file := range []string{"src/a.go", "src/b.go", "src/c.go"} {
		m.mustRun(t, "approve", m.createQuestion(t, m.buildCall("coder", "Write", file)), "--width", "exact")
	}
	m.mustRun(t, "suggest")
	s := m.openInbox(t, "")
	s.expectOutput("Precedent suggests", "Answer q7: ")
	s.pressKeys("n", "press one of y x s q", "Answer q7: ")
	s.pressKeys("x", "Nothing is remembered", "That was the last question")
	s.expectExit()
	m.createQuestion(t, m.buildCall("coder", "Write", "src/d.go"))
}
