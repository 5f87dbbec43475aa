package history

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func writeFile(t *testing.T, path string, lines ...string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func readHistory(stdin string, paths ...string) (entries []Entry, skipped Skipped, err error) {
	h, err := Open(paths, strings.NewReader(stdin))
	if err != nil {
		return nil, skipped, err
	}
	for e, err := range h.Entries() {
		if err != nil {
			return nil, skipped, err
		}
		entries = append(entries, e)
	}
	return entries, h.Skipped, nil
}

func mustRead(t *testing.T, stdin string, paths ...string) []Entry {
	t.Helper()
	entries, skipped, err := readHistory(stdin, paths...)
	if err != nil || skipped.Count > 0 {
		t.Fatal(err, skipped)
	}
	return entries
}

func expectEntries(t *testing.T, entries []Entry, field func(Entry) string, want string) {
	t.Helper()
	var got []string
	for _, e := range entries {
		got = append(got, field(e))
	}
	if strings.Join(got, " ") != want {
		t.Errorf("got  %s\nwant %s", strings.Join(got, " "), want)
	}
}

func tool(e Entry) string { return e.Call.Tool }

func TestFileEncodingDoesNotChangeEntries(t *testing.T) {
	clean := mustRead(t, `{"tool":"a","verdict":"deny","time":"2026-03-02T09:00:00Z"}`+"\n"+`{"tool":"b","verdict":"allow"}`, "-")
	saved := mustRead(t, "\ufeff"+`{"tool":"a","verdict":" DENY","time":"2026-03-02 09:00:00z"}`+"\r\n\r\n"+`{"tool":"b","time":null}`+"\r\n\r\n", "-")
	saved[1].Line--
	if !reflect.DeepEqual(clean, saved) || clean[0].Verdict != Deny {
		t.Errorf("clean %+v\nsaved %+v", clean, saved)
	}
}

func TestAZoneNeedsNoColon(t *testing.T) {
	entries := mustRead(t, `{"tool":"a","time":"2026-03-02T09:00:00.5+0530"}`, "-")
	expectEntries(t, entries, func(e Entry) string { return e.Time.UTC().Format("15:04") }, "03:30")
}

func TestAMalformedLineIsNamed(t *testing.T) {
	for line, want := range map[string]string{
		`{"tool":"a","verdict":"maybe"}`:      `neither "allow" nor "deny"`,
		`{"tool":"a","verdict":"unanswered"}`: `neither "allow" nor "deny"`,
		`{"tool":"a","Verdict":"deny"}`:       `unknown JSON key "Verdict"`,
		`{"tool":"a","tool":"b"}`:             "repeated",
		`{"tool":"a","time":"03/02/2026"}`:    "RFC 3339",
		`{"agent":"a"}`:                       `"tool" is missing`,
		`{"tool":"a"`:                         "not valid JSON",
	} {
		for number, before := range map[int]string{2: "\n", 3: `{"tool":"a"}` + "\n\n"} {
			path := writeFile(t, filepath.Join(t.TempDir(), "calls.jsonl"), before+line)
			_, _, err := readHistory("", path)
			if err == nil || !strings.HasPrefix(err.Error(), fmt.Sprintf("%s, line %d: ", path, number)) || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v; want line %d and %q", line, err, number, want)
			}
		}
	}
}

func TestFilesMergeByTimeAndKeepTheirOwnOrder(t *testing.T) {
	at := func(tool string, hour int) string {
		return fmt.Sprintf(`{"tool":%q,"time":"2026-03-02T%02d:00:00Z"}`, tool, hour)
	}
	dir := t.TempDir()
	a := writeFile(t, filepath.Join(dir, "a"), at("a2", 2), `{"tool":"untimed"}`, at("a5", 5), at("a1", 1))
	b := writeFile(t, filepath.Join(dir, "b"), at("b1", 1), at("b3", 3), at("b6", 6))
	expectEntries(t, mustRead(t, "", a, b, dir+"/./a"), tool, "b1 a2 untimed b3 a5 a1 b6")
}

func TestFileIsOneProjectWhenDirectoriesAreMissing(t *testing.T) {
	in := func(session, cwd string) string {
		return fmt.Sprintf(`{"tool":"t","session":%q,"cwd":%q}`, session, cwd)
	}
	here := t.TempDir()
	a := writeFile(t, filepath.Join(t.TempDir(), "calls"),
		in("1", "/Users/kim/app"), in("2", "/Users/kim/app/trees/fix"), in("1", "/Users/kim/app/web"), in("3", ""), in("3", "/gone/app"), in("4", here))
	b := writeFile(t, filepath.Join(t.TempDir(), "calls"), in("1", "/home/lee/site"))
	entries := mustRead(t, "", a, b)
	expectEntries(t, entries, func(e Entry) string { return "[" + e.Call.Checkout + "]" },
		"[/Users/kim/app] [/Users/kim/app/trees/fix] [/Users/kim/app] [] [/gone/app] [] [/home/lee/site]")
	names := map[string]string{"": "disk", entries[0].Call.Purpose: "a", entries[6].Call.Purpose: "b"}
	expectEntries(t, entries, func(e Entry) string { return names[e.Call.Purpose] }, "a a a a a disk b")
}

