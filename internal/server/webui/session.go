package webui

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/httpapi"
)

const signInPath = "/sign-in"

// The session's key comes in a header or, from a form, in a field. See static/session.js.
const (
	keyHeader = "Precedent-Key"
	keyField  = "session-key"
)

// errKeyNotSent is a browser following a link, which sends only the cookie.
var errKeyNotSent = errors.New("the session's key was not sent")

// SignInLink returns the link that signs a person in to the server at base. The code is
// in the fragment, which browsers send to no server, so no log or Referer can hold it.
func SignInLink(base, code string) string {
	return strings.TrimRight(base, "/") + signInPath + "#" + code
}

func (s *handler) addSignInRoutes() {
	s.addPublicRoute("GET "+signInPath, func(rc *requestContext) error { return rc.renderPage(rc.buildSignInPage(rc.getQuery("next"), false)) })
	s.addPublicRoute("POST "+signInPath, (*requestContext).signIn)
	s.addRoute("POST /sign-out", (*requestContext).signOut)
}

// newSessionCookie returns the session cookie, without a value.
func (rc *requestContext) newSessionCookie() *http.Cookie {
	c := &http.Cookie{Name: "precedent", Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode}
	// Browsers share cookies between ports, so two servers on one machine need two names.
	if port := (&url.URL{Host: rc.request.Host}).Port(); port != "" {
		c.Name += "-" + port
	}
	if rc.request.TLS != nil || rc.handler.publicURL().Scheme == "https" {
		c.Name = "__Host-" + c.Name
		c.Secure = true
	}
	return c
}

func (rc *requestContext) resolveGate() (*gate.Gate, error) {
	// Any other Authorization header is a proxy's own.
	if secret, err := httpapi.Bearer(rc.request.Header); err == nil {
		return rc.handler.gate.As(rc.ctx, secret)
	}
	c, err := rc.request.Cookie(rc.newSessionCookie().Name)
	if err != nil {
		return nil, gate.ErrUnauthenticated
	}
	key := cmp.Or(rc.request.Header.Get(keyHeader), rc.getField(keyField))
	if key == "" && rc.request.Method == http.MethodGet {
		return nil, errKeyNotSent
	}
	return rc.handler.gate.InSession(rc.ctx, gate.SessionSecret{Cookie: c.Value, Key: key})
}

// serveKeyLoader is all that the cookie alone ever gets. Its script fetches the page again, with the key.
func (rc *requestContext) serveKeyLoader() {
	rc.response.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = io.WriteString(rc.response, `<!doctype html><script src="/static/session.js"></script><script src="/static/open.js"></script>`+
		`<noscript>The inbox needs JavaScript.</noscript>`)
}

func (rc *requestContext) authenticate() error {
	tokenGate, err := rc.resolveGate()
	if err != nil {
		return err
	}
	token, err := tokenGate.Whoami(rc.ctx)
	if err != nil {
		return err
	} else if !token.HasRole(api.AnswerRoles) {
		return httpapi.Forbidden.Problem("these pages are for people, and this token has the role " + string(token.Role))
	}
	rc.gate, rc.token = tokenGate, token
	return nil
}

// getReturnPath is where the person was going. A post is never repeated for them.
func (rc *requestContext) getReturnPath() string {
	if rc.request.Method != http.MethodGet {
		return "/"
	}
	return rc.request.URL.RequestURI()
}

func (rc *requestContext) buildSignInPage(next string, again bool) page {
	rc.gate, rc.token = nil, gate.Token{}
	rc.response.Header().Set("WWW-Authenticate", "Bearer")
	return page{Template: "sign-in", Title: "Sign in", Status: http.StatusUnauthorized, Data: struct {
		Next  string
		Again bool
	}{sanitizeLocalPath(next), again}}
}

// A signInReply is for static/sign-in.js, which keeps the key.
type signInReply struct {
	Key     string `json:"key,omitempty"`
	Next    string `json:"next,omitempty"`
	Failure string `json:"failure,omitempty"`
}

func (rc *requestContext) signIn() error {
	if err := rc.readForm(); err != nil {
		return err
	}
	// The person may paste the whole link.
	pasted := rc.getField("secret")
	if _, code, isLink := strings.CutLast(pasted, "#"); isLink {
		pasted = code
	}
	session, secret, err := rc.handler.gate.SignIn(rc.ctx, strings.TrimSpace(pasted))
	switch {
	case errors.Is(err, gate.ErrUnauthenticated):
		return rc.writeJSON(http.StatusUnauthorized, signInReply{Failure: "That link or token is unknown, used up or expired. Run precedent login for a new link."})
	case errors.Is(err, gate.ErrForbidden):
		return rc.writeJSON(http.StatusUnauthorized, signInReply{Failure: "That is not a person's token. Only people can sign in."})
	case err != nil:
		problem := rc.toProblem(err)
		return rc.writeJSON(problem.Status, signInReply{Failure: problem.Detail})
	}
	c := rc.newSessionCookie()
	c.Value, c.MaxAge = secret.Cookie, int(session.ExpiresAt.Sub(session.CreatedAt).Seconds())
	http.SetCookie(rc.response, c)
	return rc.writeJSON(http.StatusOK, signInReply{Key: secret.Key, Next: sanitizeLocalPath(rc.getField("next"))})
}

func (rc *requestContext) signOut() error {
	if err := rc.gate.SignOut(rc.ctx); err != nil {
		return err
	}
	c := rc.newSessionCookie()
	c.MaxAge = -1
	http.SetCookie(rc.response, c)
	return rc.redirect("/")
}
