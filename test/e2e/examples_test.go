//go:build e2e

package e2e

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const examples = "/mnt/examples"

func TestThePythonExample(t *testing.T) {
	t.Parallel()
	checkExample(t, newUser(t), "python3", "-B", examples+"/python/lookup.py")
}

func TestTheTypeScriptExample(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const script = examples + "/typescript/lookup.ts"
	// Node runs TypeScript without checking its types.
	u.run("node", modules+"/typescript/bin/tsc", "--strict", "--skipLibCheck", "--module", "nodenext", "--noEmit", "--allowImportingTsExtensions",
		"--typeRoots", modules+"/@types", "--types", "node", script)
	checkExample(t, u, "node", script)
}

// serveOnLoopback starts the server on the user's store.
func (u *user) serveOnLoopback() (url string, stop func()) {
	u.t.Helper()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		u.t.Fatal(err)
	}
	address := free.Addr().String()
	free.Close()
	server := u.newCommand("precedent", "serve", "--listen", address)
	if err := server.Start(); err != nil {
		u.t.Fatal(err)
	}
	if !waitUntil(func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	}) {
		u.t.Fatal("the server did not start")
	}
	return "http://" + address, func() { _, _ = server.Process.Kill(), server.Wait() }
}

func checkExample(t *testing.T, u *user, program string, args ...string) {
	t.Helper()
	token := strings.TrimSpace(u.runPrecedent("token", "create", "--agent", "support", "--owner", "ada"))
	url, stop := u.serveOnLoopback()
	defer stop()
	var output bytes.Buffer
	start := func(order string) *exec.Cmd {
		output.Reset()
		cmd := u.newCommand(program, append(args, order)...)
		cmd.Env = append(slices.Clone(cmd.Env), "PRECEDENT_URL="+url, "PRECEDENT_TOKEN="+token)
		cmd.Stdout = &output
		cmd.Stderr = &output
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		return cmd
	}
	answer := func(words ...string) {
		t.Helper()
		if !waitUntil(func() bool { return len(u.listIDs("inbox")) > 0 }) {
			t.Fatal("no question came")
		}
		u.runPrecedent(append(words, u.getQuestionID())...)
	}
	want := func(cmd *exec.Cmd, runs bool, text string) {
		t.Helper()
		if err := cmd.Wait(); (err == nil) != runs || strings.Contains(output.String(), " has shipped\n") != runs {
			t.Fatalf("%s: want runs=%v, got %v:\n%s", cmd, runs, err, &output)
		}
		expectText(t, output.String(), text)
	}

	waiting := start("A-1")
	answer("deny", "--reason", "not that customer")
	want(waiting, false, "not that customer")
	waiting = start("B-2")
	answer("approve", "--width", "exact")
	want(waiting, true, "B-2")
	want(start("B-2"), true, "B-2")

	u.runPrecedent("token", "revoke", u.expectRows(1, "token", "list")[0])
	want(start("B-2"), false, "401")
	stop()
	want(start("B-2"), false, "")
	confused := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"allowed":"no"}`)
	}))
	defer confused.Close()
	url = confused.URL
	want(start("B-2"), false, "NotAllowed")
	url = strings.Replace(confused.URL, "127.0.0.1", "0.0.0.0", 1)
	want(start("B-2"), false, "would expose the token")
}
