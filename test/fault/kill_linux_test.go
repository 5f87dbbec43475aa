package fault

import (
	"bufio"
	"encoding/json/v2"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/precedent/precedent/gate"
)

// A killer ends processes at random moments. Its window follows how long they take on this machine.
type killer struct {
	machine
	random *rand.Rand
	window float64
	// midWork counts the kills that found the store, or its draft, open.
	kills, midWork int
}

func newKiller(m machine, seed uint64) *killer {
	return &killer{machine: m, random: rand.New(rand.NewPCG(seed, 8)), window: float64(10 * time.Millisecond)}
}

func (k *killer) holdsStore(p *process) bool {
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.Process.Pid))
	return slices.ContainsFunc(descriptors, func(descriptor string) bool {
		file, _ := os.Readlink(descriptor)
		return strings.Contains(file, "precedent.db")
	})
}

func (k *killer) attempt(t *testing.T, stdin string, args ...string) (p *process, killed bool) {
	p = k.process(stdin, args...)
	must(t, p.Start())
	// The start of a run is only the loader's. time.Sleep would round to a millisecond.
	delay := syscall.NsecToTimespec(int64((0.25 + 0.75*k.random.Float64()) * k.window))
	_ = syscall.Nanosleep(&delay, nil)
	_ = p.Process.Signal(syscall.SIGSTOP)
	midWork := k.holdsStore(p)
	_ = p.Process.Kill()
	_ = p.Wait()
	if p.ProcessState.Exited() {
		k.window *= 0.92
		return p, false
	}
	k.window *= 1.02
	if k.kills++; midWork {
		k.midWork++
	}
	return p, true
}

// check sends a call again and again, until it has a verdict.
func (k *killer) check(t *testing.T, tool string) gate.Verdict {
	for {
		p, killed := k.attempt(t, callOf(tool), "check")
		if verdicts := printed[gate.Verdict](t, p); len(verdicts) == 1 && p.code() != 1 {
			return verdicts[0]
		} else if !killed {
			t.Fatal(p)
		}
	}
}

// decide repeats a command until it says that it is done, or that an earlier attempt was.
func (k *killer) decide(t *testing.T, args ...string) {
	for tries := 0; ; tries++ {
		p, killed := k.attempt(t, "", args...)
		if p.stdout.Len() > 0 || (tries > 0 && strings.Contains(p.stderr.String(), "already")) {
			return
		} else if !killed {
			t.Fatal(p)
		}
	}
}

// live takes one tool from its question to its forgetting, and returns the verdicts on the way.
func (k *killer) live(t *testing.T, tool string, approved bool) []gate.Verdict {
	given := []gate.Verdict{k.check(t, tool)}
	question := given[0].Pending
	if approved {
		k.decide(t, "approve", question, "--width", "exact", "--uses", fmt.Sprint(uses))
		for given = append(given, k.check(t, tool)); given[len(given)-1].Allowed && len(given) < 2*uses; {
			given = append(given, k.check(t, tool))
		}
	} else {
		k.decide(t, "deny", question)
		if given = append(given, k.check(t, tool)); given[1].Reason != gate.AutoRefused {
			t.Fatalf("after a no: %+v", given[1])
		}
	}
	k.decide(t, "forget", question)
	last := k.check(t, tool)
	if last.Pending == "" {
		t.Fatalf("after forgetting: %+v", last)
	}
	return append(given, last)
}

const uses = 3

