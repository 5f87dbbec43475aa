package workspace

import (
	"fmt"
	"strings"
	"testing"

	"github.com/precedent/precedent/toolcall/need"
)

func TestFind(t *testing.T) {
	w := newFixture(t, `git worktree add -q ../fix; git worktree add -q .worktrees/x; cd
		mkdir -p plain/sub forged copied borrowed/meta/worktrees/w app/empty/.git; ln -s app link
		echo "gitdir: $HOME/app/.git" > forged/.git
		cp fix/.git copied/.git
		cd borrowed; m=meta/worktrees/w; echo "gitdir: $m" > .git; touch $m/HEAD
		echo ~/app/.git > $m/commondir; echo $PWD/.git > $m/gitdir; cd
		git clone -q --bare app bare.git; git -C bare.git worktree add -q ../from-bare
		git init -q .`)
	for cwd, want := range map[string]string{
		"~/app":              "~/app ~/app",
		"~/app/src/":         "~/app ~/app",
		"~/app/empty":        "~/app ~/app",
		"~/link/src":         "~/app ~/app",
		"~/fix/src":          "~/fix ~/app",
		"~/app/.worktrees/x": "~/app/.worktrees/x ~/app",
		"~/from-bare":        "~/from-bare ~/bare.git",
		"~/forged":           "~/forged ~/forged",
		"~/copied":           "~/copied ~/copied",
		"~/borrowed":         "~/borrowed ~/borrowed",
		"~/plain/sub":        "~/plain/sub ~/plain/sub",
		"~":                  " ~",
		"/":                  " /",
		"":                   " ",
	} {
		p := w.findWorkspace(cwd)
		w.expectEqual(cwd, w.abbreviateHome(p.Checkout+" "+p.Project), want)
	}
	w.expectEqual("above home", w.findWorkspace("~/..").Checkout, "")
	w.expectEqual("a given checkout", w.abbreviateHome(Find(w.Options, w.expandHome("~/fix/src"), w.expandHome("~/fix/src")).Project), "~/fix/src")

	p := w.findWorkspace("~/app")
	for path, want := range map[string]string{
		"~/app": ". true", "~/app/src/a.go": "src/a.go true", "~/app-2": " false", "~/app/.worktrees/x/src": " false",
	} {
		rel, ok := p.RelativePath(w.expandHome(path))
		w.expectEqual("inside "+path, fmt.Sprint(rel, " ", ok), want)
	}
}

func TestResolveAgreesWithTheSystem(t *testing.T) {
	w := newFixture(t, `ln -s ../other/src out; ln -s ~/other/gone dangling; ln -s out twice; ln -s loop loop`)
	p := w.findWorkspace("~/app")
	for _, path := range []string{"src/../x", "out/..", "out/../../x", "out/new/deep", "dangling", "dangling/x", "twice/a.go", "new/../out/x", ".//src/", "/../.."} {
		want := w.runScript(`cd app; realpath -m ` + path + ` 2>/dev/null || python3 -c 'import os,sys; print(os.path.realpath(sys.argv[1]))' ` + path)
		w.expectEqual(path, p.Resolve(p.Cwd, path), strings.TrimSpace(want))
	}
	w.expectEqual("a loop", w.abbreviateHome(p.Resolve(p.Cwd, "loop")), "~/app/loop")
}

