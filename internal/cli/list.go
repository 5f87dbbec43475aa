package cli

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/kernel"
	"github.com/spf13/cobra"
)

func newListCommand() *cobra.Command {
	var filters filterFlags
	var which gate.AnswerFilter
	c := &cobra.Command{
		Use:   "list",
		Short: "List remembered answers and standing grants",
		Long:  "List what is remembered, oldest first: one row for each answer or standing grant.",
		Example: `  precedent list
  precedent list --project . --agent codex
  precedent list --all --limit 20 --json`,
		Args: requireNoArgs(),
		RunE: withGate(func(in *invocation) (err error) {
			if which.Filter, err = filters.resolve(in); err != nil {
				return err
			}
			rows := mergeByTime(in.listAnswerRows(which), in.listGrantRows(which.Filter, which.Person), which.NewestFirst)
			return printMemory(in, rows, which.Limit, "Nothing is remembered here. Answers come from 'precedent inbox'.")
		}),
	}
	filters.addTo(c)
	c.Flags().StringVar(&which.Person, "by", "", "only what this `PERSON` decided")
	c.Flags().BoolVar(&which.All, "all", false, "include one-off, expired, replaced and forgotten answers")
	return withJSONFlag(c)
}

// A memoryRow is an answer or a standing grant.
type memoryRow interface {
	createdAt() time.Time
	cells() []string
}

func printMemory(in *invocation, rows iter.Seq2[memoryRow, error], limit int, empty string) error {
	return listing[memoryRow]{
		headings: []string{"ID", "ANSWER", "AGENT", "PROJECT", "UNTIL", "USES", "COVERS"},
		cells:    memoryRow.cells,
		empty:    empty,
	}.print(in, func(yield func(memoryRow, error) bool) {
		seen := 0
		for row, err := range rows {
			seen++
			if !yield(row, err) || seen == limit {
				return
			}
		}
	})
}

type answerRow struct {
	Type string `json:"type"`
	gate.Answer
}

func (in *invocation) listAnswerRows(f gate.AnswerFilter) iter.Seq2[memoryRow, error] {
	return func(yield func(memoryRow, error) bool) {
		fetch := func(page gate.Filter) ([]gate.Answer, error) {
			return in.gate.Answers(in.ctx, gate.AnswerFilter{Filter: page, Person: f.Person, All: f.All})
		}
		for a, err := range paginate(f.Filter, fetch, func(a gate.Answer) string { return a.AnswerID }) {
			if !yield(answerRow{"answer", a}, err) {
				return
			}
		}
	}
}

func (a answerRow) createdAt() time.Time { return a.DecidedAt }

func (a answerRow) cells() []string {
	agent, until, separator := a.Agent, formatLocalTime(a.ExpiresAt), "; "
	if a.Outcome == kernel.Refused && a.Kind != gate.Once {
		agent, separator = "(all)", ", together with "
	}
	if a.State != gate.Live {
		until = "(" + describeState(a.State) + ")"
	}
	var texts []string
	for _, w := range a.Widths {
		if !w.Superseded || a.State != gate.Live {
			texts = append(texts, w.Text)
		}
	}
	if texts == nil {
		texts = []string{summarizeCall(a.Tool, a.Summary)}
	}
	return []string{a.ID, describeAnswer(a.Answer), agent, a.Purpose, until, formatUses(a.Uses, a.MaxUses), strings.Join(texts, separator)}
}

func describeState[State ~string](s State) string { return strings.ReplaceAll(string(s), "_", " ") }

func formatUses(uses, maximum int) string {
	if maximum == 0 {
		return strconv.Itoa(uses)
	}
	return strconv.Itoa(uses) + "/" + strconv.Itoa(maximum)
}

type grantRow struct {
	Type string `json:"type"`
	gate.Grant
}

// listGrantRows leaves the limit to its caller, since it drops some of the rows that it fetches.
func (in *invocation) listGrantRows(f gate.Filter, person string) iter.Seq2[memoryRow, error] {
	f.Limit = 0
	return func(yield func(memoryRow, error) bool) {
		fetch := func(page gate.Filter) ([]gate.Grant, error) { return in.gate.Grants(in.ctx, page) }
		for g, err := range paginate(f, fetch, func(g gate.Grant) string { return g.ID }) {
			expected := (person == "" || g.Person == person) && (f.Purpose == "" || g.Purposes == nil || slices.Contains(g.Purposes, f.Purpose))
			if (expected || err != nil) && !yield(grantRow{"grant", g}, err) {
				return
			}
		}
	}
}

func (g grantRow) createdAt() time.Time { return g.IssuedAt }

func (g grantRow) cells() []string {
	kind, projects, until, uses := "grant", "(all)", "(no end)", "-"
	if g.Parent != "" {
		kind = "grant from " + g.Parent
	}
	if g.Purposes != nil {
		projects = strings.Join(g.Purposes, ", ")
	}
	if !g.ExpiresAt.IsZero() {
		until = formatLocalTime(g.ExpiresAt)
	}
	if g.MaxUses > 0 {
		uses = formatUses(g.Uses, g.MaxUses)
	}
	texts := make([]string, len(g.Widths))
	for i, w := range g.Widths {
		texts[i] = w.Text
	}
	return []string{g.ID, kind, g.Agent, projects, until, uses, strings.Join(texts, "; ")}
}

// mergeByTime merges two sequences that are each in order of time. An error comes out as soon as it is met.
func mergeByTime(first, second iter.Seq2[memoryRow, error], newestFirst bool) iter.Seq2[memoryRow, error] {
	return func(yield func(memoryRow, error) bool) {
		next, stop := iter.Pull2(second)
		defer stop()
		other, otherErr, more := next()
		for row, err := range first {
			for more && err == nil && (otherErr != nil || other.createdAt().Before(row.createdAt()) != newestFirst) {
				if !yield(other, otherErr) {
					return
				}
				other, otherErr, more = next()
			}
			if !yield(row, err) {
				return
			}
		}
		for more && yield(other, otherErr) {
			other, otherErr, more = next()
		}
	}
}
