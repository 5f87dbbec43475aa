package normalize

import (
	"crypto/sha256"
	"fmt"
	"testing"
	"unicode"
)

// The sum is what Go's own functions give with Unicode 15. If it changes, stored answers need a migration.
func TestEveryCharacterKeepsStoredEncoding(t *testing.T) {
	sum := sha256.New()
	for r := range unicode.MaxRune + 1 {
		text := "A" + string(r) + "\xff"
		fmt.Fprintln(sum, IsLetter(r), IsDigit(r), Fold(text), string(AppendQuoted([]byte("é"), text, "b")))
	}
	if got := fmt.Sprintf("%x", sum.Sum(nil)); got != "4c37075095f317366fb88c169e798fbd6fed3d1494b12aa13d34e0535640c260" {
		t.Errorf("the sum is %s", got)
	}
}

func TestListsAreQuotedLikeTheirMembers(t *testing.T) {
	const want = `"é" ["\U0001fae9" "\ua7cb"]`
	if got := Quotef("%q %q", "é", []string{"\U0001fae9", "\ua7cb"}); string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestALongListIsNotCopiedForEachMember(t *testing.T) {
	copies := testing.AllocsPerRun(1, func() {
		var list []byte
		for range 10_000 {
			list = AppendQuoted(list, "read:project/src/main.go")
		}
	})
	if copies > 50 {
		t.Errorf("%v copies", copies)
	}
}
