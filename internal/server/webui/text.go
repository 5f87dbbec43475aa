package webui

import (
	"fmt"
	"html/template"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/precedent/precedent/internal/display"
)

// newTemplateFuncs are those of every template. Whatever an agent or a person wrote goes through text, lines or plain.
func newTemplateFuncs() template.FuncMap {
	return template.FuncMap{
		"text":     renderText,
		"lines":    renderLines,
		"plain":    display.Escape, // for attributes and options, which take no markup
		"sentence": formatSentence,
		"when":     renderTime,
		"count":    display.Pluralize,
	}
}

// renderText returns one line that shows all it holds, and cannot reorder what is around it.
func renderText(s string) template.HTML { return isolateBidi(escapeHTML(s)) }

// renderLines is [text] that keeps its line breaks, for a pre element.
func renderLines(s string) template.HTML {
	view := strings.Split(strings.TrimSuffix(s, "\n"), "\n")
	for i, line := range view {
		view[i] = escapeHTML(line)
	}
	return isolateBidi(strings.Join(view, "\n"))
}

func isolateBidi(markup string) template.HTML {
	return template.HTML(`<bdi dir="ltr">` + markup + `</bdi>`)
}

// escapeHTML escapes s for HTML, and sets off each hidden character, so that it differs from a typed backslash.
func escapeHTML(s string) string {
	var b strings.Builder
	for piece, isEscape := range display.SplitEscapes(s) {
		if isEscape {
			b.WriteString(`<span class="escape">` + piece + `</span>`)
		} else {
			b.WriteString(template.HTMLEscapeString(piece))
		}
	}
	return b.String()
}

// formatSentence makes one of an error's message.
func formatSentence(message string) string {
	if message == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(message)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(message[size:], ".") + "."
}

// renderTime is a time element that reads "5 minutes ago" or "in 30 days". The script keeps it current.
func renderTime(t time.Time) template.HTML {
	t = t.UTC()
	return template.HTML(fmt.Sprintf(`<time data-relative datetime="%s" title="%s">%s</time>`,
		t.Format(time.RFC3339), t.Format("2 Jan 2006 15:04 MST"), formatRelativeTime(time.Until(t))))
}

func formatRelativeTime(offset time.Duration) string {
	const day = 24 * time.Hour
	span, unit, name := offset.Abs(), time.Minute, "minute"
	switch {
	case span < time.Minute:
		return "just now"
	case span >= 2*day:
		unit, name = day, "day"
	case span >= time.Hour:
		unit = time.Hour
		name = "hour"
	}
	words := display.Pluralize(int(span.Round(unit)/unit), name)
	if offset > 0 {
		return "in " + words
	}
	return words + " ago"
}
