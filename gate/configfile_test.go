package gate_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/precedent/precedent/gate"
)

const restrictiveConfig = "remember_for = '2w'\ndeny = ['write:src/**']\n"

func TestUnfinishedSaveDoesNotRemoveDenyRule(t *testing.T) {
	for name, startSave := range map[string]func(path string) error{
		"empty":     func(path string) error { return os.Truncate(path, 0) },
		"truncated": func(path string) error { return os.WriteFile(path, []byte("remember_for = '2w'\n"), 0o600) },
		"missing":   os.Remove,
	} {
		t.Run(name, func(t *testing.T) {
			w := newFixture(t)
			w.approveCall(writeA, suggested)
			w.configure(restrictiveConfig)
			w.expect(writeB, gate.CeilingDenied)
			// A new gate has no config in memory, like a hook process.
			restarted, err := gate.Open(t.Context(), gate.Options{Home: w.home, Database: w.database, Now: w.clock})
			requireNoError(t, err)
			defer restarted.Close()
			path := filepath.Join(w.home, gate.ConfigFile)
			for _, g := range []*gate.Gate{restarted, w.Gate} {
				requireNoError(t, startSave(path))
				saved := make(chan error)
				time.AfterFunc(20*time.Millisecond, func() { saved <- os.WriteFile(path, []byte(restrictiveConfig), 0o600) })
				verdict := w.withGate(g).check(writeB)
				requireNoError(t, <-saved)
				assertEqual(t, "reason", verdict.Reason, gate.CeilingDenied)
			}
		})
	}
}

func TestEmptyConfigIsAnErrorAndDeletedConfigIsTheDefaults(t *testing.T) {
	w := newFixture(t)
	w.approveCall(writeA, suggested)
	w.configure(restrictiveConfig)
	w.expect(writeB, gate.CeilingDenied)
	path := filepath.Join(w.home, gate.ConfigFile)
	requireNoError(t, os.Truncate(path, 0))
	if _, err := w.Decide(t.Context(), w.buildReading(writeB)); err == nil || !strings.Contains(err.Error(), "is empty") {
		t.Fatalf("error = %v, expected an empty file error", err)
	}
	requireNoError(t, os.Remove(path))
	w.expect(writeB, gate.AutoApproved)
}

func TestConfigRejectsRuleThatCannotMatch(t *testing.T) {
	w := newFixture(t)
	w.configure(`deny = ["call:pay total>5"]`)
	if _, err := w.Config(); err == nil || !strings.Contains(err.Error(), "call:pay total>5") {
		t.Fatalf("error = %v, expected it to name the rule", err)
	}
}

func TestConfigNamesCodingAgents(t *testing.T) {
	w := newFixture(t)
	assertEqual(t, "reason by default", w.checkTool("TodoWrite", "{}").Reason, gate.NoPrecedent)
	w.configure(`coding_agents = ["coder"]`)
	assertEqual(t, "reason when listed", w.checkTool("TodoWrite", "{}").Reason, gate.NoNeeds)
	assertEqual(t, "reason of another agent", w.withAgent("billing").checkTool("TodoWrite", "{}").Reason, gate.NoPrecedent)
}
