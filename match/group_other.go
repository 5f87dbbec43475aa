//go:build !unix

package match

import "os/exec"

// endWithChildren does nothing where there are no process groups: a timeout ends the command alone.
func endWithChildren(*exec.Cmd) {}
