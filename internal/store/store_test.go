package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/test/pgtest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openAt(t testing.TB, path string) *Store {
	return openIn(t, func() (*Store, error) { return OpenSQLite(t.Context(), path) })
}

func TestMain(m *testing.M) { os.Exit(pgtest.OnBothEngines(m)) }

// newStoreOpener returns a way to open one new store, on the engine under test.
func newStoreOpener(t testing.TB) func() (*Store, error) {
	if pgtest.Current != nil {
		url := pgtest.Current.URL(t)
		return func() (*Store, error) { return OpenPostgres(t.Context(), url) }
	}
	path := filepath.Join(t.TempDir(), "store.db")
	return func() (*Store, error) { return OpenSQLite(t.Context(), path) }
}

func openIn(t testing.TB, open func() (*Store, error)) *Store {
	s, err := open()
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func openFresh(t testing.TB) *Store { return openIn(t, newStoreOpener(t)) }

func appendEvent(detail string) func(*Tx) error {
	return func(tx *Tx) error { return tx.Append(&Event{At: 1, Type: "test", Namespace: "n", Detail: detail}) }
}

func verifiedLength(t testing.TB, s *Store) (length int64) {
	must(t, s.View(t.Context(), func(tx *Tx) error {
		head, err := tx.VerifyChain(Head{})
		length = head.ID
		return err
	}))
	return length
}

func TestTheFileIsDurableAndPrivateWhateverItsName(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a b+c%41#d&e=é")
	must(t, os.Mkdir(dir, 0o700))
	s := openAt(t, filepath.Join(dir, "store.db"))
	must(t, s.Update(t.Context(), func(tx *Tx) error {
		for pragma, want := range map[string]string{"journal_mode": "wal", "synchronous": "2"} {
			if got, err := tx.queryOne(scalar[string], "PRAGMA "+pragma); err != nil || *got != want {
				t.Errorf("%s = %v, %v, want %s", pragma, got, err, want)
			}
		}
		return appendEvent("{}")(tx)
	}))
	entries, err := os.ReadDir(dir)
	must(t, err)
	if len(entries) != 3 {
		t.Fatalf("want the store, its log and its index, got %v", entries)
	}
	for _, entry := range entries {
		info, err := entry.Info()
		must(t, err)
		if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("%s has mode %v", entry.Name(), info.Mode())
		}
	}
}

func TestAFailedUpdateTakesNoNeighbourWithIt(t *testing.T) {
	s := openFresh(t)
	refusal := errors.New("refused")
	changes := []func(*Tx) error{
		appendEvent("kept"),
		func(*Tx) error { return refusal },
		func(tx *Tx) error { return errors.Join(appendEvent("dropped")(tx), refusal) },
		func(tx *Tx) error { panic(appendEvent("dropped")(tx)) },
		func(tx *Tx) error { _ = tx.exec("not SQL"); return appendEvent("dropped")(tx) },
	}
	var writers sync.WaitGroup
	for i := range 100 {
		writers.Go(func() {
			if err := s.Update(t.Context(), changes[i%len(changes)]); (err == nil) != (i%len(changes) == 0) {
				t.Errorf("change %d: %v", i%len(changes), err)
			}
		})
	}
	writers.Wait()
	if length := verifiedLength(t, s); length != 20 {
		t.Fatalf("%d events were kept, want 20", length)
	}
}

