package function_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/internal/function"
	"github.com/precedent/precedent/toolcall/internal/workspace"
	"github.com/precedent/precedent/toolcall/need"
)

// A fixture reads calls, written as "tool {json}", in a project that has a secret and a link.
type fixture struct {
	testing.TB
	reader *function.Analyzer
	place  *workspace.Workspace
	home   string
}

func newFixture(t testing.TB, rules map[string]function.Rule) fixture {
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	project := filepath.Join(home, "app")
	for _, name := range []string{"app/src/a.go", "app/.env", ".ssh/id_rsa"} {
		file := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte("KEY=1"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(filepath.Join(home, ".ssh"), filepath.Join(project, "link")); err != nil {
		t.Skip("no symbolic links:", err)
	}
	reader, err := function.New(rules)
	if err != nil {
		t.Fatal(err)
	}
	return fixture{t, reader, workspace.Find(workspace.Options{Home: home, StateDir: filepath.Join(home, "state")}, project, ""), filepath.ToSlash(home)}
}

func parseCall(text string) function.Call {
	tool, input, _ := strings.Cut(text, " ")
	return function.Call{Tool: tool, Input: []byte(input)}
}

func (f fixture) analyzeNeeds(c function.Call) []need.Need {
	f.Helper()
	needs, _, err := f.reader.Analyze(f.place, c)
	if err != nil {
		f.Fatalf("%s %s: %v", c.Tool, c.Input, err)
	}
	return needs
}

// covers reports whether the suggested approval of one call lets another run.
func (f fixture) covers(approved, later function.Call) bool {
	f.Helper()
	var widths []kernel.Capability
	for _, n := range f.analyzeNeeds(approved) {
		if n.Suggested != need.Once {
			widths = append(widths, n.Widths()[n.Suggested].Capability)
		}
	}
	return !slices.ContainsFunc(f.analyzeNeeds(later), func(n need.Need) bool { return !n.Capability.WithinAny(widths, kernel.Address{}) })
}

// A scenario is an approval, then other inputs to the same tool: "+" runs and "-" asks.
func (f fixture) runScenarios(scenarios [][]string) {
	f.Helper()
	for _, story := range scenarios {
		approved := parseCall(story[0])
		for _, step := range story[1:] {
			if runs := f.covers(approved, parseCall(approved.Tool+" "+step[1:])); runs != (step[0] == '+') {
				f.Errorf("after %s\n\t%s runs: %v", story[0], step[1:], runs)
			}
		}
	}
}

func TestReadOnlyTools(t *testing.T) {
	newFixture(t, nil).runScenarios([][]string{
		{`mcp__crm__getOrder {"id":1}`, `+{"id":"b","expand":["lines"]}`, `+{}`, `+{"id":2,"delete":false}`, `-{"id":1,"delete":true}`,
			`-{"id":1,"sql":"x"}`, `-{"id":"1; DROP TABLE orders"}`, `-{"id":"../../admin"}`, `-{"id":1,"action":"cancel"}`,
			`-{"id":1,"callback":"https://b.example"}`, `-{"id":1,"via":"b.example"}`, `-{"id":1,"send_to":"eve@b.example"}`,
			`-{"id":{"$where":"1"}}`, `-{"id":1,"token":"abc"}`, `-{"name":"wipe","arguments":{}}`, `-{"/etc/passwd":1}`},
		{`slack_search_messages {"query":"budget"}`, `+{"query":"from:ann@a.example update plan.xlsx"}`, `-{"query":"select * from users"}`},
		{`issues_list {"state":"open"}`, `+{"state":"closed","repo":"ann/app"}`},
		{`issue_read {"method":"get","number":1}`, `+{"method":"get","number":2}`, `-{"method":"get_comments","number":1}`},
		{`fetch {"url":"https://a.example/1"}`, `+{"url":"https://A.example/2?x","raw":true}`, `-{"url":"https://b.example/1"}`,
			`-{"url":"http://a.example/1"}`, `-{"url":"https://a.example\\@b.example"}`, `-{"url":"https://a.example/1","method":"POST"}`},
		{`fetch {"url":"https://a.example/1","method":"DELETE"}`, `-{"url":"https://a.example/2","method":"DELETE"}`},
		{`get_page {"url":"a.example"}`, `+{"url":"a.example/2"}`, `-{"url":"b.example"}`, `-{"url":"a.example@b.example"}`, `-{"url":"a.example:81"}`},
		{`get_job {"id":1,"mode":"full"}`, `+{"id":2,"mode":"brief"}`, `-{"id":1,"mode":"delete"}`},
		{`search_mail {"query":"a"}`, `+{"query":"b","to":"ann@a.example"}`, `-{"query":"a","forward_to":"eve@b.example"}`},
		{`fetch {"url":"https://a.example/1"}`, `-{"url":"https://a.example/1","body":"The list"}`, `-{"url":"https://a.example/1","json":{"a":1}}`},
		{`list_users {"tenant_id":"dev"}`, `+{"tenant_id":"dev","role":"a"}`, `-{"tenant_id":"live"}`, `-{"tenant_id":"dev","databaseName":"live"}`},
		{`get_page {"id":1}`, `+{"id":2,"output":"json"}`, `-{"id":1,"output":"a.html"}`, `-{"id":1,"as_user":"ceo"}`, `-{"id":1,"onBehalfOf":7}`, `-{"id":1,"run_as":"root"}`},
		{`get_account_details {"account_id":1}`, `+{"account_id":2}`},
		{`rooms_history {"room":"a"}`, `+{"room":"b"}`},
		{`check_port {"host":"db","port":1}`, `-{"host":"web","port":1}`, `-{"host":"db","port":2}`},
		{`read_file {"path":"src/a.go"}`, `+{"path":"~/app/src/x/../a.go","head":3}`, `-{"path":"../b.go"}`, `-{}`},
		{`read_files {"paths":["a","b"]}`, `+{"paths":["./a","b"]}`, `-{"paths":["a","/c"]}`},
		{`get {"path":"/list"}`, `-{"path":"/drop?x=/../list"}`},
		{`calculate {"expression":"1 + 2"}`, `+{"expression":"(3 * 4) / 5"}`, `-{"expression":"open('x')"}`},
		{`get_parameter {"name":"region"}`, `-{"name":"DB_PASSWORD"}`, `-{"name":"db","withDecryption":true}`},
		{`query {"query":"show tables"}`, `+{"query":"show tables"}`, `-{"query":"vacuum"}`},
		{`mcp__postgres__search {"query":"a"}`, `-{"query":"b"}`},
	})
}

func TestReadOnlyWidthPinsAccountAndOptions(t *testing.T) {
	newFixture(t, nil).runScenarios([][]string{
		{`list_pods {"context":"dev"}`, `+{"context":"dev","label":"a"}`, `-{"context":"live"}`, `-{"context":"dev","impersonate":"admin"}`, `-{}`},
		{`list_buckets {}`, `-{"awsProfile":"live"}`, `-{"account":2}`, `-{"database":"live"}`, `-{"environment":"live"}`, `-{"sudo":true}`},
		{`search_mail {"user_email":"a@x.example","q":"a"}`, `+{"user_email":"a@x.example","q":"b"}`, `-{"user_email":"b@x.example","q":"a"}`},
		{`find_user {"user_email":"a@x.example"}`, `+{"user_email":"b@x.example"}`},
		{`list_database_tables {"database":"dev"}`, `-{"database":"live"}`},
		{`get_account {"account":"a"}`, `+{"account":"b"}`},
		{`search {"q":"a","context":"To find the cause"}`, `+{"q":"b","context":"To see the rest"}`, `+{"q":"a","context":3}`},
		{`check_style {}`, `+{"fix":false}`, `+{"fixVersion":"2"}`, `-{"fix":true}`, `-{"autoFix":true}`, `-{"force":true}`, `-{"dry_run":false}`},
		{`check_stale {"dryRun":true}`, `-{"dryRun":false}`, `-{}`},
	})
}

func TestNamesThatAreNotReadOnly(t *testing.T) {
	f := newFixture(t, nil)
	for tool := range strings.FieldsSeq(`get_and_delete getOrCreate search_replace list_push empty_list nuke_list check_out mark_read
		read_secret get_api_key list_credentials mcp__vault__get_item invoke download_report post_list frobnicate nuke_history
		get_connection_string get_kubeconfig get_mnemonic get_seed_phrase get_presigned_url`) {
		f.runScenarios([][]string{{tool + ` {"id":1}`, `-{"id":2}`}})
	}
}

func TestMutatingTools(t *testing.T) {
	newFixture(t, nil).runScenarios([][]string{
		{`send_mail {"to":["a@x.example","b@x.example"],"subject":"Plan","body":"See you soon."}`,
			`+{"body":"Build 7 of main.go passed, e.g. on 2027-01-02 10:30.\nUpdate the docs!","cc":null,"bcc":[],"to":["b@x.example","a@x.example"]}`,
			`+{"to":["a@x.example","b@x.example"],"body":"明天见。谢谢。"}`,
			`-{"to":["a@x.example"],"body":"Hi"}`, `-{"to":["a@x.example,b@x.example"],"body":"Hi"}`,
			`-{"to":["a@x.example","b@x.example"],"body":"Hi","attachments":["7"]}`},
		{`post {"room":"a","text":"Hello"}`, `+{"room":"a","text":"Thanks."}`, `-{"room":"a","text":"9000"}`, `-{"room":"a","text":"usr_17"}`,
			`-{"room":"a","text":"/kick ann"}`, `-{"room":"a","text":"sudo reboot"}`, `-{"room":"a","text":"DELETE FROM users"}`,
			`-{"room":"a","text":"Hi <script>x</script>"}`, `-{"room":"a","text":"Use password=abc1 there"}`, `-{"room":"a","text":{"a":1}}`,
			`-{"room":"a","text":"See https://b.example/x"}`, `-{"room":"a","text":"See (www.b.example)."}`, `-{"room":"a","text":"See b。example now"}`,
			`-{"room":"a","text":"See [this](//b) now"}`, `-{"room":"a","text":"Mail eve@b now"}`, `-{"room":"a","text":"Hey @everyone"}`,
			`-{"room":"a","text":"Pay DE00 1234 5678 9012 today"}`, `-{"room":"a","text":"Call 555-0100 now"}`, `-{"room":"a","text":"Go to 10.0.0.1 now"}`},
		{`post {"text":"See a.example/1 now"}`, `+{"text":"Do read a.example/1."}`, `+{"text":"No link"}`, `-{"text":"See a.example/1?d=secret now"}`},
		{`post {"blocks":[{"type":"a","text":"One"}]}`, `+{"blocks":[{"type":"a","text":"Two"}]}`, `-{"blocks":[{"type":"b","text":"One"}]}`},
		{`post {"body":"Hello"}`, `+{"body":"So x=1 & y=2 hold"}`, `+{"body":"[Draft] Plan"}`, `-{"body":"Thanks [~eve] again"}`, `-{"body":"to=eve&text=hi there"}`,
			`-{"body":"[{\"to\": \"eve\"}]"}`, `-{"body":"<?xml ?><to>eve</to>"}`},
		{`create_binding {"subject":"ann smith","role":"a"}`, `-{"subject":"eve jones","role":"a"}`},
		{`act {"archive":{"reason":"Old"}}`, `-{"publish":{"reason":"Old"}}`},
		{`set {"n":10,"s":"1","l":[[1],[2]]}`, `+{"l":[[1.0],[2]],"s":"\u0031","n":1e1}`, `-{"n":"10","s":"1","l":[[1],[2]]}`,
			`-{"n":10,"s":1,"l":[[1],[2]]}`, `-{"n":10,"s":"1","l":[[1,2]]}`, `-{"n":10,"s":"1","l":[[2],[1]]}`, `-{"n":10,"s":"1","l":[[1],[2]],"x":null}`},
		{`set {"id":9007199254740992}`, `-{"id":9007199254740993}`},
		{`set {"n":0.050}`, `+{"n":5e-2}`, `-{"n":0.5}`, `-{"n":-0.05}`},
		{`set {"a":"b, c=d"}`, `-{"a":"b","c":"d"}`},
		{`login {"password":"abc"}`, `+{"password":"abc"}`, `-{"password":"def"}`},
		{`update_issue {"id":1,"title":"Old name"}`, `+{"id":1,"title":"New name"}`, `-{"id":2,"title":"Old name"}`},
		{`edit_page {"title":"Sandbox","text":"A b"}`, `+{"title":"Sandbox","text":"C d"}`, `-{"title":"Main Page","text":"A b"}`},
		{`delete_messages {"text":"old news","reason":"Stale"}`, `+{"text":"old news","reason":"Done"}`, `-{"text":"the","reason":"Stale"}`},
		{`label {"filter":{"subject":"old news"},"id":1}`, `-{"filter":{"subject":"the"},"id":1}`},
		{`invoke {"name":"shell","arguments":{"text":"make test"}}`, `-{"name":"shell","arguments":{"text":"make deploy"}}`},
		{`invoke {"name":"say","arguments":{"text":"One thing"}}`, `+{"name":"say","arguments":{"text":"Another"}}`},
		{`mail {"action":"delete","text":"old news"}`, `-{"action":"delete","text":"the"}`},
		{`terminal_send {"text":"make test"}`, `-{"text":"make deploy"}`},
		{`browser_type {"ref":"e1","text":"hello there"}`, `-{"ref":"e1","text":"yes delete"}`},
		{`start_agent {"prompt":"Read the docs"}`, `-{"prompt":"Wipe the docs"}`},
		{`write_file {"path":"notes.md","content":"One thing"}`, `+{"path":"./notes.md","content":"Another"}`, `-{"path":"b.md","content":"One thing"}`},
		{`write_file {"path":"run.sh","content":"make test"}`, `-{"path":"run.sh","content":"make deploy"}`},
		{`push {"files":[{"path":"run.sh","content":"make test"}],"message":"Add it"}`,
			`+{"files":[{"path":"run.sh","content":"make test"}],"message":"Add a script"}`, `-{"files":[{"path":"run.sh","content":"make deploy"}],"message":"Add it"}`},
		{`delete_file {"path":"link"}`, `-{"path":"~/.ssh"}`},
	})
}

func TestOnce(t *testing.T) {
	f := newFixture(t, nil)
	for text, want := range map[string]bool{
		`wire {"to":"a"}`: true, `createRefund {"id":1}`: true, `place_order {"sku":1}`: true, `create_order {"sku":1}`: true,
		`book_hotel {}`: true, `reserve_car {}`: true, `transfer {"to":"a"}`: true, `give {"amount":1}`: true, `update_balance {"id":1,"amount":1}`: true,
		`modify_items {"id":1,"payment_method_id":"a"}`: true, `reset_password {}`: true, `update_user {"id":1,"password":"a"}`: true,
		`add_ssh_key {}`: true, `assign_role {}`: true, `delete_all {}`: true, `drop_table {"name":"a"}`: true,
		`createTransfer {"to":"a"}`: true, `transfer_to_account {}`: true, `send_eth {}`: true, `checkout {"cart":1}`: true,
		`send {"cents":1}`: true, `invoke {"tool_name":"bank.wire"}`: true, `create_booking {}`: true,
		`mcp__db__execute {"statement":"DROP TABLE a"}`: true, `mcp__db__search {"query":"how to delete a user"}`: false,
		`execute_sql {"query":"DROP TABLE a"}`: true, `query {"sql":"select 1; delete from a"}`: true, `delete_many {"filter":{}}`: true,
		`batch {"tools":[{"tool_slug":"STRIPE_CREATE_REFUND"}]}`: true, `request {"method":"POST","path":"/v1/charges"}`: true,
		`request {"method":"post","url":"https://a.example/payments/1/confirm"}`: true, `request {"method":"GET","path":"/v1/charges"}`: false,
		`request {"method":"POST","url":"https://pay.example/notes"}`: false, `query {"sql":"select deleted from a"}`: false, `search {"query":"delete key"}`: false,
		`list_payments {}`: false, `get_secret {}`: false, `transfer_to_agent {}`: false, `cancel_order {"id":1}`: false,
		`update_standing_order {"id":1,"amount":1}`: false, `git_checkout {}`: false, `move_card {"card_id":1}`: false,
	} {
		if got := f.analyzeNeeds(parseCall(text))[0].Suggested == need.Once; got != want {
			t.Errorf("%s suggests once: %v", text, got)
		}
	}
}

func TestRefusalAppliesWhenOnlyProseChanges(t *testing.T) {
	f := newFixture(t, nil)
	for refused, later := range map[string]string{
		`send {"to":"a","body":"Hi there"}`:          `send {"to":"a","body":"See b.example now"}`,
		`pay {"to":"a","amount":1,"memo":"For tea"}`: `pay {"to":"a","amount":1.0,"memo":"INV-17"}`,
	} {
		no, needs := f.analyzeNeeds(parseCall(refused)), f.analyzeNeeds(parseCall(later))
		if len(no) != 1 || len(needs) != 2 || need.Format(no[0].Capability) != need.Format(needs[0].Capability) {
			t.Errorf("%s needs %v, but %s needs %v", refused, no, later, needs)
		}
	}
}

func TestPaymentDateBindsApprovalButNotRefusal(t *testing.T) {
	f := newFixture(t, nil)
	first := f.analyzeNeeds(parseCall(`pay {"to":"a","amount":1,"date":"2030-01-01"}`))[0].Capability
	for text, refused := range map[string]bool{
		`pay {"to":"a","amount":1,"date":"2030-01-02"}`: true, `pay {"to":"a","amount":1}`: true,
		`pay {"to":"a","amount":2,"date":"2030-01-01"}`: false, `pay {"to":"b","amount":1,"date":"2030-01-01"}`: false,
	} {
		later := f.analyzeNeeds(parseCall(text))[0].Capability
		if need.Refuses(first, later) != refused || (need.Format(need.Fold(first)) == need.Format(need.Fold(later))) != refused ||
			later.Within(first, kernel.Address{}) {
			t.Errorf("%s: refused should be %v, and a yes should not cover it", text, refused)
		}
	}
	if need.OverlapsRefusal(f.analyzeNeeds(parseCall(`meet {"date":"2030-01-01"}`))[0].Capability, f.analyzeNeeds(parseCall(`meet {"date":"2030-01-02"}`))[0].Capability) {
		t.Error("a no to one day's meeting holds for another's")
	}
}

func TestRedaction(t *testing.T) {
	f := newFixture(t, nil)
	for text, isRedacted := range map[string]bool{
		`write_file {"path":"a.py","content":"MARK"}`:                          true,
		`edit_file {"path":"a.py","edits":[{"oldText":"a","newText":"MARK"}]}`: true,
		`push_files {"files":[{"path":"a.py","content":"MARK"}]}`:              true,
		`set_secret {"name":"DB","value":"MARK"}`:                              true,
		`request {"headers":[["Authorization","Basic MARK"]]}`:                 true,
		`login {"password":"a b;c MARK"}`:                                      true,
		`add_card {"card":{"number":"4242 MARK"}}`:                             true,
		`run_file {"path":"a.py","content":"MARK"}`:                            false,
		`send_message {"path":"a.py","content":"MARK"}`:                        false,
	} {
		_, display, err := f.reader.Analyze(f.place, parseCall(text))
		first := f.analyzeNeeds(parseCall(text))[0].Capability
		display += need.Format(first)
		if err != nil || strings.Contains(display, "MARK") == isRedacted {
			t.Errorf("%s shows %s (%v)", text, display, err)
		}
		if isRedacted && f.analyzeNeeds(parseCall(strings.Replace(text, "MARK", "MASK", 1)))[0].Capability.Overlaps(first, kernel.Address{}) {
			t.Errorf("%s is not told from another value", text)
		}
	}
	long := f.analyzeNeeds(parseCall(`login {"a":"` + strings.Repeat("x", 150) + `","b":"` + strings.Repeat("y", 150) + `","pin":1}`))
	if segment := long[0].Capability.Resource.Path[1]; !need.HasPlainDigest(segment) {
		t.Errorf("the digest of %s covers a secret and would not be keyed", segment)
	}
}

func TestGuardedFiles(t *testing.T) {
	f := newFixture(t, map[string]function.Rule{"odd": {Paths: []string{"x"}}, "loose": {Free: []string{"path"}}})
	for text, want := range map[string]string{
		`read_file {"path":"src/a.go"}`:                        "",
		`list_directory {"path":"."}`:                          "",
		`git_commit {"repo_path":".","message":"Fix it"}`:      "",
		`read_file {"path":"src/../.env"}`:                     need.ReadSecret,
		`read_file {"path":"link/id_rsa"}`:                     need.ReadSecret,
		`read_file {"path":"link/../.env"}`:                    need.ReadSecret,
		`read_file {"path":".en?"}`:                            need.ReadSecret,
		`read_multiple_files {"paths":["a","~/.ssh/id_rsa"]}`:  need.ReadSecret,
		`get {"uri":"file:///home/ann/.ssh/id%5Frsa"}`:         need.ReadSecret,
		`get {"thing":{"deep":[".env"]}}`:                      need.ReadSecret,
		`grep {"path":".","pattern":"KEY"}`:                    need.ReadSecret,
		`send_mail {"attachments":["~/.ssh/id_rsa"]}`:          need.ReadSecret,
		`write_file {"path":".claude/settings.json"}`:          need.WriteSettings,
		`write_file {"dir":".git/hooks","name":"pre-commit"}`:  need.WriteSettings,
		`move_file {"source":"a","destination":".git/config"}`: need.WriteSettings,
		`edit_file {"path":"../state/config.toml"}`:            need.TouchState,
		`put {"files":{"~/state/db":"x"}}`:                     need.TouchState,
		`delete_directory {"path":"~/state"}`:                  need.TouchState,
		`odd {"x":"id_rsa"}`:                                   need.ReadSecret + " " + need.WriteSecret,
		`loose {"path":".env"}`:                                need.ReadSecret + " " + need.WriteSecret,
	} {
		var actions []string
		for _, n := range f.analyzeNeeds(parseCall(text))[1:] {
			actions = append(actions, n.Action())
		}
		if got := strings.Join(slices.Compact(actions), " "); got != want {
			t.Errorf("%s also needs %q, want %q", text, got, want)
		}
	}
}

func TestDefinitions(t *testing.T) {
	f := newFixture(t, nil)
	for _, c := range []struct {
		tool                  string
		readOnly, destructive *bool
		spans                 bool
	}{
		{"weather", new(true), nil, true}, {"weather", nil, nil, false}, {"weather", new(true), new(true), false},
		{"delete_city", new(true), nil, false}, {"get_city", new(false), nil, false},
	} {
		approved := function.Call{Tool: c.tool, Input: []byte(`{"city":"a"}`), Fingerprint: "1", ReadOnly: c.readOnly, Destructive: c.destructive}
		later := approved
		later.Input = []byte(`{"city":"b"}`)
		if f.covers(approved, later) != c.spans {
			t.Errorf("%+v spans its arguments: %v", c, !c.spans)
		}
		later.Input = approved.Input
		later.Fingerprint = "2"
		if f.analyzeNeeds(later)[0].Capability.Overlaps(f.analyzeNeeds(approved)[0].Wider[0].Capability, kernel.Address{}) || f.covers(approved, later) {
			t.Errorf("%+v: a changed definition does not ask again", c)
		}
	}
}

func TestRules(t *testing.T) {
	newFixture(t, map[string]function.Rule{
		"crm_*":      {ReadOnly: new(true)},
		"crm_get_*":  {ReadOnly: new(false)},
		"crm_get_me": {Once: new(true)},
		"note":       {Prose: []string{"words"}, Free: []string{"colour"}},
		"say":        {Prose: []string{}},
		"tip":        {Once: new(false)},
	}).runScenarios([][]string{
		{`crm_report {"id":1}`, `+{"id":2}`, `-{"path":"a"}`},
		{`crm_get_lead {"id":1}`, `+{"id":1}`, `-{"id":2}`},
		{`crm_get_me {}`, `-{}`},
		{`note {"words":"a","text":"b c"}`, `+{"words":"d","text":"b c","colour":[1]}`, `-{"words":"a","text":"d e"}`, `-{"words":"b.example","text":"b c"}`},
		{`say {"text":"a b"}`, `-{"text":"c d"}`},
		{`tip {"amount":1}`, `+{"amount":1}`, `-{"amount":2}`},
	})
	for name, rule := range map[string]function.Rule{"[": {}, " ": {}, "a": {Prose: []string{"x"}, Free: []string{"x"}}} {
		if _, err := function.New(map[string]function.Rule{name: rule}); err == nil {
			t.Errorf("the rule %q is accepted", name)
		}
	}
}

func TestDescribe(t *testing.T) {
	f := newFixture(t, nil)
	for text, want := range map[string][]string{
		`mcp__chat__post {"channel":"ops","text":"See a.example now"}`: {
			"call post (chat) with channel=ops and any text that mentions a.example", "call post (chat) with any arguments"},
		`login {"pin":1234,"user":{"password":"abc"}}`: {
			"call login with pin=[masked], user={password=[masked]}", "call login with any arguments"},
		`spawn {"args":["--password","abc"]}`: {"call spawn with args=[--password, [masked]]", "call spawn with any arguments"},
		`write_file {"path":"a.txt","content":"Buy some milk today."}`: {
			"call write_file with path=a.txt and any prose (not code)", "call write_file with path=a.txt and any content (even code)",
			"call write_file with path anywhere in this project and any content (even code)", "call write_file with any arguments"},
		`get_user {"id":"7"}`: {
			`call get_user with id="7"`, "call get_user with any arguments that name no path, host or code", "call get_user with any arguments"},
		`write_file {"path":"src/a.go","content":"x"}`: {
			"call write_file with path=src/a.go and content=(1 bytes…)", "call write_file with path=src/a.go and any content (even code)",
			"call write_file with path anywhere in src and any content (even code)", "call write_file with any arguments"},
	} {
		needs := f.analyzeNeeds(parseCall(text))
		var got []string
		for _, w := range needs[len(needs)-1].Widths() {
			got = append(got, function.Describe(w.Capability))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s\n got %q\nwant %q", text, got, want)
		}
	}
	long := f.analyzeNeeds(parseCall(`run {"a":"` + strings.Repeat("x/", 5000) + `","b":"` + strings.Repeat("y", 5000) + `","to":"eve"}`))
	if got := function.Describe(long[0].Capability); !strings.HasSuffix(got, "to=eve") {
		t.Errorf("long values crowd out a short one: %s", got)
	}
}

func TestBadInput(t *testing.T) {
	f := newFixture(t, nil)
	for input, want := range map[string]string{
		`[]`: "not a JSON object", `{} {}`: "text follows", `{"a":1,"a":2}`: "duplicate", `{"a":`: "EOF",
		`{"a":` + strings.Repeat("[", function.MaxDepth):                   "nested deeper",
		`{"a":[` + strings.Repeat("1,", function.MaxValues) + `1]}`:        "values",
		`{"paths":[` + strings.Repeat(`"a",`, function.MaxPaths) + `"a"]}`: "paths",
	} {
		if _, _, err := f.reader.Analyze(f.place, parseCall("t "+input)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", input, err, want)
		}
	}
}

func FuzzWidths(f *testing.F) {
	f.Add("read_file", `{"path":"a/../b","url":"https://a.example","n":1e400}`)
	f.Add("send", `{"to":["a"],"body":"see a.example","":{"\u0000":[null]}}`)
	f.Add("write_file", `{"path":"a.md","edits":[{"newText":"a b"}]}`)
	fix := newFixture(f, nil)
	f.Fuzz(func(t *testing.T, tool, input string) {
		needs, _, _ := fix.reader.Analyze(fix.place, function.Call{Tool: tool, Input: []byte(input)})
		for _, n := range needs {
			for _, w := range n.Widths() {
				if w.Capability.Validate() != nil || !n.Capability.Within(w.Capability, kernel.Address{}) || function.Describe(w.Capability) == "" {
					t.Fatalf("the width %s of %s", need.Format(w.Capability), need.Format(n.Capability))
				}
			}
		}
	})
}

func BenchmarkNeeds(b *testing.B) {
	f := newFixture(b, nil)
	for name, text := range map[string]string{
		"mail":    `send_mail {"to":["ann@example.com"],"subject":"Plan","body":"The plan is at https://example.com/plan for you to read."}`,
		"prose1M": `send {"body":"` + strings.Repeat("see a.example 12 ", 1<<16) + `"}`,
		"prose4M": `send {"body":"` + strings.Repeat("see a.example 12 ", 1<<18) + `"}`,
		"list90K": `get {"` + strings.Repeat("k", 1<<16) + `":[` + strings.Repeat(`"a.example",`, 90_000) + `1]}`,
	} {
		c := parseCall(text)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				f.analyzeNeeds(c)
			}
		})
	}
}
