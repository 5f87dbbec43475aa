package shell

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/precedent/precedent/toolcall/internal/shell/table"
)

func TestEveryEntryMatchesItsExamples(t *testing.T) {
	entries, err := table.All()
	if err != nil {
		t.Fatal(err)
	}
	written, _ := filepath.Glob("table/programs/*.toml")
	for _, path := range written {
		if !slices.ContainsFunc(entries, func(e *table.Entry) bool { return e.File+".toml" == filepath.Base(path) }) {
			t.Errorf("%s is not embedded", path)
		}
	}
	w := newFixture(t)
	hasExamples := map[string]bool{}
	for _, entry := range entries {
		if entry.Reader != "" && findProgramAnalyzer(entry.Reader) == nil {
			t.Errorf("%q names the reader %q, which does not exist", entry.Key, entry.Reader)
		}
		if entry.Like != "" && w.reader.table.Find(strings.Fields(entry.Like)...) == nil {
			t.Errorf("%q is like %q, which does not exist", entry.Key, entry.Like)
		}
		programs, _, _ := strings.Cut(entry.Key, " ")
		first, _, _ := strings.Cut(programs, "|")
		hasExamples[first] = hasExamples[first] || entry.As != "" || entry.Plain != nil || entry.Apart != nil
		for name := range strings.SplitSeq(programs, "|") {
			hasExamples[name] = hasExamples[name] || hasExamples[first]
			if own := w.reader.table.Find(name); programs == entry.Key && own.Key != entry.Key {
				t.Errorf("%q is hidden by the earlier entry %q", name, own.Key)
			}
		}
		// Reading the project is taken as granted.
		approved := append([]string{"cat a.txt"}, entry.Plain[:min(1, len(entry.Plain))]...)
		w.expectCoverage(t, approved, entry.Plain, entry.Apart)
	}
	for name, has := range hasExamples {
		if !has {
			t.Errorf("%q has no examples", name)
		}
	}
}
