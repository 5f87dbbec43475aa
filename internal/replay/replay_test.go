package replay

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/precedent/precedent/internal/replay/history"
)

const project = "/home/kim/app"

// buildCallLine is a line of a history, on a day after its start. A day of 0 leaves the time out.
func buildCallLine(day int, tool, input string, verdict history.Verdict) string {
	at := ""
	if day > 0 {
		at = time.Date(2026, 3, day, 9, 0, 0, 0, time.UTC).Format(time.RFC3339)
	}
	return fmt.Sprintf(`{"agent":"claude-code","session":"s","cwd":%q,"time":%q,"tool":%q,"input":%s,"verdict":%q}`+"\n", project, at, tool, input, verdict)
}

func buildEditInput(day int, file string, verdict history.Verdict) string {
	return buildCallLine(day, "Edit", fmt.Sprintf(`{"file_path":%q}`, file), verdict)
}

var outcomeNames = map[Outcome]string{Asked: "asked", Remembered: "ran", NoNeeds: "free", Refused: "refused", Forbidden: "forbidden", Invalid: "invalid"}

// replayLines returns the report, and each call's outcome.
func replayLines(tb testing.TB, o Options, stdin string, paths ...string) (Report, string) {
	tb.Helper()
	if paths == nil {
		paths = []string{"-"}
	}
	h, err := history.Open(paths, strings.NewReader(stdin))
	if err != nil {
		tb.Fatal(err)
	}
	counter := NewCounter(paths, 3)
	var outcomes []string
	if err := Run(tb.Context(), h.Entries(), o, counter, func(r Result) error {
		outcomes = append(outcomes, outcomeNames[r.Outcome])
		return nil
	}); err != nil {
		tb.Fatal(err)
	}
	return counter.Report(), strings.Join(outcomes, " ")
}

func TestOutcomes(t *testing.T) {
	const allow, deny = history.Allow, history.Deny
	secret := buildCallLine(1, "Read", `{"file_path":".env"}`, allow)
	elsewhere := func(cwd, line string) string {
		return strings.Replace(line, `"s","cwd":"`+project, fmt.Sprintf(`%q,"cwd":"%s`, cwd, cwd), 1)
	}
	for name, c := range map[string]struct {
		options       Options
		history, want string
	}{
		"a yes is remembered at the suggested width": {history: buildEditInput(1, "a.go", allow) + buildEditInput(2, "b.go", allow), want: "asked ran"},
		"a yes ends on the history's clock":          {history: buildEditInput(1, "a.go", allow) + buildEditInput(30, "a.go", allow) + buildEditInput(32, "a.go", allow), want: "asked ran asked"},
		"a yes that is for once is spent":            {history: secret + secret, want: "asked asked"},
		"a no is for that call alone":                {history: buildEditInput(1, "a.go", deny) + buildEditInput(1, "a.go", allow), want: "asked asked"},
		"a no can be remembered":                     {Options{RememberRefusals: true}, buildEditInput(1, "a.go", deny) + buildEditInput(1, "a.go", allow), "asked refused"},
		"with no times nothing ends":                 {history: buildEditInput(0, "a.go", allow) + buildEditInput(0, "b.go", allow), want: "asked ran"},
		"a yes before the first time lasts from it":  {history: buildEditInput(0, "a.go", allow) + buildEditInput(100, "a.go", allow) + buildEditInput(131, "a.go", allow), want: "asked ran asked"},
		"going back in time undoes no yes":           {history: buildEditInput(9, "a.go", allow) + buildEditInput(1, "a.go", allow), want: "asked ran"},
		"going back in time revives none":            {history: buildEditInput(1, "a.go", allow) + buildEditInput(40, "a.go", deny) + buildEditInput(2, "a.go", allow), want: "asked asked asked"},
		"checkouts share a yes, each for its own": {
			history: buildEditInput(1, "a.go", allow) + elsewhere("/home/kim/fix", buildEditInput(1, "a.go", allow)) + elsewhere("/home/kim/fix", buildEditInput(1, project+"/a.go", allow)),
			want:    "asked ran asked",
		},
		"~ is the history's home":         {history: buildEditInput(1, "a.go", allow) + buildEditInput(1, "~/app/b.go", allow), want: "asked ran"},
		"its state is out of reach":       {history: buildEditInput(1, "/home/kim/.local/state/precedent/config.toml", allow), want: "forbidden"},
		"an invalid call does not end it": {history: buildCallLine(1, "Edit", `[]`, allow) + buildEditInput(1, "a.go", allow), want: "invalid asked"},
	} {
		if _, got := replayLines(t, c.options, c.history); got != c.want {
			t.Errorf("%s: got %q; want %q", name, got, c.want)
		}
	}
}