func TestManyOpenersShareOneNewStore(t *testing.T) {
	open := newStoreOpener(t)
	var openers sync.WaitGroup
	for range 8 {
		openers.Go(func() {
			s, err := open()
			if err == nil {
				err = errors.Join(s.Update(t.Context(), appendEvent("{}")), s.Close())
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	openers.Wait()
	if length := verifiedLength(t, openIn(t, open)); length != 8 {
		t.Fatalf("%d events, want 8", length)
	}
}

func TestADamagedOrNewerStoreIsRefusedAndUntouched(t *testing.T) {
	const versionByte, pageSize = 63, 4096
	for name, c := range map[string]struct {
		spoil func([]byte) []byte
		want  error
	}{
		"empty":     {func([]byte) []byte { return []byte{} }, ErrCorrupt},
		"text":      {func([]byte) []byte { return bytes.Repeat([]byte("notes\n"), 1000) }, ErrCorrupt},
		"truncated": {func(b []byte) []byte { return b[:len(b)/2] }, ErrCorrupt},
		"scrambled": {func(b []byte) []byte { return append(b[:pageSize], bytes.Repeat([]byte{7}, len(b)-pageSize)...) }, ErrCorrupt},
		"newer":     {func(b []byte) []byte { b[versionByte] = 200; return b }, ErrNewer},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "store.db")
			must(t, openAt(t, path).Close())
			sound, err := os.ReadFile(path)
			must(t, err)
			spoiled := c.spoil(sound)
			must(t, os.WriteFile(path, spoiled, 0o600))

			s, err := OpenSQLite(t.Context(), path)
			if err == nil {
				err = errors.Join(s.Update(t.Context(), appendEvent("{}")), s.Close())
			}
			if !errors.Is(err, c.want) || !strings.Contains(err.Error(), "untouched") {
				t.Fatalf("error = %v, want %v", err, c.want)
			}
			after, err := os.ReadFile(path)
			must(t, err)
			if !bytes.Equal(after, spoiled) {
				t.Fatal("the file changed")
			}
		})
	}
}

func TestAClosedStoreSaysSo(t *testing.T) {
	s := openFresh(t)
	must(t, s.Close())
	for _, err := range []error{s.Update(t.Context(), appendEvent("{}")), s.View(t.Context(), func(*Tx) error { return nil })} {
		if !errors.Is(err, ErrClosed) {
			t.Errorf("error = %v", err)
		}
	}
}

func TestTwoClosersBothWaitForTheReadsUnderWay(t *testing.T) {
	s, err := newStoreOpener(t)()
	must(t, err)
	reading, release, done := make(chan struct{}), make(chan struct{}), make(chan error, 4)
	for range 2 {
		go func() {
			done <- s.View(t.Context(), func(*Tx) error {
				reading <- struct{}{}
				<-release
				return nil
			})
		}()
		<-reading
	}
	for range 2 {
		go func() { done <- s.Close() }()
	}
	select {
	case err := <-done:
		t.Fatalf("closed during a read: %v", err)
	case <-time.After(100 * time.Millisecond):
	}
	close(release)
	for range 4 {
		select {
		case err := <-done:
			must(t, err)
		case <-time.After(10 * time.Second):
			t.Fatal("the closers wait for each other")
		}
	}
}

func TestPrecedentsAreFoundAboveAndBelowAPath(t *testing.T) {
	key := func(path string) PathKey {
		return KeyOf(kernel.Resource{Namespace: "files", Path: strings.Fields(path)}, "holder")
	}
	must(t, openFresh(t).Update(t.Context(), func(tx *Tx) error {
		for i, path := range []string{"", "a", "a b", "a b c", "a b c d", "a x", "ab"} {
			answer := Answer{ID: int64(i + 1), QuestionID: int64(i + 1), Outcome: "refused"}
			if err := errors.Join(tx.AddAnswer(&answer), tx.InsertPrecedent(key(path), &Precedent{RequestID: "/" + path, Answer: answer}, 1)); err != nil {
				return err
			}
		}
		many := []PathKey{key("a b")}
		for i := range 3 * maxListed {
			many = append(many, key(fmt.Sprint("other ", i)))
		}
		for want, trees := range map[string][]PathKey{"/,/a,/a b": nil, "/,/a,/a b,/a b c,/a b c d": {key("a b")}} {
			found, err := tx.ListOverlappingPrecedents(many, trees, 1)
			var got []string
			for _, p := range found {
				got = append(got, p.RequestID)
			}
			if slices.Sort(got); err != nil || strings.Join(got, ",") != want {
				t.Errorf("found %q, %v, want %q", got, err, want)
			}
		}
		return nil
	}))
}

func TestPathKeysAreTheStoredFormat(t *testing.T) {
	got := fmt.Sprintf("%x", KeyOf(kernel.Resource{Namespace: "files", Path: []string{"a"}}, "holder"))
	if want := "53d9ebdcebb2bcf8e40c292c"; got != want {
		t.Fatalf("key = %s, want %s", got, want)
	}
}

func TestStreamIDsAreTheStoredFormat(t *testing.T) {
	if id := (Stream{"default", "adá", `bot "1"`, "/p\n", "within", "approved"}).ID(); id != 1428165332334659528 {
		t.Errorf("id = %d", id)
	}
}

func TestSearchWordsAreTheStoredFormat(t *testing.T) {
	var search selection
	search.whereWords("A\ua7cb")
	must(t, openFresh(t).Update(t.Context(), func(tx *Tx) error {
		setErr := tx.SetWords(1, "A\ua7cb")
		stored, err := tx.queryAll(scalar[string], "SELECT words FROM answer_words")
		if got := fmt.Sprint(stored, search.args); got != "[a\ua7cb] [%a\ua7cb%]" {
			t.Errorf("stored and searched for %+q", got)
		}
		return errors.Join(setErr, err)
	}))
}

func TestALeftoverLogIsNotPlayedIntoANewStore(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store.db")
	must(t, os.WriteFile(path+"-wal", []byte("left by a crash"), 0o600))
	if _, err := OpenSQLite(t.Context(), path); !errors.Is(err, ErrCorrupt) {
		t.Fatalf("error = %v", err)
	}
}

func TestAStoreFromALaterVersionIsRefused(t *testing.T) {
	open := newStoreOpener(t)
	s := openIn(t, open)
	_, err := s.db.Exec(fmt.Sprintf(s.engine.setVersion, 200))
	must(t, err)
	if _, err := open(); !errors.Is(err, ErrNewer) {
		t.Fatalf("error = %v", err)
	}
}

func TestABadDatabaseAddressIsNotEchoed(t *testing.T) {
	for _, url := range []string{"postgres://me:hunter2@host:port/db", "mysql://me:hunter2@host/db", "hunter2.db"} {
		if _, err := OpenPostgres(t.Context(), url); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: error = %v", url, err)
		}
	}
}