func TestNeeds(t *testing.T) {
	w := newFixture(t, `git worktree add -q .worktrees/x; git config core.hooksPath tools/hooks
		ln -s ../other out; ln -s .env harmless; ln -s src/a.go prod.env; ln -s ~/.state/precedent db
		mkdir -p dotfiles conf credentials; ln -s app/dotfiles/zshrc ~/.zshrc; ln -s conf .cursor; ln -s app/notes ~/shortcut`)
	for _, c := range [][3]string{
		{need.Read, "src/../x", "read:project/x"},
		{need.List, ".", "list:project"},
		{need.Write, "out/new", "write:~/other/new"},
		{need.Write, "~/app-2/x", "write:~/app-2/x"},
		{need.Write, "~/shortcut", "write:project/notes write:~/shortcut"},
		{need.Delete, "out", "delete:project/out"},
		{need.Delete, "out/", "delete:~/other"},
		{need.Delete, "harmless", "delete:project/harmless"},
		{need.Read, ".worktrees/x/a", "read:project/.worktrees/x/a"},
		{need.Write, ".worktrees/x/a", "write:~/app/.worktrees/x/a"},

		{need.Read, "harmless", "read-secret:project/.env"},
		{need.Read, "prod.env", "read-secret:project/src/a.go"},
		{need.Delete, ".env", "write-secret:project/.env"},
		{need.List, "~/.ssh", "list:~/.ssh"},
		{need.Read, "credentials", "read:project/credentials"},
		{need.Read, ".git/config", "read:project/.git/config"},
		{need.Write, "~/.claude.json", "write-secret:~/.claude.json write-settings:~/.claude.json"},
		{need.Write, "dotfiles/zshrc", "write-settings:project/dotfiles/zshrc"},
		{need.Write, "conf/hooks.json", "write-settings:project/conf/hooks.json"},
		{need.Write, "tools/hooks/pre-push", "write-settings:project/tools/hooks/pre-push"},
		{need.Read, "db/config.toml", "touch-state:~/.state/precedent/config.toml"},
		{need.Write, "~/.STATE/Precedent/x", "touch-state:~/.STATE/Precedent/x"},
		{need.Read, "~/.state/precedent-2", "read:~/.state/precedent-2"},

		{need.Write, "/dev/null", ""},
		{need.Write, "/dev/stderr", ""},
		{need.Read, "/dev/stdin", ""},
		{need.Write, "/dev/stdin", "write-secret:files/dev/stdin"},
		{need.Delete, "/dev/null", "write-secret:files/dev/null"},
		{need.Read, "/dev/sda", "read-secret:files/dev/sda"},
		{need.Read, "/dev/fd/3/../../../x", "read-secret:files/dev/fd/3/%2E%2E/%2E%2E/%2E%2E/x"},
		{need.Read, "/proc/self/environ", "read-secret:files/proc/self/environ"},
		{need.Read, "/proc/self/cwd/db/x", "touch-state:~/.state/precedent/x"},
		{need.Read, "/proc/cpuinfo", "read:files/proc/cpuinfo"},
	} {
		p := w.findWorkspace("~/app")
		w.expectEqual(c[0]+" "+c[1], w.formatNeeds(p.BuildNeeds(c[0], p.Cwd, w.expandHome(c[1]), false)), c[2])
	}

	unknown := w.findWorkspace("").BuildNeeds(need.Read, "", "src/a.go", false)
	w.expectEqual("no folder", fmt.Sprint(w.formatNeeds(unknown), " ", len(unknown[0].Wider)), "read:files/%2E/src/a.go 0")

	w.runScript(`git -C app remote add origin https://user:hunter2@example.com/a.git`)
	w.expectEqual("a login in git's config", w.formatNeeds(w.findWorkspace("~/app").BuildNeeds(need.Read, w.home, "app/.git/config", false)), "read-secret:project/.git/config")
}

func TestKinds(t *testing.T) {
	p := Find(Options{Home: "/u/me", Secrets: []string{"*.License", "conf/prod", "~/vault"}}, "", "")
	for want, paths := range map[kind]string{
		0: `.env.example .env.local.sample secrets.go internal/secrets/store.go credentials.ts env.go id_rsa.pub docs/secrets.md
			.gitignore .github/ISSUE_TEMPLATE/config.yml Cargo.toml src/mcp.go .changeset/config.json .venv/lib/config.json CLAUDE.md .claude/CLAUDE.md .claude/plans/a.md .claude/projects/x/memory/a.json
			.claude/worktrees/x/main.go .cursor/rules/a.mdc .vscode/extensions.json settings.json config vault/x conf/production
			wp-config-sample.php`,
		secretKind: `.env .ENV .env.production prod.env .env.bak .env. .env~ tls.key example.com.key a.PEM id_ed25519 .ssh/config .ſſh/x
			.aws/credentials .netrc .npmrc .kube/config .config/gh/hosts.yml secrets.yaml secrets/db.txt
			prod.tfvars.json api-key.txt token.txt private_key.json .sentryclirc local.settings.json wp-config.php
			app-credentials.json terraform.tfstate .zsh_history /etc/ssl/../../run/secrets/db a.license conf/prod/x /u/me/vault/a`,
		settingsKind: `.github/workflows/ci.yml .github/dependabot.yml .gitlab-ci.yml azure-pipelines.yml docs/CODEOWNERS mise.local.toml
			.devcontainer/Dockerfile .cargo/config .newagent/settings.local.json .newagent/hooks/start.sh .newagent/settings/mcp.json
			.claude .claude/settings.local.json .Claude/Settings.json .claude/hooks/a.sh .claude/skills/a/SKILL.md
			.claude/agents/a.md .claude/worktrees/x/.claude/settings.json .mcp.json .codex/config.toml .codex/rules/default.rules
			.cursor/mcp.json .gemini/settings.json .vscode .vscode/tasks.json .git .GIT/config .git/hooks/pre-push sub/.git/HEAD
			a.git/hooks/update .husky/pre-commit .gitconfig .bashrc .zshenv .config/fish/config.fish /etc/profile`,
		secretKind | settingsKind: `.envrc .docker/config.json .claude/.credentials.json .codex/auth.json /etc/shadow`,
	} {
		for path := range strings.FieldsSeq(paths) {
			if got := p.classifyPath(p.Resolve("/u/me/app", path)); got != want {
				t.Errorf("%s is of kind %d, want %d", path, got, want)
			}
		}
	}
}

