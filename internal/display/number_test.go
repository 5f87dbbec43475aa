package display

import "testing"

func TestCount(t *testing.T) {
	for n, want := range map[int]string{0: "0 calls", 1: "1 call", 999: "999 calls", 1001: "1,001 calls", 2_000_030: "2,000,030 calls"} {
		if got := Pluralize(n, "call"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
