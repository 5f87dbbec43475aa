package webui

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// maxFormBytes holds a choice for each need of the largest question.
const maxFormBytes = 256 << 10

// ServeHTTP applies the guards that no page may go without.
func (s *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentSecurityPolicy)
	header.Set("X-Frame-Options", "DENY")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	// With no-referrer a browser posts "Origin: null", which the cross-site check refuses over plain HTTP.
	header.Set("Referrer-Policy", "same-origin")

	public := s.publicURL()
	if !s.isAllowedHost(r.Host, public) {
		http.Error(w, "This server does not go by that name. Set public_url in its config.toml to the address that people open.", http.StatusMisdirectedRequest)
		return
	}
	var crossSite http.CrossOriginProtection
	if public.Host != "" {
		// A proxy may rewrite Host. An origin that is refused here is merely not trusted.
		_ = crossSite.AddTrustedOrigin(public.Scheme + "://" + public.Host)
	}
	if crossSite.Check(r) != nil {
		http.Error(w, "This form was sent from another site, so nothing was done.", http.StatusForbidden)
		return
	}
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	s.mux.ServeHTTP(w, r)
}

// publicURL is empty without one. A broken config is left for the gate to report.
func (s *handler) publicURL() *url.URL {
	config, _ := s.gate.Config()
	public, err := url.Parse(strings.TrimSpace(config.PublicURL))
	if err != nil {
		return &url.URL{}
	}
	return public
}

// isAllowedHost refuses a name that somebody else could point at this server (DNS rebinding).
func (s *handler) isAllowedHost(hostPort string, public *url.URL) bool {
	host := strings.TrimSuffix(strings.ToLower((&url.URL{Host: hostPort}).Hostname()), ".")
	if _, err := netip.ParseAddr(host); err == nil || host == "localhost" || strings.HasSuffix(host, ".localhost") {
		return true
	}
	_, parent, _ := strings.Cut(host, ".")
	named := func(name string) bool { return strings.EqualFold(name, host) || strings.EqualFold(name, "*."+parent) }
	return host != "" && (named(public.Hostname()) || slices.ContainsFunc(s.hosts, named))
}

// sanitizeLocalPath returns target if it is a page of this site, and else the inbox.
func sanitizeLocalPath(target string) string {
	// Browsers read a backslash as a slash, and drop the tabs and line breaks that url.Parse refuses.
	u, err := url.Parse(target)
	if err != nil || !strings.HasPrefix(target, "/") || strings.HasPrefix(target, "//") || strings.Contains(target, `\`) || u.Path == signInPath {
		return "/"
	}
	return target
}
