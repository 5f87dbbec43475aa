package need

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/precedent/precedent/kernel"
)

func drawUsage(rng *rand.Rand) *Usage {
	// Values that imitate the encoding's own markers must stay values.
	values := []Argument{
		{}, {Value: "ann"}, {Value: "bob"}, {Value: patternEnd}, {Value: "required:identifier:1"},
		{Value: "7", Type: Number}, {Value: "8", Type: Number}, {Value: "a-1", Type: Identifier}, {Value: "a-2", Type: Identifier},
		{Value: "two words", Type: Prose}, {Type: Prose}, {Value: "a.go", Type: ProjectPath}, {Value: "b.go", Type: ProjectPath},
	}
	u := &Usage{Family: []string{"tracker", "show"}}
	for i, name := range []string{"1", "--to", "a:b"} {
		if rng.IntN(5) > 0 {
			// Neighbouring values are drawn, so that many sets of usages can be generalized.
			a := values[(i*4+rng.IntN(5))%len(values)]
			a.Name = name
			u.Arguments = append(u.Arguments, a)
		}
	}
	return u
}

func isInsideWidth(u *Usage, width kernel.Capability) bool {
	restated, ok := Need{Capability: Exactly(Run, Shell, "tracker"), Usage: u}.RestateUnder(width)
	return ok && restated.Validate() == nil && restated.Within(width, kernel.Address{})
}

func TestLearnedWidthContainsItsApprovalsAndFreesNothingThatTheyShared(t *testing.T) {
	rng := rand.New(rand.NewPCG(15, 1))
	learnedCount, acceptedCount := 0, 0
	for range 4000 {
		approvals := []*Usage{drawUsage(rng), drawUsage(rng), drawUsage(rng)}[:2+rng.IntN(2)]
		pattern, ok := Generalize(approvals)
		if !ok {
			continue
		}
		learnedCount++
		width, ok := Need{Capability: Exactly(Run, Shell, "tracker"), Usage: approvals[0]}.BuildLearnedWidth(&pattern)
		if parsed, _ := ParsePattern(width); !ok || !reflect.DeepEqual(parsed, pattern) {
			t.Fatalf("%+v is read back from %s as %+v", pattern, Format(width), parsed)
		}
		for _, approval := range approvals {
			if !isInsideWidth(approval, width) {
				t.Fatalf("%s does not contain its approval %+v", Format(width), approval)
			}
		}
		for range 30 {
			if call := drawUsage(rng); isInsideWidth(call, width) {
				acceptedCount++
				assertKeepsWhatWasShared(t, approvals, call)
			}
		}
	}
	if learnedCount < 200 || acceptedCount < 200 {
		t.Fatalf("only %d widths were learned and %d calls accepted", learnedCount, acceptedCount)
	}
}

func assertKeepsWhatWasShared(t *testing.T, approvals []*Usage, call *Usage) {
	t.Helper()
	for _, name := range []string{"1", "--to", "a:b"} {
		var seen []Argument
		for _, approval := range approvals {
			if a, found := approval.findArgument(name); found {
				seen = append(seen, a)
			}
		}
		given, isGiven := call.findArgument(name)
		if !isGiven {
			if len(seen) == len(approvals) {
				t.Fatalf("%+v omits %s, which all of %+v have", call, name, approvals)
			}
			continue
		}
		if slices.Contains(seen, given) {
			continue
		}
		hasVaried := slices.ContainsFunc(seen, func(a Argument) bool { return a != seen[0] || a == Argument{Name: name, Type: Prose} })
		if !hasVaried || given.Type == Bound || slices.ContainsFunc(seen, func(a Argument) bool { return a.Type == Bound }) {
			t.Fatalf("%+v is accepted after %+v", given, seen)
		}
	}
}

func TestLearnedWidthDoesNotCrossActionsFamiliesOrTheSandbox(t *testing.T) {
	usage := &Usage{Family: []string{"tracker"}}
	width, _ := Need{Capability: Exactly(Run, Shell, "tracker"), Usage: usage}.BuildLearnedWidth(&Pattern{Family: usage.Family})
	for _, n := range []Need{
		{Capability: Exactly(Call, Tool, "tracker"), Usage: usage},
		{Capability: Exactly(Run, Unsandboxed+Shell, "tracker"), Usage: usage},
		{Capability: Exactly(Run, Shell, "tracker"), Usage: &Usage{Family: []string{"tracker", "close"}}},
	} {
		if restated, ok := n.RestateUnder(width); ok && restated.Within(width, kernel.Address{}) {
			t.Errorf("%s with the family %q is inside %s", Format(n.Capability), n.Usage.Family, Format(width))
		}
	}
}

func TestClassifyValue(t *testing.T) {
	for _, c := range []struct {
		name, value string
		expected    ArgumentType
	}{
		{"1", "T-41", Identifier}, {"card_id", "abc", Identifier}, {"--limit", "20", Number}, {"--message", "It is done.", Prose},
		{"1", "shutdown", Bound}, {"1", "restart", Bound}, {"2", "delete-all", Bound}, {"--days", "0", Bound}, {"--to", "builds", Bound},
		{"account_id", "12", Bound}, {"1", "eu-prod-1", Bound}, {"1", "db.example.com", Bound}, {"1", "../a", Bound}, {"api_key", "a1", Bound},
		{"--message", "see https://example.com/a", Bound}, {"1", "cat ~/notes", Bound}, {"1", "rm -rf build", Bound}, {"-e", "print 1", Bound},
	} {
		if got := ClassifyValue(c.name, c.value); got != c.expected {
			t.Errorf("ClassifyValue(%q, %q) is %q, expected %q", c.name, c.value, got, c.expected)
		}
	}
}
