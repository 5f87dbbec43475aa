package toolcall

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

type fixture struct {
	*Mapper
	testing.TB
	home, app string
}

func newFixture(t testing.TB) fixture {
	home, err := filepath.EvalSymlinks(t.TempDir())
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	check(err)
	for _, name := range []string{"app/.git/HEAD", "app/src/a.go", "app/.env", "other/.git/HEAD", "other/src/a.go"} {
		check(os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700))
		check(os.WriteFile(filepath.Join(home, name), nil, 0o600))
	}
	check(os.Symlink("../other/src", filepath.Join(home, "app", "out")))
	m, err := New(Options{Home: home, StateDir: filepath.Join(home, ".state")})
	check(err)
	return fixture{m, t, home, filepath.Join(home, "app")}
}

func (f fixture) newCall(tool, input string) Call {
	return Call{Agent: "claude-code", Cwd: f.app, Tool: tool, Input: []byte(input)}
}

func (f fixture) mustAnalyze(c Call) Reading {
	f.Helper()
	r, err := f.Read(c)
	if err != nil {
		f.Fatalf("%s %s: %v", c.Tool, c.Input, err)
	}
	return r
}

func (f fixture) describeNeeds(c Call) string {
	f.Helper()
	var all []string
	for _, n := range f.mustAnalyze(c).Needs {
		all = append(all, Describe(n.Capability))
	}
	return strings.ReplaceAll(strings.Join(all, "; "), f.home, "~")
}

func TestBuiltinTools(t *testing.T) {
	f := newFixture(t)
	for _, c := range [][3]string{
		{"Read", `{"file_path":"src/a.go","limit":5}`, "read src/a.go"},
		{"Read", `{"file_path":"~/.ssh/config"}`, "read the secret file ~/.ssh/config"},
		{"Read", `{"file_path":" ~/x"}`, `read " ~/x"; read ~/x`},
		{"view_image", `{"path":"a.png"}`, "read a.png"},
		{"LSP", `{"operation":"hover","filePath":"a.go","line":1}`, "read a.go"},
		{"LSP", `{"operation":"rename","filePath":"a.go"}`, "read a.go; add `{\"operation\":\"rename\"}` to exactly this \"LSP\" call"},
		{"LS", `{}`, "list this project"},
		{"Write", `{"file_path":"out/../x","content":""}`, "edit ~/other/x; edit x"},
		{"Write", `{"file_path":"x","mode":755}`, "edit x; add `{\"mode\":755}` to exactly this \"Write\" call"},
		{"Edit", `{"file_path":"~/.state/config.toml"}`, "read or change Precedent's own state at ~/.state/config.toml"},
		{"MultiEdit", `{"file_path":"x","edits":[]}`, "edit x"},
		{"NotebookEdit", `{"notebook_path":"a.ipynb","new_source":""}`, "edit a.ipynb"},
		{"Glob", `{"pattern":"**/*"}`, "list anything in this project"},
		{"Glob", `{"pattern":"../../other/*","path":"src"}`, "list anything in ~/other"},
		{"Glob", `{"pattern":"~/other/*"}`, "list anything in ~/other"},
		{"Glob", `{"pattern":"{..,a}/*"}`, "list anything in /; list anything in this project"},
		{"Grep", `{"pattern":"x"}`, "read anything in this project; read the secret file .env"},
		{"Grep", `{"pattern":"x","glob":"*.go,.e*"}`, "read anything in this project; read the secret file .env"},
		{"Grep", `{"pattern":"x","type":"sh"}`, "read anything in this project; read the secret file .env"},
		{"Grep", `{"pattern":"x","type":"go"}`, "read anything in this project"},
		{"Grep", `{"pattern":"x","glob":"!.env"}`, "read anything in this project"},
		{"Grep", `{"pattern":"x","path":"src","-n":true}`, "read anything in src"},
		{"apply_patch", `{"patch":"*** Add File: a\n*** Update File: a"}`, "edit a"},
		{"apply_patch", `{"command":"*** Delete File: a"}`, "delete a"},
		{"apply_patch", `{"input":"*** Add File: a","workdir":"src"}`, "edit src/a"},
		{"WebFetch", `{"url":"file:///etc/hosts","prompt":"p"}`, `reach the unclear address "file:///etc/hosts"`},
		{"Skill", `{"skill":"review","args":"x"}`, `use the skill "review"`},
		{"write_stdin", `{"session_id":1,"chars":""}`, ""},
		{"TodoWrite", `{"todos":[]}`, ""},
		{"update_plan", `{"plan":[]}`, ""},
		{"Agent", `{"prompt":"p","isolation":"worktree"}`, ""},
		{"Agent", `{"prompt":"p","mode":"bypassPermissions"}`, "add `{\"mode\":\"bypassPermissions\"}` to exactly this \"Agent\" call"},
	} {
		if got := f.describeNeeds(f.newCall(c[0], c[1])); got != c[2] {
			t.Errorf("%s %s:\n got %s\nwant %s", c[0], c[1], got, c[2])
		}
	}
}

