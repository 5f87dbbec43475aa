package shell

import (
	"os/exec"
	"path/filepath"
	"testing"
)

func TestConnectionVariableNamesTheDatabase(t *testing.T) {
	approved := []string{`psql "$DATABASE_URL" -c 'select 1'`, "cat a.txt"}
	newFixture(t).expectCoverage(t, approved,
		[]string{`psql "${DATABASE_URL}" -tc 'select 2'`, `psql $DATABASE_URL -c 'select 3' | head`},
		[]string{
			`psql "$LIVE_DATABASE_URL" -c 'select 1'`, `psql "$DATABASE_URL" -c 'update t set a = 1'`,
			`psql "$DATABASE_URL" -c 'drop table t'`, `psql "$DATABASE_URL" -h other -c 'select 1'`,
			`psql "$DATABASE_URL" -c "$DATABASE_URL"`, `psql "$DATABASE_URL" -F "$DATABASE_URL" -c 'select 1'`,
			`psql "$DATABASE_URL" -c 'select 1'; echo "$DATABASE_URL"`, `psql "${DATABASE_URL}_live" -c 'select 1'`,
			`DATABASE_URL=$(cat a.txt); psql "$DATABASE_URL" -c 'select 1'`,
			`uv run --env-file a.txt bash -c 'psql "$DATABASE_URL" -c "select 1"'`,
			`psql() { echo "$1"; }; psql "$DATABASE_URL"`, `for u in psql "$DATABASE_URL"; do echo "$u"; done`,
		})
}

func TestAssignedVariableIsNotInherited(t *testing.T) {
	const read = `cat "$JOB_DIR/runs/a"`
	newFixture(t).expectCoverage(t, []string{read, "cat a.txt", "source b.txt"},
		[]string{read, "bash -c '" + read + "'", `(JOB_DIR=src); ` + read},
		[]string{
			`JOB_DIR=$(cat a.txt); ` + read, `read JOB_DIR; ` + read, "source b.txt; " + read,
			`true || JOB_DIR=/etc; ` + read, `JOB_DIR=/etc; bash -c '` + read + `'`,
			`for i in 1 2; do ` + read + `; JOB_DIR=/etc; done`, `: "${JOB_DIR:=/etc}"; ` + read,
		})
}

func TestInheritedVariableInAssignment(t *testing.T) {
	newFixture(t).expectCoverage(t, []string{"PYTHONPATH=lib:$PYTHONPATH pytest -k a", "LIMIT=$((1+1)) pytest"},
		[]string{`export PYTHONPATH="lib:${PYTHONPATH}"; pytest -k b`},
		[]string{
			"pytest -k a", "PYTHONPATH=/tmp:$PYTHONPATH pytest -k a", "PYTHONPATH=lib:$OTHER pytest -k a",
			"PYTHONPATH=/tmp; PYTHONPATH=lib:$PYTHONPATH pytest -k a", "LIMIT=$((9*9)) pytest",
		})
}

func TestInheritedVariableSelectsTarget(t *testing.T) {
	newFixture(t).expectCoverage(t, []string{`psql -h "$HOST" -c 'select 1'`},
		[]string{`psql -h "$HOST" -c 'select 2'`},
		[]string{`psql -h "$OTHER" -c 'select 1'`, `psql -h $HOST -c 'select 1'`, `psql -h "$host" -c 'select 1'`})
}

func TestFilesBelowInheritedVariable(t *testing.T) {
	approved := []string{
		`cat "$JOB_DIR/runs/1/a.json"`, `cat "$JOB_DIR/a.log"`, `echo a > "$JOB_DIR/runs/out"`, "cat a.txt",
		`cat "$XDG_CONFIG_HOME/tool/settings"`, `cat "$JOB_DIR/.tool/a"`, `cat "$JOB_DIR/etc/a"`,
	}
	newFixture(t).expectCoverage(t, approved,
		[]string{
			`sed -n 1,9p "$JOB_DIR/runs/2/b.json"`, `f="$JOB_DIR/runs/b"; [ -f "$f" ] && wc -l < "$f"`,
			`ls "$JOB_DIR/runs/"`, `for f in "$JOB_DIR/runs/a" b.txt; do cat "$f"; done`, `date | tee "$JOB_DIR/runs/out"`,
		},
		[]string{
			`cat "$JOB_DIR/runs/.env"`, `cat "$JOB_DIR/runs/../../a"`, `cat "$JOB_DIR/runs/$NAME"`, `cat $JOB_DIR/runs/a`,
			`cat "$JOB_DIR"/runs/*`, `cat "$JOB_DIR/b.log"`, `cat "$OTHER_DIR/runs/a"`, `cat "$JOB_DIR"`,
			`grep -r a "$JOB_DIR/runs/1"`, `rg a "$JOB_DIR/runs/1"`, `rm "$JOB_DIR/runs/out"`, `bash "$JOB_DIR/runs/out"`,
			`echo a > "$JOB_DIR/runs/other"`, `sed -i s/a/b/ "$JOB_DIR/runs/a"`, `sed -f "$JOB_DIR/runs/a" a.txt`,
			`cat "$XDG_CONFIG_HOME/tool/login"`, `cat "$JOB_DIR/.tool/b"`, `cat "$JOB_DIR/etc/b"`,
			`cat "${JOB_DIR:-$HOME}/runs/a"`, `grep "$JOB_DIR/runs/a" a.txt`,
		})
}

