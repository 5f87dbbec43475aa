package gate_test

import (
	"bytes"
	"sync"
	"testing"

	"github.com/precedent/precedent/gate"
)

func (w *fixture) openOutbox() *gate.Outbox {
	o, err := w.Outbox(w.t.Context(), "target")
	requireNoError(w.t, err)
	return o
}

// leaseNotice leases the next notice, which must be about the question, or nothing if that is empty.
func (w *fixture) leaseNotice(o *gate.Outbox, question string) *gate.Notice {
	w.t.Helper()
	n, err := o.Next(w.t.Context())
	requireNoError(w.t, err)
	got := ""
	if n != nil {
		got = n.Question
	}
	assertEqual(w.t, "next notice", got, question)
	return n
}

func TestCrashedSendersNoticeIsTakenOver(t *testing.T) {
	w := newFixture(t)
	crashed, other := w.openOutbox(), w.openOutbox()
	first, second := w.check("read:fs/a").Pending, w.check("read:fs/b").Pending
	stale := w.leaseNotice(crashed, first)
	w.leaseNotice(other, "")
	w.advanceClock(gate.Duration(gate.NoticeLease))
	requireNoError(t, other.Done(t.Context(), w.leaseNotice(other, first)))
	requireNoError(t, other.Done(t.Context(), w.leaseNotice(other, second)))
	requireNoError(t, crashed.Release(t.Context(), stale))
	w.leaseNotice(w.openOutbox(), "")
}

func TestOutboxWritesOnlyToSkipALongStretch(t *testing.T) {
	w := newFixture(t)
	o := w.openOutbox()
	pollWrites := func() bool {
		var before, after bytes.Buffer
		requireNoError(t, w.Export(t.Context(), &before))
		w.leaseNotice(o, "")
		requireNoError(t, w.Export(t.Context(), &after))
		return !bytes.Equal(before.Bytes(), after.Bytes())
	}
	other := w.withGate(w.In("other"))
	_, err := other.Approve(t.Context(), other.check("read:fs/a").Pending, person, gate.Choice{})
	requireNoError(t, err)
	assertEqual(t, "writes after a short stretch", pollWrites(), false)
	// Each of these calls logs two events.
	var calls sync.WaitGroup
	for range 64 {
		calls.Go(func() {
			for range 33 {
				if _, err := other.Decide(t.Context(), other.buildReading("read:fs/a")); err != nil {
					t.Error(err)
				}
			}
		})
	}
	calls.Wait()
	assertEqual(t, "writes after a long stretch", pollWrites(), true)
	assertEqual(t, "writes when idle", pollWrites(), false)
	w.leaseNotice(w.openOutbox(), w.check("read:fs/a").Pending)
}
