package function

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/precedent/precedent/toolcall/internal/shell/script"
	"github.com/precedent/precedent/toolcall/need"
)

// A Request is what an HTTP client sends to an address.
type Request struct {
	Method, URL, Body string
	Headers           map[string][]string
}

// BuildNeeds binds the request as a tool's arguments are bound, below the need to send to its address.
// That need stays apart, so that a refusal of the address applies to every body.
func (r Request) BuildNeeds(send need.Need) []need.Need {
	body := parseBody(r.Body)
	input := &value{kind: '{', items: slices.Clone(body.items)}
	if len(r.Headers) > 0 {
		headers := newObject(r.Headers)
		headers.key = "(headers)"
		input.items = append(input.items, headers)
	}
	name := r.Method
	if address, err := url.Parse(r.URL); err == nil {
		name += " " + address.Path
	}
	t := classifyTool(Call{Tool: name}, Rule{ReadOnly: new(false)}, input)
	// Paths in a request are the server's, and a null may clear a field.
	t.writesFile, t.creates = false, t.creates && !slices.ContainsFunc(input.items, func(v *value) bool { return v.kind == 'n' })
	t.redactValues(input)
	args := t.classify(input)

	l := pathBuilder{path: append(slices.Clone(send.Capability.Resource.Path), need.Segment(need.MethodTag+r.Method))}
	l.addArguments(tagWith, input, func(v *value) bool { return !v.prose }, false)
	if args.hasProse {
		l.addText(tagProse)
	}
	n := need.Need{Capability: need.Exactly(need.Send, need.Web, l.path...), Wider: send.Wider}
	if t.suggestsOnce(args) || body.containsDestructiveSQL() {
		n.Suggested = need.Once
	}
	if len(args.links) == 0 {
		return []need.Need{n}
	}
	l.addLinks(args.links)
	links := n
	links.Capability = need.Exactly(need.Send, need.Web, l.path...)
	return []need.Need{n, links}
}

// parseBody returns the fields of a JSON object or a form. Any other body is one field that is never prose.
func parseBody(body string) *value {
	if object, err := parseObject([]byte(body)); err == nil {
		return object
	}
	// A server may take for JSON what the parser rejects, such as an object with a repeated key.
	if form, err := url.ParseQuery(body); err == nil && !slices.ContainsFunc(slices.Collect(maps.Keys(form)), isInvalidFieldName) {
		return newObject(form)
	}
	return &value{kind: '{', items: []*value{{kind: '"', key: "(body)", text: strings.ToValidUTF8(body, "\uFFFD")}}}
}

func isInvalidFieldName(name string) bool {
	return !isIdentifier(strings.NewReplacer("[", "_", "]", "_", ".", "_").Replace(name))
}

func newObject(fields map[string][]string) *value {
	object := &value{kind: '{'}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		field := &value{kind: '['}
		for _, text := range fields[name] {
			field.items = append(field.items, &value{kind: '"', text: text})
		}
		if len(field.items) == 1 {
			field = field.items[0]
		}
		field.key = name
		object.items = append(object.items, field)
	}
	return object
}

func (v *value) containsDestructiveSQL() bool {
	isSQL := v.kind == '"' && !v.prose && (looksLikeCode(v.text) || queryLanguages.has(v.key) || v.key == "q")
	return isSQL && script.IsDestructiveSQL(v.text) || slices.ContainsFunc(v.items, (*value).containsDestructiveSQL)
}

// ParseProse returns the links, mentions and account numbers in text.
// isProse is false if text is code or a command to a bot, such as "/deploy".
func ParseProse(text string) (links []string, isProse bool) {
	return slices.Compact(slices.Sorted(slices.Values(appendLinks(nil, text)))), !looksLikeCode(text)
}
