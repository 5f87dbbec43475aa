package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/precedent/precedent/toolcall/need"
)

func FuzzNoPatchHidesALaterFile(f *testing.F) {
	for _, seed := range []string{"*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@\n-x\n+y", "*** Add File: a\r\n+x", " *** Odd", "*** Update File: a\n *** Odd", "*** Move to: b", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, patch string) {
		changes, ok := ParsePatch(patch + "\n*** Delete File: last\n*** End Patch")
		if ok && changes[len(changes)-1] != (Change{need.Delete, "last"}) {
			t.Fatalf("got %q", changes)
		}
		for _, change := range changes {
			if change.Path == "" || strings.ContainsAny(change.Path, "\n\x00") {
				t.Fatalf("got the path %q", change.Path)
			}
		}
	})
}

func FuzzNoDiffHidesALaterFile(f *testing.F) {
	for _, seed := range []string{"--- a/x\n+++ b/x\n@@ -1,9 +1,9 @@\n-x", "diff --git a/x y b/x y\r", "+++ \"b/\\", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, diff string) {
		changes, ok := ParseDiff(diff+"\ndiff --git a/last b/last\n", 1, false)
		if ok && !slices.Contains(changes, Change{need.Write, "last"}) {
			t.Fatalf("got %q", changes)
		}
	})
}

func FuzzTheLastIgnoreRuleWins(f *testing.F) {
	for _, seed := range []string{"*.env\n!/a/**\n", "\ufeffbuild/ \r\n# x", "[a-\n\\\n{a,b}\n**/**/x", "!"} {
		f.Add(seed)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		if len(text) > maxIgnoreBytes/2 {
			return
		}
		if err := os.WriteFile(filepath.Join(dir, ".gitignore"), []byte(text+"\n!shown.env\nhidden.env\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		ig := ignoreSet{inRepository: true, rules: readIgnores(dir, ".gitignore")}
		if ig.match(filepath.Join(dir, "a", "shown.env"), false) || !ig.match(filepath.Join(dir, "a", "hidden.env"), false) {
			t.Fatalf("the rules are %+v", ig.rules)
		}
		file := filepath.Join(dir, "a", "other.env")
		if ig.match(file, false) && !slices.ContainsFunc(ig.rules, func(r ignoreRule) bool { return !r.negated && r.match(file, false) }) {
			t.Fatal("a file is ignored by no rule")
		}
	})
}
