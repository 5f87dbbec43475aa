package cli

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/precedent/precedent/internal/strictjson"
	"github.com/spf13/cobra"
)

func expectErrorReply(t *testing.T, got processResult, cause string) {
	t.Helper()
	replies := decodeLines[errorReply](t, got.stdout)
	if got.code != 1 || len(replies) != 1 || !strings.HasPrefix(got.stdout, `{"allowed":false,"reason":"error",`) ||
		!strings.Contains(replies[0].Error, cause) || !strings.Contains(got.stderr, cause) {
		t.Errorf("want exit 1 and %q on both streams, got %.400v", cause, got)
	}
}

func TestCheckRefusesBadInputAndRecordsNothing(t *testing.T) {
	t.Parallel()
	m := newFixture(t)
	const good = `{"agent":"a","tool":"t","input":{}}`
	for _, c := range []struct{ stdin, cause string }{
		{"", "stdin is empty"},
		{" \r\n", "stdin is empty"},
		{"null", "agent"},
		{"[]", "want a JSON object"},
		{good[:20], "not valid JSON"},
		{good + good, "not valid JSON"},
		{`{"agent":"a","agent":"b","tool":"t","input":{}}`, "repeated"},
		{`{"agent":"a","tool":"Bash","input":{"command":"ls","command":"rm x"}}`, "repeated"},
		{`{"agent":"a","Tool":"t","input":{}}`, "unknown JSON key"},
		{`{"agent":"a","tool":"t","input":{},"checkout":"/"}`, "unknown JSON key"},
		{`{"agent":7,"tool":"t","input":{}}`, "wrong JSON type"},
		{`{"tool":"t","input":{}}`, "agent"},
		{`{"agent":"a","cwd":"src","tool":"t","input":{}}`, "cwd"},
		{"{\"agent\":\"\xff\",\"tool\":\"t\",\"input\":{}}", "UTF-8"},
		{good + strings.Repeat(" ", strictjson.MaxBytes), "larger than the limit"},
	} {
		expectErrorReply(t, m.run(c.stdin, "check"), c.cause)
	}
	expectErrorReply(t, m.run(good, "check", "--fast"), "unknown flag")
	expectErrorReply(t, m.run(good, "check", "call.json"), "takes no arguments")
	if log := m.mustRun(t, "audit", "--json"); log != "" {
		t.Errorf("bad input was recorded: %s", log)
	}
	if plain, saved := m.createQuestion(t, good), m.createQuestion(t, "\ufeff"+strings.ReplaceAll(good, ",", ",\r\n")+"\r\n"); plain != saved {
		t.Errorf("a byte order mark and CRLF made another question: %s and %s", plain, saved)
	}
}

func TestPanicExitsWithErrorCode(t *testing.T) {
	var stdout, stderr strings.Builder
	root := newRootCommand()
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	check, _, _ := root.Find([]string{"check"})
	check.RunE = func(*cobra.Command, []string) error { panic("out of cheese") }
	code := execute(root, []string{"check"})
	expectErrorReply(t, processResult{code, stdout.String(), stderr.String()}, "out of cheese")
}

func TestEveryCommandHasHelpWithAnExample(t *testing.T) {
	for pending := []*cobra.Command{newRootCommand()}; len(pending) > 0; pending = append(pending[1:], pending[0].Commands()...) {
		if c := pending[0]; c.Short == "" || !strings.Contains(c.Example, c.CommandPath()) {
			t.Errorf("%s lacks a summary, or an example of itself", c.CommandPath())
		}
	}
}