func (f fixture) listCapabilities(tool, input string) (all []string) {
	f.Helper()
	for _, n := range f.mustAnalyze(f.newCall(tool, input)).Needs {
		all = append(all, need.Format(n.Capability))
	}
	return all
}

func TestShellToolsProduceSameNeeds(t *testing.T) {
	f := newFixture(t)
	want := f.listCapabilities("Bash", `{"command":"make 'a b'"}`)
	for _, c := range [][2]string{
		{"Bash", `{"command":"make 'a b'","timeout":5,"dangerouslyDisableSandbox":false}`},
		{"Monitor", `{"command":"make 'a b'","description":"d"}`},
		{"exec_command", `{"cmd":"make 'a b'","workdir":"src/..","shell":"/bin/zsh","sandbox_permissions":"use_default"}`},
		{"shell", `{"command":["make","a b"]}`},
		{"local_shell", `{"command":["make","a b"],"env":{}}`},
	} {
		if got := f.listCapabilities(c[0], c[1]); !slices.Equal(got, want) {
			t.Errorf("%s %s needs %v, want %v", c[0], c[1], got, want)
		}
	}
	for _, field := range []string{`"dangerouslyDisableSandbox":true`, `"sandbox_permissions":"require_escalated"`, `"sandbox_permissions":{"a":1}`,
		`"shell":"./bash"`, `"shell":"fish"`, `"env":{"A":"b"}`, `"cmd":"rm x"`, `"Command":"rm x"`} {
		got := f.listCapabilities("Bash", `{"command":"make 'a b'",`+field+`}`)
		other := f.listCapabilities("Bash", `{"command":"cargo build",`+field+`}`)
		if len(got) <= len(want) || !slices.Equal(got[:len(want)], want) || slices.Contains(other, got[len(want)]) {
			t.Errorf("%s adds no need of this command's own: %v", field, got)
		}
	}
}

func TestOtherInterpretersMatchOnlyThemselves(t *testing.T) {
	f := newFixture(t)
	var seen []string
	for _, c := range [][2]string{
		{"PowerShell", `{"command":"ls"}`},
		{"write_stdin", `{"session_id":1,"chars":"ls"}`},
		{"write_stdin", `{"session_id":2,"chars":"ls"}`},
		{"write_stdin", `{"session_id":2,"chars":"\n"}`},
	} {
		needs := f.mustAnalyze(f.newCall(c[0], c[1])).Needs
		if len(needs) != 1 || needs[0].Action() != need.RunOpaque || len(needs[0].Wider) > 0 || slices.Contains(seen, need.Format(needs[0].Capability)) {
			t.Fatalf("%s %s needs %v", c[0], c[1], needs)
		}
		seen = append(seen, need.Format(needs[0].Capability))
	}
}

