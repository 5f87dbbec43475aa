package cli

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/display"
	"github.com/precedent/precedent/internal/environ"
	"github.com/precedent/precedent/internal/server"
	"github.com/precedent/precedent/internal/server/notify"
	"github.com/precedent/precedent/internal/server/webui"
	"github.com/precedent/precedent/internal/terminal"
	"github.com/spf13/cobra"
)

const defaultListen = "127.0.0.1:7411"

type serveFlags struct {
	listen, certificate, key, logLevel string
	logJSON                            bool
}

func newServeCommand() *cobra.Command {
	var flags serveFlags
	c := &cobra.Command{
		Use:   "serve",
		Short: "Serve the web inbox, and the gate over HTTP",
		Long: `Serve the gate over HTTP, to those who hold a token from 'precedent token create'.
The web inbox is at /; 'precedent login' prints a link that signs you in.

It uses the store in $PRECEDENT_HOME, or the PostgreSQL database at the URL in $PRECEDENT_DB.
Stdout is one line with the server's URL; the log goes to stderr. /openapi.json describes the API.`,
		Example: `  precedent serve
  precedent serve --listen :8443 --tls-cert cert.pem --tls-key key.pem
  PRECEDENT_DB=postgres://precedent@db/precedent precedent serve`,
		Args: requireArgCount(0, 0, "no arguments; give the address with --listen"),
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.serve(cmd) },
	}
	c.Flags().StringVar(&flags.listen, "listen", defaultListen, "the `ADDRESS` to listen on; port 0 picks a free one")
	c.Flags().StringVar(&flags.certificate, "tls-cert", "", "the PEM `FILE` of the certificate chain, to serve HTTPS")
	c.Flags().StringVar(&flags.key, "tls-key", "", "the PEM `FILE` of the certificate's private key")
	c.Flags().StringVar(&flags.logLevel, "log-level", "info", "the `LEVEL`: debug (every request), info, warn or error")
	c.Flags().BoolVar(&flags.logJSON, "log-json", false, "log one JSON object a line")
	return c
}

func (f *serveFlags) serve(cmd *cobra.Command) error {
	log, err := f.newLogger(cmd)
	if err != nil {
		return err
	}
	secure, err := f.tlsConfig()
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)

	database, err := environ.Secret(environ.Database)
	if err != nil {
		return err
	}
	if err := checkLocalStore(database); err != nil {
		return err
	}
	g, err := gate.Open(ctx, gate.Options{Database: database})
	if err != nil {
		return err
	}
	defer g.Close()
	if _, err := g.Config(); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", f.listen)
	if err != nil {
		return fmt.Errorf("cannot listen: %w; pick another HOST:PORT with --listen", err)
	}
	defer listener.Close()
	stopNotifying, err := notify.Start(ctx, g, log)
	if err != nil {
		return err
	}
	defer stopNotifying()

	scheme := "https"
	if secure == nil {
		scheme = "http"
		if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
			fmt.Fprintln(cmd.ErrOrStderr(), "precedent: warning: this address is open to the network without TLS, so anyone on the way can read "+
				"tokens and forge answers; use --tls-cert and --tls-key, or a proxy that adds TLS")
		}
	}
	raiseGCPercent()
	raiseGOMAXPROCS()
	pages := webui.New(g, webui.Options{Log: log, Hosts: f.hosts(secure)})
	s := server.New(g, server.Options{Log: log, Pages: pages, TLS: secure, Version: buildVersion()})
	fmt.Fprintf(cmd.OutOrStdout(), "listening on %s://%s\n", scheme, listener.Addr())
	if err := printSignInLink(cmd, g, scheme+"://"+f.browserAddress(listener, secure)); err != nil {
		log.Warn("cannot make a sign-in link; run 'precedent login'", "cause", err)
	}
	return s.Serve(ctx, listener)
}

// hosts returns the names that the operator gave this server.
func (f *serveFlags) hosts(secure *tls.Config) []string {
	host, _, _ := net.SplitHostPort(f.listen)
	if secure == nil {
		return []string{host}
	}
	return append([]string{host}, secure.Certificates[0].Leaf.DNSNames...)
}

// browserAddress prefers a host name listed in the certificate.
func (f *serveFlags) browserAddress(listener net.Listener, secure *tls.Config) string {
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	if net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	if secure != nil {
		names := append([]string{host}, f.hosts(secure)...)
		if i := slices.IndexFunc(names, func(name string) bool {
			return !strings.Contains(name, "*") && secure.Certificates[0].Leaf.VerifyHostname(name) == nil
		}); i >= 0 {
			host = names[i]
		}
	}
	return net.JoinHostPort(host, port)
}

// printSignInLink prints a sign-in link only to a terminal. Other outputs may be logs, which must not contain it.
func printSignInLink(cmd *cobra.Command, g *gate.Gate, address string) error {
	if !terminal.IsTerminal(cmd.ErrOrStderr()) {
		return nil
	}
	config, err := g.Config()
	if err != nil {
		return err
	}
	code, err := g.NewSignInCode(cmd.Context(), getActor(), "")
	if err != nil {
		return err
	}
	link := webui.SignInLink(cmp.Or(strings.TrimSpace(config.PublicURL), address), code)
	fmt.Fprintf(cmd.ErrOrStderr(), "Open the inbox: %s\nThe link works once; 'precedent login' prints another.\n", display.Escape(link))
	return nil
}

func (f *serveFlags) newLogger(cmd *cobra.Command) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(f.logLevel)) != nil {
		return nil, usagef("--log-level is %.40q, want debug, info, warn or error", f.logLevel)
	}
	options := &slog.HandlerOptions{Level: level}
	if f.logJSON {
		return slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), options)), nil
	}
	return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), options)), nil
}

// tlsConfig returns nil for plain HTTP.
func (f *serveFlags) tlsConfig() (*tls.Config, error) {
	if (f.certificate == "") != (f.key == "") {
		return nil, usagef("--tls-cert and --tls-key go together")
	}
	if f.certificate == "" {
		return nil, nil
	}
	pair, err := tls.LoadX509KeyPair(f.certificate, f.key)
	if err != nil {
		return nil, fmt.Errorf("cannot use --tls-cert and --tls-key: %w", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}}, nil
}

// raiseGCPercent trades memory for speed. The live heap is a few megabytes,
// so by default a busy process would collect many times a second.
func raiseGCPercent() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
}

// raiseGOMAXPROCS lets requests use every core while the store's writer, which
// keeps one of Go's processors to itself, waits for the disk.
func raiseGOMAXPROCS() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 2)
	}
}
