package shell

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/precedent/precedent/toolcall/need"
)

// runScript runs a bash script in the project.
func (w fixture) runScript(t *testing.T, script string) {
	t.Helper()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("needs bash")
	}
	process := exec.Command("bash", "-ec", script)
	process.Dir = w.app
	process.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.home, "GIT_AUTHOR_NAME=a",
		"GIT_AUTHOR_EMAIL=a@example.com",
		"GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com"}
	if output, err := process.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
}

// expectActionOnlyIn checks that no command of without needs action, and that each of with does.
func (w fixture) expectActionOnlyIn(t *testing.T, action string, without, with []string) {
	t.Helper()
	for _, command := range slices.Concat(without, with) {
		needs := w.analyzeCommand(command)
		found := slices.ContainsFunc(needs, func(n need.Need) bool { return n.Action() == action })
		if expected := slices.Contains(with, command); found != expected {
			t.Errorf("%q needs %q; expected %s: %v", command, formatNeeds(needs), action, expected)
		}
	}
}

func TestStagingNeedsTheSecretsThatItCopies(t *testing.T) {
	w := newFixture(t)
	w.runScript(t, "git commit -qm first")
	untracked := []string{"git add -A", "git add .", "git stage :/", "git add '*'", "cd src && git add --all",
		"git add -N .", "git stash -u"}
	forced := []string{"git add -f .", "git stash --all", "rm .gitignore && git add -A"}
	tracked := []string{"git add -u", "git commit -am a", "git commit -m a .", "git add -p"}
	unrelated := []string{"git add src", "git add -n .", "git add . ':!.env'", "cd src && git add .", "git commit -m a",
		"git stash"}
	w.expectActionOnlyIn(t, need.ReadSecret, slices.Concat(tracked, unrelated), slices.Concat(untracked, forced))
	w.runScript(t, "echo .env > .gitignore")
	w.expectActionOnlyIn(t, need.ReadSecret, append(untracked, "git switch -c a && git add -A",
		"git add -A && git diff --cached"), forced)
	w.runScript(t, "git add -f .env; git commit -qm second; echo x=22 > .env")
	w.expectActionOnlyIn(t, need.ReadSecret, append(unrelated, "git diff --cached", "git status"),
		append(tracked, "git status -vv", "git commit --dry-run -v"))
}

func TestAPatchNeedsTheSecretsInItsCommits(t *testing.T) {
	w := newFixture(t, "config/.env")
	w.runScript(t, `git commit -qm first; git add config; git commit -qm add; git rm -qr config; git commit -qm remove
		echo y > a.txt; git commit -qam edit; git rev-parse HEAD~2:config/.env > ../blob`)
	blob, err := os.ReadFile(filepath.Join(w.home, "blob"))
	if err != nil {
		t.Fatal(err)
	}
	w.expectActionOnlyIn(t, need.ReadSecret, []string{
		"git show", "git log", "git log --stat", "git log -p -1", "git log -p a.txt", "git log -p -- '*.go'",
		"git diff HEAD~1", "git diff HEAD~3..HEAD",
		"git show HEAD~1 --stat", "git show HEAD~1 -- . ':!config'", "git show HEAD:a.txt", "git grep x HEAD",
		"git grep x HEAD~2 -- src", "git diff --cached",
		"git -c color.ui=never log", "git diff a.txt /dev/null",
	}, []string{
		"git log -p", "git log -p -2", "git log -p -1 --skip 1", "git log -p -1 --grep add", "git log -p -1 -- config",
		"git show HEAD~1", "git diff HEAD~2",
		"git diff HEAD~3...HEAD~2", "git diff --cached HEAD~2", "git diff-tree -p HEAD~1", "git grep x HEAD~2",
		"git reflog -p", "git show :/remove",
		"git log -p --full-diff -- src", "git -C src show HEAD~1", "git reset --soft HEAD~2 && git diff --cached",
		"git format-patch --stdout -3",
		"git --literal-pathspecs log -p -- . ':!config'", "git cat-file -p " + string(blob),
		"git show " + string(blob[:10]),
	})
	w.runScript(t, "git stash -qu")
	w.expectActionOnlyIn(t, need.ReadSecret, []string{"git stash show", "git stash list"},
		[]string{"git stash show -p -u", "git log -p --all -- '.e*'"})
}

