// Package pgtest runs a private PostgreSQL server for tests.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Variable names the directory of PostgreSQL's programs. Without it, tests use SQLite alone.
const Variable = "PRECEDENT_TEST_POSTGRES"

// Available reports whether tests should use PostgreSQL too.
func Available() bool { return os.Getenv(Variable) != "" }

// A Server listens only on a socket in its own directory.
type Server struct {
	dir     string
	schemas atomic.Int64
}

// Start makes a server and starts it.
func Start() (*Server, error) {
	dir, err := os.MkdirTemp("", "pg")
	if err != nil {
		return nil, err
	}
	s := &Server{dir: dir}
	if os.Geteuid() == 0 {
		if err := exec.Command("chown", "postgres", dir).Run(); err != nil {
			return nil, err
		}
	}
	if err := s.run("initdb", "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C"); err != nil {
		return nil, err
	}
	return s, s.Resume()
}

// New starts a server that ends with the test, or skips the test.
func New(t testing.TB) *Server {
	if !Available() {
		t.Skipf("set %s to run on PostgreSQL", Variable)
	}
	s, err := Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

func (s *Server) run(program string, args ...string) error {
	command := append([]string{filepath.Join(os.Getenv(Variable), program), "-D", filepath.Join(s.dir, "data")}, args...)
	if os.Geteuid() == 0 {
		// PostgreSQL refuses to run as root.
		command = append([]string{"runuser", "-u", "postgres", "--"}, command...)
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = s.dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", program, err, output)
	}
	return nil
}

// Resume starts the server again after [Server.Crash].
func (s *Server) Resume() error {
	return s.run("pg_ctl", "start", "--wait", "--log", filepath.Join(s.dir, "log"), "-o", "-c listen_addresses= -k "+s.dir)
}

// Crash stops the server without a clean shutdown.
func (s *Server) Crash() error { return s.run("pg_ctl", "stop", "--wait", "--mode=immediate") }

// Close stops the server and removes its data.
func (s *Server) Close() error { return errors.Join(s.Crash(), os.RemoveAll(s.dir)) }

// Address returns the address of a schema.
func (s *Server) Address(schema string) string {
	return "postgres://postgres@/postgres?" + url.Values{"host": {s.dir}, "search_path": {schema}}.Encode()
}

// URL returns the address of a new, empty schema.
func (s *Server) URL(t testing.TB) string {
	schema := fmt.Sprint("test", s.schemas.Add(1))
	address := s.Address(schema)
	Exec(t, address, "CREATE SCHEMA "+schema)
	return address
}

// Exec runs a script at an address.
func Exec(t testing.TB, address, script string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), address)
	if err == nil {
		_, err = conn.Exec(t.Context(), script)
		err = errors.Join(err, conn.Close(context.WithoutCancel(t.Context())))
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Current is the server that the tests under [OnBothEngines] are running on, or nil for SQLite.
var Current *Server

// OnBothEngines runs a package's tests on SQLite and, if it is available, again on PostgreSQL.
func OnBothEngines(m *testing.M) (code int) {
	code = m.Run()
	if code != 0 || !Available() {
		return code
	}
	fmt.Println("again, on PostgreSQL")
	var err error
	if Current, err = Start(); err == nil {
		code = m.Run()
		err = Current.Close()
	}
	if err != nil {
		fmt.Println(err)
		return 1
	}
	return code
}

// DataDirectory returns the directory of the server's files.
func (s *Server) DataDirectory() string { return filepath.Join(s.dir, "data") }
