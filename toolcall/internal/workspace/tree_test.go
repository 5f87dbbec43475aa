package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/precedent/precedent/toolcall/need"
)

func TestTreeRead(t *testing.T) {
	const env, key = " read-secret:project/.env", " read-secret:project/src/a.key"
	ignoring := TreeOptions{Gitignore: true}
	for _, c := range []struct {
		name, script string
		options      TreeOptions
		want         string
	}{
		{"nothing secret", "touch .env.example", TreeOptions{}, ""},
		{"every secret", "touch .env src/a.key", TreeOptions{}, env + key},
		{"a store", "mkdir .aws; touch .aws/x", TreeOptions{}, " read-secret:project/.aws/**"},
		{"hidden", "touch .env src/a.key", TreeOptions{SkipHidden: true}, key},
		{"ignored", `touch .env src/a.key; printf '\xef\xbb\xbf.env\r\n' > .gitignore`, ignoring, key},
		{"an ignored folder", "touch src/a.key; echo /src/ >> .git/info/exclude", ignoring, ""},
		{"ignored only at the top", "touch src/a.key; echo /a.key > .gitignore", ignoring, key},
		{"ignored, then not", "touch src/a.key; echo '*.key' > .gitignore; echo '!a.key' > src/.gitignore", ignoring, key},
		{"an ignore file too large to read", "touch src/a.key; echo '*.key' > .gitignore; seq 20000 > src/.gitignore", ignoring, key},
		{"revived for search", "touch .env; echo .env > .gitignore; echo '!.env' > .ignore", ignoring, env},
		{"ignored with no repository", "touch .env; echo .env > .gitignore; rm -rf .git", ignoring, env},
		{"included though ignored", "touch .env; echo .env > .gitignore", TreeOptions{Gitignore: true, SkipHidden: true, Include: []string{"*"}}, env},
		{"not included", "touch .env src/a.key", TreeOptions{Include: []string{"src/**/*.{go,key}"}}, key},
		{"excluded", "touch .env src/a.key", TreeOptions{Exclude: []string{"src"}}, env},
		{"only folders excluded", "mkdir .aws; touch .env", TreeOptions{Exclude: []string{".*/"}}, env},
		{"tracked", "touch .env src/a.key; git add -N src", TreeOptions{TrackedOnly: true}, key},
		{"an index in another format", "touch .env; git update-index --index-version 4; git add .env", TreeOptions{TrackedOnly: true}, env},
		{"a link not followed", "ln -s ~/.ssh keys; mkdir ~/.ssh", TreeOptions{}, ""},
		{"links followed", "ln -s ~/.ssh keys; mkdir ~/.ssh; ln -s . self; ln -s ../other/src/a.go z", TreeOptions{FollowSymlinks: true}, " read-secret:~/.ssh/** read:~/other/src/a.go"},
		{"public in fact", `echo save-exact=true > .npmrc; echo '-----BEGIN CERTIFICATE-----' > ca.pem`, TreeOptions{}, ""},
		{"an installed package", "mkdir -p node_modules/x; touch node_modules/x/.env", TreeOptions{}, " read-secret:project/node_modules/x/.env"},
		{"a registry's token", "echo //r/:_authToken=x > .npmrc", TreeOptions{}, " read-secret:project/.npmrc"},
		{"a login in git's config", "git remote add o https://a:b@example.com/c", TreeOptions{}, " read-secret:project/.git/config"},
		{"pipes", "mkfifo .gitignore a.pem", ignoring, " read-secret:project/a.pem"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := newFixture(t, c.script)
			p := w.findWorkspace("~/app")
			w.expectEqual(c.script, w.formatNeeds(p.BuildTreeReadNeeds(p.Cwd, ".", c.options)), "read:project/**"+c.want)
		})
	}
}

