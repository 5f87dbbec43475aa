package process

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Packages that [BuildEnv.Install] can build. Precedent is the checkout around this module.
const (
	Precedent = "github.com/precedent/precedent/cmd/precedent"
	OPA       = "github.com/open-policy-agent/opa@v1.24.0"
	Empty     = "./internal/programs/empty"
	Echo      = "./internal/programs/echo"
)

// A BuildEnv is a temporary directory, Dir, with the programs built for the checkout at Root.
type BuildEnv struct{ Root, Dir string }

// NewBuildEnv makes the directory. The caller removes it.
func NewBuildEnv(ctx context.Context) (*BuildEnv, error) {
	root, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "github.com/precedent/precedent").Output()
	if err != nil {
		return nil, fmt.Errorf("run this from the bench directory: %w", err)
	}
	dir, err := os.MkdirTemp("", "bench")
	return &BuildEnv{string(bytes.TrimSpace(root)), dir}, err
}

// ProgramPath returns where a package is installed.
func (w *BuildEnv) ProgramPath(pkg string) string {
	name, _, _ := strings.Cut(filepath.Base(pkg), "@")
	return filepath.Join(w.Dir, name)
}

// Install builds those of the packages that are not built yet, as static programs.
func (w *BuildEnv) Install(ctx context.Context, packages ...string) error {
	for _, pkg := range packages {
		if _, err := os.Stat(w.ProgramPath(pkg)); err == nil {
			continue
		}
		cmd := exec.CommandContext(ctx, "go", "install", pkg)
		cmd.Dir, cmd.Env, cmd.Stderr = filepath.Join(w.Root, "bench"), append(os.Environ(), "GOBIN="+w.Dir, "CGO_ENABLED=0"), os.Stderr
		if pkg == Precedent {
			// In the product's own module, so that it gets its own versions of everything.
			cmd.Dir = w.Root
		}
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("building %s: %w", pkg, err)
		}
	}
	return nil
}

// A Run is a command that ends by itself. It inherits no environment.
type Run struct {
	Command, Env []string
	Dir          string
	Stdin        []byte
}

// Expect times the command from its start to its exit. It must succeed, and print each expected text.
func (r Run) Expect(ctx context.Context, expected ...string) (time.Duration, error) {
	cmd := exec.CommandContext(ctx, r.Command[0], r.Command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin = r.Dir, append([]string{}, r.Env...), bytes.NewReader(r.Stdin)
	start := time.Now()
	output, err := cmd.CombinedOutput()
	took := time.Since(start)
	if err != nil {
		return 0, fmt.Errorf("%s: %w: %s", r.Command, err, output)
	}
	for _, want := range expected {
		if !bytes.Contains(output, []byte(want)) {
			return 0, fmt.Errorf("%s printed %q, want %s", r.Command, output, want)
		}
	}
	return took, nil
}
