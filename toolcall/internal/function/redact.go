package function

import (
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/redact"
)

// redactValues finds what must not be stored or shown, and that only the tool or the values around it give away.
func (t *tool) redactValues(container *value) {
	namesFile := slices.ContainsFunc(container.items, func(v *value) bool {
		return v.kind == '"' && pathKeys.has(lastWord(redact.SplitName(v.key)))
	})
	redactCommandArguments(container)
	for i, v := range container.items {
		switch words := redact.SplitName(v.key); {
		case t.runs: // a person must see all that would run
		case namesFile && t.isFileContent(words) && (v.kind == '"' || v.isContainer()):
			v.placeholder = fmt.Sprintf("(%d bytes…)", v.countStringBytes())
			continue
		case lastWord(words) == "number" && lastWord(redact.SplitName(container.key)) == "card" && len(v.text) > accountDigits:
			v.placeholder = redact.Placeholder
		case v.kind != '"' || v.text == "":
		case redact.IsPasswordWord(lastWord(words)), lastWord(words) == "value" && t.handlesSecrets(),
			i == 1 && len(container.items) == 2 && container.kind == '[' && isSecretHeader(container.items[0].text):
			v.placeholder = redact.Placeholder
		}
		if v.isContainer() {
			t.redactValues(v)
		}
	}
}

// redactCommandArguments masks the args of an object as the program beside them would take them.
func redactCommandArguments(object *value) {
	args := findCommandArguments(object)
	if args == nil {
		return
	}
	at := slices.IndexFunc(object.items, func(v *value) bool {
		return v != args && v.kind == '"' && isProgramKey(getCommandNoun(redact.SplitName(v.key)), args)
	})
	if at < 0 {
		return
	}
	program := object.items[at].text
	if args.kind == '"' {
		if display, ok := strings.CutPrefix(redact.Text(program+" "+args.text), redact.Text(program)+" "); ok && display != args.text {
			args.placeholder = display
		}
		return
	}
	words := strings.Fields(program)
	for _, v := range args.items {
		words = append(words, v.text)
	}
	for i, display := range redact.Words(words)[len(words)-len(args.items):] {
		if v := args.items[i]; args.kind == '[' && display != v.text {
			v.placeholder = display
		}
	}
}

// isSecretHeader is true for the first of a pair such as ["Authorization", "…"].
func isSecretHeader(name string) bool {
	return isIdentifier(name) && name[0] != '-' && redact.IsSecretName(name)
}

func (t *tool) isFileContent(key []string) bool {
	noun := lastWord(key)
	switch {
	case t.reads || t.removes || !contentKeys.hasNoun(noun):
		return false
	case t.aboutFiles && t.writesFile:
		return true
	}
	// Elsewhere a text or a body beside a path is a remark about that file.
	return (t.aboutFiles || t.writesFile) && (noun == "content" || noun == "contents" || noun == "edits" || len(key) > 1)
}

// countStringBytes counts the bytes of the strings in v.
func (v *value) countStringBytes() (n int) {
	if v.kind == '"' {
		return len(v.text)
	}
	for _, item := range v.items {
		n += item.countStringBytes()
	}
	return n
}

func (v *value) appendDisplay(out []byte) []byte {
	switch {
	case v.placeholder != "":
		return appendQuoted(out, v.placeholder)
	case v.kind == '"':
		return appendQuoted(out, v.text)
	case !v.isContainer():
		return append(out, v.text...)
	}
	out = append(out, byte(v.kind))
	for i, item := range v.items {
		if i > 0 {
			out = append(out, ',')
		}
		if v.kind == '{' {
			out = append(appendQuoted(out, item.key), ':')
		}
		out = item.appendDisplay(out)
	}
	return append(out, v.closingDelimiter())
}

func appendQuoted(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // the parser took only valid UTF-8
	return out
}