func TestInvalidStoreIsRejectedAndUnchanged(t *testing.T) {
	t.Parallel()
	const userVersionOffset, headerSize = 60, 100
	for _, c := range []struct {
		name, cause string
		spoil       func([]byte) []byte
	}{
		{"empty", "damaged", func([]byte) []byte { return nil }},
		{"text", "damaged", func([]byte) []byte { return bytes.Repeat([]byte("notes\n"), 100) }},
		{"cut short", "damaged", func(b []byte) []byte { return b[:len(b)/3] }},
		{"overwritten", "damaged", func(b []byte) []byte { return append(b[:headerSize], bytes.Repeat([]byte{0xa5}, len(b)-headerSize)...) }},
		{"newer", "upgrade precedent", func(b []byte) []byte { b[userVersionOffset] = 1; return b }},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := newFixture(t)
			call := m.buildCall("coder", "Read", "src/a.go")
			m.mustRun(t, "approve", m.createQuestion(t, call))
			corrupted := c.spoil(readStore(t, m))
			if err := os.WriteFile(m.store(), corrupted, 0o600); err != nil {
				t.Fatal(err)
			}
			expectErrorReply(t, m.run(call, "check"), c.cause)
			if got := m.run("", "list"); got.code != 1 || got.stdout != "" {
				t.Errorf("list: %+v", got)
			}
			if !bytes.Equal(readStore(t, m), corrupted) {
				t.Error("the store's bytes changed")
			}
		})
	}
}

func readStore(t *testing.T, m fixture) []byte {
	t.Helper()
	data, err := os.ReadFile(m.store())
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestVerifyFindsAnEditedOrShortenedLog(t *testing.T) {
	t.Parallel()
	m := newFixture(t)
	m.createQuestion(t, m.buildCall("coder", "Read", "src/first.go"))
	older := readStore(t, m)
	m.createQuestion(t, m.buildCall("coder", "Read", "src/second.go"))
	head := decodeLines[struct {
		Head string `json:"head"`
	}](t, m.mustRun(t, "audit", "verify", "--json"))[0].Head
	m.mustRun(t, "audit", "verify", "--head", head)

	verifyAs := func(store []byte, args ...string) int {
		if err := os.WriteFile(m.store(), store, 0o600); err != nil {
			t.Fatal(err)
		}
		return m.run("", append([]string{"audit", "verify"}, args...)...).code
	}
	if verifyAs(bytes.ReplaceAll(readStore(t, m), []byte("second.go"), []byte("forged.go"))) != 1 {
		t.Error("an edited event passed")
	}
	if verifyAs(older) != 0 || verifyAs(older, "--head", head) != 1 {
		t.Error("a shortened log must pass alone, and fail against the earlier head")
	}
}

func TestStateFilesAreOwnerOnly(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	t.Parallel()
	m := newFixture(t)
	m.createQuestion(t, m.buildCall("coder", "Read", "src/a.go"))
	if err := filepath.Walk(m.state(), func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
}

func TestConfigAppliesInEveryFileEncoding(t *testing.T) {
	t.Parallel()
	const clean = "# No edits here.\nremember_for = \"2w\"\ndeny = [\n  \"write:src/**\",\n]\n"
	m := newFixture(t)
	checkUnder := func(config string) processResult {
		if err := errors.Join(os.MkdirAll(m.state(), 0o700), os.WriteFile(filepath.Join(m.state(), "config.toml"), []byte(config), 0o600)); err != nil {
			t.Fatal(err)
		}
		return m.run(m.buildCall("coder", "Write", "src/a.go"), "check")
	}
	for _, config := range []string{
		clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", " \n\n"),
		strings.TrimSpace(clean), strings.Replace(clean, "deny", "Deny", 1),
	} {
		if got := checkUnder(config); got.code != 2 || !strings.Contains(got.stdout, "host_policy_denied") {
			t.Errorf("under %q: %+v", config, got)
		}
	}
	expectErrorReply(t, checkUnder(strings.Replace(clean, "deny", "denny", 1)), "line 3: unknown key")
	expectErrorReply(t, checkUnder(strings.ReplaceAll(clean, `"`, "”")), "config.toml, line 2")
}

func BenchmarkCheckProcess(b *testing.B) {
	m := newFixture(b)
	m.mustRun(b, "approve", m.createQuestion(b, m.buildCall("coder", "Bash", "go test ./...")))
	m.mustRun(b, "approve", m.createQuestion(b, m.buildCall("coder", "Read", "src/a.go")))
	for _, c := range []struct{ name, stdin, command string }{
		{"start only", "", "version"},
		{"file", m.buildCall("coder", "Read", "src/b.go"), "check"},
		{"shell", m.buildCall("coder", "Bash", "go test ./..."), "check"},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if got := m.run(c.stdin, c.command); got.code != 0 {
					b.Fatalf("%+v", got)
				}
			}
		})
	}
}
