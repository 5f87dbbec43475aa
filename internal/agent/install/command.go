package install

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/precedent/precedent/internal/agent/hook"
	"github.com/precedent/precedent/internal/environ"
	"mvdan.cc/sh/v3/syntax"
)

const (
	stateVariable = "PRECEDENT_HOME"
	// failClosed blocks the call on versions of an agent that ignore onFailure.
	failClosed = " || exit 2"
)

// findOwnBinary prefers the path that the binary was run by: a package manager's link outlives its target.
func findOwnBinary() (string, error) {
	binary, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("cannot find this program's own path: %w", err)
	}
	if typed, err := exec.LookPath(os.Args[0]); err == nil {
		if typed, err = filepath.Abs(typed); err == nil && IsSameFile(typed, binary) {
			return typed, nil
		}
	}
	return binary, nil
}

// IsSameFile reports whether the paths a and b are equal or name one file.
func IsSameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return a == b || errA == nil && errB == nil && os.SameFile(first, second)
}

// isTemporaryBuild knows the two places where `go run` keeps a program: its work directory and its cache.
func isTemporaryBuild(binary string) bool {
	directory := filepath.Dir(binary)
	name, work := filepath.Base(directory), filepath.Base(filepath.Dir(filepath.Dir(directory)))
	hash, cached := strings.CutSuffix(name, "-d")
	return name == "exe" && strings.HasPrefix(work, "go-build") || cached && len(hash) == 64
}

// validate refuses a command that would block every call of the agent, now or later.
func (w HookConfig) validate() error {
	if w.connectionErr != nil {
		return w.connectionErr
	}
	if isTemporaryBuild(w.Binary) {
		return errors.New("this is a temporary 'go run' build, and the agent would be blocked once Go deletes it; " +
			"run 'go install ./cmd/precedent', then install with that binary")
	}
	if w.profile.Unsupported != nil {
		return w.profile.Unsupported
	}
	for _, p := range []string{w.Binary, w.State} {
		if !utf8.ValidString(p) || strings.ContainsFunc(p, unicode.IsControl) {
			return fmt.Errorf("the path %q cannot be written in a settings file; rename it", p)
		}
	}
	return nil
}

// Command is the shell command that runs the hook.
func (w HookConfig) Command() string {
	command := w.formatConnectionVariables() + quotePath(w.Binary) + " hook " + w.Agent
	if w.State != w.defaultState {
		return stateVariable + "=" + quotePath(w.State) + " " + command
	}
	return command
}

func (w HookConfig) buildHandler(event hook.Event) Handler {
	h := Handler{Type: "command", Command: w.Command(), Timeout: float64(hook.TimeoutSeconds)}
	if event.FailClosed {
		h.Command += failClosed
		h.OnFailure = "block"
	}
	return h
}

// quotePath keeps backslashes outside the quotes, where fish reads them as POSIX shells do.
func quotePath(file string) string {
	return "'" + strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`).Replace(filepath.ToSlash(file)) + "'"
}

// A hookCommand is what a registered command runs, and on which state directory, server or database if it names one.
type hookCommand struct {
	binary, state, url string
	onDatabase         bool
}

// parseCommand recognises Precedent's hook under any path. A command that does anything more is the user's own.
func (w HookConfig) parseCommand(command string) (c hookCommand, isOwn bool) {
	if !strings.Contains(command, w.Agent) {
		return c, false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(strings.TrimSuffix(command, failClosed)), "")
	if err != nil || len(file.Stmts) != 1 {
		return c, false
	}
	call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(file.Stmts[0].Redirs) > 0 || len(call.Args) != 3 || call.Args[1].Lit() != "hook" || call.Args[2].Lit() != w.Agent {
		return c, false
	}
	for _, assign := range call.Assigns {
		if assign.Value == nil {
			return c, false
		}
		switch value := unquote(assign.Value.Parts); assign.Name.Value {
		case stateVariable:
			c.state = filepath.FromSlash(value)
		case environ.URL:
			c.url = value
		case environ.Database + environ.InFile:
			c.onDatabase = true
		case environ.Token + environ.InFile, environ.Token, environ.Database, environ.AllowPlainHTTP:
		default:
			return c, false
		}
	}
	binary := unquote(call.Args[0].Parts)
	c.binary = filepath.FromSlash(binary)
	return c, strings.HasPrefix(path.Base(binary), "precedent") || path.Base(binary) == filepath.Base(w.Binary)
}

// unquote undoes quote, and the quoting that people type. It leaves out expansions.
func unquote(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(strings.NewReplacer(`\\`, `\`, `\`, "").Replace(part.Value))
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(unquote(part.Parts))
		}
	}
	return text.String()
}

func failsClosed(command string) bool { return strings.HasSuffix(command, failClosed) }
