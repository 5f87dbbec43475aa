package cli

import (
	"cmp"
	"strings"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/httpsonly"
	"github.com/precedent/precedent/internal/server/webui"
	"github.com/spf13/cobra"
)

func newLoginCommand() *cobra.Command {
	var person, address string
	c := &cobra.Command{
		Use:   "login",
		Short: "Print a link that signs you in to the web inbox",
		Long: `Print a link that signs a browser in to the inbox of 'precedent serve'. It works once, within
10 minutes. Whoever opens it can answer as you, so keep it to yourself.`,
		Example: `  precedent login
  precedent login --url http://127.0.0.1:8080
  precedent login --as ada           # where the store is, for somebody else`,
		Args: requireArgCount(0, 0, "no arguments; name a person with --as"),
		RunE: withGate(func(in *invocation) error {
			base, err := in.inboxAddress(address)
			if err != nil {
				return err
			}
			code, err := in.gate.NewSignInCode(in.ctx, getActor(), person)
			if err != nil {
				return err
			}
			in.line("%s", webui.SignInLink(base, code))
			notes := newPrinter(in.cmd.ErrOrStderr())
			notes.line("Open it within %.0f minutes, while 'precedent serve' runs. It works once.", time.Duration(gate.SignInLifetime).Minutes())
			return notes.flush()
		}),
	}
	c.Flags().StringVar(&person, "as", "", "the `PERSON` to sign in (default: the store's owner, or your token's holder)")
	c.Flags().StringVar(&address, "url", "", "the server's `URL` (default: $PRECEDENT_URL, public_url in the config, or http://"+defaultListen+")")
	return c
}

func (in *invocation) inboxAddress(given string) (string, error) {
	address := cmp.Or(given, in.target.URL)
	if store, isStore := in.gate.(*gate.Gate); isStore && address == "" {
		config, err := store.Config()
		if err != nil {
			return "", err
		}
		address = cmp.Or(config.PublicURL, "http://"+defaultListen)
	}
	u, ok := httpsonly.Parse(strings.TrimSpace(address))
	if !ok || u.User != nil || u.RawQuery+u.Fragment != "" {
		return "", usagef("--url and public_url take an address such as https://precedent.example.com, with no login, query or fragment")
	}
	return u.String(), nil
}
