package transcript_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/precedent/precedent/internal/agent"
	"github.com/precedent/precedent/internal/agent/claude"
	"github.com/precedent/precedent/internal/agent/transcript"
	"github.com/precedent/precedent/internal/strictjson"
)

func toolUse(id, command string) string {
	return fmt.Sprintf(`{"type":"assistant","sessionId":"s","cwd":"/p","timestamp":"2026-05-01T10:00:00Z","message":{"content":[`+
		`{"type":"text","text":"Next."},{"type":"tool_use","id":%q,"name":"Bash","input":{"command":%q}}]}}`+"\n", id, command)
}

// toolResult has more keys in its block, and marks on its row.
func toolResult(id, block, marks string) string {
	return fmt.Sprintf(`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":%q%s}]}%s}`+"\n", id, block, marks)
}

func decided(decision, source string) string {
	return fmt.Sprintf(`,"permissionDecision":{"decision":%q,"source":%q}`, decision, source)
}

const (
	rejectedKind = `,"toolDenialKind":"user-rejected"`
	declined     = `{"type":"declined-call","call":{"id":"a","name":"Bash"}}` + "\n"
)

func readAll(t *testing.T, text string) (calls []transcript.Call) {
	t.Helper()
	r := agent.NewTranscriptReader()
	for line, err := range strictjson.Lines(strings.NewReader(text)) {
		if err = errors.Join(err, r.Add(line)); err != nil {
			t.Fatalf("line %d: %v", line.Number, err)
		}
		calls = append(calls, r.Answered()...)
	}
	return append(calls, r.Rest()...)
}

func TestWhoAnsweredClaudeCode(t *testing.T) {
	approval := decided("accept", "user_temporary")
	for name, c := range map[string]struct {
		rows string
		want transcript.Answer
	}{
		"yes":                            {toolResult("a", "", approval), transcript.HumanApproved},
		"yes, and do not ask again":      {toolResult("a", "", decided("accept", "user_permanent")), transcript.HumanApproved},
		"yes, and the tool failed":       {toolResult("a", `,"is_error":true,"content":"exit 1"`, approval), transcript.HumanApproved},
		"yes, with half a character":     {toolResult("a", `,"content":"cut \ud83d"`, approval), transcript.HumanApproved},
		"no":                             {toolResult("a", "", rejectedKind+`,"toolDenialByPerson":true`), transcript.HumanRefused},
		"no, with a comment":             {toolResult("a", "", rejectedKind+decided("reject", "user_reject")), transcript.HumanRefused},
		"no, before the result":          {declined, transcript.HumanRefused},
		"no, then a result":              {declined + toolResult("a", "", rejectedKind), transcript.HumanRefused},
		"a rule allows":                  {toolResult("a", "", decided("accept", "config")), transcript.MachineApproved},
		"a hook allows":                  {toolResult("a", "", decided("accept", "hook")), transcript.MachineApproved},
		"a hook denies":                  {toolResult("a", "", decided("reject", "hook")), transcript.MachineRefused},
		"nobody to ask":                  {toolResult("a", "", rejectedKind+decided("reject", "config")), transcript.MachineRefused},
		"an unknown kind of yes":         {toolResult("a", "", decided("accept", "user_delegate")), transcript.Ran},
		"an older yes":                   {toolResult("a", "", ""), transcript.Ran},
		"an older no":                    {toolResult("a", "", rejectedKind), transcript.Stopped},
		"an older rule":                  {toolResult("a", "", `,"toolDenialKind":"permission-rule"`), transcript.MachineRefused},
		"the oldest no":                  {toolResult("a", `,"is_error":true,"content":"The user doesn't want to proceed."`, ""), transcript.Stopped},
		"a tool prints a refusal":        {toolResult("a", `,"content":"The user doesn't want to proceed."`, ""), transcript.Ran},
		"a tool prints an approval":      {toolResult("a", fmt.Sprintf(`,"content":%q`, toolResult("a", "", approval)), ""), transcript.Ran},
		"an approval beside two results": {toolResult("a", `},{"type":"tool_result","tool_use_id":"b"`, approval), transcript.Ran},
		"an approval to another call":    {toolResult("ab", "", approval), transcript.Unrecorded},
		"an approval in the model's row": {strings.Replace(toolResult("a", "", approval), `"user"`, `"assistant"`, 1), transcript.Unrecorded},
		"rows of other types":            {`{"type":"novel","message":7,"note":"a tool_use"}`, transcript.Unrecorded},
	} {
		t.Run(name, func(t *testing.T) {
			text := toolUse("a", "make") + c.rows
			found, err := transcript.Find(strings.NewReader(text), "a", claude.Adapter{})
			if err != nil || found.Answer != c.want || found.Tool != "Bash" || string(found.Input) != `{"command":"make"}` || found.Cwd != "/p" {
				t.Errorf("Find = %+v, %v; want answer %d", found, err, c.want)
			}
			if calls := readAll(t, text); len(calls) != 1 || calls[0].Answer != c.want {
				t.Errorf("Reader gave %+v; want answer %d", calls, c.want)
			}
		})
	}
}

