package cli

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/environ"
	"github.com/precedent/precedent/test/pgtest"
	"github.com/rogpeppe/go-internal/testscript"
)

// TestScripts runs each script from the project of a new machine. Nothing is on PATH but $BINARY,
// so no real agent is in reach. Beside testscript's own commands there are
//
//	runs|asks|refused TOOL TEXT   $AGENT sends a call, with this result; $ID is then the reply's id
//	exits CODE ARG...             precedent ends with this exit code
//	keep NAME                     $NAME is the last stdout, which must be one line
//	serve, unserve                start or stop a server with its state in ../served; $SERVER is its address, on $PORT
//	database                      $DATABASE is a new PostgreSQL database; it needs the condition [postgres]
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/stories",
		Setup: func(env *testscript.Env) error {
			m, err := newFixtureAt(env.WorkDir)
			env.Cd = m.project()
			env.Values[fixture{}] = m
			env.Vars = append(append(env.Vars, m.environment()...), "AGENT=coder", "BINARY="+m.binary, "PATH="+filepath.Dir(m.binary))
			env.Values[testKey{}] = t
			return err
		},
		Condition: func(name string) (bool, error) {
			if name != "postgres" {
				return false, errors.New("unknown condition " + name)
			}
			return pgtest.Available(), nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"runs": sendCall(0), "refused": sendCall(2), "asks": sendCall(3), "exits": expectExit,
			"keep": keepStdout, "serve": startServer, "unserve": stopServer, "database": newDatabase,
		},
	})
}

type testKey struct{}

func keepStdout(ts *testscript.TestScript, _ bool, args []string) {
	line, rest, _ := strings.Cut(ts.ReadFile("stdout"), "\n")
	if line == "" || rest != "" {
		ts.Fatalf("stdout is not one line")
	}
	ts.Setenv(args[0], line)
}

func newDatabase(ts *testscript.TestScript, _ bool, _ []string) {
	t := ts.Value(testKey{}).(*testing.T)
	ts.Setenv("DATABASE", pgtest.New(t).URL(t))
}

func sendCall(want int) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) {
		m := ts.Value(fixture{}).(fixture)
		cmd := m.newCommand("check")
		for _, name := range []string{environ.URL, environ.Token, environ.Token + environ.InFile, environ.Database, "PRECEDENT_HOME"} {
			cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
		}
		got := runProcess(cmd, m.buildCall(ts.Getenv("AGENT"), args[0], args[1]))
		var verdict gate.Verdict
		ts.Check(json.Unmarshal([]byte(got.stdout), &verdict))
		if got.code != want || verdict.Allowed != (want == 0) || (verdict.Pending != "") != (want == 3) {
			ts.Fatalf("want exit %d, got %+v", want, got)
		}
		ts.Setenv("ID", verdict.ID)
		fmt.Fprint(ts.Stdout(), got.stdout)
	}
}

func expectExit(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec("precedent", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}