func TestTotalsCountEveryLineAndSaveNoBookkeeping(t *testing.T) {
	r, _ := replayLines(t, Options{}, buildEditInput(2, "a.go", history.Allow)+buildEditInput(2, "b.go", history.Allow)+buildEditInput(1, "c.go", history.Deny)+
		buildCallLine(3, "TodoWrite", `{}`, history.Allow)+buildCallLine(3, "ExitPlanMode", `{}`, history.Deny)+
		buildCallLine(3, "Edit", `{}`, history.Allow)+buildEditInput(3, "~/.local/state/precedent/x", history.Allow))
	want := Totals{
		Calls: 7, Asked: 1, AutoAllowed: 4, AutoDenied: 2, AllowedThoughRefused: 2, BlockedThoughAllowed: 2,
		Saved: 1, NoNeeds: 2, NoNeedsThoughRefused: 1, CeilingDenied: 1, Invalid: 1, Refusals: 2, invalidThoughAllowed: 1,
	}
	if r.Totals != want || r.OutOfOrder != 1 {
		t.Errorf("got  %+v, %d out of order\nwant %+v, 1", r.Totals, r.OutOfOrder, want)
	}
	for line, list := range map[int][]CallSummary{3: r.RanThoughRefused, 6: r.InvalidCalls, 7: r.Blocked} {
		if len(list) != 1 || list[0].Line != line {
			t.Errorf("got %+v; want line %d alone", list, line)
		}
	}
}

func TestReplayStopsAtFirstError(t *testing.T) {
	good := strings.Repeat(buildCallLine(1, "TodoWrite", `{}`, history.Allow), 2*prefetchCount)
	for want, c := range map[string]struct {
		lines   string
		observe error
		played  int
	}{
		fmt.Sprintf("stdin, line %d", 2*prefetchCount+1): {good + "{\n" + good, nil, 2 * prefetchCount},
		"closed": {good, os.ErrClosed, 1},
	} {
		h, err := history.Open([]string{"-"}, strings.NewReader(c.lines))
		if err != nil {
			t.Fatal(err)
		}
		counter := NewCounter(nil, 1)
		err = Run(t.Context(), h.Entries(), Options{}, counter, func(Result) error { return c.observe })
		if err == nil || !strings.Contains(err.Error(), want) || counter.Totals().Calls != c.played {
			t.Errorf("got %v after %d calls; want %q after %d", err, counter.Totals().Calls, want, c.played)
		}
	}
}

