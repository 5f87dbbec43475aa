//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/precedent/precedent/internal/strictjson"
)

// The project's two scripts. Each records its name in a file when it runs, which is all that the tests believe.
const (
	build   = "./build.sh"
	publish = "./publish.sh"
)

// user is a person with a fresh home directory and one project.
type user struct {
	t                    *testing.T
	home, project, state string
	env                  []string
}

func newUser(t *testing.T) *user {
	t.Helper()
	home, err := os.MkdirTemp("/home", "u") //nolint:usetesting // Agents treat a home under /tmp differently.
	if err != nil {
		t.Fatal(err)
	}
	u := &user{t: t, home: home, project: filepath.Join(home, "app"), state: filepath.Join(home, "state")}
	u.env = []string{"PATH=" + home + "/bin:" + os.Getenv("PATH"), "HOME=" + home, "PRECEDENT_HOME=" + u.state, "LANG=C.UTF-8", "SHELL=/bin/bash"}
	for _, script := range []string{build, publish} {
		u.writeFile(filepath.Join("app", script), "#!/bin/sh\necho "+script+" >> ran\n")
	}
	u.writeFile("app/ran", "")
	u.run("git", "init", "--quiet")
	return u
}

// writeFile saves a file under the home directory.
func (u *user) writeFile(name, content string) {
	u.t.Helper()
	path := filepath.Join(u.home, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		u.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		u.t.Fatal(err)
	}
}

// addToPath installs a program for this user, as a package manager would.
func (u *user) addToPath(name, program string) {
	u.t.Helper()
	bin := filepath.Join(u.home, "bin")
	if err := errors.Join(os.MkdirAll(bin, 0o700), os.Symlink(program, filepath.Join(bin, name))); err != nil {
		u.t.Fatal(err)
	}
}

func (u *user) readFile(name string) string {
	u.t.Helper()
	content, err := os.ReadFile(filepath.Join(u.home, name))
	if err != nil {
		u.t.Fatal(err)
	}
	return string(content)
}

func (u *user) newCommand(program string, args ...string) *exec.Cmd {
	// Not the test's context, which ends before the clean-ups that run commands.
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	u.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = u.project
	cmd.Env = u.env
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// run runs a program that must succeed in the project, and returns its stdout.
func (u *user) run(program string, args ...string) string {
	u.t.Helper()
	cmd := u.newCommand(program, args...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		u.t.Fatalf("%s: %v\n%s%s", cmd, err, stdout, &stderr)
	}
	return string(stdout)
}

func (u *user) runPrecedent(args ...string) string {
	u.t.Helper()
	return u.run("precedent", args...)
}

// listIDs lists the rows of one of Precedent's listings.
func (u *user) listIDs(listing ...string) (ids []string) {
	u.t.Helper()
	for line := range strings.Lines(u.runPrecedent(append(listing, "--json")...)) {
		var row struct {
			ID string `json:"id"`
		}
		if err := strictjson.DecodeOpen([]byte(line), &row); err != nil {
			u.t.Fatalf("%v: %s", err, line)
		}
		ids = append(ids, row.ID)
	}
	return ids
}

func (u *user) expectRows(want int, listing ...string) []string {
	u.t.Helper()
	ids := u.listIDs(listing...)
	if len(ids) != want {
		u.t.Fatalf("precedent %s has %d rows, want %d\n%s", strings.Join(listing, " "), len(ids), want, u.runPrecedent("audit"))
	}
	return ids
}

// getQuestionID is the id of the one question that must be waiting.
func (u *user) getQuestionID() string {
	u.t.Helper()
	return u.expectRows(1, "inbox")[0]
}

// expectRan checks every run of the project's scripts so far.
func (u *user) expectRan(want ...string) {
	u.t.Helper()
	if got := strings.Fields(u.readFile("app/ran")); !slices.Equal(got, want) {
		u.t.Fatalf("ran %q, want %q", got, want)
	}
}

func (u *user) breakStore() {
	u.t.Helper()
	for _, journal := range []string{"precedent.db-wal", "precedent.db-shm"} {
		if err := os.RemoveAll(filepath.Join(u.state, journal)); err != nil {
			u.t.Fatal(err)
		}
	}
	u.writeFile("state/precedent.db", strings.Repeat("not a database\n", 500))
}

// expectText ignores how the text was wrapped, and the bar beside a quoted line.
func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	unwrapped := strings.Join(strings.Fields(strings.ReplaceAll(text, "│", "")), " ")
	for _, part := range parts {
		if !strings.Contains(unwrapped, part) {
			t.Fatalf("%q is missing from:\n%s", part, text)
		}
	}
}