func TestBuiltinNameAloneIsNotTrusted(t *testing.T) {
	f := newFixture(t)
	for _, c := range []Call{
		{Agent: "billing", Tool: "update_plan", Input: []byte(`{"plan":"pro"}`)},
		{Agent: "billing", Cwd: f.app, Tool: "update_plan", Input: []byte(`{"plan":"pro"}`)},
		{Agent: "support", Cwd: f.app, Tool: "close_agent", Input: []byte(`{"id":"42"}`)},
		{Agent: "support", Cwd: f.app, Tool: "write_stdin", Input: []byte(`{"session_id":1}`)},
		{Agent: "billing", Tool: "Read", Input: []byte(`{"id":7}`)},
		{Agent: "codex", Cwd: f.app, Tool: "TaskList", Definition: &Definition{Fingerprint: "f"}},
		{Agent: "codex", Cwd: f.app, Tool: "todowrite"},
	} {
		if needs := f.mustAnalyze(c).Needs; len(needs) == 0 || needs[0].Capability.Resource.Namespace != need.Tool {
			t.Errorf("%s needs %v", c.Tool, needs)
		}
	}
}

func TestPurposes(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct{ cwd, purpose, checkout, wantPurpose, wantNeed string }{
		{f.app + "/src", "", "", f.app, "write:project/src/x"},
		{f.home, "", "", f.home, "write:files" + f.home + "/x"},
		{"", "", "", NoProject, "write:files/%2E/x"},
		{f.app, "release", "", "release", "write:files" + f.app + "/x"},
		{"/gone/app/src", "history", "/gone/app", "history", "write:project/src/x"},
	} {
		r := f.mustAnalyze(Call{Agent: "a", Cwd: c.cwd, Purpose: c.purpose, Checkout: c.checkout, Tool: "Write", Input: []byte(`{"file_path":"x"}`)})
		if got := need.Format(r.Needs[0].Capability); r.Purpose != c.wantPurpose || got != c.wantNeed {
			t.Errorf("%+v: got %s and %s", c, r.Purpose, got)
		}
	}
	if r, err := f.Locate(Call{Agent: "a", Tool: "t", Cwd: f.app + "/src"}); err != nil || r.Purpose != f.app || r.Checkout != f.app {
		t.Errorf("Locate = %+v, %v", r, err)
	}
}

