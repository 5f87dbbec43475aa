package fault

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/test/pgtest"
)

func TestFutureDatedEventDoesNotStopPrune(t *testing.T) {
	d := openGateFixture(t, gate.Options{InMemory: true})
	d.callWithSkew(0)
	d.callWithSkew(365 * day)
	d.callWithSkew(0, 0)
	d.pass(10 * day)
	d.callWithSkew(0)
	d.callWithSkew(-20 * day)
	pruned, err := d.Prune(t.Context(), ada, d.now.Add(-day), false)
	if must(t, err); pruned.Events != 4 {
		t.Errorf("pruned %d events, expected 4", pruned.Events)
	}
	_, err = d.VerifyAudit(t.Context(), "")
	must(t, err)
}

const droppedText = "dropped-command"

func scanFiles(t *testing.T, pattern string) (matchCount, byteCount int) {
	paths, err := filepath.Glob(pattern)
	must(t, err)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		must(t, err)
		matchCount += bytes.Count(data, []byte(droppedText))
		byteCount += len(data)
	}
	return matchCount, byteCount
}

func checkPruneErases(t *testing.T, d gateFixture, scanStore func() (matchCount, byteCount int)) {
	for i := range 200 {
		input := fmt.Sprintf(`{"command":"./%s-%d %s"}`, droppedText, i, strings.Repeat("x", 400))
		retried := gateFixture{d.Idempotent(fmt.Sprint("key-", i)), t, d.now}
		retried.check("Bash", input, gate.NoPrecedent)
	}
	d.pass(10 * day)
	matchesBefore, bytesBefore := scanStore()
	_, err := d.Prune(t.Context(), ada, d.now.Add(-day), false)
	must(t, err)
	matchesAfter, bytesAfter := scanStore()
	if matchesBefore == 0 || matchesAfter != 0 || bytesAfter > bytesBefore-200*400 {
		t.Errorf("matches went from %d to %d, and bytes from %d to %d", matchesBefore, matchesAfter, bytesBefore, bytesAfter)
	}
	d.check("sweep", "{}", gate.NoPrecedent)
	_, err = d.VerifyAudit(t.Context(), "")
	must(t, err)
}

func TestPruneErasesSQLiteFiles(t *testing.T) {
	home := t.TempDir()
	d := openGateFixture(t, gate.Options{Home: home})
	// A second connection keeps the write-ahead log in use, as a server does.
	openGateFixture(t, gate.Options{Home: home}).callWithSkew(0)
	checkPruneErases(t, d, func() (int, int) { return scanFiles(t, filepath.Join(home, "precedent.db*")) })
}

func TestPruneErasesPostgresTableFiles(t *testing.T) {
	server := pgtest.New(t)
	url := server.URL(t)
	d := openGateFixture(t, gate.Options{Home: t.TempDir(), Database: url})
	d.callWithSkew(365 * day)
	checkPruneErases(t, d, func() (int, int) {
		pgtest.Exec(t, url, "CHECKPOINT")
		return scanFiles(t, filepath.Join(server.DataDirectory(), "base", "*", "[0-9]*"))
	})
}
