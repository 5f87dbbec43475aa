// Package weburl turns addresses and searches into needs.
//
// A capability's path is the host, then the scheme with any unusual port, then
// the address's path, then its query: docs.example.com, https, /guide, ?page=2.
// So a rule about a host covers its every port, while an approval covers only one.
package weburl

import (
	"cmp"
	"net/netip"
	"strconv"
	"strings"
	"unicode"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// searchSegment stands where a host would. No host has brackets.
const searchSegment = "(search)"

const maxHostLength = 253

// Need returns the need to fetch from or send to an http or https address. It is
// not ok for any other, nor for one that two parsers could read differently.
func Need(action, rawURL string) (n need.Need, ok bool) {
	a, ok := parseURL(rawURL)
	if !ok {
		return need.Need{}, false
	}
	// A webhook's path is known for a secret only beside its host.
	origin := "https://" + a.host
	display := strings.TrimPrefix(redact.Text(origin+a.path), origin)
	path := []string{need.Segment(a.host), a.service, need.NewHashedSegment(display, a.path)}
	if a.query != "" || a.user != "" {
		path = append(path, need.NewHashedSegment(redact.Text(a.query), a.user+a.query))
	}
	actions := []string{action}
	n = need.Need{Capability: need.Exactly(action, need.Web, path...), Wider: []need.Width{
		{Name: "address", Capability: need.Under(actions, need.Web, path[:3]...)},
		{Name: "host", Capability: need.Under(actions, need.Web, path[:2]...)},
	}}
	if action == need.Fetch && !isMetadataHost(a.host) {
		n.Suggested = len(n.Wider)
	}
	return n, true
}

// Search returns the need to search the web.
func Search(query string) need.Need {
	return need.Need{
		Capability: need.Exactly(need.Fetch, need.Web, searchSegment, need.NewHashedSegment(redact.Text(query), query)),
		Wider:      []need.Width{{Name: "search", Capability: need.Under([]string{need.Fetch}, need.Web, searchSegment)}},
		Suggested:  1,
	}
}

// isMetadataHost reports whether host is a cloud's metadata service, where one page is not like another.
func isMetadataHost(host string) bool {
	ip, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err == nil && ip.IsLinkLocalUnicast() || host == "[fd00:ec2::254]" || host == "100.100.100.200" ||
		host == "metadata" || host == "metadata.google.internal"
}

type address struct {
	user    string // with its @
	host    string
	service string // the scheme, and the port unless it is the scheme's own
	path    string
	query   string // with its ?
}

// parseURL is stricter than net/url, which accepts much that a browser or curl reads another way.
func parseURL(raw string) (a address, ok bool) {
	scheme, rest, absolute := strings.Cut(raw, "://")
	scheme = strings.ToLower(scheme)
	if !absolute || scheme != "http" && scheme != "https" || strings.ContainsFunc(raw, unicode.IsControl) {
		return a, false
	}
	rest, _, _ = strings.Cut(rest, "#")
	if i := strings.IndexByte(rest, '?'); i >= 0 {
		rest, a.query = rest[:i], rest[i:]
	}
	authority, path, _ := strings.Cut(rest, "/")
	// In a://b#@c and a://b?@c, old parsers take c for the host.
	if strings.Contains(rest, `\`) || authority == rest && strings.Contains(raw[len(scheme)+len("://")+len(rest):], "@") {
		return a, false
	}
	a.path = "/" + path
	if i := strings.IndexByte(authority, '@'); i >= 0 {
		a.user = authority[:i+1]
		authority = authority[i+1:]
		if !hasOnlyAlphanumericsOr(a.user[:i], "-._~%:+=!*") {
			return a, false
		}
	}
	a.service = scheme
	if i := strings.LastIndexByte(authority, ':'); i > strings.LastIndexByte(authority, ']') {
		port, err := strconv.ParseUint(authority[i+1:], 10, 16)
		if err != nil || port == 0 {
			return a, false
		}
		authority = authority[:i]
		if (scheme != "https" || port != 443) && (scheme != "http" || port != 80) {
			a.service += ":" + strconv.FormatUint(port, 10)
		}
	}
	a.host, ok = canonicalizeHost(authority)
	return a, ok
}

// canonicalizeHost refuses names outside ASCII, which IDNA's versions map to
// different hosts, and the octal, hexadecimal and short spellings of an IPv4 address.
func canonicalizeHost(host string) (string, bool) {
	if inner, bracketed := strings.CutPrefix(host, "["); bracketed {
		inner, closed := strings.CutSuffix(inner, "]")
		ip, err := netip.ParseAddr(inner)
		if !closed || err != nil || !ip.Is6() || ip.Zone() != "" {
			return "", false
		}
		if ip.Is4In6() {
			return ip.Unmap().String(), true
		}
		return "[" + ip.String() + "]", true
	}
	if !hasOnlyAlphanumericsOr(host, "-._") || len(host) > maxHostLength {
		return "", false
	}
	name := strings.ToLower(strings.TrimSuffix(host, "."))
	if strings.Contains("."+name+".", "..") {
		return "", false
	}
	if last := name[strings.LastIndexByte(name, '.')+1:]; strings.Trim(last, "0123456789") == "" || strings.HasPrefix(last, "0x") {
		_, err := netip.ParseAddr(host)
		return host, err == nil
	}
	return name, true
}

func hasOnlyAlphanumericsOr(text, punctuation string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(punctuation, r)
	})
}

// Describe says what a capability of the web namespace permits, in words that follow "may".
func Describe(c kernel.Capability) string {
	path, isTree := c.Resource.Path, c.Scope == kernel.Descendants
	if len(path) > 0 && path[0] == searchSegment {
		if len(path) == 1 {
			return "search the web for anything"
		}
		return "search the web for " + strconv.Quote(need.Text(path[1]))
	}
	verb, preposition := describeActions(c.Actions)
	if len(path) == 0 {
		return verb + " anything " + preposition + " any host"
	}
	host := need.Text(path[0])
	if len(path) == 1 {
		return verb + " anything " + preposition + " " + host + ", on any port"
	}
	scheme, port, _ := strings.Cut(need.Text(path[1]), ":")
	if port != "" {
		host += ":" + port
	}
	if len(path) == 2 {
		return verb + " anything " + preposition + " " + strings.TrimPrefix(scheme+"://", "https://") + host
	}
	if verb != need.Fetch {
		verb += " data " + preposition
	}
	words := []string{verb, " ", scheme, "://", host}
	for i, segment := range path[2:] {
		if method, found := strings.CutPrefix(need.Text(segment), need.MethodTag); found {
			words = append(words, " by ", method, describeFields(path[i+3:]))
			break
		}
		words = append(words, need.Text(segment))
	}
	if isTree && len(path) == 3 {
		words = append(words, " with any query")
	}
	return strings.Join(words, "")
}

// describeFields puts into words the tagged segments that follow a request's method.
func describeFields(segments []string) (words string) {
	for _, segment := range segments {
		switch tag, text, _ := strings.Cut(need.Text(segment), ":"); {
		case tag+":" == need.MoreTag:
			words = strings.TrimSuffix(words, need.Continues) + text
		case tag == "text" && words == "":
			words = " with any text"
		case tag == "text":
			words += " and any text"
		case tag == "links":
			words += " that mentions " + text
		case text != "":
			words += " with " + text
		}
	}
	return words
}

func describeActions(actions []string) (verb, preposition string) {
	switch joined := strings.Join(actions, " or "); joined {
	case need.Fetch:
		return joined, "from"
	case need.Send:
		return joined, "to"
	case kernel.AnyAction:
		return "fetch or send", "at"
	default:
		return cmp.Or(joined, "reach"), "at"
	}
}