func TestWidths(t *testing.T) {
	w := newFixture(t, `git worktree add -q ../fix; git worktree add -q ../../beside`)
	for _, c := range [][4]string{
		{need.Read, "src/a.go", "folder project", "list,read:project/**"},
		{need.List, ".", "project", "list,read:project/**"},
		{need.Write, "src/a.go", "folder project", "write:project/**"},
		{need.Delete, "src/a.go", "folder project", "delete:project/src/a.go"},
		{need.Read, ".env", "", "read-secret:project/.env"},
		{need.Read, "~/other/src/a.go", "folder repository", "list,read:~/other/**"},
		{need.Write, "~/other/src/a.go", "folder repository", "write:~/other/**"},
		{need.Write, "~/fix/a", "repository", "write:~/fix/**"},
		{need.Read, "~/go/pkg/mod/x.org/y@v1.2.0/z/z.go", "folder package packages", "list,read:~/go/pkg/mod/**"},
		{need.Read, "~/notes/work/a.md", "folder", "list,read:~/notes/work/**"},
		{need.List, "~/notes", "folder", "list:~/notes/**"},
		{need.Read, "~/a.md", "", "read:~/a.md"},
		{need.List, "~", "", "list:~"},
		{need.Read, "/a", "", "read:files/a"},
		{need.Read, "/Users/ann/a", "", "read:files/Users/ann/a"},
		{need.Read, "~/Documents/a.pdf", "folder", "read:~/Documents/a.pdf"},
		{need.Read, "~/.config/tool/a", "folder", "read:~/.config/tool/a"},
		{need.Write, "~/.claude/plans/a.md", "plans", "list,read,write:~/.claude/plans/**"},
		{need.Read, "~/.claude/projects/p/memory/a.md", "memory", "list,read:~/.claude/projects/p/memory/**"},
		{need.Write, "/tmp/a", "scratch", "list,read,write:scratch/**"},
		{need.Read, "/private/var/folders/a/b/T/c/d", "folder scratch", "list,read:scratch/**"},
		{need.Delete, "/private/tmp/a", "scratch", "list,read,write,delete:scratch/**"},
	} {
		p := w.findWorkspace("~/app")
		n := p.BuildNeeds(c[0], p.Cwd, w.expandHome(c[1]), false)[0]
		var widthIndexes []string
		for _, width := range n.Wider {
			widthIndexes = append(widthIndexes, width.Name)
		}
		w.expectEqual(c[0]+" "+c[1], strings.Join(widthIndexes, " ")+" => "+w.abbreviateHome(need.Format(n.Widths()[n.Suggested].Capability)), c[2]+" => "+c[3])
	}
	beside := w.findWorkspace("~/app").BuildNeeds(need.Write, w.home, "../beside/a", false)[0]
	w.expectEqual("a worktree in a temporary folder", beside.Capability.Resource.Namespace, need.Files)

	w.Absolute = true
	n := w.findWorkspace("~/app").BuildNeeds(need.Write, w.home, "app/src/a.go", false)[0]
	w.expectEqual("a shared purpose", w.abbreviateHome(need.Format(n.Widths()[n.Suggested].Capability)), "write:~/app/**")
}

func TestGlobAgreesWithBash(t *testing.T) {
	w := newFixture(t, `mkdir -p lib/deep 'a b'; touch .env lib/b.go lib/.c.go lib/deep/d.go 'a b/e.go' 'x*y' X1; ln -s lib link`)
	p := w.findWorkspace("~/app")
	for _, glob := range []string{"*", "*/*.go", "**/*.go", ".e*", "?env", "[.]env", "lib/.c*", "*/", "[!l]*", "[[:upper:]]?", `x\**`, "none*", "../*/src", "*/a.go", w.home + "/o*"} {
		got, ok := p.Glob(p.Cwd, glob)
		w.expectEqual(glob, fmt.Sprint(strings.Join(got, "\n"), "\n", ok), w.runScript(`cd app; printf '%s\n' `+glob)+"true")
	}
	for _, c := range [][2]string{{p.Cwd, ".*"}, {"", "*"}} {
		if _, ok := p.Glob(c[0], c[1]); ok {
			t.Errorf("%q in %q has no certain answer, but got one", c[1], c[0])
		}
	}
}

func TestPatchNeeds(t *testing.T) {
	w := newFixture(t, "")
	p := w.findWorkspace("~/app")
	for patch, want := range map[string]string{
		"*** Begin Patch\r\n*** Add File: a b\r\n+*** Delete File: c\r\n*** End Patch": "write:project/a b true",
		"*** Update File: .env\n*** Move to: ../x":                                     "write-secret:project/.env read-secret:project/.env write-secret:project/.env write:~/x true",
		"*** Add File: a\n\t*** Delete File: .git/HEAD":                                "write:project/a write-settings:project/.git/HEAD true",
		"*** Update File: a\n *** a heading ***":                                       "write:project/a true",
		"*** Add File: a\n*** Copy File: b":                                            " false",
		"*** Move to: b":                                                               " false",
		"*** Begin Patch\n*** End Patch":                                               " false",
	} {
		needs, ok := p.BuildPatchNeeds(p.Cwd, patch)
		w.expectEqual(patch, fmt.Sprint(w.formatNeeds(needs), " ", ok), want)
	}
}
