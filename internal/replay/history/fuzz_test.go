package history

import (
	"reflect"
	"strings"
	"testing"
)

func FuzzLinesReadTheSameFromWindows(f *testing.F) {
	f.Add(`{"tool":"Read","input":{"file_path":"a"},"time":"2027-01-04 09:00:00z","verdict":" Deny"}` + "\n" + `{"tool":"a","tool":"b"}`)
	f.Add(`{"type":"assistant","cwd":"/a","message":{"content":[{"type":"tool_use","id":"1","name":"Bash","input":{}}]}}
{"type":"user","toolDenialByPerson":true,"message":{"content":[{"type":"tool_result","tool_use_id":"1"}]}}`)
	f.Add(`{"type":"session_meta","payload":{"id":"s","cwd":"/a"}}
{"type":"response_item","payload":{"type":"function_call","name":"exec_command","call_id":"1","arguments":"{\"cmd\":\"ls\"}"}}
{"type":"response_item","payload":{"type":"function_call_output","call_id":"1","output":"a"}}`)
	f.Fuzz(func(t *testing.T, text string) {
		read := func(text string) (entries []Entry, failed bool) {
			for e, err := range (&file{history: &History{}, named: true}).decode(strings.NewReader(text)) {
				if err != nil {
					return entries, true
				}
				if e.Verdict != Allow && e.Verdict != Deny && e.Verdict != Unanswered {
					t.Fatalf("got %+v", e)
				}
				e.Line, e.Time = 0, e.Time.UTC()
				entries = append(entries, e)
			}
			return entries, false
		}
		clean, failed := read("\n" + text)
		saved, savedFailed := read("\ufeff\r\n" + strings.ReplaceAll(text, "\n", "\r\n\r\n"))
		if failed != savedFailed || !reflect.DeepEqual(clean, saved) {
			t.Fatalf("%+v, %t; from Windows %+v, %t", clean, failed, saved, savedFailed)
		}
	})
}