func TestTrees(t *testing.T) {
	w := newFixture(t, `mkdir -p build deploy/.claude; touch build/x deploy/.env src/a.key; echo '*.key' > .gitignore; ln -s deploy link`)
	for _, c := range [][3]string{
		{need.Delete, "build", "delete:project/build/**"},
		{need.Delete, "link", "delete:project/link"},
		{need.Read, "build/x", "read:project/build/x"},
		{need.List, "deploy", "list:project/deploy/**"},
		{need.Write, "deploy", "write:project/deploy/** write-settings:project/deploy/.claude/** write-secret:project/deploy/.env"},
		{need.Delete, "~/other", "delete:~/other/** write-settings:~/other/.git/**"},
		{need.Delete, "~/.state", "delete:~/.state/** touch-state:~/.state/precedent/** touch-state:~/.state/precedent/**"},
		{need.List, "~", "list:~/** list:project/**"},
	} {
		p := w.findWorkspace("~/app")
		w.expectEqual(c[0]+" "+c[1], w.formatNeeds(p.BuildNeeds(c[0], p.Cwd, w.expandHome(c[1]), true)), c[2])
	}
	p := w.findWorkspace("~/app")
	w.expectEqual("ignored from above", w.formatNeeds(p.BuildTreeReadNeeds(p.Cwd, "src", TreeOptions{Gitignore: true})), "read:project/src/**")
	w.expectEqual("excluded from elsewhere", w.formatNeeds(p.BuildTreeReadNeeds(p.Cwd, "src", TreeOptions{Exclude: []string{"{a.key,b/c}"}})), "read:project/src/** read-secret:project/src/a.key")
	w.expectEqual("an unknown folder", w.formatNeeds(p.BuildTreeReadNeeds("", "src", TreeOptions{})), "read:files/%2E/src/** read-secret:files/%2E/src/**")
}

func TestIncompleteWalkAddsGuardedNeed(t *testing.T) {
	w := newFixture(t, fmt.Sprintf("cd src; touch $(seq %d)", minEntriesPerGlob+1))
	p := w.findWorkspace("~/app")
	p.trees.entryCount = maxTreeEntries - minEntriesPerGlob
	p.globEntryCount = maxEntries
	needs := p.BuildTreeReadNeeds(p.Cwd, "src", TreeOptions{})
	w.expectEqual("the cause", Describe(needs[len(needs)-1].Capability), "read any secret file in src, which is too large to check for such files")
	if got := w.formatNeeds(p.BuildNeeds(need.Delete, p.Cwd, "src", true)); !strings.Contains(got, "write-settings:project/src/**") {
		t.Errorf("deleting needs only %s", got)
	}
	if _, ok := p.Glob(p.Cwd, "src/*"); ok {
		t.Error("a glob past the bound got an answer")
	}
}

func TestRepeatedSearchesCountATreeOnce(t *testing.T) {
	w := newFixture(t, "cd src; touch $(seq 100)")
	p := w.findWorkspace("~/app")
	p.trees.entryCount = maxTreeEntries - 150
	for _, options := range []TreeOptions{{}, {SkipHidden: true}, {Include: []string{"*.go"}}} {
		w.expectEqual("search", w.formatNeeds(p.BuildTreeReadNeeds(p.Cwd, "src", options)), "read:project/src/**")
	}
}

func BenchmarkTreeRead10000Files(b *testing.B) {
	w := newFixture(b, "")
	for i := range 10_000 {
		dir := w.expandHome(fmt.Sprintf("~/app/pkg%d/sub%d", i/500, i/10))
		if err := os.MkdirAll(dir, 0o700); err != nil {
			b.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("file_%d.go", i)), nil, 0o600); err != nil {
			b.Fatal(err)
		}
	}
	w.runScript("cd app; git add .; echo '*.o' > .gitignore")
	for name, options := range map[string]TreeOptions{"walk": {Gitignore: true}, "index": {TrackedOnly: true}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				p := w.findWorkspace("~/app")
				p.BuildTreeReadNeeds(p.Cwd, ".", options)
			}
		})
	}
}
