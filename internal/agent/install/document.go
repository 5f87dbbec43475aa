package install

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"slices"
	"strings"
)

const (
	byteOrderMark = "\ufeff"
	whitespace    = " \t\r\n"
)

// A document is valid JSON text. It is edited by splicing, so that every other byte stays as it was.
type document struct {
	text []byte
	// newline and indent are the document's own. Both are empty if it is all on one line.
	newline, indent string
}

// A node is a value's place in a document, until the next edit.
type node struct {
	name string
	// lead is where a member's name begins. For anything else it equals start.
	lead, start, end int
	parent           *node
}

func newDocument(text []byte) *document {
	d := &document{text: text, newline: "\n", indent: "  "}
	if bytes.Contains(text, []byte("\r\n")) {
		d.newline = "\r\n"
	}
	root := d.root()
	if members := d.children(root); len(members) > 0 {
		d.indent = strings.TrimPrefix(d.getIndent(members[len(members)-1].lead), d.getIndent(root.start))
		if !bytes.Contains(d.bytes(root), []byte("\n")) {
			d.newline, d.indent = "", ""
		}
	}
	return d
}

func (d *document) root() *node {
	start := len(d.text) - len(bytes.TrimLeft(d.text, byteOrderMark+whitespace))
	return &node{lead: start, start: start, end: len(bytes.TrimRight(d.text, whitespace))}
}

func (d *document) bytes(n *node) []byte { return d.text[n.start:n.end] }

// children returns the members of an object or the elements of an array.
func (d *document) children(parent *node) (found []*node) {
	if parent == nil {
		return nil
	}
	// The text is valid, so reading fails only at the end.
	decoder := jsontext.NewDecoder(bytes.NewReader(d.bytes(parent)))
	next := func() (value jsontext.Value, start int, ok bool) {
		value, err := decoder.ReadValue()
		return value, parent.start + int(decoder.InputOffset()) - len(value), err == nil
	}
	opening, _ := decoder.ReadToken()
	isObject := opening.Kind() == '{'
	for {
		value, start, ok := next()
		if !ok {
			return found
		}
		child := &node{lead: start, parent: parent}
		if isObject {
			name, _ := jsontext.AppendUnquote(nil, value)
			child.name = string(name)
			value, start, _ = next()
		}
		child.start, child.end = start, start+len(value)
		found = append(found, child)
	}
}

// member returns nil if the object is nil or has no such member.
func (d *document) member(object *node, name string) *node {
	for _, child := range d.children(object) {
		if child.name == name {
			return child
		}
	}
	return nil
}

// getIndent returns the indentation of the line that an offset is on.
func (d *document) getIndent(offset int) string {
	line := d.text[bytes.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

func (d *document) splice(from, to int, with string) {
	d.text = slices.Concat(d.text[:from], []byte(with), d.text[to:])
}

// formatValue writes a compact value in the document's style, for a line with that indentation.
func (d *document) formatValue(value jsontext.Value, indent string) string {
	if d.newline == "" {
		return string(value)
	}
	value = value.Clone()
	_ = value.Indent(jsontext.WithIndent(d.indent)) // The value is one that we encoded.
	return strings.ReplaceAll(string(value), "\n", d.newline+indent)
}

func (d *document) replace(n *node, value jsontext.Value) {
	d.splice(n.start, n.end, d.formatValue(value, d.getIndent(n.lead)))
}

// add appends to an object, or with no name to an array.
func (d *document) add(parent *node, name string, value jsontext.Value) {
	if name != "" {
		quoted, _ := jsontext.AppendQuote(nil, name) // The name is one of ours.
		name = string(quoted) + ":"
		if d.newline != "" {
			name += " "
		}
	}
	outer := d.getIndent(parent.lead)
	if d.newline == "" {
		outer = ""
	}
	inner := outer + d.indent
	entry := d.newline + inner + name + d.formatValue(value, inner)
	if siblings := d.children(parent); len(siblings) > 0 {
		end := siblings[len(siblings)-1].end
		d.splice(end, end, ","+entry)
	} else {
		d.splice(parent.start+1, parent.end-1, entry+d.newline+outer)
	}
}

// remove undoes add.
func (d *document) remove(n *node) {
	siblings := d.children(n.parent)
	i, _ := slices.BinarySearchFunc(siblings, n, func(a, b *node) int { return cmp.Compare(a.start, b.start) })
	switch {
	case i > 0:
		d.splice(siblings[i-1].end, n.end, "")
	case len(siblings) > 1:
		d.splice(n.lead, siblings[1].lead, "")
	default:
		d.splice(n.parent.start+1, n.parent.end-1, "")
	}
}
