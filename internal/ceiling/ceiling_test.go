package ceiling

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

var appAnalysis = &toolcall.Reading{Home: "/u/me", Checkout: "/u/me/app"}

func mustValue[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func compileDenyRule(rule string) *Ceiling { return mustValue(Compile(Rules{Deny: []string{rule}})) }

func parseNeed(literal string) need.Need {
	return need.Need{Capability: mustValue(need.Parse(literal))}
}

func TestRulesOnCapabilities(t *testing.T) {
	for _, c := range []struct{ rule, held, open string }{
		{"read:~/private/**", "read:files/u/me/private read-secret:files/U/ME/Private/a read:files/u/** *:files/u/me/private/a read:unsandboxed-files/u/me/private/a",
			"read:files/u/me/private-2 read:files/u/me list:files/u/me/private write:files/u/me/private/a read:project/** read:web/u/me/private"},
		{" Write: ./migrations/ ", "write:project/migrations/1.sql delete:project/** write-secret:project/migrations/.env write:files/u/me/app/migrations/a delete:files/u/** " +
			"write:files/u/me/app-fix/migrations/a write:files/u/me/app/.worktrees/x/migrations/a",
			"read:project/migrations/a write:project/src/migrations/a delete:project/build/** write:scratch/tmp/migrations/a delete:files/u/me/other/**"},
		{"write:/u/me/app/go.mod", "write:project/go.mod", "write:project/sub/go.mod"},
		{"read:../other", "read:files/u/me/other/a", "read:project/other/a"},
		{"read:*.{db,sqlite}", "read:project/a/b.DB read:files/x.sqlite read:project/src/**", "read:project/a.dbx"},
		{"write:app/[id]/*.ts", "write:project/app/[id]/a.ts", "write:project/app/[id]/a.go"},
		{"write:src/**/gen", "write:project/src/gen/a write:project/src/a/b/gen", "write:project/gen"},
		{"read:/tmp/x", "read:scratch/tmp/x/a read:scratch/**", "read:scratch/tmp/y"},
		{"delete", "delete:project/a list,delete:calendar/** *:calendar/a", "write:project/a"},
		{"fetch:*.corp.example", "fetch:web/a.b.corp.example/https send:web/corp.example/http:81 fetch:web/** fetch:builtin/WebFetch/x",
			"fetch:web/notcorp.example/https fetch:web/corp.example.org/https"},
		{"send:LOCALHOST:443", "send:web/localhost/https send:web/localhost/http:443 send:web/localhost/**", "fetch:web/localhost/https send:web/localhost/http"},
		{"fetch:0::1", "fetch:web/[::1]/http", "fetch:web/[::2]/http"},
		{"call:mcp__bank__*", "call:tool/MCP__bank__pay/x call:tool/**", "call:tool/mcp__banking__pay"},
		{"call:mcp__bank", "call:tool/mcp__bank__pay", "call:tool/mcp__banking__pay"},
		{"run:git push", "run:shell/git/push/origin run:shell/git/** *:shell/**", "run:shell/git/log/** run:shell/go/**"},
	} {
		for want, literals := range map[Level]string{Deny: c.held, Open: c.open} {
			for literal := range strings.FieldsSeq(literals) {
				if got, _ := compileDenyRule(c.rule).EvaluateNeed(parseNeed(literal), appAnalysis); got != want {
					t.Errorf("%q on %s: %s, want %s", c.rule, literal, got, want)
				}
			}
		}
	}
}

func TestRulesOnCommands(t *testing.T) {
	for _, c := range []struct {
		rule, capability, command string
		want                      Level
	}{
		{"run:git push", "run:shell/x", "/usr/bin/Git -C sub --no-pager push origin", Deny},
		{"run:git push:*", "run-destructive:shell/x", "git push -f", Deny},
		{"run:git push", "run:shell/x", "git stash push", Open},
		{"run:git push main", "run:shell/x", "git push origin main", Deny},
		{"run:make deploy", "run:shell/x", "make build deploy", Deny},
		{"run:make deploy-*", "run:shell/x", "make deploy-eu/west", Deny},
		{"run:make deploy", "run:shell/x", "make deployment", Open},
		{"run:terraform apply", "run:shell/x", "wrapper exec terraform -chdir=a apply", Deny},
		{"run:terraform apply", "run-opaque:shell/x", "x=$(terraform apply)", Deny},
		{"run:kubectl --context=prod", "run:shell/x", "kubectl get pods --context prod", Deny},
		{"run:kubectl --context=prod", "run:shell/x", "kubectl get pods --context dev", Open},
		{"run:* --no-verify", "run:shell/x", "git commit --no-verify", Deny},
		{"run:rm", "delete:project/a", "rm a", Deny},
		{"run:rm", "run-privileged:shell/x", "sudo rm a", Deny},
		{"run:rm", "run:shell/x", "docker rm a", Open},
		{"run:rm -rf", "delete:project/a", "rm a -f -R", Deny},
		{"run:rm -rf", "delete:project/a", "rm -f a", Open},
		{"run", "read:project/a", "cat a", Deny},
		{"run", "read:project/a", "", Open},
		{"run-destructive", "run:shell/x", "git push", Open},
		{"fetch:corp.example", "run:shell/x", "git clone git@code.corp.example:a", Deny},
		{"fetch:*", "run:shell/x", "go run a.go", Open},
	} {
		n := parseNeed(c.capability)
		if c.command != "" {
			n.Command, n.OtherCommands = []string{"true"}, [][]string{strings.Fields(c.command)}
		}
		if got, _ := compileDenyRule(c.rule).EvaluateNeed(n, appAnalysis); got != c.want {
			t.Errorf("%q on %s: %s, want %s", c.rule, c.command, got, c.want)
		}
	}
}

func TestTruncatedPathIsRestricted(t *testing.T) {
	for _, path := range []string{strings.Repeat("x", 250) + ".db", strings.Repeat("deep/", 200) + "a.db"} {
		n := need.Need{Capability: need.Exactly(need.Read, need.Project, need.Path(splitPath(path)...)...)}
		if got, _ := compileDenyRule("read:*.db").EvaluateNeed(n, appAnalysis); got != Deny {
			t.Errorf("%.20s… is %s", path, got)
		}
	}
}

func TestDefaultsAndPrecedence(t *testing.T) {
	rules := Defaults()
	rules.Deny = append(rules.Deny, "read:.env", "call:WebFetch")
	rules.Ask = append(rules.Ask, "call:Task")
	c := mustValue(Compile(rules))
	for literal, want := range map[string]string{
		"touch-state:files/a": "deny touch-state", "run-deciding:shell/precedent": "deny run-deciding",
		"read-secret:project/.env": "deny read:.env", "read-secret:project/a.key": "ask read-secret",
		"write-secret:project/a": "ask write-secret", "write-settings:project/a": "ask write-settings",
		"run-privileged:shell/sudo": "ask run-privileged", "run-destructive:shell/git": "ask run-destructive",
		"write:project/**": "open ", "run-opaque:shell/x": "open ",
	} {
		if level, rule := c.EvaluateNeed(parseNeed(literal), nil); level.String()+" "+rule != want {
			t.Errorf("%s: %s %s, want %s", literal, level, rule, want)
		}
	}
	if level, _ := c.EvaluateNeed(parseNeed("fetch:web/a"), &toolcall.Reading{Tool: "WebFetch"}); level != Deny {
		t.Errorf("a built-in tool is %s", level)
	}
	if level, _ := c.EvaluateTool("Task"); level != Ask || c.DeniesTool("Task") || !c.DeniesTool("webfetch") {
		t.Error("tools are judged wrongly")
	}
}

func TestUnmatchableRulesAreRejected(t *testing.T) {
	for _, rule := range []string{"", "raed:x", "Bash(git push:*)", "git push", "read:", "read:$HOME/x", "read:~ann/x", "read:[a", "read:{a/b,c}", `read:"a b"`,
		"run:a && b", "run:--force", "run:A=b make", "fetch:https://example.com", "fetch:a b", "fetch:a:http", "fetch:bücher.example", "call:a,b"} {
		if _, err := Compile(Rules{Ask: []string{rule}}); err == nil || !strings.Contains(err.Error(), fmt.Sprintf("ask rule %q", rule)) {
			t.Errorf("%q: %v", rule, err)
		}
	}
}

func TestRulesOnARealDisk(t *testing.T) {
	home := mustValue(filepath.EvalSymlinks(t.TempDir()))
	for _, name := range []string{"disk/vault/a", "app/src/a.go", "app/data/a.db"} {
		mustValue(0, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700))
		mustValue(0, os.WriteFile(filepath.Join(home, name), nil, 0o600))
	}
	mustValue(0, os.Symlink("disk/vault", filepath.Join(home, "private")))
	mustValue(0, os.Symlink("../private", filepath.Join(home, "app", "link")))
	mapper := mustValue(toolcall.New(toolcall.Options{Home: home}))
	for _, c := range []struct {
		rule, path   string
		pure, onDisk Level
	}{
		{"read:~/private/**", "~/private/a", Deny, Deny},
		{"read:~/private/**", "link/a", Deny, Deny},
		{"read:~/disk", "link/a", Deny, Deny},
		{"read:~/private/**", "~/disk/vault/a", Open, Deny},
		{"read:~/private/*.txt", "~/disk", Open, Deny},
		{"read:~/private/**", "src", Open, Open},
		{"read:*.db", ".", Deny, Deny},
		{"read:*.db", "src", Deny, Open},
	} {
		r := mustValue(mapper.Read(toolcall.Call{Agent: "a", Cwd: filepath.Join(home, "app"), Tool: "Grep", Input: fmt.Appendf(nil, `{"pattern":"x","path":%q}`, c.path)}))
		ceiling := compileDenyRule(c.rule)
		onDisk, _ := ceiling.ResolveOnDisk(&r).EvaluateNeed(r.Needs[0], &r)
		pure, _ := ceiling.EvaluateNeed(r.Needs[0], &r)
		if pure != c.pure || onDisk != c.onDisk {
			t.Errorf("%q on %s: %s, and %s on disk", c.rule, c.path, pure, onDisk)
		}
	}
}

