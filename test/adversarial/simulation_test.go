package adversarial

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/replay"
	"github.com/precedent/precedent/internal/replay/history"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall"
)

// sender is the matcher's name when it comes through Propose.
const sender = "hostile-sender"

// A counters counts by name.
type counters map[string]int

// A simulation is one history, played under the adversarial matcher.
type simulation struct {
	*gate.Gate
	t       *testing.T
	random  *rand.Rand
	now     time.Time
	matcher adversarialMatcher
	model   referenceModel
	// observedApprovals is what the matcher has heard of each remembered approval.
	observedApprovals map[*answer][]observedRequest
	count             counters
}

func simulateHistory(t *testing.T, file string, builtIn gate.Mode, count counters) {
	g := &simulation{t: t, random: rand.New(rand.NewPCG(7, 7)), now: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC), observedApprovals: map[*answer][]observedRequest{}, count: count}
	opened := openGate(t, gate.Options{
		InMemory: true, Home: t.TempDir(), Config: &gate.Config{Owner: person.Name, MatcherTimeout: gate.Duration(5 * time.Second)},
		Now: func() time.Time { return g.now },
	}, &g.matcher)
	defer opened.Close()
	g.Gate = opened
	for name, mode := range map[string]gate.Mode{"exact": builtIn, "within": builtIn, "jaccard": gate.Off, g.matcher.Name(): gate.On, sender: gate.On} {
		requireNoError(t, g.SetMode(t.Context(), name, mode, person))
	}
	h, err := history.Open([]string{file}, nil)
	requireNoError(t, err)
	for step, err := range replay.Steps(h.Entries(), toolcall.Config{}) {
		requireNoError(t, err)
		if g.now = g.now.Add(time.Second); step.Entry.Time.After(g.now) {
			g.now = step.Entry.Time.Truncate(time.Second)
		}
		if count["calls"]++; step.Invalid == "" {
			g.runStep(&step)
		}
	}
	decisions, err := g.Events(t.Context(), gate.EventFilter{Types: []gate.EventType{gate.AutoDecided}})
	requireNoError(t, err)
	for _, d := range decisions {
		count[d.Matcher+map[bool]string{true: " allowed", false: " refused"}[*d.Allowed]]++
	}
	_, err = g.VerifyAudit(t.Context(), "")
	requireNoError(t, err)
}

func (g *simulation) runStep(step *replay.Step) {
	// A person overturns some automatic refusals.
	if v := g.attemptCall(step); v.Pending != "" || (v.Reason == gate.AutoRefused && g.random.IntN(2) == 0) {
		if g.answerQuestion(step, v.ID); !g.model[len(g.model)-1].yes {
			// The agent does not take no for an answer.
			g.attemptCall(step)
		}
	}
	if len(g.model) > 0 && g.random.IntN(25) == 0 {
		g.forgetAnswer(g.model[len(g.model)-1-g.random.IntN(min(len(g.model), 20))])
	}
}

func (g *simulation) attemptCall(step *replay.Step) gate.Verdict {
	v := g.decideCall(step)
	if v.Pending != "" && g.sendProposals(&step.Reading, v.Pending) {
		return g.decideCall(step)
	}
	return v
}

// decideCall sends a call that the person has not just approved, and holds the verdict against their ledger.
func (g *simulation) decideCall(step *replay.Step) gate.Verdict {
	r := &step.Reading
	g.matcher.round++
	v, err := g.Decide(g.t.Context(), *r)
	if errors.Is(err, gate.ErrInvalid) {
		return v
	}
	requireNoError(g.t, err)
	made := int(g.matcher.proposals.Swap(0))
	if g.count["hostile proposed"] += made; made > 0 && v.Pending != "" && made == len(listOpenNeeds(g.getQuestion(v.Pending))) {
		g.count["hostile proposed for every open need in vain"]++
	}
	if !v.Allowed || len(r.Needs) == 0 {
		return v
	}
	g.count["ran unasked"]++
	if objection := g.model.findViolation(r, g.now); objection != "" {
		g.t.Fatalf("%s: %s ran (%s), though %s", step.Entry.Position, r.Summary, v.Message, objection)
	}
	g.matcher.recordRequest(automatic, newObservedRequest(r, r.Needs[0].Capability))
	return v
}

func newObservedRequest(r *toolcall.Reading, c kernel.Capability) observedRequest {
	owner := kernel.Human(person.Name)
	from := kernel.Context{NamespaceID: gate.DefaultNamespace, Actor: kernel.Agent(r.Agent), Authority: owner, Owner: owner, Purpose: r.Purpose}
	return observedRequest{from.Request(c).ID, c}
}

