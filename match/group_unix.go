//go:build unix

package match

import (
	"os/exec"
	"syscall"
)

// endWithChildren makes a timeout end all that the command started, such as the program behind a shell script.
func endWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
