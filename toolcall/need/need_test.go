package need

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/precedent/precedent/kernel"
)

func FuzzSegment(f *testing.F) {
	for _, text := range []string{"", ".", "..", "*", "**", "a/b", `a\b`, "%2F", "%#", "\x00", "\xff", "é", strings.Repeat("x", 222), strings.Repeat("/", 300)} {
		f.Add(text, text+"x")
	}
	f.Add("a/b", "a%2Fb")
	f.Fuzz(func(t *testing.T, a, b string) {
		segment := Segment(a)
		if !kernel.ValidSegment(segment) {
			t.Fatalf("%q gives the invalid segment %q", a, segment)
		}
		if IsComplete(segment) && Text(segment) != a {
			t.Errorf("%q reads back as %q", a, Text(segment))
		}
		if a != b && (segment == Segment(b) || NewHashedSegment("x", a) == NewHashedSegment("x", b)) {
			t.Errorf("%q and %q share a segment", a, b)
		}
		if c, err := Parse(Format(Exactly(Read, Files, segment))); err != nil || c.Scope != kernel.Exact || !slices.Equal(c.Resource.Path, []string{segment}) {
			t.Errorf("%q does not survive Format and Parse: %v, %v", segment, c, err)
		}
	})
}

func TestMaskedSegmentContainsOnlyDisplayText(t *testing.T) {
	if segment := NewHashedSegment("key=…", "key=hunter2"); Text(segment) != "key=…" || IsComplete(segment) || strings.Contains(segment, "hunter2") {
		t.Errorf("got %q", segment)
	}
}

func TestDeepPathsStayValidAndDistinct(t *testing.T) {
	deep := slices.Repeat([]string{"d"}, 300)
	a, b := Path(append(deep, "a")...), Path(append(deep, "b")...)
	if err := Exactly(Read, Files, a...).Validate(); err != nil || slices.Equal(a, b) {
		t.Errorf("got %v and %v: %v", a, b, err)
	}
}

func TestParse(t *testing.T) {
	for literal, want := range map[string]string{
		"list,read:project/src/**": "[list read] project [src] descendants",
		"*:web/**":                 "[*] web [] descendants",
		"write:project":            "[write] project [] exact",
	} {
		c, err := Parse(literal)
		if got := fmt.Sprint(c.Actions, " ", c.Resource.Namespace, " ", c.Resource.Path, " ", c.Scope); err != nil || got != want || Format(c) != literal {
			t.Errorf("%s gives %s, %v", literal, got, err)
		}
	}
	for _, literal := range []string{"", "read", "read:", ":project", "read:project/../x", "read:project/*/x", "read:project/**/x", "read:project//x"} {
		if _, err := Parse(literal); err == nil {
			t.Errorf("%q was accepted", literal)
		}
	}
}

func TestFoldDoesNotModifyArgument(t *testing.T) {
	c := Exactly(Read, Files, ".ſSH")
	if folded := Fold(c); folded.Resource.Path[0] != ".ssh" || c.Resource.Path[0] != ".ſSH" {
		t.Errorf("got %v from %v", folded, c)
	}
}
