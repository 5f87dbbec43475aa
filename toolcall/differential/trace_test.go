//go:build linux

package differential

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	runTimeout     = time.Second
	maxOutputBytes = 1 << 20
	traceFile      = "/run/trace"
)

// An observation is what a command really did.
type observation struct {
	succeeded bool
	connected bool
	output    string
	opened    []string
	executed  []string
	// written contains the paths that changed, and those that only the read-only system kept from changing.
	written []string
}

type limitedBuffer struct{ text strings.Builder }

func (b *limitedBuffer) Write(data []byte) (int, error) {
	if b.text.Len() > maxOutputBytes {
		return 0, syscall.EPIPE
	}
	return b.text.Write(data)
}

var (
	openedPattern   = regexp.MustCompile(`(?m)^\d+ +open\w*\((.*)\) = \d+<(.*)>$`)
	readOnlyPattern = regexp.MustCompile(`(?m)^\d+ +open\w*\([^"]*"(.*)".*O_(?:WRONLY|RDWR).* = -1 EROFS`)
	executedPattern = regexp.MustCompile(`(?m)^\d+ +execve\("([^"]*)"`)
	connectPattern  = regexp.MustCompile(`(?m)^\d+ +(?:connect|sendto)\(.*sa_family=AF_INET`)
)

// traceCommand runs a command in the project under strace, and then restores the fixture.
func (f *fixture) traceCommand(t *testing.T, words []string) observation {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), runTimeout)
	defer cancel()
	// With a status filter, strace prints each call on one line even when processes interleave.
	arguments := []string{
		"-f", "-y", "-qq", "--seccomp-bpf", "-o", traceFile, "-e", "signal=none", "-e", "status=successful,failed",
		"-e", "trace=?open,openat,openat2,execve,connect,sendto", "--",
	}
	command := exec.CommandContext(ctx, "strace", append(arguments, words...)...)
	var output limitedBuffer
	command.Dir = projectDirectory
	command.Env = environment
	command.Stdout = &output
	command.Stderr = &output
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	command.WaitDelay = runTimeout
	runErr := command.Run()
	trace, err := os.ReadFile(traceFile)
	if err != nil {
		t.Fatalf("strace %q: %v: %v: %s", words, runErr, err, output.text.String())
	}

	observed := observation{
		succeeded: runErr == nil,
		connected: connectPattern.Match(trace),
		output:    output.text.String(),
		written:   f.restore(t),
	}
	for _, match := range openedPattern.FindAllSubmatch(trace, -1) {
		flags := string(match[1])
		if !strings.Contains(flags, "O_PATH") && !strings.Contains(flags, "O_WRONLY") {
			observed.opened = append(observed.opened, string(match[2]))
		}
	}
	for _, match := range readOnlyPattern.FindAllSubmatch(trace, -1) {
		// Python caches its compiled modules where it can.
		if path := string(match[1]); !strings.Contains(path, "__pycache__") {
			observed.written = append(observed.written, path)
		}
	}
	for _, match := range executedPattern.FindAllSubmatch(trace, -1) {
		if path := string(match[1]); !filepath.IsAbs(path) || strings.HasPrefix(path, homeDirectory) {
			observed.executed = append(observed.executed, path)
		}
	}
	return observed
}