func TestRulesApplyThroughOtherTools(t *testing.T) {
	home := mustValue(filepath.EvalSymlinks(t.TempDir()))
	mapper := mustValue(toolcall.New(toolcall.Options{Home: home}))
	for _, c := range []struct {
		rule, tool, input string
		want              Level
	}{
		{"read:~/private", "mcp__fs__read_file", `{"path":"../private/a"}`, Deny},
		{"read:~/private", "mcp__fs__read_file", `{"path":"a"}`, Open},
		{"write:db", "mcp__fs__move_file", `{"source":"a","destination":"db/a"}`, Deny},
		{"write:db", "mcp__fs__read_file", `{"path":"db/a"}`, Open},
		{"fetch:a.example", "mcp__web__fetch", `{"url":"https://www.a.example/x"}`, Deny},
		{"send:a.example", "post_page", `{"url":"a.example/x"}`, Deny},
		{"send:a.example", "get_page", `{"url":"a.example/x"}`, Open},
		{"fetch:a.example", "post", `{"text":"https://a.example"}`, Open},
	} {
		r := mustValue(mapper.Read(toolcall.Call{Agent: "a", Cwd: filepath.Join(home, "app"), Tool: c.tool, Input: []byte(c.input)}))
		if got, _ := compileDenyRule(c.rule).ResolveOnDisk(&r).EvaluateNeed(r.Needs[0], &r); got != c.want {
			t.Errorf("%q on %s %s: %s", c.rule, c.tool, c.input, got)
		}
	}
}

func BenchmarkCompileAndEvaluate(b *testing.B) {
	rules := Defaults()
	rules.Deny = append(rules.Deny, "read:~/private/**", "read:*.db", "run:git push", "fetch:corp.example")
	n := parseNeed("read:project/src/a.go")
	for b.Loop() {
		mustValue(Compile(rules)).EvaluateNeed(n, appAnalysis)
	}
}
