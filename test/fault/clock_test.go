package fault

import (
	"errors"
	"testing"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

var ada = gate.Person{Name: "ada", Channel: "cli"}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// A gateFixture is a gate with a clock that the test moves.
type gateFixture struct {
	*gate.Gate
	t   *testing.T
	now *time.Time
}

func openGateFixture(t *testing.T, o gate.Options) gateFixture {
	now := time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)
	o.Now, o.UserHome, o.Config = func() time.Time { return now }, "/home/ada", &gate.Config{Owner: "ada"}
	g, err := gate.Open(t.Context(), o)
	must(t, err)
	t.Cleanup(func() { _ = g.Close() })
	return gateFixture{g, t, &now}
}

func (d gateFixture) pass(time time.Duration) { *d.now = d.now.Add(time) }

func (d gateFixture) check(tool, input string, want gate.Reason) gate.Verdict {
	d.t.Helper()
	v, err := d.Check(d.t.Context(), toolcall.Call{Agent: "worker", Cwd: "/srv/example/shop", Tool: tool, Input: []byte(input)})
	if must(d.t, err); v.Reason != want {
		d.t.Fatalf("%s %s: want %s, got %+v", tool, input, want, v)
	}
	return v
}

func (d gateFixture) approve(tool, input string, choice gate.Choice) string {
	d.t.Helper()
	a, err := d.Approve(d.t.Context(), d.check(tool, input, gate.NoPrecedent).Pending, ada, choice)
	must(d.t, err)
	return a.ID
}

func (d gateFixture) deny(tool, input string) {
	d.t.Helper()
	_, err := d.Deny(d.t.Context(), d.check(tool, input, gate.NoPrecedent).Pending, ada, gate.Choice{})
	must(d.t, err)
}

func (d gateFixture) grantNotes(spec gate.GrantSpec) string {
	d.t.Helper()
	c, err := need.Parse("read:project/notes/**")
	must(d.t, err)
	spec.Agent, spec.Capabilities = "worker", []kernel.Capability{c}
	g, err := d.Grant(d.t.Context(), ada, spec)
	must(d.t, err)
	return g.ID
}

func (d gateFixture) token(lifetime gate.Duration) (id, secret string) {
	token, secret, err := d.CreateToken(d.t.Context(), ada, gate.TokenSpec{Role: gate.RoleAgent, Name: "worker", Owner: "ada", For: lifetime})
	must(d.t, err)
	return token.ID, secret
}

func (d gateFixture) accepts(secret string) bool {
	holder, err := d.As(d.t.Context(), secret)
	if err == nil {
		_, err = holder.Whoami(d.t.Context())
	}
	if !errors.Is(err, gate.ErrUnauthenticated) {
		must(d.t, err)
	}
	return err == nil
}

const readNotes = `{"file_path":"notes/a.txt"}`

func TestAClockSetBackRevivesNothing(t *testing.T) {
	const hour, later = gate.Duration(time.Hour), 48 * time.Hour
	// Each case sets something up, and returns the check that it has ended.
	for name, begin := range map[string]func(gateFixture) func(){
		"answer": func(d gateFixture) func() {
			d.approve("sweep", "{}", gate.Choice{Width: "exact", For: hour})
			return func() { d.check("sweep", "{}", gate.NoPrecedent) }
		},
		"one-off yes": func(d gateFixture) func() {
			d.approve("sweep", "{}", gate.Choice{Once: true})
			return func() { d.check("sweep", "{}", gate.NoPrecedent) }
		},
		"grant": func(d gateFixture) func() {
			d.grantNotes(gate.GrantSpec{For: hour})
			d.check("Read", readNotes, gate.StandingGrant)
			return func() { d.check("Read", readNotes, gate.NoPrecedent) }
		},
		"question": func(d gateFixture) func() {
			id := d.check("sweep", "{}", gate.NoPrecedent).Pending
			return func() {
				if _, err := d.Approve(d.t.Context(), id, ada, gate.Choice{}); !errors.Is(err, gate.ErrConflict) {
					d.t.Errorf("approving an expired question: %v", err)
				}
			}
		},
		"token": func(d gateFixture) func() {
			_, secret := d.token(hour)
			return func() {
				if d.accepts(secret) {
					d.t.Error("an expired token is accepted")
				}
			}
		},
		"sign-in code": func(d gateFixture) func() {
			code, err := d.NewSignInCode(d.t.Context(), ada, "")
			must(d.t, err)
			return func() {
				if _, _, err := d.SignIn(d.t.Context(), code); !errors.Is(err, gate.ErrUnauthenticated) {
					d.t.Errorf("signing in with an expired code: %v", err)
				}
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := openGateFixture(t, gate.Options{InMemory: true})
			hasEnded := begin(d)
			d.pass(later)
			d.check("Bash", `{"command":"true"}`, gate.NoNeeds)
			d.pass(time.Minute - later)
			hasEnded()
			// The newest event now bears the earlier time.
			d.check("Bash", `{"command":"true"}`, gate.NoNeeds)
			hasEnded()
			_, err := d.VerifyAudit(t.Context(), "")
			must(t, err)
		})
	}
}

func TestAClockSetBackUndoesNoDecision(t *testing.T) {
	for _, back := range []time.Duration{time.Second, time.Hour, 1000 * 24 * time.Hour} {
		d, ctx := openGateFixture(t, gate.Options{InMemory: true}), t.Context()
		answer, grant := d.approve("sweep", "{}", gate.Choice{Width: "exact"}), d.grantNotes(gate.GrantSpec{})
		token, secret := d.token(0)
		d.pass(2 * time.Hour)
		d.deny("mop", "{}")
		for _, id := range []string{answer, grant} {
			_, err := d.Forget(ctx, ada, gate.Forgetting{ID: id})
			must(t, err)
		}
		_, err := d.RevokeToken(ctx, token, ada)
		must(t, err)
		before, err := d.VerifyAudit(ctx, "")
		must(t, err)

		d.pass(-back)
		if d.accepts(secret) {
			t.Errorf("%s back, a revoked token is accepted", back)
		}
		d.check("sweep", "{}", gate.NoPrecedent)
		d.check("Read", readNotes, gate.NoPrecedent)
		d.check("mop", "{}", gate.AutoRefused)
		d.approve("dust", "{}", gate.Choice{Width: "exact"})
		d.check("dust", "{}", gate.Approved)
		d.check("dust", "{}", gate.AutoApproved)
		_, err = d.VerifyAudit(ctx, before.Head)
		must(t, err)
	}
}
