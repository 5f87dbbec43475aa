package cli

import (
	"slices"
	"strings"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/display"
	"github.com/spf13/cobra"
)

func listEventTypes() []string {
	var names []string
	for _, kind := range gate.EventTypes() {
		names = append(names, string(kind))
	}
	return names
}

func newAuditCommand() *cobra.Command {
	var filters filterFlags
	var which gate.EventFilter
	var types []string
	var auto bool
	c := &cobra.Command{
		Use:   "audit",
		Short: "Print the audit log, or verify it",
		Long:  "Print the audit log, oldest first. 'precedent why ID' prints any event in full.",
		Example: `  precedent audit --limit 20
  precedent audit --auto --matcher within --json
  precedent audit --type call.denied --project .
  precedent audit verify`,
		Args: requireArgCount(0, 0, `no arguments, except "verify"`),
		RunE: withGate(func(in *invocation) error {
			if auto {
				types = []string{string(gate.AutoDecided)}
			}
			for _, name := range types {
				if !slices.Contains(listEventTypes(), name) {
					return usagef("there is no event type %.40q; choose from %s", name, strings.Join(listEventTypes(), ", "))
				}
				which.Types = append(which.Types, gate.EventType(name))
			}
			filter, err := filters.resolve(in)
			if err != nil {
				return err
			}
			raiseGCPercent()
			return listing[gate.Event]{
				headings: []string{"ID", "TIME", "TYPE", "AGENT", "WHAT"},
				cells:    formatEventCells,
				empty:    "There are no such events.",
			}.print(in, paginate(filter, func(page gate.Filter) ([]gate.Event, error) {
				which.Filter = page
				return in.gate.Events(in.ctx, which)
			}, func(e gate.Event) string { return e.ID }))
		}),
	}
	filters.addTo(c)
	c.Flags().BoolVar(&auto, "auto", false, "only automatic decisions")
	c.Flags().StringSliceVar(&types, "type", nil, "only events of this `TYPE`, such as call.denied (repeatable)")
	c.Flags().StringVar(&which.Matcher, "matcher", "", "only the matcher with this `NAME`")
	markExclusive(c, "auto", "type")
	completeFlag(c, "matcher", listMatcherNames)
	completeFlag(c, "type", func(*invocation) ([]cobra.Completion, error) { return listEventTypes(), nil })
	c.AddCommand(newAuditVerifyCommand())
	return withJSONFlag(c)
}

func newAuditVerifyCommand() *cobra.Command {
	var earlierHead string
	c := &cobra.Command{
		Use:   "verify",
		Short: "Check every link of the audit log",
		Long: `Check the store and every link of the log's hash chain, and exit with 1 if one is broken.

A chain alone cannot show that its end was cut off, or that all of it was rewritten. For
that, keep the head that this prints somewhere else, and pass it to a later run.`,
		Example: `  precedent audit verify
  precedent audit verify --head "$(cat /mnt/backup/precedent-head)"`,
		Args: requireNoArgs(),
		RunE: withStore(func(in *invocation, store *gate.Gate) error {
			raiseGCPercent()
			chain, err := store.VerifyAudit(in.ctx, earlierHead)
			return printResult(in, chain, err, func(chain gate.Chain) {
				in.printChain(chain)
				if earlierHead != "" {
					in.line("It still contains everything up to the earlier head.")
				}
			})
		}),
	}
	c.Flags().StringVar(&earlierHead, "head", "", "the `HEAD` that an earlier run printed")
	return withJSONFlag(c)
}

func (p *printer) printChain(c gate.Chain) {
	p.line("%s: %s.", p.green("The audit log is intact"), display.Pluralize(int(c.Events), "event"))
	if c.Head != "" {
		p.line("Head: %s", c.Head)
	}
}
