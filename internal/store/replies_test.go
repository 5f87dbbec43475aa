package store

import (
	"errors"
	"fmt"
	"testing"

	"github.com/precedent/precedent/test/pgtest"
)

const second = Time(1_000_000)

// replied wants a body under key, or none for "". Then it keeps the next, if there is one, for ten seconds.
func replied(key string, now Time, want, next string) func(*Tx) error {
	return func(tx *Tx) error {
		r, err := tx.Reply([]byte(key), now)
		if errors.Is(err, ErrNotFound) {
			r = &Reply{}
		} else if err != nil {
			return err
		}
		if r.Body != want {
			return fmt.Errorf("%s has %q, want %q", key, r.Body, want)
		} else if next == "" {
			return nil
		}
		return tx.StoreReply([]byte(key), Reply{Request: []byte{1}, Body: next, ExpiresAt: now + 10*second}, now)
	}
}

func TestEachUpdateOfACommitFindsItsOwnReply(t *testing.T) {
	s := openFresh(t)
	keysOf := func(keys string) func(int) []byte { return func(i int) []byte { return []byte(keys[i : i+1]) } }
	inOneCommit(t, s, keysOf("abcda"), replied("a", second, "", "a1"), replied("b", 2*second, "", "b1"),
		replied("c", 2*second, "", "c1"), replied("d", second+1, "", "d1"), replied("a", 2*second, "a1", "a2"))
	// d expires between the sweep and its own turn, and c is read under a key that was not announced.
	const now = 11 * second
	inOneCommit(t, s, keysOf("eabdx"), replied("e", now, "", "e1"), replied("a", now, "a2", ""),
		replied("b", now, "b1", "b2"), replied("d", now+1, "", "d2"), replied("c", now, "c1", ""))
	inOneCommit(t, s, keysOf("bde"), replied("b", now, "b2", ""), replied("d", now, "d2", ""), replied("e", now, "e1", ""))
}

func TestExpiredRepliesAreDropped(t *testing.T) {
	s := openFresh(t)
	for i, now := range []Time{second, 5 * second, 12 * second} {
		must(t, s.Update(t.Context(), replied(fmt.Sprint(i), now, "", fmt.Sprint("body", i))))
	}
	must(t, s.View(t.Context(), func(tx *Tx) error {
		bodies, err := tx.queryAll(scalar[string], "SELECT body FROM replies ORDER BY body")
		if fmt.Sprint(bodies) != "[body1 body2]" {
			t.Errorf("the store holds %v", bodies)
		}
		return err
	}))
}

func TestPostgresKeepsAReplyWithoutReadingTheOthers(t *testing.T) {
	if pgtest.Current == nil {
		t.Skip("the plan is PostgreSQL's")
	}
	s := openFresh(t)
	keep := func(i Time) func(*Tx) error { return replied(fmt.Sprint(i), (i+1)*second, "", "body") }
	// A statement's plan is fixed after five runs, while a new table is still nearly empty.
	const early = 8
	for i := range Time(early) {
		must(t, s.Update(t.Context(), keep(i)))
	}
	must(t, s.Update(t.Context(), func(tx *Tx) error {
		return tx.exec("INSERT INTO replies SELECT sha256(int4send(n)), '', '', ? FROM generate_series(1, 1000) AS n", int64(Never))
	}))
	const scanned = "SELECT pg_stat_get_xact_tuples_returned('replies'::regclass)"
	must(t, s.Update(t.Context(), func(tx *Tx) error {
		before, errBefore := tx.queryOne(scalar[int], scanned)
		errKeeping := keep(early)(tx)
		after, errAfter := tx.queryOne(scalar[int], scanned)
		if err := errors.Join(errBefore, errKeeping, errAfter); err != nil || *after == *before {
			return err
		}
		return fmt.Errorf("it scanned %d rows", *after-*before)
	}))
}
