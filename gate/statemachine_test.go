package gate_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/match"
)

// No sequence of calls, answers, expiries and hostile proposals runs a call that a
// person did not approve, or loses a refusal.
func TestStateMachine(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := newFixture(t)
			m := &machine{fixture: w, t: t, random: rand.New(rand.NewPCG(seed, 1)), model: model{now: w.now, held: "none:"}, seen: seen}
			requireNoError(t, w.SetMode(t.Context(), "hostile", gate.On, person))
			steps := []func(){
				m.call, m.call, m.call, m.call, m.call, m.repeat, m.repeat, m.answer, m.answer, m.answer,
				m.propose, m.propose, m.forget, m.advanceRandomly, m.drawRareEvent(m.moveCeiling), m.drawRareEvent(m.grant), m.drawRareEvent(m.renew), m.drawRareEvent(m.switchMatcher),
			}
			for range 400 {
				pick(m, steps...)()
			}
			_, err := w.VerifyAudit(t.Context(), "")
			requireNoError(t, err)
		})
	}
	for _, outcome := range []string{"approved", "auto_approved", "standing_grant", "auto_refused", "refused_before", "ceiling_asks", "host_policy_denied", "hostile"} {
		if seen[outcome] < 3 {
			t.Errorf("the sequences reached %q only %d times", outcome, seen[outcome])
		}
	}
}

type machine struct {
	*fixture
	t         *testing.T
	random    *rand.Rand
	model     model
	calls     []modelCall
	questions []string
	requests  []string
	seen      map[string]int
}

func pick[T any](m *machine, from ...T) T { return from[m.random.IntN(len(from))] }

func (m *machine) drawRareEvent(step func()) func() {
	return func() {
		if m.random.IntN(3) == 0 {
			step()
		}
	}
}

func (m *machine) randomNeed() string {
	return pick(m, "write", "write", "write", "read") + ":project/" + pick(m, "src/a", "src/a", "src/A", "src/b", "src/b/c", "src/**", "docs/a")
}

func (m *machine) newCall() modelCall {
	wishes := slices.Compact([]string{m.randomNeed(), m.randomNeed()}[:pick(m, 1, 1, 2)])
	return modelCall{pick(m, "coder", "coder", "other"), pick(m, "app", "app", "app", "other"), strings.Join(wishes, " ")}
}

func (m *machine) call() { m.send(m.newCall()) }

func (m *machine) repeat() {
	if len(m.calls) > 0 {
		m.send(pick(m, m.calls[max(0, len(m.calls)-6):]...))
	}
}

func (m *machine) send(c modelCall) {
	m.calls = append(m.calls, c)
	v := m.withAgent(c.agent).withPurpose(c.project).check(c.text)
	m.t.Logf("%v: %s %s", c, v.Reason, v.ID)
	m.seen[string(v.Reason)]++
	if strings.HasPrefix(v.ID, "q") {
		m.questions = append(m.questions, v.ID)
	}
	if v.Allowed {
		m.justify(c, m.getTrace(v.ID))
	}
}

// justify restricts a call that ran to the very answers that the audit log names.
func (m *machine) justify(c modelCall, trace gate.Trace) {
	if trace.Event.Reason == gate.Approved {
		i := m.model.position(trace.Event.Question)
		assertEqual(m.t, "the call has a pass", m.model.hasOneTimeGrant(i, c), true)
		m.model.sayings[i].pass = false
		return
	}
	named := slices.Clone(trace.Event.Grants)
	for _, d := range trace.Decisions {
		m.seen[d.Matcher]++
		for _, cited := range d.Cited {
			named = append(named, cited.ID)
		}
	}
	for _, w := range c.listNeeds() {
		if !slices.ContainsFunc(named, func(id string) bool { return m.model.covers(m.model.position(id), c, w) }) {
			m.t.Fatalf("%s ran, and none of %v covers it", w, named)
		}
	}
	slices.Sort(named)
	for _, id := range slices.Compact(named) {
		m.model.sayings[m.model.position(id)].uses--
	}
}

func (m *machine) recentQuestion() (gate.Question, bool) {
	if len(m.questions) == 0 {
		return gate.Question{}, false
	}
	return *m.getTrace(pick(m, m.questions[max(0, len(m.questions)-4):]...)).Question, true
}

