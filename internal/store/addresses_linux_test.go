package store

import (
	"syscall"
	"testing"
)

func TestTheWriterHasMoreMemoryUnlessAddressSpaceIsLimited(t *testing.T) {
	if addressSpaceIsLimited() {
		t.Skip("ulimit -v is set")
	}
	outgrowTheUsual := func() error {
		return openAt(t, t.TempDir()+"/store.db").Update(t.Context(), func(tx *Tx) error {
			_, err := tx.queryOne(scalar[int], "SELECT length(zeroblob(?) || '')", 257<<20)
			return err
		})
	}
	must(t, outgrowTheUsual())
	var before syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_AS, &before))
	must(t, syscall.Setrlimit(syscall.RLIMIT_AS, &syscall.Rlimit{Cur: 1 << 62, Max: before.Max}))
	defer func() { must(t, syscall.Setrlimit(syscall.RLIMIT_AS, &before)) }()
	if outgrowTheUsual() == nil {
		t.Error("it reserved more under a limit")
	}
}
