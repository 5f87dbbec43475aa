package mcpgateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"syscall"
	"time"

	"github.com/precedent/precedent/internal/environ"
)

// A childProcess is a server that the gateway started.
type childProcess struct {
	*lineLink
	stdin, stdout io.Closer
	terminate     context.CancelFunc
	exited        chan struct{}
}

func startChildProcess(command []string, stderr io.Writer) (upstream, error) {
	ctx, terminate := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = environ.WithoutSecrets(cmd.Environ())
	// With a pipe of our own, the output ends when the child does, even if a process that it left holds on to it.
	stdout, copied := io.Pipe()
	cmd.Stdout = copied
	cmd.Stderr = stderr
	cmd.WaitDelay = shutdownStepTimeout
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		terminate()
		return nil, fmt.Errorf("cannot start the server: %w", err)
	}
	c := &childProcess{newLineLink(stdout, stdin), stdin, stdout, terminate, make(chan struct{})}
	go func() {
		defer close(c.exited)
		err := cmd.Wait()
		if errors.Is(err, exec.ErrWaitDelay) {
			err = nil
		}
		copied.CloseWithError(err)
	}()
	return c, nil
}

// Close ends the child's input, then asks it to stop, then kills it.
func (c *childProcess) Close() error {
	defer c.terminate()
	_ = c.stdin.Close() // It is closed already if the child has exited.
	select {
	case <-c.exited:
	case <-time.After(shutdownStepTimeout):
		c.terminate()
		_ = c.stdout.Close() // Waiting must not depend on anyone reading.
		<-c.exited
	}
	return nil
}
