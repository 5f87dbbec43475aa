package fault

import (
	"bytes"
	"cmp"
	"encoding/json/v2"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/test/bintest"
)

// builtBinary hands the binary to a test that runs again in a mount namespace.
const builtBinary = "PRECEDENT_TEST_BINARY"

func TestMain(m *testing.M) { bintest.Main(m) }

func realBinary() (string, error) {
	if path := os.Getenv(builtBinary); path != "" {
		return path, nil
	}
	return bintest.Precedent()
}

// A machine is a home directory, and a state directory that does not exist yet.
type machine struct{ binary, home, state string }

func newMachine(t *testing.T) machine {
	binary, err := realBinary()
	must(t, err)
	return machine{binary, t.TempDir(), filepath.Join(t.TempDir(), "state")}
}

type process struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

func (m machine) process(stdin string, args ...string) *process {
	p := &process{Cmd: exec.Command(m.binary, args...)}
	p.Dir, p.Env = m.home, []string{"HOME=" + m.home, "USER=ada", "PRECEDENT_HOME=" + m.state}
	p.Stdin, p.Stdout, p.Stderr = strings.NewReader(stdin), &p.stdout, &p.stderr
	return p
}

func (p *process) code() int { return p.ProcessState.ExitCode() }

func (p *process) String() string {
	return fmt.Sprintf("%q: %s, stdout %.300q, stderr %.600q", p.Args[1:], p.ProcessState, &p.stdout, &p.stderr)
}

func (m machine) run(stdin string, args ...string) *process {
	p := m.process(stdin, args...)
	_ = p.Run() // Callers judge the exit code.
	return p
}

func (m machine) expect(t *testing.T, code int, stdin string, args ...string) *process {
	t.Helper()
	p := m.run(stdin, args...)
	if p.code() != code {
		t.Fatalf("want exit %d from %s", code, p)
	}
	return p
}

// printed returns the whole lines of JSON that a process got out.
func printed[T any](t *testing.T, p *process) (rows []T) {
	t.Helper()
	for line := range bytes.Lines(p.stdout.Bytes()) {
		var row T
		if err := json.Unmarshal(line, &row); err == nil {
			rows = append(rows, row)
		} else if bytes.HasSuffix(line, []byte("\n")) {
			t.Errorf("%v in %s", err, p)
		}
	}
	return rows
}

// callOf returns the stdin of check for a tool that takes no arguments.
func callOf(tool string) string {
	return fmt.Sprintf(`{"agent":"worker","purpose":"chores","tool":%q,"input":{}}`, tool)
}

// remember has a person approve a tool.
func (m machine) remember(t *testing.T, tool string, flags ...string) {
	t.Helper()
	question := printed[gate.Verdict](t, m.expect(t, 3, callOf(tool), "check"))[0].Pending
	m.expect(t, 0, "", append([]string{"approve", question, "--width", "exact"}, flags...)...)
}

// verifiedLog checks the chain, and that it holds every verdict that was given.
func (m machine) verifiedLog(t *testing.T, given []gate.Verdict) []gate.Event {
	t.Helper()
	m.expect(t, 0, "", "audit", "verify")
	events := printed[gate.Event](t, m.expect(t, 0, "", "audit", "--json"))
	types, asked := map[string]gate.EventType{}, map[string]bool{}
	for _, e := range events {
		types[e.ID], asked[e.Question] = e.Type, true
	}
	for _, v := range given {
		if (v.Allowed && types[v.ID] != gate.CallAllowed) || (!v.Allowed && !asked[cmp.Or(v.Pending, v.ID)]) {
			t.Fatalf("the log lacks %+v", v)
		}
		// Two calls that ran cannot share a record.
		delete(types, v.ID)
	}
	return events
}

func (m machine) hasNoLitter(t *testing.T) {
	t.Helper()
	entries, err := os.ReadDir(m.state)
	must(t, err)
	for _, entry := range entries {
		switch entry.Name() {
		case "precedent.db", "precedent.db-wal", "precedent.db-shm", "failures.jsonl":
		default:
			t.Fatalf("%s was left in the state folder", entry.Name())
		}
	}
}
