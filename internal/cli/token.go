package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/precedent/precedent/gate"
	"github.com/spf13/cobra"
)

func newTokenCommand() *cobra.Command {
	return newParentCommand(&cobra.Command{
		Use:   "token",
		Short: "Create, list and revoke server tokens",
		Example: `  precedent token create --agent builder --owner ada
  precedent token list
  precedent token revoke t3`,
	}, newTokenCreateCommand(), newTokenListCommand(), newTokenRevokeCommand())
}

func newTokenCreateCommand() *cobra.Command {
	var spec gate.TokenSpec
	roles := []struct {
		role  gate.Role
		usage string
	}{
		{gate.RoleAgent, "for the agent with this `NAME`, which can only ask; it needs --owner"},
		{gate.RoleHuman, "for this `PERSON`, who answers their own agents' questions"},
		{gate.RoleHost, "for a platform with this `NAME`, which only asks, for any agent and owner"},
		{gate.RoleMatcher, "for the matcher with this `NAME`, which reads and proposes"},
		{gate.RoleAdmin, "for the admin with this `NAME`, who manages and gives no answers"},
	}
	c := &cobra.Command{
		Use:   "create {--agent NAME --owner PERSON | --human PERSON | --host NAME | --matcher NAME | --admin NAME}",
		Short: "Create a token, and print it once",
		Long: `Create a token, and print it alone on stdout. Only its hash is stored, so it cannot be
shown again. Send it as "Authorization: Bearer TOKEN", or set $PRECEDENT_TOKEN.`,
		Example: `  precedent token create --agent builder --owner ada --for 12w
  precedent token create --human ada
  precedent token create --human sam --reviews ada --reviews kim
  precedent token create --admin ops --namespace acme`,
		PreRunE: func(cmd *cobra.Command, args []string) error {
			named := 0
			for _, r := range roles {
				if flag := cmd.Flags().Lookup(string(r.role)); flag.Changed {
					spec.Role, spec.Name, named = r.role, flag.Value.String(), named+1
				}
			}
			switch {
			case named != 1:
				return usagef("say whose token it is with one of --agent, --human, --host, --matcher and --admin")
			case len(args) > 0 && spec.Reviews == nil || slices.ContainsFunc(args, isBlank):
				return usagef("create takes no arguments, except more owners after --reviews")
			case (spec.Role == gate.RoleAgent) != (spec.Owner != ""):
				return usagef("--agent NAME and --owner PERSON go together")
			}
			spec.Reviews = append(spec.Reviews, args...)
			return nil
		},
		RunE: withGate(func(in *invocation) error {
			token, secret, err := in.gate.CreateToken(in.ctx, getActor(), spec)
			if err != nil {
				return err
			}
			in.line("%s", secret)
			notes := newPrinter(in.cmd.ErrOrStderr())
			notes.line("Made %s, for %s. It is not shown again. End it with: %s", token.ID, describePrincipal(token), notes.cyan("precedent token revoke "+token.ID))
			return notes.flush()
		}),
	}
	for _, r := range roles {
		c.Flags().String(string(r.role), "", r.usage)
	}
	c.Flags().StringVar(&spec.Owner, "owner", "", "the `PERSON` that the agent works for")
	c.Flags().StringSliceVar(&spec.Reviews, "reviews", nil, "another `OWNER` that the person may answer for (repeatable)")
	c.Flags().Var(durationFlag{&spec.For}, "for", "how long it lasts, such as 12h or 2w (default: until it is revoked)")
	return c
}

func describePrincipal(t gate.Token) string {
	words := fmt.Sprintf("the %s %s", t.Role, t.Name)
	switch {
	case t.Owner != "":
		return words + " of " + t.Owner
	case len(t.Reviews) > 0:
		return words + ", who reviews " + strings.Join(t.Reviews, ", ")
	}
	return words
}

func describeServer(url string, t gate.Token) string {
	return fmt.Sprintf("%s, with %s, for %s, in the namespace %s", url, t.ID, describePrincipal(t), t.Namespace)
}

func newTokenListCommand() *cobra.Command {
	return withJSONFlag(&cobra.Command{
		Use:     "list",
		Short:   "List the tokens that are neither revoked nor expired",
		Example: "  precedent token list --json",
		Args:    requireNoArgs(),
		RunE: withGate(func(in *invocation) error {
			fetch := func(page gate.Filter) ([]gate.Token, error) { return in.gate.Tokens(in.ctx, page) }
			return listing[gate.Token]{
				headings: []string{"ID", "ROLE", "NAME", "UNTIL", "ACTS FOR"},
				cells:    formatTokenCells,
				empty:    "There are no tokens here.",
			}.print(in, paginate(gate.Filter{}, fetch, func(t gate.Token) string { return t.ID }))
		}),
	})
}

func formatTokenCells(t gate.Token) []string {
	until, owners := "(no end)", cmp.Or(t.Owner, "(all)")
	if !t.ExpiresAt.IsZero() {
		until = formatLocalTime(t.ExpiresAt)
	}
	if t.Role == gate.RoleHuman {
		owners = strings.Join(append([]string{t.Name}, t.Reviews...), ", ")
	}
	return []string{t.ID, string(t.Role), t.Name, until, owners}
}

func newTokenRevokeCommand() *cobra.Command {
	return withJSONFlag(&cobra.Command{
		Use:         "revoke ID",
		Short:       "Revoke a token immediately",
		Long:        "Revoke a token immediately. What its holder decided stays until 'precedent forget --by PERSON'.",
		Example:     "  precedent token revoke t3",
		Args:        requireArgCount(1, 1, "the id of one token, such as t3"),
		Annotations: map[string]string{idsListedBy: "token list"},
		RunE: withGate(func(in *invocation) error {
			// The error would repeat a secret that was given by mistake.
			if strings.Contains(in.args[0], "_") {
				return usagef("give the token's id, such as t3, and not the token itself")
			}
			token, err := in.gate.RevokeToken(in.ctx, in.args[0], getActor())
			return printResult(in, token, err, func(t gate.Token) { in.line("Revoked %s, for %s.", in.cyan(t.ID), describePrincipal(t)) })
		}),
	})
}
