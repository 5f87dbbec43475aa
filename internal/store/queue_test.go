package store

import (
	"errors"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
)

// whileQueued runs each of senders, and calls then once all their updates wait behind one that is under way.
func whileQueued(t *testing.T, s *Store, senders []func(), then func()) {
	var sent sync.WaitGroup
	must(t, s.Update(t.Context(), func(*Tx) error {
		for i, send := range senders {
			for sent.Go(send); s.queue.length() <= i; {
				runtime.Gosched()
			}
		}
		then()
		return nil
	}))
	sent.Wait()
}

func (q *queue) length() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.updates)
}

// inOneCommit runs the changes in that order.
func inOneCommit(t *testing.T, s *Store, key func(i int) []byte, changes ...func(*Tx) error) {
	senders := make([]func(), len(changes))
	for i, change := range changes {
		senders[i] = func() {
			if err := s.UpdateKeyed(t.Context(), key(i), change); err != nil {
				t.Errorf("change %d: %v", i, err)
			}
		}
	}
	whileQueued(t, s, senders, func() {})
}

func TestWaitingUpdatesShareCommitsOfABoundedSize(t *testing.T) {
	s := openFresh(t)
	sizes := map[*Tx]int{}
	changes := make([]func(*Tx) error, maxGroup+2)
	for i := range changes {
		changes[i] = func(tx *Tx) error { sizes[tx]++; return appendEvent("{}")(tx) }
	}
	inOneCommit(t, s, func(int) []byte { return nil }, changes...)
	if length := verifiedLength(t, s); len(sizes) != 2 || length != maxGroup+2 {
		t.Errorf("%d events in %d commits, want %d in 2", length, len(sizes), maxGroup+2)
	}
}

// A bubble fails if a goroutine in it is left waiting.
func TestClosingAnswersEveryUpdateAndEndsTheWriter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, err := OpenInMemory(t.Context())
		must(t, err)
		refused := func() {
			if err := s.Update(t.Context(), appendEvent("{}")); !errors.Is(err, ErrClosed) {
				t.Errorf("error = %v", err)
			}
		}
		closed := make(chan error)
		whileQueued(t, s, []func(){refused, refused}, func() {
			go func() { closed <- s.Close() }()
			synctest.Wait()
		})
		must(t, <-closed)
		refused()
	})
}

func TestAReadOnTheWritersConnectionGetsInBetweenCommits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := openIn(t, func() (*Store, error) { return OpenInMemory(t.Context()) })
		var others sync.WaitGroup
		var seen int64
		inOneCommit(t, s, func(int) []byte { return nil }, func(tx *Tx) error {
			others.Go(func() { seen = verifiedLength(t, s) })
			others.Go(func() { must(t, s.Update(t.Context(), appendEvent("{}"))) })
			synctest.Wait()
			return appendEvent("{}")(tx)
		})
		if others.Wait(); seen != 1 {
			t.Errorf("the read saw %d events, want 1", seen)
		}
	})
}
