package store

import (
	"regexp"
	"strings"
	"testing"
)

func TestStringLiteralsAreNotRewritten(t *testing.T) {
	must(t, openFresh(t).View(t.Context(), func(tx *Tx) error {
		const want = "it's an INTEGER? yes"
		got, err := tx.queryOne(scalar[string], "SELECT 'it''s an INTEGER? ' || ?", "yes")
		if err == nil && *got != want {
			t.Errorf("got %q, want %q", *got, want)
		}
		return err
	}))
}

// Buffered writes are flushed before a statement that names their table. A view, trigger or
// foreign key would let a statement access a table without naming it.
func TestSchemaHasNoIndirectTableAccess(t *testing.T) {
	scripts, err := migrations()
	must(t, err)
	schema := regexp.MustCompile(`--.*`).ReplaceAllString(strings.Join(scripts, "\n"), "")
	if keyword := regexp.MustCompile(`(?i)\b(VIEW|TRIGGER|REFERENCES)\b`).FindString(schema); keyword != "" {
		t.Errorf("a migration uses %s", keyword)
	}
}
