package mcpgateway

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/redact"
)

// A Server is the MCP server behind the gateway: a command that speaks on stdio, or else a URL.
type Server struct {
	Command []string    `json:"command,omitempty"`
	URL     string      `json:"url,omitempty"`
	Header  http.Header `json:"header,omitempty"`
	// AllowPlainHTTP sends headers and calls unencrypted to a host that is not loopback.
	AllowPlainHTTP bool `json:"-"`
}

type upstream interface {
	link
	io.Closer
}

func (v Server) connect(ctx context.Context, s *session) (upstream, error) {
	if len(v.Command) > 0 {
		return startChildProcess(v.Command, s.Stderr)
	}
	return dialHTTP(ctx, v, &s.catalog)
}

// formatRedacted describes the server with no secret in it.
func (v Server) formatRedacted() string {
	if len(v.Command) > 0 {
		return strings.Join(redact.Words(v.Command), " ")
	}
	parts := []string{redact.Text(v.URL)}
	for _, name := range slices.Sorted(maps.Keys(v.Header)) {
		parts = append(parts, name+": "+redact.Placeholder)
	}
	return strings.Join(parts, ", ")
}

// DefaultName comes from the command line or the URL, and never from what the server says of itself.
func (v Server) DefaultName() string {
	var name string
	if address, err := url.Parse(v.URL); err == nil {
		name = address.Hostname()
	}
	if len(v.Command) > 0 {
		name = findProgramName(redact.Words(v.Command))
	}
	name = strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !isAlphanumeric(r) }), "-")
	return cmp.Or(strings.TrimRight(name[:min(len(name), maxNameLength)], "-"), "server")
}

// findProgramName looks past launchers, flags and names that every package has.
func findProgramName(command []string) string {
	launchers := []string{"npx", "bunx", "pnpm", "dlx", "uvx", "uv", "pipx", "run", "node", "bun", "deno", "python", "python3", "env"}
	genericNames := []string{"index", "main", "cli", "server", "dist", "build", "lib", "src", "bin"}
	for _, word := range command {
		if strings.HasPrefix(word, "-") || strings.Contains(word, "=") {
			continue
		}
		for _, segment := range slices.Backward(strings.Split(filepath.ToSlash(word), "/")) {
			segment, _, _ = strings.Cut(strings.TrimPrefix(segment, "@"), "@")
			segment = strings.TrimSuffix(segment, filepath.Ext(segment))
			if slices.Contains(launchers, segment) {
				break
			}
			if segment != "" && !slices.Contains(genericNames, segment) {
				return segment
			}
		}
	}
	return ""
}

const maxNameLength = 64

// validateName keeps the first __ after the name as its end, so that no tool can pass for another server's.
func validateName(name string) error {
	if len(name) > maxNameLength || strings.Contains(name, "__") || strings.Trim(name, "_") != name ||
		strings.ContainsFunc(name, func(r rune) bool { return !isAlphanumeric(r) && r != '-' && r != '_' }) {
		return fmt.Errorf("%.80q cannot name a server: use up to %d letters, digits and hyphens, with single underscores between them", name, maxNameLength)
	}
	return nil
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}
