//go:build unix

package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func hasFault(findings []Finding, words string) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Result == Fault && strings.Contains(f.Detail, words) })
}

// installStubHook makes a script the hook's binary.
func installStubHook(t *testing.T, w *HookConfig, script string) {
	t.Helper()
	t.Setenv("HOME", w.Home)
	t.Setenv("PATH", w.Home)
	w.Binary = filepath.Join(w.Home, "precedent")
	requireNoError(t, os.WriteFile(w.Binary, []byte("#!/bin/sh\n"+script), 0o700))
}

func TestProbeCatchesAHookThatDoesNotDecide(t *testing.T) {
	for script, want := range map[string]string{
		"exit 0":              "did not refuse",
		"echo welcome":        "would ignore this reply",
		"echo no >&2; exit 1": "stopped a harmless call: no",
	} {
		w := newHookConfig(t, "claude-code")
		installStubHook(t, &w, script)
		applyChange(t, w.Install, w.UserFile())
		if found := w.Examine(t.Context()); !hasFault(found, want) {
			t.Errorf("%s: got %+v", script, found)
		}
	}
}

func TestAProjectsOwnCommandIsNotRun(t *testing.T) {
	w := newHookConfig(t, "claude-code")
	installStubHook(t, &w, "echo > ran")
	path, err := w.ProjectFile()
	requireNoError(t, err)
	applyChange(t, w.Install, path)
	w.Binary = "/opt/precedent"
	found := w.Examine(t.Context())
	if _, err := os.Stat(filepath.Join(w.Cwd, "ran")); err == nil || !hasFault(found, "not run") {
		t.Errorf("got %+v, and %v for its trace", found, err)
	}
}

func TestWeakenedEntriesAreFaults(t *testing.T) {
	for _, edit := range [][3]string{
		{failClosed, "", "would run"},
		{`"block"`, `"continue"`, "would run"},
		{`"*"`, `"Bash"`, "every PreToolUse"},
		{`"type"`, `"async": true, "type"`, "every PreToolUse"},
	} {
		w := newHookConfig(t, "claude-code")
		writeText(t, w.UserFile(), strings.ReplaceAll(applyChange(t, w.Install, w.UserFile()), edit[0], edit[1]))
		found, err := w.FindRegistrations()
		requireNoError(t, err)
		if !hasFault(w.Inspect(found[0]), edit[2]) {
			t.Errorf("%q: got %+v", edit, w.Inspect(found[0]))
		}
	}
}
