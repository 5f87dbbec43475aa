package fault

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/precedent/precedent/gate"
)

func TestAnExcessiveConfigGetsAShortError(t *testing.T) {
	var keys strings.Builder
	for i := range 6000 {
		fmt.Fprintf(&keys, "[tools.t%d]\n", i)
	}
	for cause, text := range map[string]string{
		"limit of 1 MiB":     strings.Repeat("#", 2<<20),
		"limit of 5000 keys": keys.String(),
		"unknown key":        strings.Repeat("a.", 1000) + "a = 1",
	} {
		home := t.TempDir()
		must(t, os.WriteFile(filepath.Join(home, gate.ConfigFile), []byte(text), 0o600))
		if _, err := gate.LoadConfig(home); err == nil || !strings.Contains(err.Error(), cause) || len(err.Error()) > len(home)+200 {
			t.Errorf("want %q, got %.400v", cause, err)
		}
	}
}

func TestARowOfManyCellsIsRefusedBeforeItIsHeld(t *testing.T) {
	d := openGateFixture(t, gate.Options{InMemory: true})
	backup := `{"precedentBackup":1}` + "\n" + `{"table":"answer_words","columns":["answer_id","words"]}` + "\n[1" + strings.Repeat(`,""`, 1<<20) + "]"
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := d.Import(t.Context(), strings.NewReader(backup))
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, gate.ErrInvalid) || !strings.Contains(err.Error(), "line 3") || used > 10*uint64(len(backup)) {
		t.Errorf("got %v, after allocating %d bytes", err, used)
	}
}
