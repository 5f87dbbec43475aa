package function

import (
	"path"
	"slices"
	"strings"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// Describe says what a capability of the tool namespace permits, in words that follow "may".
func Describe(c kernel.Capability) string {
	segments, isTree := c.Resource.Path, c.Scope == kernel.Descendants
	if len(segments) == 0 {
		return "call any tool"
	}
	d := description{}
	for _, segment := range segments[1:] {
		d.addSegment(need.Text(segment))
	}
	var clauses []string
	add := func(clause string) {
		if clause != "" {
			clauses = append(clauses, clause)
		}
	}
	if !d.reads || d.rest == "" { // a reader's remaining arguments repeat what is bound
		add(d.bound)
	}
	add(d.date)
	switch file := path.Join(d.steps...); {
	case d.pathKey != "" && isTree && !d.closed && file == "." && d.namesRepository():
		add(d.pathKey + " anywhere in it")
	case d.pathKey != "" && isTree && !d.closed && file == ".":
		add(d.pathKey + " anywhere in this project")
	case d.pathKey != "" && isTree && !d.closed:
		add(d.pathKey + " anywhere in " + file)
	case d.pathKey != "":
		add(d.pathKey + "=" + file)
	}
	add(d.rest)
	switch {
	case isTree && d.queries:
		add("any SQL that only reads")
	case isTree && len(clauses) == 0 && d.reads:
		add("any arguments that name no path, host or code")
	case isTree && len(clauses) == 0:
		add("any arguments")
	case isTree && d.reads:
		add("any other plain arguments")
	case isTree && d.pathKey != "":
		add("any content (even code)")
	case d.links != "":
		add("any text that mentions " + d.links)
	case d.prose && d.pathKey != "":
		add("any prose (not code)")
	case d.prose || isTree:
		add("any text")
	case len(clauses) == 0:
		add("no arguments")
	}
	words := "call " + formatToolName(need.Text(segments[0])) + " with "
	if last := len(clauses) - 1; last > 0 {
		return words + strings.Join(clauses[:last], ", ") + " and " + clauses[last]
	}
	return words + clauses[0]
}

type description struct {
	bound, rest, links, date, pathKey string
	steps                             []string
	reads, queries, closed, prose     bool
	// open is the text that a further segment continues.
	open *string
}

// namesRepository reports whether a reader's path is relative to a repository among its bound arguments.
func (d *description) namesRepository() bool {
	return d.reads && slices.ContainsFunc(strings.Split(d.bound, ", "), func(argument string) bool {
		key, _, _ := strings.Cut(argument, "=")
		return isRepositoryKey(key)
	})
}

func (d *description) addSegment(segment string) {
	tag := segment[:strings.IndexByte(segment, ':')+1]
	switch text := segment[len(tag):]; tag {
	case tagVersion:
	case tagReading, tagWith:
		d.bound, d.open, d.reads = text, &d.bound, tag == tagReading
	case tagQuerying:
		d.bound, d.open, d.queries = text, &d.bound, true
	case tagAnd:
		d.rest, d.open = text, &d.rest
	case need.DateTag:
		d.date = text
	case tagLinks:
		d.links, d.open = text, &d.links
	case tagPath:
		d.pathKey = text
	case tagStep:
		d.steps = append(d.steps, text)
	case tagThen:
		d.closed = true
	case tagProse:
		d.prose = true
	case tagMore:
		if d.open != nil {
			*d.open = strings.TrimSuffix(*d.open, continuationMark) + text
		}
	default: // written by hand
		d.bound = strings.TrimSpace(d.bound + " " + segment)
	}
}

// formatToolName turns mcp__chat__post_message into "post_message (chat)".
func formatToolName(name string) string {
	if rest, isMCP := strings.CutPrefix(name, "mcp__"); isMCP {
		if server, tool, found := strings.Cut(rest, "__"); found {
			return tool + " (" + server + ")"
		}
	}
	return name
}
