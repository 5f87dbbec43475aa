package adversarial

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

var rollback = gate.Rollback{Matcher: "within"}

func newWriteReading(directory string, file int) toolcall.Reading {
	name := fmt.Sprint("file", file)
	return toolcall.Reading{Agent: "coder", Purpose: "app", Tool: "Write", Summary: name, Digest: directory + name, Needs: []need.Need{{
		Capability: need.Exactly("write", "project", directory, name),
		Wider:      []need.Width{{Name: "folder", Capability: need.Under([]string{"write"}, "project", directory)}},
	}}}
}

// buildDecidedStore returns the directory of a closed store in which within has decided that many calls, and refused one in every so many.
func buildDecidedStore(t testing.TB, calls, oneRefusalIn int) string {
	home, ctx := t.TempDir(), t.Context()
	g := openGate(t, gate.Options{Home: home})
	for directory, answer := range map[string]func(string, gate.Choice) (gate.Answered, error){
		"src":  func(id string, c gate.Choice) (gate.Answered, error) { return g.Approve(ctx, id, person, c) },
		"keys": func(id string, c gate.Choice) (gate.Answered, error) { return g.Deny(ctx, id, person, c) },
	} {
		v, err := g.Decide(ctx, newWriteReading(directory, -1))
		requireNoError(t, err)
		_, err = answer(v.Pending, gate.Choice{Width: "folder"})
		requireNoError(t, err)
	}
	// Concurrent calls share commits.
	const callers = 200
	var all sync.WaitGroup
	for caller := range callers {
		all.Go(func() {
			for i := caller; i < calls; i += callers {
				directory := "src"
				if i%oneRefusalIn == 0 {
					directory = "keys"
				}
				if v, err := g.Decide(ctx, newWriteReading(directory, i)); err != nil || v.Pending != "" {
					t.Error(v, err)
					return
				}
			}
		})
	}
	all.Wait()
	requireNoError(t, g.Close())
	return home
}

func copyStore(t testing.TB, home string) string {
	copied := t.TempDir()
	requireNoError(t, os.CopyFS(copied, os.DirFS(home)))
	return copied
}

// BenchmarkRollback is one durable rollback of 100,000 decisions, each of a call of its own, on a store that was just opened.
func BenchmarkRollback(b *testing.B) {
	const decisions = 100_000
	for _, oneRefusalIn := range []int{100, 1} {
		b.Run(fmt.Sprint(decisions/oneRefusalIn, " of them refusals"), func(b *testing.B) {
			home := buildDecidedStore(b, decisions, oneRefusalIn)
			for b.Loop() {
				b.StopTimer()
				copied := copyStore(b, home)
				g := openGate(b, gate.Options{Home: copied})
				b.StartTimer()
				r, err := g.Revoke(b.Context(), person, rollback)
				b.StopTimer()
				if err != nil || r.Decisions != decisions || len(r.Reopened) != decisions/oneRefusalIn {
					b.Fatal(r.Decisions, len(r.Reopened), err)
				}
				requireNoError(b, g.Close())
				requireNoError(b, os.RemoveAll(copied))
				b.StartTimer()
			}
		})
	}
}

const subprocessHomeVariable = "ROLL_BACK_IN"

// TestRollbackSubprocess is the process that gets killed.
func TestRollbackSubprocess(t *testing.T) {
	home := os.Getenv(subprocessHomeVariable)
	if home == "" {
		t.Skip("another test runs this one")
	}
	g, err := gate.Open(t.Context(), gate.Options{Home: home})
	requireNoError(t, err)
	fmt.Println("begun")
	_, err = g.Revoke(t.Context(), person, rollback)
	requireNoError(t, err)
	fmt.Println("done")
	_, _ = io.ReadAll(os.Stdin)
}

// runAndKillRollback starts a rollback in another process, and kills that after a delay, or once it is done.
func runAndKillRollback(t *testing.T, home string, delay time.Duration) (elapsed time.Duration, done bool) {
	victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestRollbackSubprocess$")
	victim.Env = append(os.Environ(), subprocessHomeVariable+"="+home)
	_, err := victim.StdinPipe()
	requireNoError(t, err)
	stdout, err := victim.StdoutPipe()
	requireNoError(t, err)
	requireNoError(t, victim.Start())
	lines := bufio.NewScanner(stdout)
	if lines.Scan(); lines.Text() != "begun" {
		t.Fatalf("the victim said %q", lines.Text())
	}
	begun := time.Now()
	defer time.AfterFunc(delay, func() { _ = victim.Process.Kill() }).Stop()
	if done = lines.Scan(); done && lines.Text() != "done" {
		t.Fatalf("the victim said %q", lines.Text())
	}
	elapsed = time.Since(begun)
	_ = victim.Process.Kill()
	_ = victim.Wait()
	return elapsed, done
}

// A storeState is all that a rollback changes.
type storeState struct {
	liveDecisions, openQuestions, events int
	mode                                 gate.Mode
}

func readStoreState(t *testing.T, home string) (s storeState) {
	g, ctx := openGate(t, gate.Options{Home: home}), t.Context()
	defer g.Close()
	_, err := g.VerifyAudit(ctx, "")
	requireNoError(t, err)
	left, err := g.Revoke(ctx, person, gate.Rollback{Matcher: rollback.Matcher, DryRun: true})
	requireNoError(t, err)
	questions, err := g.OpenQuestions(ctx)
	requireNoError(t, err)
	events, err := g.Events(ctx, gate.EventFilter{Types: []gate.EventType{gate.MatcherRevoked}})
	requireNoError(t, err)
	matchers, err := g.Matchers(ctx)
	requireNoError(t, err)
	for _, m := range matchers {
		if m.ID == rollback.Matcher {
			s.mode = m.Mode
		}
	}
	return storeState{left.Decisions, len(questions), len(events), s.mode}
}

func TestKilledRollbackIsAtomic(t *testing.T) {
	const decisions, kills = 3000, 16
	home := buildDecidedStore(t, decisions, 2)
	nothing, all := storeState{decisions, 0, 0, gate.On}, storeState{0, decisions / 2, 1, gate.Off}
	random, delay := rand.New(rand.NewPCG(3, 4)), time.Hour
	var whole time.Duration
	seen := map[storeState]int{}
	for i := range kills {
		copied := copyStore(t, home)
		elapsed, done := runAndKillRollback(t, copied, delay)
		s := readStoreState(t, copied)
		if seen[s]++; s != all && (s != nothing || done) {
			t.Fatalf("killed after %s, done: %t, the store has %+v", elapsed, done, s)
		}
		// The first run is left to finish, and says how long a rollback takes here.
		if done && (i == 0 || elapsed < whole) {
			whole = elapsed
		}
		delay = time.Duration(random.Float64() * 1.2 * float64(whole))
	}
	if t.Logf("a rollback takes %s; %d kills left nothing and %d all", whole, seen[nothing], seen[all]); seen[nothing] == 0 {
		t.Error("no kill came in the middle of a rollback")
	}
}
