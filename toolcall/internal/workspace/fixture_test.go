package workspace

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/precedent/precedent/toolcall/need"
)

// A fixture is a home directory with the repositories app and other in it.
type fixture struct {
	testing.TB
	home string
	Options
}

func newFixture(t testing.TB, script string) *fixture {
	home := filepath.Join(Find(Options{}, t.TempDir(), "").Cwd, "home")
	if err := os.Mkdir(home, 0o700); err != nil {
		t.Fatal(err)
	}
	w := &fixture{t, home, Options{Home: home, StateDir: filepath.Join(home, ".state", "precedent")}}
	w.runScript(`mkdir -p .state/precedent
		for p in other app; do cd; mkdir -p $p/src; cd $p; touch src/a.go; git init -q; git add .; git commit -qm first; done
		` + script)
	return w
}

func (w *fixture) runScript(script string) string {
	w.Helper()
	if _, err := exec.LookPath("bash"); err != nil || filepath.Separator != '/' {
		w.Skip("needs bash")
	}
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir = w.home
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.home, "LC_ALL=C", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func (w *fixture) expandHome(path string) string {
	if strings.HasPrefix(path, "~") {
		return w.home + path[1:]
	}
	return path
}

func (w *fixture) findWorkspace(cwd string) *Workspace { return Find(w.Options, w.expandHome(cwd), "") }

func (w *fixture) abbreviateHome(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "files"+w.home, "~"), w.home, "~")
}

func (w *fixture) formatNeeds(needs []need.Need) string {
	var all []string
	for _, n := range needs {
		all = append(all, need.Format(n.Capability))
	}
	return w.abbreviateHome(strings.Join(all, " "))
}

func (w *fixture) expectEqual(what, got, want string) {
	w.Helper()
	if got != want {
		w.Errorf("%s:\n got %s\nwant %s", what, got, want)
	}
}
