//go:build linux

package differential

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	modeVariable     = "PRECEDENT_TEST_PROGRAMS"
	isolatedVariable = "PRECEDENT_TEST_ISOLATED"
)

// TestMain restarts the test binary inside bubblewrap. Generated arguments may do anything, so the
// programs get a read-only system, an empty home directory, no privileges and no network.
func TestMain(m *testing.M) {
	if os.Getenv(modeVariable) == "" || os.Getenv(isolatedVariable) != "" {
		m.Run()
		return
	}
	if err := runIsolated(); err != nil {
		fmt.Fprintln(os.Stderr, "running the tests under bubblewrap:", err)
		os.Exit(1)
	}
}

func runIsolated() error {
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	gofmt, err := exec.LookPath("gofmt")
	if err != nil {
		return err
	}
	arguments := []string{
		"--unshare-all", "--die-with-parent", "--new-session", "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL",
		"--ro-bind", "/usr", "/usr", "--ro-bind", "/etc/alternatives", "/etc/alternatives",
		"--symlink", "usr/bin", "/bin", "--symlink", "usr/lib", "/lib", "--symlink", "usr/lib64", "/lib64",
		"--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--tmpfs", "/home", "--tmpfs", "/run",
		"--ro-bind", binary, "/opt/test", "--ro-bind", gofmt, filepath.Join(programDirectory, "gofmt"),
		"--clearenv", "--setenv", "PATH", searchPath,
		"--setenv", modeVariable, os.Getenv(modeVariable), "--setenv", isolatedVariable, "1",
	}
	for name, debianName := range debianNames {
		arguments = append(arguments, "--symlink", "/usr/bin/"+debianName, filepath.Join(programDirectory, name))
	}
	arguments = append(arguments, "--remount-ro", "/", "--chdir", "/", "/opt/test")
	for _, argument := range os.Args[1:] {
		// The test log lies outside the sandbox.
		if !strings.HasPrefix(argument, "-test.testlogfile=") {
			arguments = append(arguments, argument)
		}
	}
	command := exec.Command("bwrap", arguments...)
	command.Stdout = os.Stdout
	command.Stderr = os.Stderr
	return command.Run()
}