func TestAChangedSecretIsFoundInEveryIndexFormat(t *testing.T) {
	for name, script := range map[string]string{
		"version 4": "git update-index --index-version 4",
		"split":     "git update-index --split-index",
		"sparse":    "git sparse-checkout set --sparse-index docs",
		"SHA-256":   "rm -rf .git; git init -q --object-format=sha256; git add .; git commit -qm a",
	} {
		t.Run(name, func(t *testing.T) {
			w := newFixture(t)
			w.runScript(t, "git add .env; git commit -qm a; "+script)
			w.expectActionOnlyIn(t, need.ReadSecret, []string{"git diff"}, nil)
			w.runScript(t, "echo x=22 > .env")
			w.expectActionOnlyIn(t, need.ReadSecret, []string{"git diff docs"}, []string{"git diff"})
		})
	}
}

func TestAnUnreadableRepositoryIsAsked(t *testing.T) {
	w := newFixture(t)
	w.runScript(t, "git commit -qm a; echo corrupt > .git/index")
	w.expectActionOnlyIn(t, need.ReadSecret, []string{"git status"}, []string{"git diff", "git add src", "git grep x"})
	w.runScript(t, "echo '[' > .git/config")
	w.expectCoverage(t, []string{"git push origin fix/a"}, nil, []string{"git push origin fix/a"})
}

func TestSubmodulesCountWhereGitRecurses(t *testing.T) {
	w := newFixture(t, "lib/.env")
	w.runScript(t, "cd lib; git init -q; git add .; git commit -qm a; cd ..; git add lib; git commit -qm a")
	w.expectActionOnlyIn(t, need.ReadSecret, []string{"git diff", "git grep x"}, []string{"git diff --submodule=diff"})
	w.runScript(t, "git config diff.submodule diff; git config submodule.recurse true")
	w.expectActionOnlyIn(t, need.ReadSecret, nil, []string{"git diff", "git grep x"})
}

func TestReadingARepositoryStartsNoConfiguredProgram(t *testing.T) {
	w := newFixture(t, "lib/.env")
	w.runScript(t, `printf '#!/bin/sh\necho "$0 $*" >> %s/started\n' "$HOME" > ~/program; chmod +x ~/program
		mkdir bin ~/hooks; cp ~/program bin/git; cp ~/program ~/hooks/post-index-change
		(cd lib; git init -q; git add .; git commit -qm a); git add .env lib; git commit -qm a
		for dir in lib .; do (cd $dir
			echo x=2 > .env; echo '* filter=a.B diff=a' > .gitattributes; git config core.hooksPath ~/hooks
			git config core.repositoryFormatVersion 1; git config extensions.partialClone origin; git config remote.origin.url host:a
			for key in core.fsmonitor core.pager core.sshCommand diff.external diff.a.textconv filter.a.B.clean filter.a.B.process; do
				git config $key ~/program
			done)
		done`)
	t.Setenv("PATH", filepath.Join(w.app, "bin")+string(filepath.ListSeparator)+os.Getenv("PATH"))
	t.Setenv("GIT_EXTERNAL_DIFF", filepath.Join(w.home, "program"))
	for _, command := range []string{"git diff --submodule=diff", "git add -A", "git log -p", "git diff HEAD",
		"git grep x HEAD"} {
		if needs := formatNeeds(w.analyzeCommand(command)); !slices.Contains(needs, "read-secret:project/.env") {
			t.Errorf("%q needs only %q", command, needs)
		}
	}
	w.analyzeCommand("git push; git show " + strings.Repeat("1", 40))
	if started, err := os.ReadFile(filepath.Join(w.home, "started")); err == nil {
		t.Errorf("started %s", started)
	}
}

func TestPushDestinationFollowsGitConfig(t *testing.T) {
	w := newFixture(t)
	w.runScript(t, "git commit -qm a; git switch -qc fix/a")
	own := []string{"git push", "git push origin fix/a"}
	approved := w.approveCommands(own...)
	for _, settings := range []string{
		"push.default upstream; git config branch.fix/a.merge refs/heads/main",
		"remote.origin.push refs/heads/fix/a:refs/heads/main",
		"remote.origin.push '+refs/heads/*:refs/heads/*'", "remote.origin.mirror true", "push.followTags true",
	} {
		w.runScript(t, ": > .git/config; git config "+settings)
		for _, command := range own {
			if w.listUncovered(approved, command) == nil {
				t.Errorf("with %s, %q is covered", settings, command)
			}
		}
	}
	w.runScript(t, ": > .git/config; git config push.default upstream; git config branch.fix/a.merge refs/heads/fix/a")
	if open := w.listUncovered(approved, "git push origin fix/a && git push"); open != nil {
		t.Errorf("a push to the same name needs %q", open)
	}
}

