package ceiling

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/precedent/precedent/internal/wildcard"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// A toolPattern is a folded name with wildcards.
type toolPattern string

func parseTool(pattern string) (toolPattern, error) {
	if strings.ContainsAny(pattern, "(){}[],|") {
		return "", errors.New("name one tool, with * as the only wildcard, as in call:mcp__bank__*")
	}
	return toolPattern(foldName(norm.NFC, cmp.Or(pattern, "*"))), nil
}

// matches takes an MCP server's name, mcp__bank, for all its tools.
func (t toolPattern) matches(name string) bool {
	name = foldName(norm.NFC, name)
	isServer := strings.HasPrefix(string(t), "mcp__") && strings.Count(string(t), "__") == 1
	return wildcard.Match(string(t), name) || (isServer && wildcard.Match(string(t)+"__*", name))
}

func (t toolPattern) restricts(c kernel.Capability, calledTool string) bool {
	switch {
	case calledTool != "" && t.matches(calledTool):
		return true
	case c.Resource.Namespace != need.Tool && c.Resource.Namespace != need.Builtin:
		return false
	case len(c.Resource.Path) == 0:
		return c.Scope == kernel.Descendants
	}
	return t.matches(need.Text(c.Resource.Path[0]))
}

// A hostPattern restricts a host and its subdomains, on one port or on all.
type hostPattern struct{ host, port string }

func parseHost(pattern string) (hostPattern, error) {
	h := hostPattern{host: strings.ToLower(pattern)}
	if strings.ContainsAny(pattern, "/@?#") {
		return h, errors.New("name only the host, and a port if you like, as in fetch:example.com or fetch:localhost:8080")
	}
	if host, port, err := net.SplitHostPort(h.host); err == nil {
		number, err := strconv.ParseUint(port, 10, 16)
		if port != "*" && (err != nil || number == 0) {
			return h, errors.New("what follows the host's colon is not a port")
		}
		h.host = host
		if port != "*" {
			h.port = strconv.FormatUint(number, 10)
		}
	}
	if ip, err := netip.ParseAddr(strings.Trim(h.host, "[]")); err == nil {
		h.host = ip.Unmap().String()
		if ip.Unmap().Is6() {
			h.host = "[" + h.host + "]"
		}
		return h, nil
	}
	h.host = strings.Trim(strings.TrimPrefix(h.host, "*."), ".")
	if h.host == "" || strings.ContainsFunc(h.host, func(r rune) bool { return r != '*' && !isHostLetter(r) }) {
		return h, errors.New("the target is not one host: write letters, digits, dots and *, with xn-- for a name outside ASCII")
	}
	return h, nil
}

func isHostLetter(r rune) bool {
	return ('a' <= r && r <= 'z') || ('0' <= r && r <= '9') || r == '.' || r == '-' || r == '_'
}

func (h hostPattern) matches(host string) bool {
	return wildcard.Match(h.host, host) || wildcard.Match("*."+h.host, host)
}

func (h hostPattern) restricts(c kernel.Capability) bool {
	path := c.Resource.Path
	switch {
	case c.Resource.Namespace != need.Web:
		// An address that could not be read may be anyone's.
		return c.Resource.Namespace == need.Builtin
	case len(path) == 0:
		return c.Scope == kernel.Descendants
	case need.IsComplete(path[0]) && !h.matches(need.FoldText(need.Text(path[0]))):
		return false
	case h.port == "" || len(path) == 1:
		return true
	}
	scheme, port, _ := strings.Cut(need.Text(path[1]), ":")
	if port == "" {
		return (scheme == "https" && h.port == "443") || (scheme == "http" && h.port == "80")
	}
	return port == h.port
}

// isNamedBy reports whether a program whose traffic is not known, such as ssh or git, is given the host.
func (h hostPattern) isNamedBy(n need.Need) bool {
	if n.Capability.Resource.Namespace != need.Shell || strings.Trim(h.host, "*.") == "" {
		return false
	}
	for _, word := range slices.Concat(n.Commands()...) {
		word = need.FoldText(word)
		for name := range strings.FieldsFuncSeq(word, func(r rune) bool { return !isHostLetter(r) }) {
			if h.matches(strings.TrimSuffix(name, ".")) && (h.port == "" || strings.Contains(word, name+":"+h.port)) {
				return true
			}
		}
	}
	return false
}
