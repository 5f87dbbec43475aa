package fault

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3/driver"
)

func TestVerifyCatchesARemovedOrReorderedEvent(t *testing.T) {
	for _, statement := range []string{
		"DELETE FROM events WHERE id = 3",
		"UPDATE events SET id = -id WHERE id IN (3, 4); UPDATE events SET id = 7 + id WHERE id < 0",
	} {
		m := newMachine(t)
		m.remember(t, "sweep")
		for range 2 {
			m.expect(t, 0, callOf("sweep"), "check")
		}
		m.verifiedLog(t, nil)
		db, err := driver.Open(filepath.Join(m.state, "precedent.db"))
		must(t, err)
		_, err = db.Exec(statement)
		must(t, errors.Join(err, db.Close()))
		if p := m.expect(t, 1, "", "audit", "verify"); !strings.Contains(p.stderr.String(), "chain") {
			t.Errorf("after %s: %s", statement, p)
		}
	}
}
