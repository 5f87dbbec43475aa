package notify

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/httpsonly"
)

// A target is a checked [[notify]] table. No error or log line may hold its secret or more of its URL than the host.
type target struct {
	// label names it in logs, and key in the store.
	label, key   string
	namespace    string
	owners       []string
	publicURL    *url.URL
	buildRequest requestBuilder
}

func parseTargets(config gate.Config) ([]target, error) {
	if len(config.Notify) == 0 {
		return nil, nil
	}
	public, err := parseHTTPURL(config.PublicURL)
	if err != nil || public.User != nil || public.RawQuery != "" {
		return nil, errors.New(`notifications need public_url, above the first table: where people reach this server, such as "https://precedent.example.com", with no password or query`)
	}
	var targets []target
	for i, table := range config.Notify {
		t, err := newTarget(table)
		if err != nil {
			return nil, fmt.Errorf("[[notify]] %d: %w", i+1, err)
		}
		if duplicateIndex := slices.IndexFunc(targets, func(other target) bool { return other.key == t.key && other.namespace == t.namespace }); duplicateIndex >= 0 {
			return nil, fmt.Errorf("[[notify]] %d has the kind, url and namespace of [[notify]] %d; keep one, with the owners of both", i+1, duplicateIndex+1)
		}
		t.label = fmt.Sprintf("%d (%s)", i+1, t.label)
		t.publicURL = public
		targets = append(targets, t)
	}
	return targets, nil
}

func newTarget(table gate.NotifyTarget) (target, error) {
	address, addressErr := resolveSetting("url", table.URL, table.URLEnv)
	secret, secretErr := resolveSetting("secret", table.Secret, table.SecretEnv)
	endpoint, endpointErr := parseHTTPURL(address)
	if err := cmp.Or(addressErr, secretErr, endpointErr); err != nil {
		return target{}, err
	}
	if err := httpsonly.Check(endpoint, table.AllowPlainHTTP, "set allow_plain_http = true"); err != nil {
		return target{}, err
	}
	if table.Owners != nil && len(table.Owners) == 0 {
		return target{}, errors.New("owners is empty; leave it out to hear of every owner")
	}
	kind := strings.ToLower(table.Kind)
	t := target{
		label:     kind + " at " + endpoint.Host,
		key:       fmt.Sprintf("%x", sha256.Sum256([]byte(kind+" "+endpoint.Host+endpoint.RequestURI()))),
		namespace: cmp.Or(table.Namespace, gate.DefaultNamespace), owners: table.Owners,
	}
	var err error
	switch kind {
	case "webhook":
		t.buildRequest, err = newWebhookBuilder(endpoint, secret)
	case "slack":
		t.buildRequest, err = newSlackBuilder(endpoint, secret)
	case "ntfy":
		t.buildRequest, err = newNtfyBuilder(endpoint, secret)
	default:
		err = errors.New(`kind must be "webhook", "slack" or "ntfy"`)
	}
	return t, err
}

// resolveSetting does not quote the variable's name, where a secret may have been pasted by mistake.
func resolveSetting(key, value, variable string) (string, error) {
	if variable == "" {
		return strings.TrimSpace(value), nil
	}
	if value != "" {
		return "", fmt.Errorf("it has both %s and %s_env; keep one", key, key)
	}
	value = strings.TrimSpace(os.Getenv(variable))
	if value == "" {
		return "", fmt.Errorf("the environment variable that %s_env names is not set", key)
	}
	return value, nil
}

func parseHTTPURL(address string) (*url.URL, error) {
	parsed, ok := httpsonly.Parse(strings.TrimSpace(address))
	if !ok || parsed.Fragment != "" {
		return nil, errors.New("url must be an http:// or https:// address, with no fragment")
	}
	return parsed, nil
}

func (t *target) scopeGate(g *gate.Gate) *gate.Gate {
	g = g.In(t.namespace)
	if len(t.owners) > 0 {
		return g.For(t.owners[0], t.owners[1:]...)
	}
	return g
}
