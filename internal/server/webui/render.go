package webui

import (
	"bytes"
	"cmp"
	"embed"
	"html/template"
	"net/http"

	"github.com/precedent/precedent/gate"
)

//go:embed static templates/*.html
var files embed.FS

// A page is what a handler shows.
type page struct {
	// Template names templates/NAME.html, which defines "content" and may define "head".
	// It can use whatever the files templates/_*.html define.
	Template string
	Title    string
	// Section is the path of the navigation's current entry.
	Section string
	// Status is 200 unless set.
	Status int
	// Data is the dot of "content".
	Data any
}

// A layoutData is the dot of the layout.
type layoutData struct {
	page
	Token gate.Token
	// Waiting counts the open questions.
	Waiting int
}

func (rc *requestContext) renderPage(p page) error {
	f := layoutData{page: p, Token: rc.token}
	if rc.gate != nil {
		open, err := rc.gate.OpenQuestions(rc.ctx)
		if err != nil {
			return err
		}
		f.Waiting = len(open)
	}
	t, err := rc.handler.loadTemplate(p.Template)
	if err != nil {
		return err
	}
	var body bytes.Buffer
	if err := t.ExecuteTemplate(&body, "layout", f); err != nil {
		return err
	}
	rc.response.Header().Set("Content-Type", "text/html; charset=utf-8")
	rc.response.WriteHeader(cmp.Or(p.Status, http.StatusOK))
	_, _ = body.WriteTo(rc.response) // A browser that is gone cannot be told.
	return nil
}

// loadTemplate parses a page when it is first shown, so that no other command pays for it.
func (s *handler) loadTemplate(name string) (*template.Template, error) {
	if parsed, ok := s.templates.Load(name); ok {
		return parsed.(*template.Template), nil
	}
	parsed, err := template.New(name).Funcs(newTemplateFuncs()).ParseFS(files, "templates/_*.html", "templates/"+name+".html")
	if err == nil {
		s.templates.Store(name, parsed)
	}
	return parsed, err
}
