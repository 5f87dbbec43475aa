package cli

import (
	"slices"
	"strings"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/display"
	"github.com/spf13/cobra"
)

// A completionSource returns shell completions from the current contents of the store.
type completionSource func(*invocation) ([]cobra.Completion, error)

func completeWith(sources ...completionSource) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) (offered []cobra.Completion, _ cobra.ShellCompDirective) {
		err := withGate(func(in *invocation) error {
			for _, source := range sources {
				words, err := source(in)
				if err != nil {
					return err
				}
				offered = append(offered, words...)
			}
			return nil
		})(cmd, args)
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		offered = slices.DeleteFunc(offered, func(word cobra.Completion) bool { return !strings.HasPrefix(word, typed) })
		return offered, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

// completeFirst completes a command's first argument, and no other.
func completeFirst(sources ...completionSource) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return completeWith(sources...)(cmd, args, typed)
	}
}

func completeFlag(c *cobra.Command, name string, source completionSource) {
	_ = c.RegisterFlagCompletionFunc(name, completeWith(source)) // It fails only for a flag that does not exist.
}

// withDescription adds a description to a completion. Completion scripts pass it through the shell, so an
// agent's text keeps none of the characters that a shell expands.
func withDescription(word, hint string) cobra.Completion {
	return cobra.CompletionWithDesc(word, strings.Map(func(r rune) rune {
		if strings.ContainsRune("$`\\\"'!<>()", r) {
			return ' '
		}
		return r
	}, display.TruncateMiddle(display.Escape(hint), 60)))
}

func collectCompletions[T any](rows []T, err error, word func(T) cobra.Completion) ([]cobra.Completion, error) {
	words := make([]cobra.Completion, len(rows))
	for i, row := range rows {
		words[i] = word(row)
	}
	return words, err
}

func newestPage() gate.Filter { return gate.Filter{NewestFirst: true, Limit: pageSize} }

func listQuestionIDs(in *invocation) ([]cobra.Completion, error) {
	open, err := in.gate.Questions(in.ctx, gate.StateOpen, newestPage())
	if err != nil {
		return nil, err
	}
	refused, err := in.gate.Questions(in.ctx, gate.StateAutoRefused, newestPage())
	return collectCompletions(append(open, refused...), err, func(q gate.Question) cobra.Completion { return withDescription(q.ID, q.Tool+" "+q.Summary) })
}

func listAnswerIDs(in *invocation) ([]cobra.Completion, error) {
	answers, err := in.gate.Answers(in.ctx, gate.AnswerFilter{Filter: newestPage()})
	return collectCompletions(answers, err, func(a gate.Answer) cobra.Completion { return withDescription(a.ID, describeAnswer(a)+" to "+a.Summary) })
}

func listGrantIDs(in *invocation) ([]cobra.Completion, error) {
	grants, err := in.gate.Grants(in.ctx, newestPage())
	return collectCompletions(grants, err, func(g gate.Grant) cobra.Completion { return withDescription(g.ID, "grant to "+g.Agent) })
}

func listCallIDs(in *invocation) ([]cobra.Completion, error) {
	const recent = 20
	events, err := in.gate.Events(in.ctx, gate.EventFilter{
		NewestFirst: true, Limit: recent, Types: []gate.EventType{gate.CallAllowed, gate.CallDenied},
	})
	return collectCompletions(events, err, func(e gate.Event) cobra.Completion { return withDescription(e.ID, e.Tool+" "+e.Summary) })
}

func listMatcherNames(in *invocation) ([]cobra.Completion, error) {
	matchers, err := in.gate.Matchers(in.ctx)
	return collectCompletions(matchers, err, func(m gate.Matcher) cobra.Completion { return withDescription(m.ID, string(m.Mode)) })
}

// listWidthNames returns the width names of the question given before the flag.
func listWidthNames(in *invocation) (words []cobra.Completion, err error) {
	if len(in.args) == 0 {
		return nil, nil
	}
	q, err := in.gate.Question(in.ctx, in.args[0])
	seen := map[string]bool{}
	for _, n := range filterOpenNeeds(q) {
		for _, w := range n.Widths {
			if !seen[w.Name] {
				seen[w.Name] = true
				words = append(words, withDescription(w.Name, w.Text))
			}
		}
	}
	return words, err
}
