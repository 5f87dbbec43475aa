package need

import "testing"

func FuzzLiteralRoundTrip(f *testing.F) {
	for _, seed := range []string{"list,read:project/src/**", "*:web", "read:project/**/a", "read:project/../a", "read:", ",:a//b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, literal string) {
		if c, err := Parse(literal); err == nil && (Format(c) != literal || c.Validate() != nil) {
			t.Fatalf("%q was read as %+v", literal, c)
		}
	})
}
