package function

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/precedent/precedent/internal/normalize"
	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall/need"
)

// Every segment after the tool's name starts with a tag, so none can pass for another.
const (
	tagVersion  = need.VersionTag
	tagReading  = "reading:"  // what a reader's width is bound to
	tagWith     = "with:"     // the arguments of any other tool
	tagQuerying = "querying:" // the arguments beside read-only SQL
	tagPath     = need.PathTag
	tagStep     = need.StepTag
	tagThen     = "then:" // ends the part that is bound, so that no width runs on into a longer path
	tagAnd      = "and:"  // the remaining arguments
	tagMore     = need.MoreTag
	tagProse    = "text:"  // the call has prose
	tagLinks    = "links:" // the links in it
)

const (
	// maxDisplayBytes keeps one long value from crowding out the others.
	maxDisplayBytes = 160
	// maxSegmentBytes is what a segment contains of escaped text, beside its tag and digest.
	maxSegmentBytes = 200
	maxSegments     = 5
	// continuationMark ends a segment that is not the last, so that its digest is keyed like any that hides text.
	continuationMark = need.Continues
)

func (l *pathBuilder) addText(text string) { l.path = append(l.path, need.Segment(text)) }

func (l *pathBuilder) addLinks(links []string) {
	identity := strings.Join(links, ", ")
	l.addSegments(tagLinks, redact.Text(identity), identity)
}

// addArguments adds the values that keep accepts. With pinsOnly, what contains none of them is left out.
func (l *pathBuilder) addArguments(tag string, input *value, keep func(*value) bool, pinsOnly bool) {
	display, identity := writer{keep: keep, pinsOnly: pinsOnly, masks: true}, writer{keep: keep, pinsOnly: pinsOnly}
	display.writeItems(input)
	identity.writeItems(input)
	l.addSegments(tag, string(display.text), string(identity.text))
}

// addSegments spreads shown over a few segments. The first already stands for the whole identity.
func (l *pathBuilder) addSegments(tag, display, identity string) {
	for n := 1; ; n++ {
		end := len(display)
		if n < maxSegments {
			end = measureFittingPrefix(display, maxSegmentBytes)
		}
		part := display[:end]
		if end < len(display) {
			part += continuationMark
		}
		l.path = append(l.path, need.NewHashedSegment(tag+part, tag+identity))
		display, tag, identity = display[end:], tagMore, display[end:]
		if display == "" {
			return
		}
	}
}

// measureFittingPrefix returns how many bytes of text take at most room once escaped.
func measureFittingPrefix(text string, byteLimit int) int {
	for i, r := range text {
		cost := utf8.RuneLen(r)
		if r == '%' || r == '/' || r == '\\' || r == utf8.RuneError || unicode.IsControl(r) {
			cost *= len("%00")
		}
		byteLimit -= cost
		if byteLimit < 0 {
			return i
		}
	}
	return len(text)
}

// A writer spells arguments as to=[ann,bob], urgent=true. Unmasked, different arguments never read alike.
type writer struct {
	text     []byte
	keep     func(*value) bool
	pinsOnly bool
	masks    bool
}

// writeItems reports whether it wrote any value.
func (w *writer) writeItems(container *value) (wrote bool) {
	start := len(w.text)
	for _, v := range container.items {
		before := len(w.text)
		if before > start {
			w.text = append(w.text, ", "...)
		}
		if container.kind == '{' {
			w.writeString(v.key, false)
			w.text = append(w.text, '=')
		}
		switch {
		case w.writeValue(v):
			wrote = true
		case container.kind == '[' && !w.pinsOnly:
			w.text = append(w.text, "<text>"...) // holds the place of prose
		default:
			w.text = w.text[:before]
		}
	}
	return wrote
}

func (w *writer) writeValue(v *value) bool {
	switch {
	case v.free && !w.pinsOnly:
		w.text = append(w.text, "<any>"...)
	case w.pinsOnly && v.wildcard != "":
		w.text = append(w.text, v.wildcard...)
	case w.masks && v.placeholder != "" && w.keep(v):
		w.text = append(w.text, v.placeholder...)
	case v.isContainer() && (w.pinsOnly || w.keep(v)):
		w.text = append(w.text, byte(v.kind))
		wrote := w.writeItems(v)
		w.text = append(w.text, v.closingDelimiter())
		return wrote || !w.pinsOnly
	case !w.keep(v):
		return false
	case w.pinsOnly && v.hosts != "":
		w.writeString(v.hosts, false)
	case w.masks && v.masked != "":
		w.writeString(v.masked, v.secret)
	case v.kind == '"' || w.masks && v.secret && v.kind == '0':
		w.writeString(v.text, v.secret)
	default:
		w.text = append(w.text, v.text...)
	}
	return true
}

func (w *writer) writeString(text string, secret bool) {
	if w.masks {
		if secret {
			text = redact.Value(text)
		} else {
			text = redact.Text(text)
		}
		if text == redact.Placeholder {
			w.text = append(w.text, text...)
			return
		}
		if end := measureFittingPrefix(text, maxDisplayBytes); end < len(text) {
			text = text[:end] + "…"
		}
	}
	if isBare(text) {
		w.text = append(w.text, text...)
	} else {
		w.text = normalize.AppendQuoted(w.text, text)
	}
}

// isBare reports whether text needs no quotes to be told from a number, a literal or the punctuation around it.
func isBare(text string) bool {
	if text == "" || text == "true" || text == "false" || text == "null" || strings.Trim(text, "0123456789+-.eE") == "" {
		return false
	}
	return !strings.ContainsFunc(text, func(r rune) bool {
		return !normalize.IsLetter(r) && !normalize.IsDigit(r) && !strings.ContainsRune("-_.@/:#+~…", r)
	})
}