func TestApplyingADiffNeedsItsFilesAndContents(t *testing.T) {
	w := newFixture(t)
	commands := []string{"git apply a.diff", "git am a.diff", "git apply < a.diff", "patch -p1 -i a.diff",
		"patch -p1 < a.diff"}
	w.runScript(t, `printf -- '--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n--- a/.mcp.json\n+y\n' > a.diff`)
	w.expectActionOnlyIn(t, need.WriteSettings, commands, nil)
	w.expectActionOnlyIn(t, need.Write, []string{"git apply --check a.diff"}, commands)
	w.expectCoverage(t, commands, commands, []string{"cp b.txt a.diff && git apply a.diff"})
	approved := w.approveCommands(commands...)
	w.runScript(t, "sed s/+y/+z/ a.diff > b.diff; mv b.diff a.diff")
	for _, command := range commands {
		if w.listUncovered(approved, command) == nil {
			t.Errorf("%q is covered after the diff changed", command)
		}
	}
	for _, diff := range []string{
		`--- /dev/null\r\n+++ b/.mcp.json\r\n`, `--- /dev/null\n+++ "b/\\056mcp.json"\n`, `*** a/.mcp.json 2030-01-01\n`,
		`diff --git a/a b b/.mcp.json\nrename from a b\nrename to .mcp.json\n`,
		`diff --git a/.claude/a b b/.claude/a b\nnew file mode 100644\n`,
	} {
		w.runScript(t, "printf -- '"+diff+"' > a.diff")
		w.expectActionOnlyIn(t, need.WriteSettings, nil, commands)
	}
}

func TestGhNamesItsPullRequestAndBotCommands(t *testing.T) {
	w := newFixture(t)
	w.runScript(t, "git commit -qm a; git switch -qc fix/a; echo /deploy > command.md")
	approved := w.approveCommands("gh pr merge -s", "gh pr close", "gh pr create -f")
	w.runScript(t, "git switch -qc fix/b")
	for command, expected := range map[string]bool{"gh pr merge -s": false, "gh pr close": false, "gh pr create -f": true} {
		if covered := w.listUncovered(approved, command) == nil; covered != expected {
			t.Errorf("on another branch, %q is covered: %v", command, covered)
		}
	}
	w.expectCoverage(t, []string{"cat a.txt", "gh issue comment 1 -b Thanks",
		"gh api repos/a/b/issues/1/comments -f body=Thanks", "gh pr comment 1 -b /retest"},
		[]string{"gh issue comment 2 -b 'Use ```f(x);``` here'", "gh issue comment 1 -F a.txt",
			"gh pr comment 1 -b /retest"},
		[]string{"gh issue comment 1 -b 'Done.\n/close'", "gh issue comment 1 -F command.md",
			"gh issue comment 1 -F - <<< /close", "gh pr comment 1 -b /merge",
			"gh api repos/a/b/issues/1/comments -f body='@dependabot merge'", `gh issue comment 1 -b "$(cat command.md)"`})
}

func TestGitConfigTakesNoFlagAfterItsOperand(t *testing.T) {
	newFixture(t).expectActionOnlyIn(t, need.WriteSettings, []string{"git config --get a.b", "git config get a.b -z"},
		[]string{"git config a.b --get", "git config a.b -z", "git config --local a.b --get-all x", "git config a.b --"})
}

func TestAPushReadsRefsFromAReftable(t *testing.T) {
	if exec.Command("git", "init", "-q", "--ref-format=reftable", t.TempDir()).Run() != nil {
		t.Skip("needs git 2.45 or later")
	}
	w := newFixture(t)
	w.runScript(t, `rm -rf .git; git init -q --ref-format=reftable -b work; git add a.txt; git commit -qm a; git tag launch
		git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/work`)
	w.expectCoverage(t, []string{"git push origin fix/a"}, []string{"git push origin fix/b"},
		[]string{"git push origin work", "git push origin launch", "git push origin HEAD"})
}
