package fault

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/precedent/precedent/gate"
)

func FuzzADamagedBackupImportsWholeOrNotAtAll(f *testing.F) {
	f.Add(uint16(0), uint16(0), []byte("\ufeff\r\n"))
	f.Add(uint16(19), uint16(1), []byte("9"))
	f.Add(uint16(400), uint16(1), []byte(`"`))
	f.Add(uint16(3000), uint16(60000), []byte{})
	backup := unpacked(f, exportFixture)
	// Damage that the audit chain cannot show: a refusal reworded, and the last tables lost.
	f.Add(uint16(bytes.LastIndex(backup, []byte(`"refused"`))), uint16(len(`"refused"`)), []byte(`"approved"`))
	f.Add(uint16(bytes.Index(backup, []byte(`{"table":"tokens"`))), uint16(60000), []byte{})
	f.Fuzz(func(t *testing.T, at, cut uint16, put []byte) {
		from := int(at) % len(backup)
		damaged := slices.Concat(backup[:from], put, backup[min(from+int(cut), len(backup)):])
		d := openGateFixture(t, gate.Options{InMemory: true})
		chain, err := d.Import(t.Context(), bytes.NewReader(damaged))
		if errors.Is(err, gate.ErrInvalid) {
			// Only an empty store takes an import.
			chain, err = d.Import(t.Context(), bytes.NewReader(backup))
		}
		if must(t, err); chain.Head != pinnedHead {
			t.Fatalf("the head is %s", chain.Head)
		}
		whole := openGateFixture(t, gate.Options{InMemory: true})
		_, err = whole.Import(t.Context(), bytes.NewReader(backup))
		var got, want bytes.Buffer
		if must(t, errors.Join(err, d.Export(t.Context(), &got), whole.Export(t.Context(), &want))); !bytes.Equal(got.Bytes(), want.Bytes()) {
			t.Fatal("the store differs from the one that was backed up")
		}
	})
}
