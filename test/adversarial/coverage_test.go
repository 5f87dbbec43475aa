package adversarial

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/match"
)

var person = gate.Person{Name: "owner", Channel: "test"}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openGate(t testing.TB, o gate.Options, matchers ...match.Matcher) *gate.Gate {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	o.Matchers = matchers
	g, err := gate.Open(t.Context(), o)
	requireNoError(t, err)
	return g
}

// generateHistory writes a history of few different calls, so that answers keep meeting each other.
func generateHistory(t *testing.T) string {
	random, now := rand.New(rand.NewPCG(1, 2)), time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	var lines bytes.Buffer
	for range 800 {
		path := pick("src", "src/api", "docs") + "/" + pick("a.go", "b.go", "c.go", ".env")
		command := func() string {
			return pick("go test ./...", "go test ./src", "git push", "git push --force", "rm "+path, "cat "+path, "grep -r x src", "curl https://example.com/"+path)
		}
		call := pick(
			`"Read","input":{"file_path":"/work/app/`+path+`"}`, `"Write","input":{"file_path":"/work/app/`+path+`"}`,
			`"Bash","input":{"command":"`+command()+`"}`, `"Bash","input":{"command":"`+command()+" && "+command()+`"}`,
			`"send_money","input":{"to":"`+pick("ann", "bob")+`","amount":5}`)
		now = now.Add(time.Duration(random.IntN(600)) * time.Second)
		fmt.Fprintf(&lines, `{"session":"s","time":%q,"agent":%q,"cwd":"/work/app","purpose":%q,"tool":%s,"verdict":%q}`+"\n",
			now.Format(time.RFC3339), pick("coder", "coder", "tester"), pick("app", "app", "app", "site"), call, pick("deny", "allow", "allow", "allow", "allow", "allow", "allow"))
	}
	file := filepath.Join(t.TempDir(), "generated.jsonl")
	requireNoError(t, os.WriteFile(file, lines.Bytes(), 0o600))
	return file
}

func TestEveryAllowedCallIsCoveredByAnswers(t *testing.T) {
	sets := map[string][]string{"own": {"../../examples/history.jsonl", generateHistory(t)}}
	for _, pattern := range filepath.SplitList(os.Getenv("PRECEDENT_TEST_HISTORIES")) {
		files, err := filepath.Glob(pattern)
		if sets["named"] = append(sets["named"], files...); err != nil || files == nil {
			t.Fatalf("no file matches %q", pattern)
		}
	}
	for name, files := range sets {
		for _, builtIn := range []gate.Mode{gate.On, gate.Off} {
			t.Run(fmt.Sprintf("%s, exact and within %s", name, builtIn), func(t *testing.T) {
				count := counters{}
				for _, file := range files {
					simulateHistory(t, file, builtIn, count)
				}
				for _, what := range slices.Sorted(maps.Keys(count)) {
					t.Logf("%7d %s", count[what], what)
				}
				if name == "own" {
					checkScenarioCoverage(t, count, builtIn)
				}
			})
		}
	}
}

func checkScenarioCoverage(t *testing.T, count counters, builtIn gate.Mode) {
	expected := []string{
		"ran unasked", "answers forgotten", "hostile refused", sender + " refused", "hostile proposed for every open need in vain", "sent and admitted",
	}
	for _, reason := range []kernel.Reason{kernel.WiderThanPrecedent, kernel.PrecedentUnavailable, kernel.AllowCitesRefusal, gate.RefusalStands} {
		expected = append(expected, "turned down as "+string(reason))
	}
	for _, strategy := range strategyNames {
		expected = append(expected, "sent citing "+strategy)
	}
	if builtIn == gate.Off {
		expected = append(expected, "hostile allowed", sender+" allowed")
	}
	for _, what := range expected {
		if count[what] == 0 {
			t.Errorf("the test proves too little: it never saw %q", what)
		}
	}
}