func TestFilesAreSeparateProjectsAndStateIsUnchanged(t *testing.T) {
	state := filepath.Join(t.TempDir(), "state")
	t.Setenv("PRECEDENT_HOME", state)
	var paths []string
	for calls := 2; calls <= 3; calls++ {
		paths = append(paths, filepath.Join(t.TempDir(), "calls.jsonl"))
		if err := os.WriteFile(paths[calls-2], []byte(strings.Repeat(buildEditInput(1, "a.go", history.Allow), calls)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	r, _ := replayLines(t, Options{}, "", paths...)
	for i, s := range r.Sources {
		if s.Name != paths[i] || s.Calls != i+2 || s.Asked != 1 {
			t.Errorf("row %d is %+v", i, s)
		}
	}
	if _, err := os.Stat(state); err == nil || len(r.Sources) != 2 {
		t.Errorf("got %d rows, and %v for the state folder; want 2, and no folder", len(r.Sources), err)
	}
}

func TestRealPromptsLearnOnlyFromRealPrompts(t *testing.T) {
	var rows strings.Builder
	for i, answer := range []string{"reject config", "accept config", "accept user_temporary", "accept user_temporary", "reject user_reject"} {
		decision, source, _ := strings.Cut(answer, " ")
		fmt.Fprintf(&rows, `{"type":"assistant","cwd":%q,"message":{"content":[{"type":"tool_use","id":"%d","name":"Edit","input":{"file_path":"a.go"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"%[2]d"}]},"permissionDecision":{"decision":%q,"source":%q}}
`, project, i, decision, source)
	}
	// A call blocked by a program is neither approved nor refused, even with RememberRefusals.
	r, outcomes := replayLines(t, Options{RememberRefusals: true}, rows.String())
	want := Totals{Calls: 3, Asked: 1, AutoAllowed: 2, AllowedThoughRefused: 1, Saved: 1, Refusals: 1}
	if outcomes != "asked asked ran ran ran" || r.Prompts == nil || *r.Prompts != want {
		t.Errorf("got %s and %+v", outcomes, r.Prompts)
	}
}

func TestTopQuestionsAreGroupedByWidthOrSimilarity(t *testing.T) {
	lines := buildEditInput(1, "a.go", history.Deny) + buildEditInput(1, "b.go", history.Allow)
	for amount := range 3 {
		lines += buildCallLine(1, "send_money", fmt.Sprintf(`{"amount":%d}`, amount), history.Allow)
	}
	r, _ := replayLines(t, Options{}, lines)
	if len(r.AsksMost) != 2 {
		t.Fatalf("got %+v", r.AsksMost)
	}
	money, edits := r.AsksMost[0], r.AsksMost[1]
	if money.Questions != 3 || !money.Varied || !money.Once || edits.Questions != 2 || edits.Varied || edits.Once || edits.Example.Line != 1 {
		t.Errorf("got %+v", r.AsksMost)
	}
}

func TestTheChartStaysSmallAndLosesNoCall(t *testing.T) {
	for _, step := range []time.Duration{0, time.Second, 5 * time.Hour} {
		var s series
		for i := range 1000 {
			r := Result{Outcome: Outcome(i % 2)}
			if step > 0 {
				r.Clock = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(i) * step)
			}
			s.add(r)
		}
		periods, sum := s.periods(), Period{}
		for _, p := range periods {
			sum.mergePeriod(p)
		}
		if len(periods) < maxPeriods/2 || len(periods) > maxPeriods || sum.Calls != 1000 || sum.Asked != 500 || (sum.Day != "") != (step > time.Hour) {
			t.Errorf("a call every %s gave %+v", step, periods)
		}
	}
}

func TestTheReportMasksAndEscapesAgentsText(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1B2", 9)
	controlText := `{"command":"deploy --token ` + token + ` \u001b[2J\u202e"}`
	lines := buildCallLine(1, "Bash", controlText, history.Allow) + buildCallLine(1, "Bash", controlText, history.Deny) + strings.Replace(buildCallLine(1, "X", `7`, history.Allow), `"X"`, `"\u001b `+token+`"`, 1)
	r, _ := replayLines(t, Options{}, lines)
	var out strings.Builder
	p := NewPrinter(&out)
	if err := p.PrintQuestion(r.AsksMost[0].Example); err != nil {
		t.Fatal(err)
	}
	if err := p.PrintReport(r); err != nil {
		t.Fatal(err)
	}
	text := out.String()
	if strings.Contains(text, token[:12]) || strings.ContainsAny(text, "\x1b\u202e") || !strings.Contains(text, `\x1b[2J`) || !strings.Contains(text, "stdin, line 3") {
		t.Errorf("got\n%s", text)
	}
}

func TestTheExampleRunsNothingThatWasRefused(t *testing.T) {
	r, _ := replayLines(t, Options{}, "", "../../examples/history.jsonl")
	if r.Refusals == 0 || r.AllowedThoughRefused+r.AutoDenied > 0 || r.Saved == 0 {
		t.Errorf("got %+v", r.Totals)
	}
}
