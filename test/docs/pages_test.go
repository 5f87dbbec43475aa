package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	_ "github.com/precedent/precedent/internal/cli" // Invalidates the test cache when the binary changes.
	"github.com/precedent/precedent/test/bintest"
)

func TestMain(m *testing.M) { bintest.Main(m) }

const repositoryRoot = "../.."

var pagePatterns = []string{"*.md", "*/*.md", "examples/*/*.md", "toolcall/internal/shell/table/*.md"}

// A page is a parsed Markdown file.
type page struct {
	// path is relative to repositoryRoot.
	path string
	// prose is the text outside the code blocks.
	prose  string
	blocks []codeBlock
}

type codeBlock struct{ language, text string }

var codeBlockPattern = regexp.MustCompile("(?ms)^```(\\w*)\r?\n(.*?)^```")

func readPage(t *testing.T, path string) page {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(repositoryRoot, path))
	requireNoError(t, err)
	p := page{path: path, prose: codeBlockPattern.ReplaceAllString(string(text), "")}
	for _, match := range codeBlockPattern.FindAllStringSubmatch(string(text), -1) {
		p.blocks = append(p.blocks, codeBlock{language: match[1], text: match[2]})
	}
	return p
}

func readAllPages(t *testing.T) (pages []page) {
	t.Helper()
	for _, pattern := range pagePatterns {
		paths, err := filepath.Glob(filepath.Join(repositoryRoot, pattern))
		if err != nil || len(paths) == 0 {
			t.Fatalf("no page matches %s: %v", pattern, err)
		}
		for _, path := range paths {
			relativePath, err := filepath.Rel(repositoryRoot, path)
			requireNoError(t, err)
			pages = append(pages, readPage(t, relativePath))
		}
	}
	return pages
}

// An environment is a temporary home directory with one project, and the binary on PATH.
type environment struct{ binary, home string }

func newEnvironment(t *testing.T) environment {
	t.Helper()
	binary, err := bintest.Precedent()
	requireNoError(t, err)
	home, err := filepath.EvalSymlinks(t.TempDir())
	requireNoError(t, err)
	env := environment{binary, home}
	env.writeFile(t, "app/.git/HEAD", "ref: refs/heads/main\n")
	env.writeFile(t, "app/src/main.go", "package main\n")
	return env
}

func (env environment) writeFile(t *testing.T, relativePath, text string) {
	t.Helper()
	path := filepath.Join(env.home, relativePath)
	requireNoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	requireNoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func (env environment) newCommand(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = filepath.Join(env.home, "app")
	cmd.Env = []string{
		"HOME=" + env.home, "USERPROFILE=" + env.home, "USER=ada", "TZ=UTC", "TMPDIR=" + env.home,
		"PRECEDENT_HOME=" + filepath.Join(env.home, "state"),
		"PATH=" + filepath.Dir(env.binary) + string(os.PathListSeparator) + os.Getenv("PATH"),
	}
	return cmd
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