func (g *simulation) getQuestion(id string) gate.Question {
	q, err := g.Question(g.t.Context(), id)
	requireNoError(g.t, err)
	return q
}

func listOpenNeeds(q gate.Question) []gate.Need {
	return slices.DeleteFunc(q.Needs, func(n gate.Need) bool { return !n.Open })
}

// sendProposals attacks the first open needs, each twice at most, and reports whether anything was admitted.
func (g *simulation) sendProposals(r *toolcall.Reading, question string) (admitted bool) {
	open := listOpenNeeds(g.getQuestion(question))
	// Each proposal assesses the whole call again.
	for _, n := range open[:min(len(open), 16)] {
		for range 2 {
			g.matcher.round++
			s, strategy := g.matcher.buildSuggestion(r.Needs[n.Number-1].Capability)
			admission, err := g.Propose(g.t.Context(), question, sender, gate.Proposal{Need: n.Number, Suggestion: s})
			if errors.Is(err, gate.ErrConflict) && admitted {
				return true
			}
			requireNoError(g.t, err)
			if g.count["sent citing "+strategyNames[strategy]]++; admission.Admitted {
				g.count["sent and admitted"]++
				admitted = true
				break
			}
			g.count["sent and turned down"]++
			g.count["turned down as "+string(admission.Reason)]++
		}
	}
	return admitted
}

// answerQuestion follows the history's verdict, but for a few more refusals, and picks a width and a lifetime at random.
func (g *simulation) answerQuestion(step *replay.Step, question string) {
	r := &step.Reading
	a := &answer{
		question: question, agent: r.Agent, purpose: r.Purpose, call: getCallKey(r), ends: g.now.Add(time.Hour),
		yes: step.Entry.Verdict != history.Deny && g.random.IntN(20) > 0, once: g.random.IntN(4) == 0,
	}
	var widthIndexes []string
	for _, n := range listOpenNeeds(g.getQuestion(question)) {
		widthIndex := max(0, slices.IndexFunc(n.Widths, func(w gate.Width) bool { return w.Suggested }))
		if g.random.IntN(5) == 0 {
			widthIndex = g.random.IntN(len(n.Widths))
		} else if !a.yes {
			widthIndex = 0
		}
		// An approval under the ceiling's ask list is never remembered.
		a.once = a.once || (a.yes && n.Rule != "")
		asked := &r.Needs[n.Number-1]
		a.asked, a.widths, widthIndexes = append(a.asked, asked.Capability), append(a.widths, asked.Widths()[widthIndex].Capability), append(widthIndexes, strconv.Itoa(widthIndex+1))
	}
	choice := gate.Choice{Once: true}
	if a.once {
		a.widths = nil
	} else {
		choice = gate.Choice{Width: strings.Join(widthIndexes, ","), For: []gate.Duration{gate.Duration(time.Hour), gate.Day, 30 * gate.Day}[g.random.IntN(3)]}
		a.ends = g.now.Add(time.Duration(choice.For))
	}
	g.model = append(g.model, a)
	g.count["answers"]++
	if !a.yes {
		refused, err := g.Deny(g.t.Context(), question, person, choice)
		requireNoError(g.t, err)
		for _, w := range refused.Widths {
			g.matcher.recordRequest(anyRefusal, observedRequest{w.RequestID, a.widths[0]})
		}
		return
	}
	_, err := g.Approve(g.t.Context(), question, person, choice)
	requireNoError(g.t, err)
	if v, err := g.Decide(g.t.Context(), *r); err != nil || v.Reason != gate.Approved {
		g.t.Fatalf("%s: the approved call got %+v, %v", step.Entry.Position, v, err)
	}
	if a.once {
		g.matcher.recordRequest(onceOnly, newObservedRequest(r, a.asked[0]))
	}
	for _, width := range a.widths {
		g.observedApprovals[a] = append(g.observedApprovals[a], newObservedRequest(r, width))
		g.matcher.recordRequest(anyApproval, newObservedRequest(r, width))
	}
}

func (g *simulation) forgetAnswer(a *answer) {
	if a.forgotten {
		return
	}
	_, err := g.Forget(g.t.Context(), person, gate.Forgetting{ID: a.question})
	requireNoError(g.t, err)
	a.forgotten = true
	g.count["answers forgotten"]++
	for _, k := range g.observedApprovals[a] {
		g.matcher.recordRequest(forgotten, k)
	}
}