func TestHomeDirectoryIsInferredFromPaths(t *testing.T) {
	for line, want := range map[string]string{
		`{"tool":"t","cwd":"/Users/kim/app"}`:                                     "/Users/kim",
		`{"tool":"t","cwd":"/home/lee"}`:                                          "/home/lee",
		`{"tool":"t","cwd":"/rooted/app"}`:                                        unknownHome,
		`{"tool":"t","cwd":"/gone/app","input":{"command":"cat /home/lee/.x"}}`:   "/home/lee",
		`{"tool":"t","cwd":"/gone/app","input":{"command":"ls src/home/page/x"}}`: unknownHome,
	} {
		expectEntries(t, mustRead(t, line, "-"), func(e Entry) string { return e.Home }, want)
	}
}

// buildClaudeCall is a call and its result.
func buildClaudeCall(session, cwd, tool string, minute int, marks string) string {
	id := "toolu_0123456789_" + tool
	return fmt.Sprintf(`{"type":"assistant","sessionId":%q,"cwd":%q,"timestamp":"2026-05-01T10:%02d:00Z","message":{"content":[{"type":"tool_use","id":%q,"name":%q,"input":{}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":%q}]}%s}`, session, cwd, minute, id, tool, id, marks)
}

func TestTranscriptDirectory(t *testing.T) {
	const app = "/home/kim/app"
	dir := t.TempDir()
	first := buildClaudeCall("s1", app, "one", 1, `,"permissionDecision":{"decision":"accept","source":"user_temporary"}`)
	writeFile(t, filepath.Join(dir, "app", "s1.jsonl"), `{"type":"summary"}`, first, buildClaudeCall("s1", app+"/web", "three", 3, `,"toolDenialKind":"user-rejected"`))
	writeFile(t, filepath.Join(dir, "app", "s1", "subagents", "x.jsonl"), buildClaudeCall("s1", app+"/web", "two", 2, `,"toolDenialKind":"permission-rule"`))
	writeFile(t, filepath.Join(dir, "app", "s2.jsonl"), first, buildClaudeCall("s2", app, "five", 5, ""), `{"type":"assistant","message":{"content":[{"type":"tool_use","id":"cut`)
	writeFile(t, filepath.Join(dir, "rollout.jsonl"), `{"type":"session_meta","payload":{"id":"t","cwd":"/home/kim/site"}}`,
		`{"timestamp":"2026-05-01T10:04:00Z","type":"response_item","payload":{"type":"function_call","name":"four","call_id":"1","arguments":"{}"}}`)
	writeFile(t, filepath.Join(dir, "prompts.jsonl"), `{"display":"fix the build"}`)
	writeFile(t, filepath.Join(dir, "notes.txt"), `{"tool":"not read"}`)

	entries := mustRead(t, "", dir)
	expectEntries(t, entries, tool, "one two three four five")
	expectEntries(t, entries, func(e Entry) string { return fmt.Sprint(e.Verdict, "/", e.Prompted) }, "allow/true unanswered/false deny/false unanswered/false allow/false")
	expectEntries(t, entries, func(e Entry) string { return e.Call.Purpose + filepath.Base(e.Call.Checkout) }, "app app app site app")
}

func TestCorruptTranscriptLineIsSkippedAndCountedOnce(t *testing.T) {
	path := writeFile(t, filepath.Join(t.TempDir(), "s.jsonl"), `{"type":"summary"}`, `{"type":"assistant","tool_use`, buildClaudeCall("s", "/gone", "one", 1, ""))
	entries, skipped, err := readHistory("", path)
	if err != nil || len(entries) != 1 || skipped.Count != 1 || !strings.Contains(skipped.First.Error(), "s.jsonl, line 2") {
		t.Errorf("got %d entries, %+v and %v", len(entries), skipped, err)
	}
}

func TestAShortIdUsedAgainIsAnotherCall(t *testing.T) {
	short := func(minute int) string {
		return strings.ReplaceAll(buildClaudeCall("s", "/gone", "one", minute, ""), "toolu_0123456789_", "")
	}
	expectEntries(t, mustRead(t, short(1)+"\n"+short(2)+"\n"+short(1), "-"), tool, "one one")
}

func TestDirectoryWithoutHistoriesIsAnError(t *testing.T) {
	if _, _, err := readHistory("", t.TempDir()); err == nil || !strings.Contains(err.Error(), "no .jsonl file") {
		t.Errorf("got %v", err)
	}
}
