package store

import (
	"slices"
	"sync"
)

// These bound the updates that share a commit, and so how long other processes wait.
const (
	maxGroup      = 256
	maxGroupBytes = 8 << 20
)

// batchCooldown is how many lone updates in a row make callers commit directly again.
const batchCooldown = 8

// A queue holds the updates that wait for a commit.
type queue struct {
	mu      sync.Mutex
	updates []*update
	// batchCommitsLeft counts down the commits, after one that was shared, that are left to the store's own writer.
	batchCommitsLeft int
	closed           bool
	// wake wakes the store's own writer. It is nil until there is one.
	wake chan struct{}
}

// submit sees to it that u is committed. A caller with no company does that itself.
func (s *Store) submit(u *update) {
	if c := s.enqueue(u); c != nil {
		c.commitQueued()
		s.writer <- c
	}
}

// enqueue returns the writing connection if the commit is left to the caller.
func (s *Store) enqueue(u *update) *connection {
	q := &s.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		u.done <- ErrClosed
		return nil
	}
	q.updates = append(q.updates, u)
	if len(q.updates) == 1 && q.batchCommitsLeft == 0 {
		select {
		case c := <-s.writer:
			return c
		default:
		}
	}
	if q.wake == nil {
		q.wake = make(chan struct{}, 1)
		go s.writeForCallers(q.wake)
	}
	select {
	case q.wake <- struct{}{}:
	default:
	}
	return nil
}

// writeForCallers commits queued updates each time it is woken, until the queue is closed.
func (s *Store) writeForCallers(wake <-chan struct{}) {
	for range wake {
		for busy := true; busy; {
			c := <-s.writer
			busy = c.commitQueued()
			s.writer <- c
		}
	}
}

func (q *queue) takeGroup() []*update {
	q.mu.Lock()
	defer q.mu.Unlock()
	size := min(len(q.updates), maxGroup)
	if size == 0 {
		return nil
	}
	group := slices.Clone(q.updates[:size])
	q.updates = slices.Delete(q.updates, 0, size)
	q.batchCommitsLeft = max(q.batchCommitsLeft-1, 0)
	if size > 1 {
		q.batchCommitsLeft = batchCooldown
	}
	return group
}

func (q *queue) withdraw(u *update) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	i := slices.Index(q.updates, u)
	if i >= 0 {
		q.updates = slices.Delete(q.updates, i, i+1)
	}
	return i >= 0
}

// close fails the updates that wait, and ends the store's own writer.
func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, u := range q.updates {
		u.done <- ErrClosed
	}
	q.closed, q.updates = true, nil
	if q.wake != nil {
		close(q.wake)
	}
}

func (q *queue) isClosed() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.closed
}
