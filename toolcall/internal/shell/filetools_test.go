package shell

import (
	"slices"
	"testing"

	"github.com/precedent/precedent/toolcall/need"
)

func TestXargsNeedsTheFilesThatASplitNameBecomes(t *testing.T) {
	for _, name := range []string{"docs/notes .env x.md", "docs/a\n.env\nb.md", "docs/a '.e'nv b.md",
		"docs/a .env b/c.md"} {
		w := newFixture(t, name)
		if needs := w.analyzeCommand("find docs -name '*.md' | xargs cat"); !hasAction(needs, need.ReadSecret) {
			t.Errorf("with the file %q, the needs are %q, expected a secret read", name, formatNeeds(needs))
		}
		w.expectCoverage(t, []string{"cat a.txt"},
			[]string{"find docs -name '*.md' -print0 | xargs -0 cat", "find src | xargs cat"}, nil)
	}
	newFixture(t, "docs/user guide.md").expectCoverage(t, []string{"cat a.txt", "touch a.txt"},
		[]string{"find docs -name '*.md' | xargs wc -l"},
		[]string{"touch 'docs/a .env' && find docs | xargs cat"})
	newFixture(t, "docs/a -r . b").expectCoverage(t, []string{"cat a.txt"}, nil, []string{"find docs | xargs grep x"})
}

func TestAFlagAfterAnOperandMayBeAnOperand(t *testing.T) {
	w := newFixture(t)
	w.expectCoverage(t, []string{"cat a.txt"},
		[]string{"grep -r x src -A 3", "diff -r src docs -x .env", "cut a.txt -d / -f 1", "ls src -la",
			"sort a.txt -t . -k 2"},
		[]string{"awk 1 a.txt -F .env", "cut -f1 a.txt -d ~/notes", "tail a.txt -c .env", "ls src --sort ~"})
	w.expectCoverage(t, []string{"touch a.txt"}, []string{"mkdir out -m 755", "sed -i '' -e p a.txt"},
		[]string{"mkdir out -m ~/out"})
}

func TestATrailingFlagNamesTheOutputFileAsWritten(t *testing.T) {
	if needs := formatNeeds(newFixture(t).analyzeCommand("xxd a.txt -revert")); !slices.Contains(needs,
		"write:project/-revert") {
		t.Errorf("the needs are %q, expected a write of -revert", needs)
	}
}

func TestBSDSedTakesItsScriptAfterTheSuffix(t *testing.T) {
	newFixture(t).expectCoverage(t, []string{"cat a.txt", "touch a.txt"}, []string{"sed -i 3d a.txt b.txt"},
		[]string{"sed -i p 'r ../notes' a.txt"})
}

func TestZipWritesTheArchiveWithItsExtension(t *testing.T) {
	w := newFixture(t)
	actual, expected := formatNeeds(w.analyzeCommand("zip out a.txt")), formatNeeds(w.analyzeCommand("zip out.zip a.txt"))
	if !slices.Equal(actual, expected) {
		t.Errorf("the needs are %q, expected %q", actual, expected)
	}
}

func TestAnOutputValueThatIsAPipeIsInlineCode(t *testing.T) {
	newFixture(t).expectCoverage(t, []string{"cat a.txt", "touch a.txt"}, []string{"sort -o out a.txt"},
		[]string{"sort -o '|sh' a.txt"})
}

func TestDereferencingListsLinkTarget(t *testing.T) {
	newFixture(t, "docs/home -> ../../.ssh").expectCoverage(t, []string{"cat a.txt"}, []string{"ls -R docs", "du docs"},
		[]string{"ls -RL docs", "du -aL docs"})
}

func TestTrashDeletesTree(t *testing.T) {
	w := newFixture(t)
	for _, operand := range []string{"src", "a.txt", "."} {
		got, want := formatNeeds(w.analyzeCommand("trash "+operand)), formatNeeds(w.analyzeCommand("rm -r "+operand))
		if !slices.Equal(got, want) {
			t.Errorf("trash %s needs %q, want %q", operand, got, want)
		}
	}
}

func TestGofmtRewritesValueOfTrailingFlag(t *testing.T) {
	w := newFixture(t)
	got, want := formatNeeds(w.analyzeCommand("gofmt -w a.txt -local src/a.go")), formatNeeds(w.analyzeCommand("gofmt -w a.txt src/a.go"))
	if !slices.Equal(got, want) {
		t.Errorf("needs = %q, want %q", got, want)
	}
}
