//go:build e2e

// Package e2e drives the real agents and a real MCP client and server against the built binary. Start it with
// e2e/run, which provides the programs and the isolation.
package e2e

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Where e2e/isolate puts things.
const (
	modules      = "/mnt/node_modules"
	clientScript = "/mnt/client.mjs"
)

// timeout bounds each wait. Only a failing test waits it out.
const timeout = 60 * time.Second

func TestMain(m *testing.M) {
	if err := checkIsolation(); err != nil {
		fmt.Fprintf(os.Stderr, "these tests run only through e2e/run: %v\n", err)
		os.Exit(1)
	}
	m.Run()
}

func checkIsolation() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, network := range interfaces {
		if network.Flags&net.FlagUp != 0 && network.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("the network interface %s is up", network.Name)
		}
	}
	if os.Getenv("HOME") != "" {
		return errors.New("the environment is not empty")
	}
	_, err = os.Stat(modules)
	return err
}

// findInstalled finds a file of an npm package whose name depends on the processor.
func findInstalled(t *testing.T, pattern string) string {
	t.Helper()
	found, err := filepath.Glob(filepath.Join(modules, pattern))
	if err != nil || len(found) != 1 {
		t.Fatalf("want one %s, found %q (%v)", pattern, found, err)
	}
	return found[0]
}

// waitUntil reports whether the condition came true in time.
func waitUntil(condition func() bool) bool {
	for deadline := time.Now().Add(timeout); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if condition() {
			return true
		}
	}
	return false
}
