package webui

import (
	"context"
	"encoding/json/v2"
	"errors"
	"net/http"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/httpapi"
	"github.com/precedent/precedent/internal/redact"
)

// A requestContext is one request for a page, or one post of a form.
type requestContext struct {
	handler  *handler
	ctx      context.Context
	request  *http.Request
	response http.ResponseWriter
	// gate can do only what the person may. It is nil until they are known.
	gate  *gate.Gate
	token gate.Token
}

func (rc *requestContext) id() string { return rc.request.PathValue("id") }

// getQuery returns a parameter of the URL.
func (rc *requestContext) getQuery(name string) string { return rc.request.URL.Query().Get(name) }

// getField returns a field of the posted form.
func (rc *requestContext) getField(name string) string { return rc.request.PostForm.Get(name) }

// getActor has no name, since the gate takes that from the session.
func (*requestContext) getActor() gate.Person { return gate.Person{Channel: "web"} }

func (rc *requestContext) readForm() error {
	err := rc.request.ParseForm()
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return httpapi.TooLarge.Problem("the form is too large")
	} else if err != nil {
		return httpapi.Malformed.Problem("the form or the address is malformed")
	}
	return nil
}

// redirect ends a post by sending the browser to a page of this site.
func (rc *requestContext) redirect(path string) error {
	// http.Redirect would clean the path after it was checked.
	rc.response.Header().Set("Location", sanitizeLocalPath(path))
	rc.response.WriteHeader(http.StatusSeeOther)
	return nil
}

// writeJSON replies to a page's script.
func (rc *requestContext) writeJSON(status int, value any) error {
	rc.response.Header().Set("Content-Type", "application/json")
	rc.response.WriteHeader(status)
	_ = json.MarshalWrite(rc.response, value) // A browser that is gone cannot be told.
	return nil
}

// toProblem says what the person is told of an error, and logs the cause of a failure.
func (rc *requestContext) toProblem(err error) *httpapi.Problem {
	problem := httpapi.ProblemOf(err)
	if problem.Code == httpapi.Unavailable && rc.ctx.Err() == nil {
		rc.handler.log.Error("page failed", "route", rc.request.Pattern, "cause", redact.Text(err.Error()))
	}
	problem.Detail = redact.Text(problem.Detail)
	return problem
}

func (rc *requestContext) writeError(err error) {
	if errors.Is(err, errKeyNotSent) {
		rc.serveKeyLoader()
		return
	}
	problem := rc.toProblem(err)
	view := page{Template: "problem", Title: problem.Title, Status: problem.Status, Data: problem}
	if problem.Code == httpapi.Unauthenticated {
		view = rc.buildSignInPage(rc.getReturnPath(), len(rc.request.CookiesNamed(rc.newSessionCookie().Name)) > 0)
	}
	if rc.renderPage(view) != nil {
		http.Error(rc.response, problem.Detail, problem.Status)
	}
}

func (*requestContext) rejectUnknownPage() error {
	return httpapi.NotFound.Problem("there is no such page")
}
