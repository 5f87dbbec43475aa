package cli

import (
	"strings"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/display"
	"github.com/spf13/cobra"
)

// A suggestResult is the JSON of suggest.
type suggestResult struct {
	gate.Suggestion
	// Pending is its question in the inbox. A dry run has none.
	Pending string `json:"pending,omitempty"`
}

func newSuggestCommand() *cobra.Command {
	var filters filterFlags
	var dryRun bool
	c := &cobra.Command{
		Use:   "suggest",
		Short: "Suggest one wider approval for similar calls approved separately",
		Long: `Find where several things inside one width were approved one by one, and put that width in
the inbox as a question, with what it would have saved. Nothing is allowed until you approve it.`,
		Example: `  precedent suggest --dry-run
  precedent suggest --project . --limit 3`,
		Args: requireNoArgs(),
		RunE: withGate(func(in *invocation) error {
			filter, err := filters.resolve(in)
			if err != nil {
				return err
			}
			found, err := in.gate.Suggestions(in.ctx, filter)
			if err != nil {
				return err
			}
			for _, s := range found {
				var q gate.Question
				if !dryRun {
					q, err = in.offerSuggestion(s)
				}
				if err := printResult(in, suggestResult{s, q.ID}, err, in.printSuggestion); err != nil {
					return err
				}
			}
			switch {
			case in.asJSON:
			case len(found) == 0:
				in.line("There is nothing to suggest: no unapproved width contains three separately approved needs.")
			case dryRun:
				in.line("This was a dry run: nothing was put in the inbox.")
			default:
				in.line("Nothing more is allowed until you approve.")
			}
			return nil
		}),
	}
	filters.addScopeTo(c)
	c.Flags().Var(&filters.limit, "limit", "only the N that save the most")
	c.Flags().BoolVar(&dryRun, "dry-run", false, "only list them, and put nothing in the inbox")
	return withJSONFlag(c)
}

func (in *invocation) offerSuggestion(s gate.Suggestion) (gate.Question, error) {
	return in.gate.Offer(in.ctx, s.ID)
}

func (p *printer) printSuggestion(s suggestResult) {
	p.line("In %s, let %s", s.Purpose, s.Agent)
	p.printPermission(s.Permission)
	p.line("  It would have saved %s, going by %s.", p.bold(display.Pluralize(s.Saved, "question")), display.TruncateMiddle(strings.Join(s.Questions, ", "), 60))
	if s.Pending != "" {
		p.line("  Accept with %s, or drop it with %s.", p.cyan("precedent approve "+s.Pending), p.cyan("precedent cancel "+s.Pending))
	}
	p.line("")
}
