//go:build unix

package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func newHookConfig(t *testing.T, agent string) HookConfig {
	t.Helper()
	home := t.TempDir()
	return HookConfig{
		adapter: stubAgent{}, profile: testProfile,
		Agent: agent, Binary: "/opt/precedent", State: filepath.Join(home, "state"),
		Home: home, Cwd: home, ConfigDir: home, Project: filepath.Join(home, "app"),
	}
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeText(t *testing.T, path, text string) {
	t.Helper()
	requireNoError(t, writeFile(path, []byte(text)))
}

// applyChange returns the file as the change left it.
func applyChange(t *testing.T, plan func(string) (Change, error), path string) string {
	t.Helper()
	change, err := plan(path)
	requireNoError(t, err)
	requireNoError(t, change.Apply())
	text, err := ReadFile(path)
	requireNoError(t, err)
	return string(text)
}

const userHandler = `{"type":"command","command":"lint && precedent hook claude-code"}`

func TestUninstallRestoresOriginal(t *testing.T) {
	for _, original := range []string{
		"", "\n", "\ufeff", "\ufeff\r\n", "{}", "{}\n", "{ }", "{\n}\n", `{"a":1}`,
		"\ufeff{\r\n\t\"z\": 123456789012345678901234567890,\r\n\t\"a\": [1.0e400, \"\\u00e9<\"]\r\n}\r\n",
		"{\n    \"hooks\": {},\n    \"a\": null\n}", "{\n\"a\": 1\n}", "  { \"a\" : 1 ,\n \"Hooks\":2 }\n\n",
		`{"hooks":{"Stop":[ ],"Other":null}}`, `{"\u0068ooks":{"Stop":[{"hooks":[]},null]}}`,
		`{"hooks":{"PreToolUse":[{"matcher":"Bash","hooks":[` + userHandler + `]}]},"b":{"hooks":1}}`,
	} {
		w := newHookConfig(t, "claude-code")
		path := w.UserFile()
		writeText(t, path, original)
		installed := applyChange(t, w.Install, path)
		found, err := w.FindRegistrations()
		if err != nil || len(found) != 1 || w.checkEntries(found[0]).Result != OK {
			t.Fatalf("%q became %s: %v", original, installed, err)
		}
		if strings.Contains(original, "{\r\n") && (strings.Count(installed, "\n") != strings.Count(installed, "\r\n") || strings.Contains(installed, "  ")) {
			t.Errorf("the line endings or indentation changed: %q", installed)
		}
		if again := applyChange(t, w.Install, path); again != installed {
			t.Errorf("a second install made %s of %s", again, installed)
		}
		w.Binary = "/new/precedent"
		if moved := applyChange(t, w.Install, path); moved != strings.ReplaceAll(installed, "/opt/", "/new/") {
			t.Errorf("moving the binary made %s of %s", moved, installed)
		}
		if got := applyChange(t, w.Uninstall, path); got != original {
			t.Errorf("got %q back, want %q", got, original)
		}
		_, err = os.Stat(path)
		requireNoError(t, err)
	}
}

func TestLaterEditsSurviveUninstall(t *testing.T) {
	w := newHookConfig(t, "claude-code")
	writeText(t, w.UserFile(), `{"model":"a","hooks":{}}`)
	installed := applyChange(t, w.Install, w.UserFile())
	writeText(t, w.UserFile(), strings.NewReplacer(`"a"`, `"b"`, `"block"}]}],"Perm`, `"block"},`+userHandler+`]}],"Perm`).Replace(installed))
	want := `{"model":"b","hooks":{"PreToolUse":[{"matcher":"*","hooks":[` + userHandler + `]}]}}`
	if got := applyChange(t, w.Uninstall, w.UserFile()); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestHandWrittenEntriesAreReplaced(t *testing.T) {
	w := newHookConfig(t, "codex")
	old := `{"type":"command","command":"\"$HOME/go/bin/precedent\" hook codex"}`
	writeText(t, w.UserFile(), `{"hooks":{"Gone":[{"hooks":[`+old+`]}],"PreToolUse":[{"matcher":"Bash","hooks":[`+old+`,`+old+`]}]}}`)
	got := applyChange(t, w.Install, w.UserFile())
	if strings.Contains(got, "go/bin") || strings.Contains(got, "Gone") || strings.Count(got, "hook codex") != len(testProfile.Events) {
		t.Errorf("got %s", got)
	}
}

func TestMalformedFileErrorNamesPath(t *testing.T) {
	for _, text := range []string{
		"{", "[]", "null", "{} {}", `{"a":1,}`, "// note\n{}", `{"a":{"b":1,"b":2}}`, "{\"a\":\"\xff\"}", " \ufeff{}",
		`{"hooks":[]}`, `{"hooks":null}`, `{"hooks":{"Stop":{}}}`, `{"hooks":{"Stop":null}}`, `{"hooks":{"Stop":[{"hooks":"x"}]}}`,
	} {
		w := newHookConfig(t, "claude-code")
		writeText(t, w.UserFile(), text)
		if _, err := w.Install(w.UserFile()); err == nil || !strings.Contains(err.Error(), w.UserFile()) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestLinkAndModeAreKept(t *testing.T) {
	w := newHookConfig(t, "claude-code")
	target := filepath.Join(w.Home, "dotfiles", "claude.json")
	requireNoError(t, os.Symlink(target, w.UserFile()))
	change, err := w.Install(w.UserFile())
	requireNoError(t, err)
	if change.Apply() == nil {
		t.Fatal("a link to nowhere was replaced")
	}
	writeText(t, target, "{}\n")
	requireNoError(t, os.Chmod(target, 0o640))
	for _, plan := range []func(string) (Change, error){w.Install, w.Uninstall} {
		applyChange(t, plan, w.UserFile())
		if info, err := os.Stat(target); err != nil || info.Mode() != 0o640 || !isLink(w.UserFile()) {
			t.Fatalf("got %v, %v", info, err)
		}
	}
}

func TestConcurrentEditIsNotOverwritten(t *testing.T) {
	w := newHookConfig(t, "codex")
	change, err := w.Install(w.UserFile())
	requireNoError(t, err)
	writeText(t, w.UserFile(), `{"a":1}`)
	if err := change.Apply(); err == nil {
		t.Error("the edit was lost")
	}
}

func TestTemporaryBuildsAreRefused(t *testing.T) {
	for binary, refused := range map[string]bool{
		"/tmp/go-build123/b001/exe/precedent":                    true,
		"/cache/ab/" + strings.Repeat("ab", 32) + "-d/precedent": true,
		"/home/ada/go-builds/precedent":                          false,
	} {
		w := newHookConfig(t, "codex")
		w.Binary = binary
		if _, err := w.Install(w.UserFile()); (err != nil) != refused {
			t.Errorf("%s: got %v", binary, err)
		}
	}
}
