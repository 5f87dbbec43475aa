package cli

import (
	"context"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/agent/hook"
	"github.com/precedent/precedent/internal/environ"
	"github.com/precedent/precedent/internal/mcpgateway"
	"github.com/precedent/precedent/toolcall"
	"github.com/spf13/cobra"
)

// A backend is the gate interface that commands use, backed by a local store or a server.
type backend interface {
	hook.Gate
	Config() (gate.Config, error)
	Read(toolcall.Call) (toolcall.Reading, error)
	mcpgateway.Gate

	Project(cwd string) (string, error)
	Check(context.Context, toolcall.Call) (gate.Verdict, error)
	Explain(context.Context, toolcall.Call) (gate.Explanation, error)
	Escalate(context.Context, gate.Escalation) (gate.Verdict, error)
	Card(context.Context, gate.CardRequest) (gate.Card, error)

	Questions(context.Context, gate.QuestionState, gate.Filter) ([]gate.Question, error)
	Answers(context.Context, gate.AnswerFilter) ([]gate.Answer, error)
	Events(context.Context, gate.EventFilter) ([]gate.Event, error)
	Why(ctx context.Context, id string) (gate.Trace, error)

	Forget(context.Context, gate.Person, gate.Forgetting) (gate.Revoked, error)
	Renew(ctx context.Context, id string, by gate.Person, d gate.Duration) (gate.Answer, error)
	Narrow(ctx context.Context, id string, by gate.Person, width string) (gate.Answer, error)
	Revoke(context.Context, gate.Person, gate.Rollback) (gate.Revoked, error)
	Grant(context.Context, gate.Person, gate.GrantSpec) (gate.Grant, error)
	Grants(context.Context, gate.Filter) ([]gate.Grant, error)
	Matchers(context.Context) ([]gate.Matcher, error)
	SetMode(ctx context.Context, matcher string, mode gate.Mode, by gate.Person) error
	Paused(context.Context) (bool, error)
	SetPaused(ctx context.Context, paused bool, by gate.Person) error

	Score(ctx context.Context, matcher, version string) (gate.Score, error)
	Backtest(ctx context.Context, matcher string) (gate.Backtest, error)
	Stats(ctx context.Context, f gate.Filter, since time.Time) (gate.Stats, error)
	Suggestions(context.Context, gate.Filter) ([]gate.Suggestion, error)
	Offer(ctx context.Context, suggestionID string) (gate.Question, error)

	Whoami(context.Context) (gate.Token, error)
	NewSignInCode(ctx context.Context, by gate.Person, person string) (string, error)
	CreateToken(context.Context, gate.Person, gate.TokenSpec) (gate.Token, string, error)
	Tokens(context.Context, gate.Filter) ([]gate.Token, error)
	RevokeToken(ctx context.Context, id string, by gate.Person) (gate.Token, error)
}

// A target identifies the store or server selected by the environment and flags.
type target struct {
	environ.Settings
	namespace, owner string
}

const (
	namespaceFlag = "namespace"
	ownerFlag     = "owner"
)

// withNamespaceFlag adds --namespace to c and its subcommands.
func withNamespaceFlag(c *cobra.Command) *cobra.Command {
	c.PersistentFlags().String(namespaceFlag, "", "the `NAME` of a namespace in a shared store (default: "+gate.DefaultNamespace+")")
	return c
}

// withOwnerFlag adds --owner and --namespace to c and its subcommands.
func withOwnerFlag(c *cobra.Command) *cobra.Command {
	c.PersistentFlags().String(ownerFlag, "", "only this `PERSON`'s agents, in a shared store")
	return withNamespaceFlag(c)
}

func resolveTarget(cmd *cobra.Command) (t target, err error) {
	// A command that lacks a flag gets the default.
	t.namespace, _ = cmd.Flags().GetString(namespaceFlag)
	if cmd.PersistentFlags().Lookup(ownerFlag) != nil || cmd.InheritedFlags().Lookup(ownerFlag) != nil {
		t.owner, _ = cmd.Flags().GetString(ownerFlag)
	}
	t.Settings, err = environ.FromEnvironment()
	return t, err
}

func (t target) isServer() bool { return t.URL != "" }

// open connects to the server if a URL is set. It never falls back to the local store.
func (t target) open(ctx context.Context) (backend, error) {
	if t.isServer() {
		return t.openServer(ctx)
	}
	g, err := t.openStore(ctx)
	if err != nil {
		return nil, err
	}
	return g, nil
}

func (t target) openStore(ctx context.Context) (*gate.Gate, error) {
	if err := checkLocalStore(t.Database); err != nil {
		return nil, err
	}
	g, err := gate.Open(ctx, gate.Options{Database: t.Database})
	if err != nil {
		return nil, err
	}
	if t.namespace != "" {
		g = g.In(t.namespace)
	}
	if t.owner != "" {
		g = g.For(t.owner)
	}
	return g, nil
}
