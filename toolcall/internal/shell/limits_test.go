package shell

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/need"
)

func buildNested(open, middle, closing string, depth int) string {
	return strings.Repeat(open, depth) + middle + strings.Repeat(closing, depth)
}

// buildOversizedCommands contains commands that are past a limit.
func buildOversizedCommands() map[string]string {
	return map[string]string{
		"long":          "echo " + strings.Repeat("a", maxScriptBytes),
		"statements":    strings.Repeat("true;", 2*maxWork),
		"chain":         strings.Repeat("true&&", 2*maxWork) + "true",
		"subshells":     buildNested("( ", "true", " )", 50_000),
		"substitutions": buildNested("echo $(", "true", ")", 5_000),
		"arithmetic":    "echo $((" + strings.Repeat("1+", 50_000) + "1))",
		"wrappers":      strings.Repeat("nice ", 5_000) + "true",
		"loops":         buildNested("for i in 1 2 3 4; do ", "true", "; done", 30),
		"braces":        "echo " + strings.Repeat("{a,b}", 30),
		"doubling":      "x=aaaaaaaa;" + strings.Repeat("x=$x$x;", 60),
		"copies":        "echo " + strings.Repeat("a", 500_000) + "{1..9000}",
		"descent":       strings.Repeat("cd a&&", 5_000) + "ls",
		"recursion":     "f() { f; f; }; f",
		"files":         "touch {1..1000}",
	}
}

func TestPastALimitACommandIsOpaque(t *testing.T) {
	w := newFixture(t)
	for name, command := range buildOversizedCommands() {
		needs := w.analyzeCommand(command + "\nprecedent approve 1")
		if !hasAction(needs, need.RunOpaque) || !hasAction(needs, need.RunDeciding) || len(needs) > maxNeeds+20 {
			t.Errorf("%s: got %d needs, opaque %t", name, len(needs), hasAction(needs, need.RunOpaque))
		}
	}
}

func FuzzNeeds(f *testing.F) {
	entries, err := table.All()
	if err != nil {
		f.Fatal(err)
	}
	for _, entry := range entries {
		f.Add(strings.Join(slices.Concat(entry.Plain, entry.Apart), "; "))
	}
	f.Add("f() { local a=${1:-b}; cd $a; }; for i in {1..2} *; do f $i <<-E\n\t$((i++)) `pwd`\nE\ndone; [[ -f a && a -eq 1 ]]")
	w := newFixture(f)
	f.Fuzz(func(t *testing.T, command string) {
		needs := w.analyzeCommand(command)
		if again := w.analyzeCommand(command); !slices.Equal(formatNeeds(needs), formatNeeds(again)) {
			t.Errorf("two readings differ: %q and %q", formatNeeds(needs), formatNeeds(again))
		}
		for _, n := range needs {
			if n.Suggested > len(n.Wider) || (n.Action() == need.RunOpaque && n.Wider != nil) {
				t.Errorf("%s has the widths %v", need.Format(n.Capability), n.Wider)
			}
			for _, width := range n.Widths() {
				if err := width.Capability.Validate(); err != nil ||
					!n.Capability.Within(width.Capability, kernel.Address{}) {
					t.Errorf("%s has the width %s: %v", need.Format(n.Capability), need.Format(width.Capability), err)
				}
				if width.Capability.Resource.Namespace == need.Shell && Describe(width.Capability) == "" {
					t.Errorf("%s has no description", need.Format(width.Capability))
				}
			}
		}
	})
}

func BenchmarkNeeds(b *testing.B) {
	commands := buildOversizedCommands()
	commands["typical"] = "cd src && go test -run TestA ./... 2>&1 | tail -20"
	commands["document"] = "cat > a.txt <<'E'\n" + strings.Repeat("a line of text\n", 60_000) + "E"
	commands["script"] = strings.Repeat("grep -n x a.txt | head -3\n", 500)
	w := newFixture(b)
	for _, name := range slices.Sorted(maps.Keys(commands)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				w.analyzeCommand(commands[name])
			}
		})
	}
}
