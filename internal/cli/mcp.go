package cli

import (
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/mcpgateway"
	"github.com/spf13/cobra"
)

func newMcpCommand() *cobra.Command {
	var options mcpgateway.Options
	var headers []string
	var projectFlag projectFlags
	c := &cobra.Command{
		Use:   "mcp {-- COMMAND... | --url URL}",
		Short: "Proxy an MCP server, and check its tool calls",
		Long: `Serve MCP on stdin and stdout in projectFlag of a server, and check every tool call on its way there.
Use this command instead of the server's command in your client's settings.

A new call is asked about in the client's dialog. If the client has none, the call fails and
names its question; it runs when it is sent again after 'precedent approve'.`,
		Example: `  precedent mcp --name files -- npx -y @modelcontextprotocol/server-filesystem ~/notes
  precedent mcp --name tracker --url https://mcp.example.com/mcp --header "Authorization: Bearer $TOKEN"`,
		Args: cobra.ArbitraryArgs,
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			if (len(args) == 0) == (options.Server.URL == "") {
				return usagef("name one server: a command after --, or --url URL")
			}
			if len(args) > 0 && len(headers) > 0 {
				return usagef("--header goes with --url")
			}
			options.Server.Command = args
			options.Server.Header, err = parseHeaders(headers)
			return err
		},
		RunE: withGate(func(in *invocation) error {
			home, err := gate.DefaultHome()
			if err != nil {
				return err
			}
			if options.Cwd, err = filepath.Abs(projectFlag.directory); err != nil {
				return err
			}
			options.Gate, options.Purpose, options.Person = in.gate, projectFlag.purpose, gate.LoginName()
			// An agent's token gives no answers.
			options.NoElicit = options.NoElicit || in.target.isServer()
			options.Directory, options.Stderr = filepath.Join(home, "mcp"), in.cmd.ErrOrStderr()
			// Catching SIGPIPE turns it into a write error, so the server is shut down cleanly.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			ctx, stop := signal.NotifyContext(in.ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			return mcpgateway.Serve(ctx, in.cmd.InOrStdin(), in.cmd.OutOrStdout(), options)
		}),
	}
	flags := c.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&options.Server.URL, "url", "", "the `URL` of a server on streamable HTTP")
	flags.StringArrayVar(&headers, "header", nil, "a header to send there, as `'NAME: VALUE'`; may be repeated")
	flags.BoolVar(&options.Server.AllowPlainHTTP, "allow-plain-http", false, "let --url be http to another machine, which sends headers and calls unencrypted")
	flags.StringVar(&options.Name, "name", "", "the server's `NAME` in rules and questions (default: from its command or host)")
	flags.StringVar(&options.Agent, "agent", "mcp-client", "the `NAME` of the agent that answers are remembered for")
	flags.BoolVar(&options.NoElicit, "no-elicit", false, "never ask in the client; leave every question in the inbox")
	projectFlag.addTo(c, "the `FOLDER` that calls are made from (default: this one)")
	return c
}

func parseHeaders(lines []string) (http.Header, error) {
	header := http.Header{}
	for i, line := range lines {
		name, value, found := strings.Cut(line, ":")
		if !found || name == "" || strings.ContainsAny(name, " \t") || isBlank(value) || strings.ContainsAny(line, "\r\n") {
			// The header is not repeated, since it may contain a secret.
			return nil, usagef("header %d is not one line of the form 'NAME: VALUE'", i+1)
		}
		header.Add(name, strings.TrimSpace(value))
	}
	return header, nil
}
