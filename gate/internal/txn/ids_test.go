package txn

import (
	"testing"

	"github.com/precedent/precedent/gate/internal/rowid"
)

func FuzzAnIDNamesOneThing(f *testing.F) {
	for _, seed := range []string{"q12", " A7 ", "e007", "g0", "t-1", "12", "q9223372036854775808", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, id string) {
		kinds := 0
		bound, err := parseCursor(id)
		for _, kind := range []rowid.Kind{rowid.Question, rowid.Answer, rowid.Grant, rowid.Event, rowid.Token} {
			if number, ok := kind.Parse(id); ok {
				kinds++
				if again, _ := kind.Parse(kind.Format(number)); number <= 0 || again != number || bound != number {
					t.Fatalf("%q is %d, then %d, and pages from %d", id, number, again, bound)
				}
			}
		}
		if kinds > 1 || (err == nil) != (kinds == 1 || id == "") {
			t.Fatalf("%q is of %d kinds, and as a cursor gives %v", id, kinds, err)
		}
	})
}
