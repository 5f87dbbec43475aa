package shell

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/precedent/precedent/toolcall/need"
)

func (w fixture) writeGitFile(t *testing.T, name, text string) {
	t.Helper()
	w.createFiles(t, ".git/"+name)
	if err := os.WriteFile(filepath.Join(w.app, ".git", name), []byte(text+"\n"), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestPushApprovalExcludesSharedBranches(t *testing.T) {
	w := newFixture(t)
	w.runScript(t, `git commit -qm a; git branch fix/c; git tag packed; git pack-refs --all; git tag launch
		git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/work`)
	w.expectCoverage(t, []string{"git push origin fix/a", "git tag a"},
		[]string{"git push origin fix/b fix/c", "git push origin fix/go-1.26", "git push origin pack"},
		[]string{"git push origin qa", "git push origin v2", "git push origin fix/b preprod",
			"git push origin refs/heads/main", "git push origin refs/tags/a",
			"git push origin work", "git push origin fix/a:work", "git push origin launch", "git push origin packed",
			"git push origin launch:other",
			"git tag new && git push origin new", "git push origin app-v1.2.0", "git push origin api/v1.2.0",
			"git push origin @a/b@1.2.0"})
}

func TestImplicitPushUsesCurrentBranch(t *testing.T) {
	w := newFixture(t)
	unnamed := []string{"git push", "git push origin", "git push -u origin HEAD", "git push origin @", "git -C src push"}
	w.writeGitFile(t, "HEAD", "ref: refs/heads/fix/a")
	approved := append([]string{"git checkout main", "git rebase main", "gh pr checkout 1", "git rebase --continue",
		"git stash branch main",
		"git symbolic-ref HEAD refs/heads/main", "git bisect reset", "git status", "git worktree add new main"}, unnamed...)
	widths := w.approveCommands(approved...)
	for branch, touches := range map[string]bool{"fix/a": true, "fix/b": false} {
		if need.OverlapsRefusal(w.analyzeCommand("git push origin " + branch)[0].Capability,
			w.analyzeCommand("git push")[0].Capability) != touches {
			t.Errorf("on fix/a, a refusal of pushing %s overlaps git push: %v", branch, !touches)
		}
	}
	w.expectCoverage(t, approved, []string{"git checkout -b fix/b && git push",
		"git checkout main && git switch -c fix/b && git push origin HEAD", "git rebase main && git push",
		"git symbolic-ref --short HEAD && git push"},
		[]string{"git checkout main && git push", "git switch main; git push origin HEAD", "git checkout - && git push",
			"(git checkout main) && git push",
			"git checkout fix/b && sh -c 'git checkout main' && git push", "git checkout -t origin/main && git push",
			"git rebase fix/a main && git push",
			"git branch -m main && git push", "gh pr checkout 1 && git push", "git rebase --continue && git push",
			"git stash branch main && git push",
			"git symbolic-ref HEAD refs/heads/main && git push", "git bisect reset && git push",
			"git worktree add new main && git -C new push"})

	w.writeGitFile(t, "HEAD", "ref: refs/heads/main")
	refused, own := w.analyzeCommand("git push origin main")[0].Capability, w.analyzeCommand("git push origin fix/a")[0].Capability
	for _, command := range unnamed {
		if w.listUncovered(widths, command) == nil || !need.OverlapsRefusal(refused, w.analyzeCommand(command)[0].Capability) {
			t.Errorf("on main, %q needs only %q", command, formatNeeds(w.analyzeCommand(command)))
		}
	}
	bare := w.analyzeCommand("git push")[0].Capability
	if !need.OverlapsRefusal(bare, own) {
		t.Errorf("a refusal of %s does not overlap %s", need.Format(bare), need.Format(own))
	}
	if got, want := Describe(bare), "run exactly `git push`, where that means `origin main`"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	for command, runs := range map[string]bool{
		"git checkout -b fix/b && git push -u origin HEAD": true,
		"git checkout -b fix/b; git push -u origin HEAD":   false,
		"git checkout -b fix/b || git push":                false,
		"git checkout fix/b -- && git push":                false,
	} {
		if open := w.listUncovered(widths, command); (open == nil) != runs {
			t.Errorf("on main, %q needs %q", command, open)
		}
	}
}
