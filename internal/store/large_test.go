package store

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
)

// openWithLowMemory gives each SQLite connection a sixteenth of its usual memory, so that small rows can stand for large ones.
func openWithLowMemory(t *testing.T) *Store {
	s := openAt(t, t.TempDir()+"/store.db")
	for _, pool := range []chan *connection{s.writer, s.readers} {
		for range cap(pool) {
			c := <-pool
			c.disconnect()
			must(t, c.connectUnder(sqlite3.WithMaxMemory(t.Context(), lowMemoryBytes)))
			pool <- c
		}
	}
	return s
}

const lowMemoryBytes = 16 << 20

func TestLargeRowsThatShareACommitAreWrittenAndImported(t *testing.T) {
	s, large := openWithLowMemory(t), strings.Repeat("x", lowMemoryBytes/32)
	changes := make([]func(*Tx) error, 40)
	for i := range changes {
		changes[i] = func(tx *Tx) error {
			if err := appendEvent(large)(tx); err != nil {
				return err
			}
			return replied(string(rune('A'+i)), second, "", large)(tx)
		}
	}
	inOneCommit(t, s, func(int) []byte { return nil }, changes...)
	var backup bytes.Buffer
	must(t, s.View(t.Context(), func(tx *Tx) error { return tx.Export(&backup) }))
	restored := openWithLowMemory(t)
	must(t, restored.Update(t.Context(), func(tx *Tx) error {
		_, err := tx.Import(&backup)
		return err
	}))
	if length := verifiedLength(t, restored); length != int64(len(changes)) {
		t.Errorf("%d events, want %d", length, len(changes))
	}
}

func TestACommitTakesNoMoreUpdatesOnceItIsLarge(t *testing.T) {
	s := openFresh(t)
	var commits []*Tx
	writing := func(size int) func(*Tx) error {
		return func(tx *Tx) error {
			commits = append(commits, tx)
			return appendEvent(strings.Repeat("x", size))(tx)
		}
	}
	readingItBack := func(tx *Tx) error {
		commits = append(commits, tx)
		_, err := tx.Event(2)
		return err
	}
	inOneCommit(t, s, func(int) []byte { return nil }, writing(1), writing(maxGroupBytes), writing(1), readingItBack, writing(1), writing(1))
	var firstOfCommit []int
	for _, tx := range commits {
		firstOfCommit = append(firstOfCommit, slices.Index(commits, tx))
	}
	if want := []int{0, 0, 2, 2, 4, 4}; !slices.Equal(firstOfCommit, want) || verifiedLength(t, s) != 5 {
		t.Errorf("the updates shared commits with %v, want %v", firstOfCommit, want)
	}
}

// SQLite's driver panics when it runs out of memory.
func TestRunningOutOfMemoryFailsOneUpdateAndNoMore(t *testing.T) {
	tooLarge := strings.Repeat("x", lowMemoryBytes)
	for name, change := range map[string]func(*Tx) error{
		"writing":  appendEvent(tooLarge),
		"building": appendEvent(tooLarge[:lowMemoryBytes*5/8]),
		"ignoring": func(tx *Tx) error { _ = appendEvent(tooLarge)(tx); return appendEvent("{}")(tx) },
		"reading": func(tx *Tx) error {
			_, err := tx.queryOne(scalar[int], "SELECT length(hex(zeroblob(?)))", lowMemoryBytes)
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := openWithLowMemory(t)
			neighbour := func() { must(t, s.Update(t.Context(), appendEvent("{}"))) }
			whileQueued(t, s, []func(){neighbour, func() {
				if err := s.Update(t.Context(), change); err == nil || !strings.Contains(err.Error(), "out of memory") {
					t.Errorf("error = %v", err)
				}
			}, neighbour}, func() {})
			if length := verifiedLength(t, s); length != 2 {
				t.Errorf("%d events, want 2", length)
			}
		})
	}
}