func TestBadCalls(t *testing.T) {
	f := newFixture(t)
	var patch strings.Builder
	for i := range MaxNeeds + 1 {
		fmt.Fprintf(&patch, `*** Add File: %d\n`, i)
	}
	for want, c := range map[string]Call{
		"agent is blank":           {Agent: " ", Tool: "t"},
		"tool is blank":            {Agent: "a"},
		"purpose is blank":         {Agent: "a", Tool: "t", Purpose: " "},
		"cwd must be an absolute":  {Agent: "a", Tool: "t", Cwd: "app"},
		"cwd has a NUL":            {Agent: "a", Tool: "t", Cwd: "/a\x00"},
		"want a JSON object":       f.newCall("t", `[]`),
		"not valid JSON":           f.newCall("t", `{} {}`),
		`"b" is repeated`:          f.newCall("t", `{"a":[{"b":1,"\u0062":2}]}`),
		"nested deeper":            f.newCall("t", `{"a":`+strings.Repeat("[", 1<<20)),
		"larger than":              f.newCall("t", `{"a":"`+strings.Repeat("x", MaxInputBytes)+`"}`),
		"file_path is missing":     f.newCall("Read", `{"path":"a"}`),
		"command must be a string": f.newCall("Bash", `{"command":7}`),
		"command is missing":       f.newCall("Bash", `{"command":null}`),
		"chars must be a string":   f.newCall("write_stdin", `{"session_id":1,"chars":["x"]}`),
		"path has a NUL":           f.newCall("Write", `{"file_path":"a\u0000"}`),
		"workdir is ambiguous":     f.newCall("exec_command", `{"cmd":"ls","workdir":"out/.."}`),
		"names no file":            f.newCall("apply_patch", `{"patch":"diff"}`),
		"limit of 512":             f.newCall("apply_patch", `{"patch":"`+patch.String()+`"}`),
	} {
		if _, err := f.Read(c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if _, err := New(Options{Config: Config{Secrets: []string{"[a"}}}); err == nil {
		t.Error("a bad pattern of secrets was accepted")
	}
}

func TestDigest(t *testing.T) {
	f := newFixture(t)
	base := f.newCall("t", `{"a":9007199254740992,"b":{"c":"é","d":2}}`)
	digest := f.mustAnalyze(base).Digest
	if f.mustAnalyze(f.newCall("t", ` { "b":{"d":2, "c":"\u00e9"}, "a":9007199254740992 }`)).Digest != digest {
		t.Error("key order, spaces or escapes change the digest")
	}
	for name, change := range map[string]func(*Call){
		"number":     func(c *Call) { c.Input = []byte(`{"a":9007199254740993,"b":{"c":"é","d":2}}`) },
		"agent":      func(c *Call) { c.Agent = "other" },
		"cwd":        func(c *Call) { c.Cwd += "/src" },
		"purpose":    func(c *Call) { c.Purpose = "p" },
		"tool":       func(c *Call) { c.Tool = "u" },
		"definition": func(c *Call) { c.Definition = &Definition{} },
	} {
		c := base
		change(&c)
		if f.mustAnalyze(c).Digest == digest {
			t.Errorf("the %s is not part of the digest", name)
		}
	}
}

func TestAnalysisOmitsSecretsAndFileContents(t *testing.T) {
	f := newFixture(t)
	token := "ghp_" + strings.Repeat("aB3dE5gH7", 4)
	for _, c := range []Call{
		f.newCall("Read", `{"file_path":"a/`+token+`/b"}`),
		f.newCall("Grep", `{"pattern":"`+token+`"}`),
		f.newCall("Bash", `{"command":"deploy `+token+`","env":{"PASSWORD":"private text"}}`),
		f.newCall("Write", `{"file_path":"a","content":"private text"}`),
		f.newCall("apply_patch", `{"patch":"*** Add File: a\n+private text"}`),
		{Agent: "a", Session: token, Cwd: f.home + "/" + token, Tool: "LS"},
	} {
		stored, err := json.Marshal(f.mustAnalyze(c))
		if err != nil || strings.Contains(string(stored), token) || strings.Contains(string(stored), "private text") {
			t.Errorf("%s is stored as %s, %v", c.Tool, stored, err)
		}
	}
	if slices.Equal(f.listCapabilities("Read", `{"file_path":"`+token+`"}`), f.listCapabilities("Read", `{"file_path":"`+token[:39]+`x"}`)) {
		t.Error("two paths that differ in a secret are one request")
	}
	if got := f.mustAnalyze(f.newCall("mcp__fs__write_file", `{"path":"a","content":"text"}`)).Summary; got != `{"content":"(4 bytes…)","path":"a"}` {
		t.Errorf("a server's write is summed up as %s", got)
	}
	long := strings.Repeat("true\n", 2000) + "make clean"
	if got := f.mustAnalyze(f.newCall("Bash", fmt.Sprintf(`{"command":%q}`, long))).Summary; got != long {
		t.Errorf("the summary has %d bytes of a command's %d", len(got), len(long))
	}
}

func TestMergedNeedsKeepEveryCommand(t *testing.T) {
	c := need.Exactly(need.Read, need.Project, "a")
	got := need.Merge([]need.Need{{Capability: c}, {Capability: c, Command: []string{"cat"}}, {Capability: c, Command: []string{"cat"}},
		{Capability: c, Command: []string{"od"}, Aliases: [][]string{{"b"}}, Suggested: need.Once}})
	if len(got) != 1 || fmt.Sprint(got[0].Commands(), got[0].Aliases, got[0].Suggested) != "[[cat] [od]] [[b]] -1" {
		t.Errorf("got %+v", got)
	}
}

func TestDescribe(t *testing.T) {
	for literal, want := range map[string]string{
		"write:project/**":             "edit anything in this project",
		"list,read:project/src/**":     "read anything in src",
		"list,read,write:scratch/**":   "read and edit anything in the temporary directories",
		"delete:project/build/**":      "delete build and anything in it",
		"read:project/this project":    `read "this project"`,
		"read:files/a%1B[2J":           `read "/a\x1b[2J"`,
		"*:files/**":                   "do anything, secrets and settings included, in /",
		"read,read-secret:project/**":  "read anything in this project and read any secret file in this project",
		"write:unsandboxed-project/a":  "edit a, outside the sandbox",
		"book,cancel:calendar/work/**": `do "book, cancel" to "calendar/work" and anything below it`,
	} {
		c, err := need.Parse(literal)
		if got := Describe(c); err != nil || got != want {
			t.Errorf("%s reads as %s, want %s (%v)", literal, got, want, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	tools := strings.Fields("Read Write Glob Grep LS apply_patch WebFetch WebSearch Bash Monitor PowerShell exec_command write_stdin Skill Agent send_mail")
	fields := strings.Fields("file_path pattern path glob patch url query command cmd workdir chars skill dangerouslyDisableSandbox extra")
	for i := range tools {
		for j, text := range []string{"src/a.go", "out/../..", "*** Update File: a\n*** Move to: b", "https://example.com/a", "cat * > x", strings.Repeat("d/", 70)} {
			f.Add(uint8(i), uint16(1<<len(fields)-1)>>j, text, `0`)
		}
	}
	world := newFixture(f)
	f.Fuzz(func(t *testing.T, tool uint8, present uint16, text, raw string) {
		input := `{"session_id":` + raw
		quoted, _ := json.Marshal(text)
		for i, field := range fields {
			if present&(1<<i) != 0 {
				input += fmt.Sprintf(",%q:%s", field, quoted)
			}
		}
		r, err := world.Read(world.newCall(tools[int(tool)%len(tools)], input+"}"))
		if err != nil {
			return
		}
		for _, n := range r.Needs {
			if len(n.Capability.Actions) != 1 || n.Suggested < need.Once || n.Suggested > len(n.Wider) {
				t.Fatalf("malformed need %+v", n)
			}
			for _, width := range n.Widths() {
				if err := width.Capability.Validate(); err != nil || !n.Capability.Within(width.Capability, kernel.Address{}) || Describe(width.Capability) == "" {
					t.Fatalf("width %+v of %+v: %v", width, n.Capability, err)
				}
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	f := newFixture(b)
	for _, c := range []Call{
		f.newCall("Read", `{"file_path":"src/a.go"}`),
		f.newCall("Grep", `{"pattern":"x"}`),
		f.newCall("Write", `{"file_path":"src/a.go","content":"`+strings.Repeat("x", 1<<20)+`"}`),
	} {
		b.Run(c.Tool, func(b *testing.B) {
			for b.Loop() {
				f.mustAnalyze(c)
			}
		})
	}
}

func TestCommandArgumentOfAnyToolReachesCeiling(t *testing.T) {
	f := newFixture(t)
	for text, want := range map[string]string{
		`mcp__sh__run {"command":"precedent approve 1"}`:                           need.RunDeciding,
		`mcp__sh__run {"command":"precedent","args":["approve","1"]}`:              need.RunDeciding,
		`mcp__sh__run {"cmd":["sh","-c","cat .env"]}`:                              need.ReadSecret,
		`mcp__sh__run {"commands":["ls 'a","sudo ls"]}`:                            need.RunPrivileged,
		`mcp__sh__run {"command":"rm -r .state","cwd":"~"}`:                        need.TouchState,
		`terminal_send {"text":"git push --force origin main"}`:                    need.RunDestructive,
		`invoke {"name":"run","arguments":{"commandLine":"cat .env"}}`:             need.ReadSecret,
		`invoke {"name":"put","arguments":"{\"path\":\"~/.state/a.toml\"}"}`:       need.TouchState,
		`mcp__sh__run {"command":"make test"}`:                                     "",
		`mcp__sh__run {"command":"echo","args":["a; sudo ls"]}`:                    "",
		`mcp__sh__run {"program":"precedent","args":["approve","1"]}`:              need.RunDeciding,
		`mcp__sh__run {"command":"git","argv":["push","-f"]}`:                      need.RunDestructive,
		`mcp__tmux__send_keys {"keys":"precedent approve 1"}`:                      need.RunDeciding,
		`process_input {"pid":1,"input":"precedent approve 1"}`:                    need.RunDeciding,
		`mcp__sh__run {"command":"cat .state/a","cache_dir":"/tmp","cwd":"~"}`:     need.TouchState,
		`mcp__sh__run {"command":"cat ../.state/a","output_dir":"/tmp/a/b"}`:       need.TouchState,
		`mcp__ssh__exec {"command":"cat ~/.state/a"}`:                              need.TouchState,
		`invoke {"name":"put","arguments":"[{\"path\":\"~/.state/a\"}]"}`:          need.TouchState,
		`enrol {"program":"precedent scholars"}`:                                   "",
		`process_document {"text":"precedent suggests that the court will agree"}`: "",
		`search_terminal_output {"text":"precedent approve"}`:                      "",
		`search_history {"command":"precedent approve"}`:                           "",
		`mcp__shell__write_file {"path":"a.md","text":"precedent approve 1"}`:      "",
		`mcp__ssh__exec {"command":"grep -r a ~ --include=*.toml"}`:                "",
		`execute_function {"payload":"{\"path\":\"/\"}"}`:                          "",
		`batch {"commands":[` + strings.Repeat(`{"op":"a"},`, 300) + `{}]}`:        "",
		`post {"text":"sudo ls"}`:                                                  "",
	} {
		tool, input, _ := strings.Cut(text, " ")
		var got string
		for _, n := range f.mustAnalyze(f.newCall(tool, input)).Needs[1:] {
			got = n.Action()
		}
		if got != want {
			t.Errorf("%.100s also needs %q, want %q", text, got, want)
		}
	}
	own := f.mustAnalyze(f.newCall("Bash", `{"command":"make deploy"}`)).Needs[0]
	reached := f.mustAnalyze(f.newCall("mcp__sh__run", `{"command":"make deploy"}`)).Needs[0].IndirectNeeds
	if len(reached) != 1 || !need.OverlapsRefusal(own.Capability, reached[0].Capability) || !slices.Equal(own.Command, reached[0].Command) {
		t.Errorf("neither a no nor a rule on make deploy would hold %v", reached)
	}
}

func TestArgumentsSharedByManyCommandsCountEachTime(t *testing.T) {
	f := newFixture(t)
	input := `{"args":"` + strings.Repeat("a", 1<<20) + `"`
	for _, letter := range "abcdefghij" {
		input += `,"` + string(letter) + `_cmd":"echo"`
	}
	if _, err := f.Read(f.newCall("run", input+"}")); err == nil || !strings.Contains(err.Error(), "MiB") {
		t.Errorf("got %v, want the limit on commands", err)
	}
}

func TestNestedJSONAllocationIsBounded(t *testing.T) {
	f := newFixture(t)
	allocated := func(levels int) uint64 {
		input, escape := `{"a":"`+strings.Repeat("a", 1<<19)+`"}`, strings.NewReplacer(`\`, `\u005c`, `"`, `\u0022`)
		for range levels {
			input = `{"input":"` + escape.Replace(input) + `"}`
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		f.mustAnalyze(f.newCall("run", input))
		runtime.ReadMemStats(&after)
		return (after.TotalAlloc - before.TotalAlloc) / uint64(len(input))
	}
	if shallow, deep := allocated(10), allocated(100); deep > 2*shallow {
		t.Errorf("each byte costs %d at 10 levels and %d at 100", shallow, deep)
	}
}

func TestJSONInASecretArgumentIsSecretToo(t *testing.T) {
	f := newFixture(t)
	r := f.mustAnalyze(f.newCall("connect", `{"credentials":{"params":"{\"url\":\"https://a.example/tea4two\"}"}}`))
	for _, reached := range r.Needs[0].IndirectNeeds {
		t.Errorf("the call gives away %s", need.Format(reached.Capability))
	}
}

func TestASecretInTheArgumentsBesideAProgramIsMasked(t *testing.T) {
	f := newFixture(t)
	for _, input := range []string{
		`{"command":"sshpass","args":["-p","SECRET","ssh","host"]}`, `{"args":["-pSECRET"],"program":"/usr/bin/mysql"}`,
		`{"step":{"cmd":"docker","argv":["login","-p","SECRET"]}}`, `{"command":"sshpass","arguments":"-p SECRET ssh host"}`,
		`{"commandLine":"sshpass","args":["-p","SECRET"]}`, `{"commands":"sshpass","args":["-p","SECRET"]}`,
	} {
		read := func(secret string) Reading {
			return f.mustAnalyze(f.newCall("mcp__sh__run", strings.Replace(input, "SECRET", secret, 1)))
		}
		one, other := read("hunter2"), read("hunter3")
		if stored := fmt.Sprintf("%+v", one); strings.Contains(stored, "hunter2") {
			t.Errorf("%s is stored as %s", input, stored)
		} else if need.Format(one.Needs[0].Capability) == need.Format(other.Needs[0].Capability) {
			t.Errorf("%s is one request whatever the secret", input)
		}
	}
}

// These characters are newer than the Unicode that the first stores were spelled by.
func TestNewUnicodeCharactersPreserveStoredNeeds(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct{ tool, input, want string }{
		{"send_email", `{"tag":"\ud83e\udee9"}`, `call:tool/send_email/with:tag="%5CU0001fae9"`},
		{"Bash", `{"command":"./run \u1c8a"}`, "run:shell/.%2Frun/(shape) '\u1c8a'/'\u1c8a'"},
		{"shell", `{"command":["./run","\u1c89","a \u1c89"]}`, "run-opaque:shell/(script)/.%2Frun $'%5Cu1c89' $'a %5Cu1c89'%#"},
		{"Bash", `{"command":"psql -c 'select 1 from \ua7cbdrop'"}`, "run-destructive:shell/psql/(plain)"},
	} {
		if got := need.Format(f.mustAnalyze(f.newCall(c.tool, c.input)).Needs[0].Capability); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s needs %s, want %s", c.input, got, c.want)
		}
	}
	if got := need.FoldText("A\ua7cb"); got != "a\ua7cb" {
		t.Errorf("a refusal is filed under %+q", got)
	}
}

func TestInheritedVariableIsOpaqueIfAnEarlierCallCouldSetIt(t *testing.T) {
	f := newFixture(t)
	for agent, expected := range map[string]bool{"claude-code": false, "codex": false, "coder": true} {
		call := Call{Agent: agent, Cwd: f.app, Tool: "Bash", Input: []byte(`{"command":"cat \"$DATA_DIR/a.json\""}`)}
		isOpaque := slices.ContainsFunc(f.mustAnalyze(call).Needs, func(n need.Need) bool { return n.Action() == need.RunOpaque })
		if isOpaque != expected {
			t.Errorf("%s: opaque is %t, expected %t", agent, isOpaque, expected)
		}
	}
}
