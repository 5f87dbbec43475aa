package toolcall

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/precedent/precedent/toolcall/need"
)

func TestCommandInAnotherWorktree(t *testing.T) {
	f := newFixture(t)
	analyze := func(command string) []need.Need {
		c := f.newCall("Bash", fmt.Sprintf(`{"command":%q}`, command))
		c.Checkout, c.Worktrees = f.app, []string{f.app, filepath.Join(f.home, "fix")}
		return f.mustAnalyze(c).Needs
	}
	formatNeeds := func(command string) (literals []string) {
		for _, n := range analyze(command) {
			literals = append(literals, need.Format(n.Capability))
		}
		return literals
	}
	for command, isShared := range map[string]bool{
		"make test": true, "git status": true, "cat src/a.go": true, "./check.sh": true,
		"echo x > src/a.go": false, "gofmt -w src": false, "rm src/a.go": false, "git reset --hard": false,
		"python3 -c 'print(1)'": false,
	} {
		own, sibling := formatNeeds(command), formatNeeds("cd ../fix && "+command)
		if slices.Equal(own, sibling) != isShared {
			t.Errorf("%s needs %q in the checkout and %q in the worktree; expected equal: %t", command, own, sibling, isShared)
		}
		if unrelated := formatNeeds("cd ../other && " + command); slices.Equal(own, unrelated) {
			t.Errorf("%s has the same needs in an unrelated repository: %q", command, own)
		}
	}

	// Without Worktrees the file has the absolute form, which is how older refusals name it.
	refused := f.mustAnalyze(f.newCall("Bash", `{"command":"cat ../fix/src/a.go"}`)).Needs[0].Capability
	needs := analyze("cat src/a.go ../fix/src/a.go")
	if !slices.ContainsFunc(needs[0].IndirectNeeds, func(n need.Need) bool { return n.Capability.Within(refused, refused.Resource.Owner) }) {
		t.Errorf("a refusal of %s would not apply to %+v", need.Format(refused), needs)
	}
}