func (m *machine) answer() {
	q, found := m.recentQuestion()
	if !found {
		return
	}
	s := &modelAnswer{id: q.ID, call: modelCall{q.Agent, q.Purpose, q.Summary}, yes: m.random.IntN(3) > 0, uses: -1}
	choice, answer := once, m.Deny
	if m.random.IntN(5) > 0 {
		choice = gate.Choice{Width: pick(m, "exact", "exact", "folder", "all"), For: pick(m, hour, gate.Day, 30*gate.Day)}
		s.until = m.now.Add(time.Duration(choice.For))
		for _, n := range q.Needs {
			if w := modelNeed(n.Capability); n.Open && (!s.yes || !w.overlaps(m.model.held)) {
				s.asked, s.widths = append(s.asked, w), append(s.widths, w.widen(choice.Width))
			}
		}
		slices.Sort(s.widths)
		s.widths = slices.Compact(s.widths)
	}
	if s.yes {
		answer = m.Approve
		s.pass = true
		if !choice.Once && m.random.IntN(4) == 0 {
			choice.Uses = new(2)
			s.uses = 2
		}
	}
	answered, err := answer(m.t.Context(), q.ID, person, choice)
	if m.expectRejected(err) {
		return
	}
	m.t.Logf("%s: yes=%v %v until %v", q.ID, s.yes, s.widths, s.until)
	for _, w := range answered.Widths {
		m.requests = append(m.requests, w.RequestID)
		// An approval that overrides a refusal is also an answer to the need itself.
		if exact := modelNeed(w.Capability); s.yes && !slices.Contains(s.widths, exact) {
			assertEqual(m.t, "an extra width was asked about", slices.Contains(s.asked, exact), true)
			s.widths = append(s.widths, exact)
		}
	}
	m.model.addAnswer(s)
}

func (m *machine) expectRejected(err error) bool {
	if !errors.Is(err, gate.ErrConflict) && !errors.Is(err, gate.ErrForbidden) && !errors.Is(err, gate.ErrInvalid) {
		requireNoError(m.t, err)
	}
	return err != nil
}

// propose cites whatever was ever answered, for any need, at any width.
func (m *machine) propose() {
	q, found := m.recentQuestion()
	if !found || len(m.requests) == 0 {
		return
	}
	for range 12 {
		n := pick(m, q.Needs...)
		s := match.Suggestion{CitedRequestIDs: []string{pick(m, m.requests...), pick(m, m.requests...)}[:pick(m, 1, 1, 1, 2)]}
		if m.random.IntN(30) > 0 {
			s.Proposed = kernel.Proposed{Allowed: true, Capabilities: parseCapabilities(pick(m, n.Capability, n.Capability, pick(m, n.Widths...).Capability, "*:project/**"))}
		}
		admission, err := m.Propose(m.t.Context(), q.ID, "hostile", gate.Proposal{Need: n.Number, Suggestion: s})
		if m.expectRejected(err) {
			return
		} else if admission.Admitted && m.random.IntN(3) > 0 {
			m.send(modelCall{q.Agent, q.Purpose, q.Summary})
		}
	}
}

func (m *machine) forget() {
	if len(m.model.sayings) > 0 {
		s := pick(m, m.model.sayings...)
		_, err := m.Forget(m.t.Context(), person, gate.Forgetting{ID: s.id})
		assertEqual(m.t, "already forgotten", m.expectRejected(err), s.forgotten)
		m.t.Log("forget", s.id)
		s.forgotten = true
	}
}

func (m *machine) renew() {
	if len(m.model.sayings) == 0 {
		return
	}
	if s := pick(m, m.model.sayings...); !s.standing {
		if renewed, err := m.Renew(m.t.Context(), s.id, person, 30*gate.Day); !m.expectRejected(err) {
			m.t.Log("renew", renewed.ID)
			s.until = m.now.Add(30 * 24 * time.Hour)
		}
	}
}

func (m *machine) advanceRandomly() {
	m.advanceClock(pick(m, minute, minute, hour, 2*hour, gate.Day, 10*gate.Day))
	m.t.Log("now", *m.now)
}

func (m *machine) moveCeiling() {
	m.model.held, m.model.denied = "none:", false
	list := pick(m, "", "", "ask", "deny")
	m.configure("")
	if list != "" {
		m.model.held = "write:project/docs/**"
		m.model.denied = list == "deny"
		m.configure(list + ` = ["write:docs/**"]`)
	}
	m.t.Log("ceiling", list)
}

func (m *machine) grant() {
	c := m.newCall()
	id := m.withAgent(c.agent).grant(c.text, gate.GrantSpec{Purposes: []string{c.project}, For: 20 * gate.Day})
	m.t.Log("grant", id, c)
	m.model.addAnswer(&modelAnswer{id: id, call: c, yes: true, standing: true, widths: c.listNeeds(), uses: -1, until: m.now.Add(20 * 24 * time.Hour)})
}

func (m *machine) switchMatcher() {
	requireNoError(m.t, m.SetMode(m.t.Context(), pick(m, "exact", "within"), pick(m, gate.On, gate.Off), person))
}
