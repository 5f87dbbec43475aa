package gate_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/test/pgtest"
	"github.com/ncruces/go-sqlite3/driver"
)

// tamper changes the store behind the gate's back.
func (w *fixture) tamper(statement string) {
	w.t.Helper()
	if w.database != "" {
		pgtest.Exec(w.t, w.database, statement)
		return
	}
	db, err := driver.Open(filepath.Join(w.home, "precedent.db"))
	requireNoError(w.t, err)
	defer db.Close()
	_, err = db.Exec(statement)
	requireNoError(w.t, err)
}

func TestEscalationsAreNeitherAllowsNorDenials(t *testing.T) {
	w := newFixture(t)
	w.approveCall(writeA, suggested)
	w.expectAllowed(writeB)
	w.denyCall(writeDocs, suggested)
	w.expectRefused(writeDocs)
	var types []string
	for _, e := range w.listEvents() {
		types = append(types, string(e.Type))
	}
	assertEqual(t, "log", strings.Join(types, " "), "escalation.requested escalation.resolved call.allowed call.allowed escalation.auto_decided "+
		"escalation.requested escalation.resolved call.denied escalation.auto_decided")
}

func TestADecisionAndItsRecordCommitTogether(t *testing.T) {
	w := newFixture(t)
	w.approveCall(writeA, gate.Choice{Uses: new(1)})
	before := len(w.listEvents())
	w.tamper("ALTER TABLE citations RENAME TO elsewhere")
	if v, err := w.Decide(t.Context(), w.buildReading(writeB)); err == nil || v.Allowed {
		t.Fatalf("a call that could not be recorded: %+v, %v", v, err)
	}
	w.tamper("ALTER TABLE elsewhere RENAME TO citations")
	assertEqual(t, "events", len(w.listEvents()), before)
	w.expectAllowed(writeB)
	_, err := w.VerifyAudit(t.Context(), "")
	requireNoError(t, err)
}

func TestVerifyCatchesTampering(t *testing.T) {
	for name, statement := range map[string]string{
		"edited":    "UPDATE events SET agent = 'other' WHERE id = 3",
		"removed":   "DELETE FROM events WHERE id = 2",
		"first":     "DELETE FROM events WHERE id = 1",
		"reordered": "UPDATE events SET id = -id WHERE id IN (3, 4); UPDATE events SET id = 7 + id WHERE id < 0",
		"cut":       "DELETE FROM events WHERE id > 4",
	} {
		t.Run(name, func(t *testing.T) {
			w := newFixture(t)
			w.approveCall(writeA, suggested)
			w.expectAllowed(writeB)
			chain, err := w.VerifyAudit(t.Context(), "")
			requireNoError(t, err)
			assertEqual(t, "events", chain.Events, 5)
			w.tamper(statement)
			_, err = w.VerifyAudit(t.Context(), "")
			requireErrorIs(t, err, gate.ErrBrokenChain)
		})
	}
}

func TestAnEarlierHeadCatchesACutOrRewrittenTail(t *testing.T) {
	w := newFixture(t)
	w.approveCall(writeA, suggested)
	chain, err := w.VerifyAudit(t.Context(), "")
	requireNoError(t, err)
	w.checkTool("TodoWrite", "{}")
	_, err = w.VerifyAudit(t.Context(), chain.Head)
	requireNoError(t, err)
	w.tamper("DELETE FROM events WHERE id > 2")
	for range 2 {
		_, err = w.VerifyAudit(t.Context(), chain.Head)
		requireErrorIs(t, err, gate.ErrBrokenChain)
		w.checkTool("TodoWrite", "{}")
	}
}

func TestSecretsAreNotStoredAndStillTellCallsApart(t *testing.T) {
	w := newFixture(t)
	const secret = "4f9c1d7e22ab48f0a6d3b5c8e1f07a92"
	call := func(key string) gate.Verdict { return w.checkTool("rotate", `{"service":"mail","api_key":"`+key+`"}`) }
	w.approve(call(secret).Pending, gate.Choice{Width: "exact", Reason: "password=" + secret})
	for range 2 {
		assertEqual(t, "the same secret", call(secret).Allowed, true)
	}
	assertEqual(t, "another secret", call(secret[1:]+"0").Allowed, false)
	_, err := w.Escalate(t.Context(), gate.Escalation{Agent: w.agent, Purpose: "token=" + secret, Capabilities: parseCapabilities("use:vault/token=" + secret), Reason: "token=" + secret})
	requireNoError(t, err)

	assertEqual(t, "a backup holds the secret", strings.Contains(w.export(), secret), false)
	files, err := filepath.Glob(filepath.Join(w.home, "*"))
	requireNoError(t, err)
	for _, file := range files {
		stored, err := os.ReadFile(file)
		requireNoError(t, err)
		assertEqual(t, file+" holds the secret", bytes.Contains(stored, []byte(secret)), false)
	}
}

func TestWhatIsShownOfASecretCannotBeComputedElsewhere(t *testing.T) {
	result := func(w *fixture) string {
		w.checkTool("log_in", `{"password":"hunter2"}`)
		return w.listOpenQuestions()[0].Needs[0].Capability
	}
	here := newFixture(t)
	printed := result(here)
	if printed == result(newFixture(t)) {
		t.Fatalf("two stores both show %s", printed)
	}
	here.grant(printed, gate.GrantSpec{})
	assertEqual(t, "a grant of what was shown", here.checkTool("log_in", `{"password":"hunter2"}`).Reason, gate.StandingGrant)
}
