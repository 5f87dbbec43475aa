package store

import (
	"errors"
	"testing"

	"github.com/precedent/precedent/test/pgtest"
	"github.com/jackc/pgx/v5"
)

func TestAWriterKnowsOnlyWhatWasCommittedAndAllOfIt(t *testing.T) {
	open := newStoreOpener(t)
	one, other := openIn(t, open), openIn(t, open)
	var events int64
	var mode string
	for _, step := range []struct {
		*Store
		mode    string
		failure error
	}{{one, "on", nil}, {one, "off", errors.New("dropped")}, {one, "shadow", nil}, {one, "on", nil}, {other, "off", nil}, {one, "on", nil}} {
		err := step.Update(t.Context(), func(tx *Tx) error {
			head, headErr := tx.Head()
			before, beforeErr := tx.Settings("ns")
			if head.ID != events || before["mode"] != mode {
				t.Errorf("found event %d and mode %q, want %d and %q", head.ID, before["mode"], events, mode)
			}
			changeErr := errors.Join(tx.Append(&Event{}), tx.Set("ns", "mode", step.mode))
			_, afterErr := tx.Settings("ns")
			return errors.Join(headErr, beforeErr, changeErr, afterErr, step.failure)
		})
		if !errors.Is(err, step.failure) {
			t.Fatal(err)
		} else if err == nil {
			events, mode = events+1, step.mode
		}
	}
}

// recalls reports whether an update began with what the one before had read, and the mode that it then found.
func recalls(t *testing.T, s *Store) (recalled bool, mode string) {
	must(t, s.Update(t.Context(), func(tx *Tx) error {
		recalled = tx.settings != nil
		settings, err := tx.Settings("ns")
		mode = settings["mode"]
		return err
	}))
	return recalled, mode
}

func TestAWriterThatIsAloneDoesNotReadAgain(t *testing.T) {
	s := openFresh(t)
	// PostgreSQL's own upkeep may come between any two.
	for range 20 {
		if recalled, _ := recalls(t, s); recalled {
			return
		}
	}
	t.Error("every update read the settings")
}

func TestAWriterSeesAnEditThatBeganBeforeItsLastCommit(t *testing.T) {
	if pgtest.Current == nil {
		t.Skip("SQLite has one writer at a time")
	}
	url := pgtest.Current.URL(t)
	s := openIn(t, func() (*Store, error) { return OpenPostgres(t.Context(), url) })
	operator, err := pgx.Connect(t.Context(), url)
	must(t, err)
	defer operator.Close(t.Context())
	for _, step := range [][2]string{{"BEGIN; INSERT INTO settings VALUES ('ns', 'mode', 'off')", ""}, {"SELECT 1", ""}, {"COMMIT", "off"}} {
		_, err := operator.Exec(t.Context(), step[0])
		must(t, err)
		if _, mode := recalls(t, s); mode != step[1] {
			t.Errorf("after %s the mode is %q", step[0], mode)
		}
	}
}

// Behind a pooler, a connection may outlive the backend that it last wrote through.
func TestAStampHoldsOnlyOnItsOwnBackend(t *testing.T) {
	if pgtest.Current == nil {
		t.Skip("SQLite has no backends")
	}
	open, servers := newStoreOpener(t), map[string]bool{}
	for range 2 {
		must(t, openIn(t, open).Update(t.Context(), func(tx *Tx) error {
			found, _, err := acquirePostgresLock(tx)
			servers[found.server] = true
			return err
		}))
	}
	if len(servers) != 2 {
		t.Errorf("two backends have the same dataVersion: %v", servers)
	}
}