func TestEnvironmentValueIsBound(t *testing.T) {
	w := newFixture(t, "../jobs/runs/a", "../jobs/runs/key -> ../../.ssh/id_rsa")
	t.Setenv("HOME", w.home)
	t.Setenv("JOB_DIR", filepath.Join(w.home, "jobs"))
	t.Setenv("DATABASE_URL", "postgres://localhost/test")
	const query, read = `psql "$DATABASE_URL" -c 'select 1'`, `cat "$JOB_DIR/runs/a"`
	w.expectCoverage(t, []string{read}, []string{`cat "$JOB_DIR/runs/b"`}, []string{`cat "$JOB_DIR/runs/key"`})
	widths := w.approveCommands(query, read)
	t.Setenv("JOB_DIR", filepath.Join(w.home, "private"))
	t.Setenv("DATABASE_URL", "postgres://example.com/live")
	for _, command := range []string{query, read} {
		if w.listUncovered(widths, command) == nil {
			t.Errorf("%q is still covered after its variable changed", command)
		}
	}
}

func TestNumbersInPaths(t *testing.T) {
	w := newFixture(t, "logs/7.txt -> ../../notes", "out/7/.env", ".env7")
	w.expectCoverage(t, []string{"touch /tmp/a a.txt", "grep -r a src"},
		[]string{
			"mkdir -p /tmp/numbered-$$", "echo a > /tmp/numbered-$(date +%Y%m%d-%H%M%S).log", `touch "$TMPDIR/numbered"`,
			`d=/tmp/numbered-$PPID; mkdir $d && cd $d && touch a`, `cp a.txt "${TMPDIR:-/tmp}/numbered.$RANDOM"`,
			"for i in $(seq 1 3); do echo a > src/part$i.go; done", "for ((i=0; i<3; i++)); do touch src/$i.go; done",
		},
		[]string{
			"echo a > /tmp/$NAME", "touch /tmp/a$(date +%D)", "touch /tmp/$(date +../%s)", "touch ~/a$$", "cat .env$!",
			"cat .env$RANDOM", "touch .$RANDOM./a", "cat /proc/$$/environ", "echo a > logs/$((7)).txt",
			"grep -r a out/$((7))", "cp a.txt logs/$((7)).txt", `touch "$TMPDIR/../a"`, `touch "$TMPDIR/etc/a"`,
			`TMPDIR=~; touch "$TMPDIR/a"`, `cat "$TMPDIR/.env"`, `d='/tmp/a ../b'; touch $d$$`, `d='.e*'; cat $d$!`,
		})
}

func TestKillNamesItsProcesses(t *testing.T) {
	newFixture(t).expectCoverage(t, []string{"sleep 9 & kill $!", "kill $(lsof -ti :3000)"},
		[]string{
			`sleep 5 & PID=$!; sleep 1; kill "$PID"; wait $PID`, "kill $(lsof -ti :3000 2>/dev/null); echo stopped",
			"lsof -ti :3000 | xargs kill",
		},
		[]string{
			"kill $!", "kill $PPID", "sleep 5 & kill $! 1", "sleep 5 & kill -- -$!", "sleep 5 & kill 1$!",
			"sleep 5 & PID=$!; true || PID=1; kill $PID", "true || { sleep 5 & }; kill $!", "sleep 5 & pkill $!",
			"kill $(lsof -ti :5432)", "kill $(lsof -ti :3000; echo 1)", "kill $(pgrep node)",
		})
}

func TestCurrentBranchSubstitution(t *testing.T) {
	w := newFixture(t)
	setBranch := func(name string) {
		git := exec.Command("git", "symbolic-ref", "HEAD", "refs/heads/"+name)
		git.Dir, git.Env = w.app, []string{"HOME=" + w.home}
		if output, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git symbolic-ref: %v: %s", err, output)
		}
	}
	const push = `git push origin "$(git branch --show-current)"`
	approved := []string{"git push origin fix/a", "git status", "git switch fix/b"}
	setBranch("fix/a")
	w.expectCoverage(t, approved,
		[]string{push, "b=$(git rev-parse --abbrev-ref HEAD); git push origin $b", "git switch fix/b && " + push},
		[]string{"git switch main && " + push, "git switch fix/b; " + push, `git push origin "+$(git branch --show-current)"`})
	setBranch("main")
	w.expectCoverage(t, approved, nil, []string{push})
}

func TestListedFilesAreRead(t *testing.T) {
	approved := []string{"grep -r a src", "touch a.txt"}
	newFixture(t, "split/a .env", "glob/a .e*").expectCoverage(t, approved,
		[]string{
			`f=$(grep -rl main src | head -1); cat "$f"`, "wc -l $(find src -type f)",
			`for f in $(find src -name '*.go'); do echo "$f"; grep -n main "$f"; done`,
		},
		[]string{
			`f=$(find . -name '.e*'); cat "$f"`, `f=$(find src); cat "$f/../../.env"`, `f=$(find src); rm "$f"`,
			`f=$(grep -r a src); cat "$f"`, `f=$(find src | sed s/a/b/); cat "$f"`, `f=$(find src); grep -r a $f`,
			`f=$(cd docs && find . -type f); cat "$f"`, "cat $(find split -type f)", "cat $(find glob -type f)",
			`f=$(find src); IFS=/; cat $f`, `f=$(find src); cat "${f%.go}"`,
			`for f in $(find glob -type f); do cat "$f"; done`, `for f in $(find split -type f); do cat "$f"; done`,
			`for f in $(find src) .env; do cat "$f"; done`, `for f in $(find src); do cd ..; cat "$f"; done`,
		})
}
