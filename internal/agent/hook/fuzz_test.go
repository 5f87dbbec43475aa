package hook

import (
	"bytes"
	"encoding/json"
	"sync/atomic"
	"testing"
	"testing/iotest"
)

func FuzzInputIsWhatAnotherReaderSees(f *testing.F) {
	f.Add([]byte(`{"hook_event_name":"PreToolUse","cwd":"/a","tool_name":"Bash","tool_input":{"command":"ls"}}`))
	f.Add([]byte(`{"hook_event_name":"Stop","hook_event_name":"PreToolUse"}`))
	f.Add([]byte(`{"tool_name":"a","Tool_Name":"b","hook_event_name":"PostToolUse"}`))
	f.Add([]byte(`{"hook_event_name":"PermissionRequest","tool_input":{"a`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var seen atomic.Int32
		in, err := readInput(iotest.OneByteReader(bytes.NewReader(data)), &seen)
		if err != nil {
			return
		}
		var members map[string]json.RawMessage
		if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &members); err != nil {
			t.Fatal(err)
		}
		var event, tool string
		_, _ = json.Unmarshal(members["hook_event_name"], &event), json.Unmarshal(members["tool_name"], &tool) // A missing one stays empty.
		if Stage(seen.Load()) != getStage(event) || in.Tool != tool || !bytes.Equal(in.ToolInput, members["tool_input"]) {
			t.Fatalf("got %+v at stage %d", in, seen.Load())
		}
	})
}
