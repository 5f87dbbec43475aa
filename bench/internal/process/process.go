// Package process builds the programs under test and runs them as servers. It needs Linux.
package process

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// FindFreeAddress returns a loopback address that nothing listens on.
func FindFreeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// A Server is a running program.
type Server struct {
	// Log is the file that contains its output.
	Log string
	cmd *exec.Cmd
}

// Serve starts a command with dir as its home, and waits until the health address answers.
func Serve(ctx context.Context, dir, health string, env []string, command ...string) (*Server, error) {
	log, err := os.CreateTemp(dir, "log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	s := &Server{log.Name(), exec.CommandContext(ctx, command[0], command[1:]...)}
	s.cmd.Env = append([]string{"HOME=" + dir}, env...)
	s.cmd.Stdout = log
	s.cmd.Stderr = log
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	probe := http.Client{Timeout: time.Second}
	for range 500 {
		if response, err := probe.Get(health); err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK {
			return s, nil
		}
		time.Sleep(20 * time.Millisecond)
	}
	s.Stop()
	output, err := os.ReadFile(s.Log)
	return nil, errors.Join(fmt.Errorf("%s did not start: %s", command[0], output), err)
}

// Stop kills the server.
func (s *Server) Stop() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
}

// CPUTime returns the user and system time that the server has used.
func (s *Server) CPUTime() (time.Duration, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.cmd.Process.Pid))
	if err != nil {
		return 0, err
	}
	const userField, systemField, tick = 11, 12, 10 * time.Millisecond
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	user, userErr := strconv.Atoi(fields[userField])
	system, systemErr := strconv.Atoi(fields[systemField])
	return time.Duration(user+system) * tick, errors.Join(userErr, systemErr)
}
