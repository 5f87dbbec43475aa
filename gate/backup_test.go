package gate_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
)

func (w *fixture) export() string {
	var backup bytes.Buffer
	requireNoError(w.t, w.Export(w.t.Context(), &backup))
	return backup.String()
}

// The backup is always made on SQLite, so on PostgreSQL this is a move between engines.
func buildBackup(t *testing.T) (backup string, chain gate.Chain) {
	g, err := gate.Open(t.Context(), gate.Options{InMemory: true, Config: &gate.Config{}, Now: newFixture(t).clock})
	requireNoError(t, err)
	defer g.Close()
	w := newFixture(t).withGate(g)
	w.approveCall(writeA, suggested)
	for range 70 {
		w.expectAllowed(writeB)
	}
	w.denyCall(writeDocs, gate.Choice{Reason: "it's \"generated\"\n\u00e9"})
	w.grant(readA, gate.GrantSpec{})
	w.authenticateAs(humanToken)
	w.withGate(w.In("elsewhere").Idempotent("key")).expectPending(writeA)
	chain, err = w.VerifyAudit(t.Context(), "")
	requireNoError(t, err)
	return w.export(), chain
}

func TestABackupRestoresEverythingWithItsChain(t *testing.T) {
	backup, chain := buildBackup(t)
	for _, saved := range []string{backup, "\ufeff" + strings.ReplaceAll(backup, "\n", "\r\n\r\n")} {
		w := newFixture(t)
		imported, err := w.Import(t.Context(), strings.NewReader(saved))
		requireNoError(t, err)
		assertEqual(t, "chain", imported, chain)
		assertEqual(t, "exported again", w.export() == backup, true)
		w.expectAllowed(writeC + " " + readA)
		w.expectRefused(writeDocs)
		requireNoError(t, getError(w.VerifyAudit(t.Context(), chain.Head)))
		requireErrorIs(t, getError(w.Import(t.Context(), strings.NewReader(backup))), gate.ErrInvalid)
	}
}

func TestABadBackupImportsNothing(t *testing.T) {
	backup, _ := buildBackup(t)
	w := newFixture(t)
	for cause, spoiled := range map[string]string{
		"cut short":     backup[:strings.LastIndex(backup, `{"sha256"`)],
		"checksum":      strings.Replace(backup, `"refused"`, `"approved"`, 1),
		"after its end": backup + backup,
		"format 99":     `{"precedentBackup":99}`,
		"not what":      "notes",
		"no table":      strings.Replace(backup, `"table":"grants"`, `"table":"grants; DROP TABLE events"`, 1),
	} {
		if _, err := w.Import(t.Context(), strings.NewReader(spoiled)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("error = %v, want %q", err, cause)
		}
		assertEqual(t, "events", len(w.listEvents()), 0)
	}
}
