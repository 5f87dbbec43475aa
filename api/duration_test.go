package api

import (
	"errors"
	"testing"
)

func FuzzDurationsAreBoundedAndReadBack(f *testing.F) {
	for _, seed := range []string{"45m", " 30D ", "1.5w", "1h0m10s", "3651d", "-1h", "0", "1ns", "99999999999w"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := ParseDuration(text)
		if errors.Is(err, ErrInvalid) {
			return
		}
		if again, err := ParseDuration(d.String()); err != nil || again != d || d <= 0 || d > MaxDuration {
			t.Fatalf("%q is %d, and then %d, %v", text, d, again, err)
		}
	})
}
