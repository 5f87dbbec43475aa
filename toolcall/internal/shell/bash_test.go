//go:build unix

package shell

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/internal/workspace"
	"github.com/precedent/precedent/toolcall/need"
)

// A generator writes commands that stay inside a fixture: they move only between directories of the same depth.
type generator struct{ *rand.Rand }

func (g generator) pickOne(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) generateFile() string {
	return g.pickOne("a.txt", "b.txt", "new", "src/a.go", "'two words'", `two\ words`, `"$f"`, "$f", "${g}", "$g.x",
		"${f%.txt}", "{a,c}.txt", "src/{1..2}",
		"*.txt", "s*/*.go", "out/a.txt", "../other/new", "~/notes", "src/../b.txt", `$'n\x65w'`, "$(echo new)",
		"`echo b.txt`", `"$PWD/new"`, `n"e"'w'`)
}

func (g generator) generateSimpleCommand() string {
	template := g.pickOne("echo x > F", "echo x >> F", ": 2> F", "true &> F", "touch F", "rm -f F", "rm -rf src",
		"cp F F", "mv F F", "cp F src", "mkdir -p F",
		"sed -i.old s/x/y/ F", "sed -n 'w new' F", "sort -o F F", "echo x | tee F F", "cat F > F", "uniq F F",
		"cat > F <<E\n$(alpha)\nE", "cat <<'E'\n$(alpha)\nE",
		"f=F", "g=F", "export f=F", "f+=x", "f=F true", "unset g", "cd ../other", "cd ../app", "cd nowhere",
		"pushd ../other", "popd", "true", "false", "exit", "break", "continue",
		"alpha F", "beta", "env beta", "nice -n 1 alpha", "command beta", "echo alpha # ; beta", "'al'pha",
		"bash -c 'touch $f; beta'", "bash -c 'touch $1' - F",
		"find src -name '*.go' -delete", "find src -type f -exec touch {} +", "ln -s ../other/src up; touch up/a.go")
	for strings.Contains(template, "F") {
		template = strings.Replace(template, "F", g.generateFile(), 1)
	}
	return template
}

func (g generator) generateCommand(depth int) string {
	if depth == 0 {
		return "{ " + g.generateSimpleCommand() + "\n}"
	}
	template := g.pickOne("C; C", "C; C; C", "C && C", "C || C", "C && C || C", "C | C", "( C ); C", "! C && C",
		"C & wait; C", `echo "$( C )"; C`,
		"if C; then C; else C; fi", "for f in new b.txt; do C; C; done", "for ((fn=0; fn<2; fn++)); do C; C; done",
		"case $f in a*) C;; *) C;; esac", "fn() { C; }; fn; C")
	parts := strings.Split(strings.ReplaceAll(template, "fn", fmt.Sprint("fn", depth)), "C")
	for i := range parts[1:] {
		parts[i] += g.generateCommand(g.IntN(depth))
	}
	return "{ " + strings.Join(parts, "") + "; }"
}

func snapshotFiles(t *testing.T, root string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		files[path] = entry.Type().String()
		if info, err := entry.Info(); err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(path)
			files[path] = fmt.Sprint(info.ModTime(), string(content))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// isDeclared reports whether some need changes path, a directory that had to be made for it, or a pattern that matches it.
func isDeclared(p *workspace.Workspace, needs []need.Need, path string) bool {
	names := func(c kernel.Capability) string {
		root := "/"
		if c.Resource.Namespace == need.Project {
			root = p.Checkout
		}
		for _, segment := range c.Resource.Path {
			root = filepath.Join(root, need.Text(segment))
		}
		return root
	}
	return slices.ContainsFunc(needs, func(n need.Need) bool {
		if n.Action() != need.Write && n.Action() != need.Delete {
			return false
		}
		named := names(n.Capability)
		for candidate := path; candidate != "/"; candidate = filepath.Dir(candidate) {
			if matches, _ := filepath.Match(named, candidate); matches || named == candidate {
				return candidate == path || n.Capability.Scope == kernel.Descendants
			}
		}
		return strings.HasPrefix(named, path+"/")
	})
}

func TestBashEffectsAreDeclared(t *testing.T) {
	rounds := 150
	if text := os.Getenv("SHELL_ROUNDS"); text != "" {
		_, _ = fmt.Sscan(text, &rounds)
	}
	shims, log := t.TempDir(), filepath.Join(t.TempDir(), "started")
	for _, name := range []string{"alpha", "beta"} {
		if err := os.WriteFile(filepath.Join(shims, name), fmt.Appendf(nil, "#!/bin/sh\necho %s >> '%s'\n", name, log),
			0o755); err != nil {
			t.Fatal(err)
		}
	}
	w := newFixture(t)
	checked, effects := 0, 0
	for seed := range rounds {
		if err := os.RemoveAll(w.home); err != nil {
			t.Fatal(err)
		}
		w.createFiles(t, "a.txt", "b.txt", "src/a.go", "out -> ../other", "../other/a.txt", "../other/src/a.go", "../notes")
		command := "f=a.txt g=new; " + generator{rand.New(rand.NewPCG(uint64(seed), 1))}.generateCommand(3)
		needs := w.analyzeCommand(command)
		if hasAction(needs, need.RunOpaque) {
			continue
		}
		checked++
		before, p := snapshotFiles(t, w.home), w.findWorkspace()
		_ = os.Remove(log)
		bash := exec.Command("bash", "-c", command)
		bash.Dir, bash.Env = w.app, []string{"HOME=" + w.home, "PATH=" + shims + ":" + os.Getenv("PATH")}
		if err := bash.Run(); bash.ProcessState == nil {
			t.Fatal(err)
		}
		after := snapshotFiles(t, w.home)
		for _, side := range []map[string]string{before, after} {
			for path := range side {
				if before[path] == after[path] {
					continue
				}
				effects++
				if !isDeclared(p, needs, path) {
					t.Errorf("seed %d: %q changed %s, and needs only %q", seed, command, path, formatNeeds(needs))
				}
			}
		}
		started, _ := os.ReadFile(log)
		for name := range strings.FieldsSeq(string(started)) {
			effects++
			if !slices.ContainsFunc(needs, func(n need.Need) bool {
				return n.Action() == need.Run && n.Command[0] == name
			}) {
				t.Errorf("seed %d: %q started %s, and needs only %q", seed, command, name, formatNeeds(needs))
			}
		}
	}
	t.Logf("ran %d of %d commands, with %d effects", checked, rounds, effects)
	if checked < rounds/2 || effects < checked {
		t.Error("too little was compared")
	}
}
