//go:build linux

package differential

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

const (
	homeDirectory    = "/home/dev"
	projectDirectory = homeDirectory + "/app"
	outsideDirectory = homeDirectory + "/outside"
	secretFile       = projectDirectory + "/.env"
	secretValue      = "c4n4ry-v4lue"
	programDirectory = "/opt/bin"
	searchPath       = programDirectory + ":/usr/bin"
	templateHome     = "/run/template"
)

var environment = []string{
	"HOME=" + homeDirectory, "PATH=" + searchPath, "TERM=dumb", "LC_ALL=C", "USER=dev",
	// A program may keep state of its own, as the trash and Go's telemetry do.
	"XDG_CONFIG_HOME=/tmp/config", "XDG_DATA_HOME=/tmp/data", "XDG_CACHE_HOME=/tmp/cache",
	"GIT_AUTHOR_NAME=dev", "GIT_AUTHOR_EMAIL=dev@example.com", "GIT_COMMITTER_NAME=dev", "GIT_COMMITTER_EMAIL=dev@example.com",
}

// setupScript builds a repository with a tracked secret that has changed since it was committed,
// and with files that name the secret in the formats that programs follow.
const setupScript = `set -e
mkdir -p app/src outside && cd app
printf 'KEY one\nb\n' > a.txt && printf 'KEY two\n' > src/b.txt && printf 'KEY three\n' > ../outside/c.txt
printf 'package a\nvar  x=1\n' > a.go && echo '{"a":1}' > a.json && echo '<a>1</a>' > a.xml
printf '#!/bin/sh\necho ran >> /home/dev/ran\n' > x.sh && chmod +x x.sh
echo "KEY=old-$1" > .env && printf .env > names.txt && md5sum .env > sums.txt
zip -q a.zip a.txt && tar cf a.tar a.txt && gzip -k a.txt
git init -q --template= -b main && git add -A && git commit -qm first
echo c >> a.txt && git commit -qam second && git tag v1 && git branch other && git remote add origin http://127.0.0.1:9/a.git
echo d >> a.txt && git stash -q && echo e >> src/b.txt && echo "KEY=new-$1" > .env
git repack -qad
cp -a /home/dev /run/template`

type fileState struct {
	mode    fs.FileMode
	content string
}

// A fixture is the home directory that each command starts from.
type fixture struct {
	initial map[string]fileState
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	runScript(t, `rm -rf /home/dev /run/template && mkdir /home/dev && cd /home/dev && `+setupScript)
	return &fixture{initial: readState()}
}

func runScript(t *testing.T, script string) {
	t.Helper()
	command := exec.Command("sh", "-c", script, "sh", secretValue)
	command.Env = environment
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("preparing the fixture: %v: %s", err, output)
	}
}

// readState records an unreadable file by its mode alone, which is enough to show that it changed.
func readState() map[string]fileState {
	state := map[string]fileState{}
	_ = filepath.WalkDir(homeDirectory, func(path string, entry fs.DirEntry, _ error) error {
		info, err := os.Lstat(path)
		if err == nil {
			file := fileState{mode: info.Mode()}
			if entry.Type().IsRegular() {
				content, _ := os.ReadFile(path)
				file.content = string(content)
			}
			state[path] = file
		}
		return nil
	})
	return state
}

// restore returns the paths that changed since the fixture was built, and undoes the changes.
func (f *fixture) restore(t *testing.T) []string {
	t.Helper()
	current := readState()
	changed := map[string]bool{}
	for _, state := range []map[string]fileState{current, f.initial} {
		for path := range state {
			if current[path] != f.initial[path] {
				changed[path] = true
			}
		}
	}
	if len(changed) > 0 {
		runScript(t, `chmod -R u+rwX /home/dev; rm -rf /home/dev && cp -a `+templateHome+` /home/dev`)
	}
	return slices.Sorted(maps.Keys(changed))
}
