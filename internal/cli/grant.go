package cli

import (
	"strings"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/display"
	"github.com/precedent/precedent/kernel"
	"github.com/spf13/cobra"
)

func newGrantCommand() *cobra.Command {
	return newParentCommand(&cobra.Command{
		Use:   "grant",
		Short: "Give agents standing authority, with no question",
		Long: `A standing grant gives authority directly, without a question. The ceiling and people's
refusals still override it.

` + capabilityHelp,
		Example: `  precedent grant create --agent builder 'list,read:project/**' --for 2w
  precedent grant list
  precedent grant revoke g4`,
	}, newGrantCreateCommand(), newGrantListCommand(), newGrantRevokeCommand(), newGrantDelegateCommand())
}

// grantFlags are the constraints of a new grant.
type grantFlags struct {
	spec        gate.GrantSpec
	projectFlag projectFlags
	uses        positiveFlag
	depth       positiveFlag
}

func (f *grantFlags) addTo(c *cobra.Command, defaultProject, defaultLifetime string) {
	addRequiredAgent(c, &f.spec.Agent, "the `NAME` of the agent that gets the grant")
	f.projectFlag.addTo(c, "a `FOLDER` in the project that it is for (default: "+defaultProject+")")
	c.Flags().Var(durationFlag{&f.spec.For}, "for", "how long it lasts, such as 12h or 2w (default: "+defaultLifetime+")")
	c.Flags().Var(&f.uses, "uses", "allow at most N operations; a call has one for each need")
	c.Flags().Var(&f.depth, "depth", "let it be delegated N times over")
}

func (f *grantFlags) issue(in *invocation, literals []string) (err error) {
	if f.spec.Capabilities, err = parseCapabilities(literals); err != nil {
		return err
	}
	purpose, err := f.projectFlag.resolve(in)
	if err != nil {
		return err
	}
	if purpose != "" {
		f.spec.Purposes = []string{purpose}
	}
	f.spec.Uses, f.spec.Depth = f.uses.orNil(), int(f.depth)
	grant, err := in.gate.Grant(in.ctx, getActor(), f.spec)
	return printResult(in, grant, err, func(g gate.Grant) {
		in.printGrant(g)
		in.line("Take it back with: %s", in.cyan("precedent grant revoke "+g.ID))
	})
}

func newGrantCreateCommand() *cobra.Command {
	var flags grantFlags
	var anyProject bool
	c := &cobra.Command{
		Use:   "create --agent NAME CAPABILITY...",
		Short: "Issue a standing grant",
		Long:  "Issue a standing grant, for this project unless you say otherwise.\n\n" + capabilityHelp,
		Example: `  precedent grant create --agent builder 'list,read:project/**' 'run:shell/go/test/**'
  precedent grant create --agent lead 'read,write:project/**' --depth 1 --for 2w
  precedent grant create --agent support 'call:tool/lookup_order/**' --any-project --uses 100`,
		Args: requireArgCount(1, kernel.MaxEntries, "1 to 64 capabilities, such as 'read:project/src/**'"),
		RunE: withGate(func(in *invocation) error {
			if !anyProject && flags.projectFlag == (projectFlags{}) {
				flags.projectFlag.directory = "."
			}
			return flags.issue(in, in.args)
		}),
	}
	flags.addTo(c, "this one", "until it is revoked")
	c.Flags().BoolVar(&anyProject, "any-project", false, "apply it in every project, and to calls with no working directory")
	markExclusive(c, "any-project", "project", "purpose")
	return withJSONFlag(c)
}

func newGrantDelegateCommand() *cobra.Command {
	var flags grantFlags
	c := &cobra.Command{
		Use:   "delegate ID --agent NAME CAPABILITY...",
		Short: "Delegate part of a grant to another agent",
		Long: `Delegate part of a grant on behalf of its holder. The grant must have been made with --depth.
Whatever reaches beyond it is refused, not trimmed. Revoking it ends the new grant too.`,
		Example:           `  precedent grant delegate g4 --agent reviewer 'read:project/src/**' --for 1h`,
		Args:              requireArgCount(2, 1+kernel.MaxEntries, "the id of a grant, and then 1 to 64 capabilities"),
		Annotations:       map[string]string{idsListedBy: "grant list"},
		ValidArgsFunction: completeFirst(listGrantIDs),
		RunE: withGate(func(in *invocation) error {
			flags.spec.Parent = in.args[0]
			return flags.issue(in, in.args[1:])
		}),
	}
	flags.addTo(c, "the parent's", "as long as the parent")
	return withJSONFlag(c)
}

func newGrantListCommand() *cobra.Command {
	var filters filterFlags
	c := &cobra.Command{
		Use:     "list",
		Short:   "List the grants that are neither revoked nor expired",
		Example: "  precedent grant list --agent builder --json",
		Args:    requireNoArgs(),
		RunE: withGate(func(in *invocation) error {
			filter, err := filters.resolve(in)
			if err != nil {
				return err
			}
			return printMemory(in, in.listGrantRows(filter, ""), filter.Limit, "There are no standing grants here.")
		}),
	}
	filters.addTo(c)
	return withJSONFlag(c)
}

func newGrantRevokeCommand() *cobra.Command {
	var which gate.Forgetting
	c := &cobra.Command{
		Use:               "revoke ID",
		Short:             "Revoke a grant, and all that was delegated from it",
		Example:           "  precedent grant revoke g4",
		Args:              requireArgCount(1, 1, "the id of one grant, such as g4"),
		Annotations:       map[string]string{idsListedBy: "grant list"},
		ValidArgsFunction: completeFirst(listGrantIDs),
		RunE: withGate(func(in *invocation) error {
			which.ID = strings.ToLower(in.args[0])
			if !strings.HasPrefix(which.ID, "g") {
				return usagef("%.40q is not the id of a grant; to revoke an answer, use 'precedent forget'", in.args[0])
			}
			return in.forget(which)
		}),
	}
	c.Flags().BoolVar(&which.DryRun, "dry-run", false, dryRunUsage)
	return withJSONFlag(c)
}

func (p *printer) printGrant(g gate.Grant) {
	origin, where, terms := "given by "+g.Person, "every project", []string{"until it is revoked"}
	if g.Parent != "" {
		origin = "delegated from " + g.Parent
	}
	if g.Purposes != nil {
		where = strings.Join(g.Purposes, ", ")
	}
	if !g.RevokedAt.IsZero() {
		terms[0] = "until it was revoked on " + formatLocalTime(g.RevokedAt)
	} else if !g.ExpiresAt.IsZero() {
		terms[0] = "until " + formatLocalTime(g.ExpiresAt)
	}
	if g.MaxUses > 0 {
		terms = append(terms, "with "+display.Pluralize(g.MaxUses-g.Uses, "use")+" left")
	}
	if g.Depth > 0 {
		terms = append(terms, "delegable "+display.Pluralize(g.Depth, "time"))
	}
	p.line("Grant %s, %s on %s", p.cyan(g.ID), origin, formatLocalTime(g.IssuedAt))
	p.line("  In %s, %s,", where, strings.Join(terms, ", "))
	p.line("  %s may", g.Agent)
	for _, w := range g.Widths {
		p.printPermission(w)
	}
}