func TestAnOpenStoreStopsWhenItsFileIsMovedOrOverwritten(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not let an open store be moved")
	}
	for name, disturb := range map[string]func(path string){
		"overwritten": func(path string) { must(t, os.WriteFile(path, bytes.Repeat([]byte("x"), 8192), 0o600)) },
		"removed":     func(path string) { must(t, os.Remove(path)) },
		"replaced": func(path string) {
			must(t, os.Rename(filepath.Dir(path), filepath.Join(t.TempDir(), "old")))
			must(t, os.Mkdir(filepath.Dir(path), 0o700))
			openAt(t, path)
		},
	} {
		path := filepath.Join(t.TempDir(), "store.db")
		s := openAt(t, path)
		must(t, s.Update(t.Context(), appendEvent("before")))
		disturb(path)
		if s.Update(t.Context(), appendEvent("after")) == nil || s.View(t.Context(), func(*Tx) error { return nil }) == nil {
			t.Errorf("%s: the store goes on", name)
		}
	}
}

func TestAWriterFindsEveryQuestionWhoeverAskedIt(t *testing.T) {
	open := newStoreOpener(t)
	here, there := openIn(t, open), openIn(t, open)
	ask := func(tx *Tx, id int64, digest string) error {
		return tx.AddQuestion(&Question{ID: id, Digest: []byte(digest)})
	}
	finds := func(tx *Tx, digest string) error {
		if _, err := tx.LatestQuestion([]byte(digest)); err != nil {
			return fmt.Errorf("%s: %w", digest, err)
		}
		return nil
	}
	for range warmUpLookups + 1 {
		if err := here.Update(t.Context(), func(tx *Tx) error { return finds(tx, "none") }); !errors.Is(err, ErrNotFound) {
			t.Fatal(err)
		}
	}
	undo := errors.New("undo")
	if err := here.Update(t.Context(), func(tx *Tx) error { return cmp.Or(ask(tx, 1, "undone"), finds(tx, "undone"), undo) }); !errors.Is(err, undo) {
		t.Fatal(err)
	}
	must(t, there.Update(t.Context(), func(tx *Tx) error { return ask(tx, 1, "under the same id") }))
	must(t, here.Update(t.Context(), func(tx *Tx) error {
		return cmp.Or(finds(tx, "under the same id"), ask(tx, 2, "just now"), finds(tx, "just now"))
	}))
	must(t, there.Update(t.Context(), func(tx *Tx) (err error) {
		for i := range int64(askedPerLoad + 1) {
			err = cmp.Or(err, tx.bufferInsert("questions", 3+i, "", "", "", "", fmt.Append(nil, i), "", 0, 0, 0, "", ""))
		}
		return err
	}))
	for range 2 {
		must(t, here.Update(t.Context(), func(tx *Tx) error { return finds(tx, fmt.Sprint(askedPerLoad)) }))
	}
}

func TestAnUpdateStopsWaitingWhenItsCallerDoes(t *testing.T) {
	s := openFresh(t)
	must(t, s.Update(t.Context(), func(*Tx) error {
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if err := s.Update(ctx, appendEvent("{}")); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("error = %v", err)
		}
		return nil
	}))
	if s.queue.length() != 0 {
		t.Error("the update is still queued")
	}
}