func TestKilledCommandsLoseNothing(t *testing.T) {
	m := newMachine(t)
	killers := []*killer{newKiller(m, 1), newKiller(m, 2)}
	given, tools := make([][]gate.Verdict, len(killers)), make([]int, len(killers))
	var all sync.WaitGroup
	for i, k := range killers {
		all.Go(func() {
			for ; k.kills < 500; tools[i]++ {
				given[i] = append(given[i], k.live(t, fmt.Sprintf("yes_%d_%d", i, tools[i]), true)...)
				given[i] = append(given[i], k.live(t, fmt.Sprintf("no_%d_%d", i, tools[i]), false)...)
			}
		})
	}
	if all.Wait(); t.Failed() {
		return
	}
	verdicts, ran, counts := slices.Concat(given...), map[string]int{}, map[gate.EventType]int{}
	for _, e := range m.verifiedLog(t, verdicts) {
		if counts[e.Type]++; e.Type == gate.CallAllowed {
			ran[e.Tool]++
		}
	}
	answers := printed[gate.Answer](t, m.expect(t, 0, "", "list", "--all", "--json"))
	if want := 2 * (tools[0] + tools[1]); len(answers) != want || counts[gate.EscalationResolved] != want || counts[gate.AnswerForgotten] != want {
		t.Errorf("%d questions were answered and forgotten, but there are %d answers and the log has %v", want, len(answers), counts)
	}
	for _, a := range answers {
		// The call that asked runs too, and is not one of the uses.
		if yes := strings.HasPrefix(a.Tool, "yes"); a.State != gate.Forgotten || (yes && (a.Uses != uses || ran[a.Tool] != uses+1)) || (!yes && ran[a.Tool] != 0) {
			t.Errorf("%d calls ran under %+v", ran[a.Tool], a)
		}
	}
	m.hasNoLitter(t)
	heard := len(slices.DeleteFunc(verdicts, func(v gate.Verdict) bool { return v.Pending != "" }))
	kills, midWork := killers[0].kills+killers[1].kills, killers[0].midWork+killers[1].midWork
	t.Logf("%d kills, %d with the store open, %d between a verdict's commit and its printing", kills, midWork, counts[gate.CallAllowed]+counts[gate.CallDenied]-heard)
	if midWork < kills/20 {
		t.Error("too few kills came in the middle of the work")
	}
}

func TestAKilledFirstUseLeavesAWholeStoreOrNone(t *testing.T) {
	k := newKiller(newMachine(t), 3)
	for k.kills < 100 || k.midWork < 30 {
		must(t, os.RemoveAll(k.state))
		// Each attempt meets what the one before left.
		for range 3 {
			if p, killed := k.attempt(t, callOf("sweep"), "check"); !killed && p.code() != 3 {
				t.Fatal(p)
			}
		}
		k.expect(t, 0, "", "audit", "verify")
		k.hasNoLitter(t)
	}
	t.Logf("%d kills, %d with the store or its draft open", k.kills, k.midWork)
}

func checkOverHTTP(url, token, tool string) (v gate.Verdict, err error) {
	request, err := http.NewRequest(http.MethodPost, url+"/v1/check", strings.NewReader(callOf(tool)))
	if err != nil {
		return v, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return v, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return v, fmt.Errorf("status %s", response.Status)
	}
	return v, json.UnmarshalRead(response.Body, &v)
}

// serveUntilKilled kills a server that eight callers keep busy, once it has given that many verdicts.
func (m machine) serveUntilKilled(t *testing.T, token string, after int) (given []gate.Verdict) {
	server := m.process("", "serve", "--listen", "127.0.0.1:0")
	server.Stdout = nil
	stdout, err := server.StdoutPipe()
	must(t, err)
	must(t, server.Start())
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	url := strings.TrimSpace(strings.TrimPrefix(line, "listening on "))
	var mu sync.Mutex
	var callers sync.WaitGroup
	for _, tool := range slices.Repeat([]string{"plenty", "scarce"}, 4) {
		callers.Go(func() {
			for v, err := checkOverHTTP(url, token, tool); err == nil; v, err = checkOverHTTP(url, token, tool) {
				mu.Lock()
				if given = append(given, v); len(given) == after {
					_ = server.Process.Kill()
				}
				mu.Unlock()
			}
		})
	}
	callers.Wait()
	_ = server.Process.Kill()
	if _ = server.Wait(); len(given) < after {
		t.Fatalf("the server failed before it was killed: %s", server)
	}
	return given
}

func TestAKilledServerLosesNothing(t *testing.T) {
	const kills, scarceUses = 20, 100
	m, random := newMachine(t), rand.New(rand.NewPCG(4, 8))
	m.remember(t, "plenty")
	m.remember(t, "scarce", "--uses", fmt.Sprint(scarceUses))
	token := strings.TrimSpace(m.expect(t, 0, "", "token", "create", "--agent", "worker", "--owner", "ada").stdout.String())
	var given []gate.Verdict
	for range kills {
		given = append(given, m.serveUntilKilled(t, token, 20+random.IntN(40))...)
	}
	ran := map[string]int{}
	for _, e := range m.verifiedLog(t, given) {
		if e.Type == gate.CallAllowed {
			ran[e.Tool]++
		}
	}
	if ran["scarce"] != scarceUses+1 {
		t.Errorf("%d calls ran on an approval and its %d uses", ran["scarce"], scarceUses)
	}
	m.hasNoLitter(t)
	t.Logf("%d kills among %d verdicts", kills, len(given))
}
