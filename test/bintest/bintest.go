// Package bintest builds the precedent command, for tests that run it as users do.
package bintest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

var directory string

// Main runs a package's tests, and then removes the binary. Call it from TestMain.
func Main(m *testing.M) {
	m.Run()
	os.RemoveAll(directory)
}

// Precedent returns the path of the command, alone in its directory. The first call builds it.
// Go's test cache does not see that build, so the caller must import internal/cli or the code under test.
var Precedent = sync.OnceValues(func() (path string, err error) {
	if directory, err = os.MkdirTemp("", "precedent-binary"); err != nil {
		return "", err
	}
	return Build(directory, "precedent", "github.com/precedent/precedent/cmd/precedent")
})

// Build compiles a package or a Go file into a directory, and returns the program's path.
func Build(directory, name, source string) (string, error) {
	path := filepath.Join(directory, name)
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", path, source).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return path, nil
}
