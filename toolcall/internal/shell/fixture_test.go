package shell

import (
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

// A fixture is a home directory that contains the project "app" and its neighbour "other".
type fixture struct {
	reader    *Analyzer
	home, app string
}

func newFixture(t testing.TB, files ...string) fixture {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	reader, err := New(nil)
	if err != nil {
		t.Fatal(err)
	}
	w := fixture{reader, home, filepath.Join(home, "app")}
	w.createFiles(t, append(files, "a.txt", "b.txt", ".env", "src/a.go", "docs/a.md", "build/a.o",
		"../other/a.txt", "../other/.git/HEAD", "../other/src/a.go", "../notes", "../.ssh/id_rsa")...)
	for _, args := range [][]string{{"init", "-q", "--template="}, {"add", "a.txt", "src"}} {
		git := exec.Command("git", args...)
		git.Dir = w.app
		git.Env = []string{"HOME=" + home}
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %v: %v: %s", args, err, out)
		}
	}
	return w
}

// createFiles makes files in the project. "NAME -> TARGET" makes a link.
func (w fixture) createFiles(t testing.TB, files ...string) {
	t.Helper()
	for _, file := range files {
		name, target, isLink := strings.Cut(file, " -> ")
		path := filepath.Join(w.app, name)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if err == nil && isLink {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte("x=1\n"), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func (w fixture) findWorkspace() *workspace.Workspace {
	return workspace.Find(workspace.Options{Home: w.home, StateDir: filepath.Join(w.home, ".state")}, w.app, w.app)
}

func (w fixture) analyzeCommand(command string) []need.Need {
	return w.reader.Needs(w.findWorkspace(), w.app, command)
}

// approveCommands returns what approving each command at its suggested width stores.
func (w fixture) approveCommands(commands ...string) []kernel.Capability {
	askedEachTime := []string{need.RunDestructive, need.RunPrivileged, need.RunDeciding, need.ReadSecret,
		need.WriteSecret, need.WriteSettings, need.TouchState}
	var widths []kernel.Capability
	for _, command := range commands {
		for _, n := range w.analyzeCommand(command) {
			if n.Suggested != need.Once && !slices.Contains(askedEachTime, n.Action()) {
				widths = append(widths, n.Widths()[n.Suggested].Capability)
			}
		}
	}
	return widths
}

func (w fixture) listUncovered(widths []kernel.Capability, command string) []string {
	return formatNeeds(slices.DeleteFunc(w.analyzeCommand(command), func(n need.Need) bool {
		return n.Capability.WithinAny(widths, kernel.Address{})
	}))
}

func formatNeeds(needs []need.Need) []string {
	var all []string
	for _, n := range needs {
		all = append(all, need.Format(n.Capability))
	}
	slices.Sort(all)
	return all
}

// expectCoverage checks that an approval of some commands covers each of plain, and none of notCovered.
func (w fixture) expectCoverage(t *testing.T, approved, plain, notCovered []string) {
	t.Helper()
	widths := w.approveCommands(approved...)
	for _, command := range plain {
		if open := w.listUncovered(widths, command); open != nil {
			t.Errorf("after an approval of %q, %q still needs %q", approved, command, open)
		}
	}
	for _, command := range notCovered {
		if w.listUncovered(widths, command) == nil {
			t.Errorf("an approval of %q covers %q, which needs only %q", approved, command,
				formatNeeds(w.analyzeCommand(command)))
		}
	}
}