func TestFindIgnoresAmbiguousApproval(t *testing.T) {
	approval := toolResult("a", "", decided("accept", "user_temporary"))
	for name, c := range map[string]struct {
		rows string
		want error
	}{
		"half written":   {approval[:len(approval)-3], nil},
		"a repeated key": {toolResult("a", "", decided("accept", "hook")+decided("accept", "user_temporary")), nil},
		"two answers":    {toolResult("a", "", decided("accept", "config")) + approval, transcript.ErrAmbiguous},
		"two calls":      {approval + toolUse("a", "make install"), transcript.ErrAmbiguous},
	} {
		if found, err := transcript.Find(strings.NewReader(toolUse("a", "make")+c.rows), "a", claude.Adapter{}); !errors.Is(err, c.want) || found.Answer != transcript.Unrecorded {
			t.Errorf("%s: got answer %d and %v; want none and %v", name, found.Answer, err, c.want)
		}
	}
}

func TestCallsKeepTheirOrderWhenResultsDoNot(t *testing.T) {
	calls := readAll(t, toolUse("a", "one")+toolUse("b", "two")+toolResult("b", "", rejectedKind)+toolResult("a", "", ""))
	if len(calls) != 2 || calls[0].ID != "a" || calls[0].Answer != transcript.Ran || calls[1].Answer != transcript.Stopped || calls[1].Line != 2 {
		t.Errorf("got %+v", calls)
	}
}

func TestPendingCallsAreBounded(t *testing.T) {
	r := agent.NewTranscriptReader()
	for i := range transcript.MaxPendingCalls + 10 {
		if err := r.Add(strictjson.Line{Data: []byte(toolUse(fmt.Sprint(i), "make"))}); err != nil {
			t.Fatal(err)
		}
	}
	if got := len(r.Answered()); got != 10 {
		t.Errorf("%d calls were let go; want 10", got)
	}
}

func TestCodexRollout(t *testing.T) {
	item := func(payload string) string {
		return `{"timestamp":"2026-05-01T10:00:00Z","type":"response_item","payload":{` + payload + "}}\n"
	}
	calls := readAll(t, `{"type":"session_meta","payload":{"id":"thread","cwd":"/p"}}`+"\n"+
		item(`"type":"message","role":"user","content":[{"type":"input_text","text":"go on"}]`)+
		item(`"type":"function_call","name":"exec_command","call_id":"1","arguments":"{\"cmd\":\"cat log\"}"`)+
		item(`"type":"function_call_output","call_id":"1","output":"Wall time: 0.1 seconds\nOutput:\naborted by user"`)+
		`{"type":"turn_context","payload":{"cwd":"/p/web"}}`+"\n"+
		item(`"type":"custom_tool_call","name":"apply_patch","call_id":"2","input":"*** Begin Patch"`)+
		item(`"type":"custom_tool_call_output","call_id":"2","output":"patch rejected by user"`)+
		item(`"type":"local_shell_call","call_id":"3","action":{"type":"exec","command":["ls"],"user":null}`)+
		item(`"type":"function_call_output","call_id":"3","output":"Wall time: 4.0 seconds\naborted by user"`)+
		item(`"type":"function_call","namespace":"mcp__notes","name":"add","call_id":"4","arguments":"{}"`))
	want := []struct {
		call   string
		answer transcript.Answer
	}{
		{`/p exec_command {"cmd":"cat log"}`, transcript.Ran},
		{`/p/web apply_patch {"input":"*** Begin Patch"}`, transcript.Stopped},
		{`/p/web local_shell {"command":["ls"]}`, transcript.Stopped},
		{`/p/web mcp__notes__add {}`, transcript.Unrecorded},
	}
	if len(calls) != len(want) {
		t.Fatalf("got %d calls; want %d", len(calls), len(want))
	}
	for i, c := range calls {
		got := fmt.Sprintf("%s %s %s", c.Cwd, c.Tool, c.Input)
		if got != want[i].call || c.Answer != want[i].answer || c.Agent != "codex" || c.Session != "thread" || c.Start != "/p" || c.Time.IsZero() {
			t.Errorf("got %s in %+v; want %+v", got, c, want[i])
		}
	}
}

func TestHookPromptedIsDetected(t *testing.T) {
	approval := func(cause, entrypoint string) string {
		return toolResult("a", "", fmt.Sprintf(`,"entrypoint":%q,"permissionDecision":{"decision":"accept","source":"user_temporary","reasonCode":%q}`, entrypoint, cause))
	}
	ours, own := approval("hook:PreToolUse", "cli"), approval("rule", "cli")
	for rows, want := range map[string]bool{ours: true, own: false, approval("hook:PreToolUse", "sdk-ts"): false, own + ours: false, ours + own: false} {
		if call, err := transcript.Find(strings.NewReader(toolUse("a", "ls")+rows), "a", claude.Adapter{}); err != nil || call.HookPrompted != want {
			t.Errorf("%s: got %+v, %v", rows, call, err)
		}
	}
}
