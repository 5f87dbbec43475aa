package replay

import (
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/replay/history"
)

// A Report is what a replay found.
type Report struct {
	Totals
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`
	// OutOfOrder counts the calls whose time was before that of an earlier line.
	OutOfOrder int `json:"outOfOrder"`
	// SkippedLines counts the lines of transcripts that could not be read.
	SkippedLines int `json:"skippedLines"`
	// Prompts counts only the calls that the agent really asked about, where transcripts record that.
	Prompts  *Totals  `json:"prompts,omitempty"`
	Sources  []Source `json:"files"`
	Periods  []Period `json:"periods"`
	AsksMost []Group  `json:"asksMost"`
	// The lists hold the first few calls of each kind. RanThoughRefused leaves out those with no needs.
	RanThoughRefused []CallSummary `json:"ranThoughRefused"`
	Blocked          []CallSummary `json:"blocked"`
	InvalidCalls     []CallSummary `json:"invalidCalls"`
}

// A Source is the totals of one file or directory.
type Source struct {
	Name string `json:"file"`
	Totals
}

// CallSummary is a call as a report lists it. Its texts come from the agent: escape them.
type CallSummary struct {
	history.Position
	Time    time.Time       `json:"time,omitzero"`
	Tool    string          `json:"tool"`
	Summary string          `json:"summary"`
	Verdict history.Verdict `json:"verdict"`
	Reason  gate.Reason     `json:"reason,omitempty"`
	Open    []gate.Need     `json:"needs,omitempty"`
}

// Summarize returns what a report lists of the result.
func (r Result) Summarize() CallSummary {
	return CallSummary{r.Entry.Position, r.Entry.Time, r.Tool, r.Summary, r.Entry.Verdict, r.Reason, r.Open}
}

// A Counter counts results, and keeps only a few of them.
type Counter struct {
	top     int
	report  Report
	sources map[string]int
	series  series
	groups  groups
}

// NewCounter returns a counter with a row for each source, whose lists hold top entries each.
func NewCounter(sources []string, top int) *Counter {
	t := &Counter{top: top, sources: map[string]int{}, groups: groups{}}
	for _, name := range sources {
		t.getSource(name)
	}
	return t
}

func (t *Counter) getSource(name string) *Source {
	i, known := t.sources[name]
	if !known {
		i = len(t.sources)
		t.sources[name] = len(t.sources)
		t.report.Sources = append(t.report.Sources, Source{Name: name})
	}
	return &t.report.Sources[i]
}

// Add counts one call.
func (t *Counter) Add(r Result) {
	report := &t.report
	report.add(r)
	t.getSource(r.Entry.Source).add(r)
	t.series.add(r)
	report.To = r.Clock
	if report.From.IsZero() {
		report.From = r.Clock
	}
	report.OutOfOrder += boolToInt(!r.Entry.Time.IsZero() && r.Entry.Time.Before(r.Clock))
	switch {
	case r.Outcome == Asked:
		t.groups.add(r)
	case r.Outcome == Invalid:
		t.appendSample(&report.InvalidCalls, r)
	case r.Outcome == Remembered && r.isAllowedThoughRefused():
		t.appendSample(&report.RanThoughRefused, r)
	case r.isBlockedThoughAllowed():
		t.appendSample(&report.Blocked, r)
	}
}

func (t *Counter) appendSample(list *[]CallSummary, r Result) {
	if len(*list) < t.top {
		*list = append(*list, r.Summarize())
	}
}

// AddPrompt counts a call that the agent really asked about, as a gate that saw only such calls played it.
func (t *Counter) AddPrompt(r Result) {
	if t.report.Prompts == nil {
		t.report.Prompts = &Totals{}
	}
	t.report.Prompts.add(r)
}

// Totals returns the counts so far.
func (t *Counter) Totals() Totals { return t.report.Totals }

// Report returns what has been counted.
func (t *Counter) Report() Report {
	report := t.report
	report.Periods, report.AsksMost = t.series.periods(), t.groups.top(t.top)
	return report
}
