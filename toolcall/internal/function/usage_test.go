package function_test

import (
	"strings"
	"testing"

	"github.com/precedent/precedent/toolcall/need"
)

// formatUsage returns the call's arguments as name=value if bound and name:type if not, or "none".
func (f fixture) formatUsage(text string) string {
	f.Helper()
	usage := f.analyzeNeeds(parseCall(text))[0].Usage
	if usage == nil {
		return "none"
	}
	var arguments []string
	for _, argument := range usage.Arguments {
		if argument.Type == need.Bound {
			arguments = append(arguments, argument.Name+"="+need.Text(argument.Value))
		} else {
			arguments = append(arguments, argument.Name+":"+string(argument.Type))
		}
	}
	return strings.Join(arguments, " ")
}

func TestUsageArgumentTypes(t *testing.T) {
	f := newFixture(t, nil)
	for text, expected := range map[string]string{
		`update_ticket {"id":"AB-1","rank":2,"title":"New name","urgent":true}`:  "id:identifier rank:number title:text urgent=true",
		`update_ticket {"id":1,"assignee":"ann","team":"web","project_id":"p1"}`: "assignee=ann id:number project_id=p1 team=web",
		`update_ticket {"id":1,"title":"usr_17","prompt":"Read the docs"}`:       `id:number prompt=Read the docs title=usr_17`,
		`update_ticket {"ids":[1,2],"link":"https://a.example"}`:                 "ids=[1, 2] link=https://a.example",
		`update_ticket {"input":{"id":"a1","reviewer":{"id":"u1"}}}`:             "input.id:identifier input.reviewer.id=u1",
		`update_ticket {"data":"{\"id\":\"a1\",\"note\":\"All done now\"}"}`:     "data.id:identifier data.note:text",
		`update_ticket {"data":"{\"id\":1,\"note\":\"See a.example now\"}"}`:     "(links)=a.example data.id:number data.note:text",
		`update_ticket {"data":"{\"file\":\"a.md\"}"}`:                           "data.file=a.md",
		`task_call {"name":"add_note","arguments":{"id":1}}`:                     "arguments.id:number name=add_note",
		`write_file {"path":"docs/a.md","content":"One thing"}`:                  "content:text path:project file",
		`write_file {"path":"~/a.md","content":"One thing"}`:                     "content:text path=" + f.home + "/a.md",
		`create_directory {"path":"docs"}`:                                       "path:project file",
		`move_file {"source":"a.md","destination":"b.md"}`:                       "destination=./b.md source=./a.md",
		`add_attachment {"issue":1,"path":"a.md"}`:                               "issue:number path=./a.md",
	} {
		if actual := f.formatUsage(text); actual != expected {
			t.Errorf("%s: usage is %q, expected %q", text, actual, expected)
		}
	}
}

func TestUnsafeCallsHaveNoUsage(t *testing.T) {
	f := newFixture(t, nil)
	for _, text := range []string{
		`delete_ticket {"id":1}`, `trash_page {"id":1}`, `merge_pull_request {"number":1}`, `share_document {"id":1}`,
		`send_note {"id":1}`, `post_message {"thread":"t1"}`, `add_collaborator {"login":"a1"}`, `update_user {"id":1}`,
		`update_order {"id":1}`, `restart_task {"id":1}`, `run_task {"id":1}`, `frobnicate {"id":1}`, `browser_click {"ref":"e1"}`,
		`mcp__stripe__update_note {"id":1}`, `update_ticket {"id":1,"amount":1}`, `update_ticket {"id":1,"token":"a"}`,
		`update_ticket {"id":1,"script":"a"}`, `update_ticket {"id":1,"force":true}`, `update_ticket {"id":1,"dry_run":true}`,
		`update_ticket {"id":1,"state":"deleted"}`, `update_ticket {"id":1,"archived":true}`, `update_ticket {"a b":1}`,
		`ticket {"action":"delete","id":1}`, `ticket {"input":"{\"action\":\"delete\",\"id\":1}"}`,
		`update_ticket {"data":"{\"password\":\"a\"}"}`, `write_file {"path":"run.sh","content":"make test"}`,
	} {
		if actual := f.formatUsage(text); actual != "none" {
			t.Errorf("%s: usage is %q, expected none", text, actual)
		}
	}
}

func TestUsageFamilyIncludesFingerprint(t *testing.T) {
	f := newFixture(t, nil)
	call := parseCall(`mcp__board__move_card {"card":1}`)
	original := f.analyzeNeeds(call)[0].Usage.Family[0]
	call.Fingerprint = "2"
	if changed := f.analyzeNeeds(call)[0].Usage.Family[0]; changed == original || need.Text(changed) != "move_card (board)" {
		t.Errorf("family is %q without a fingerprint and %q with one", original, changed)
	}
}
