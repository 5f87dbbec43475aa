package toolcall

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/precedent/precedent/internal/strictjson"
	"github.com/precedent/precedent/kernel"
)

// maxNameBytes bounds each of a call's names, and each path in a built-in tool's input.
const maxNameBytes = kernel.MaxNameLength

func validateCall(c Call) error {
	for _, field := range []struct {
		name, value           string
		required, isDirectory bool
	}{
		{"agent", c.Agent, true, false},
		{"tool", c.Tool, true, false},
		{"session", c.Session, false, false},
		{"purpose", c.Purpose, false, false},
		{"cwd", c.Cwd, false, true},
		{"checkout", c.Checkout, false, true},
	} {
		switch {
		case field.value == "" && !field.required:
		case strings.TrimSpace(field.value) == "":
			return fmt.Errorf("the call's %s is blank", field.name)
		case len(field.value) > maxNameBytes:
			return fmt.Errorf("the call's %s is longer than the limit of %d bytes", field.name, maxNameBytes)
		case strings.ContainsRune(field.value, 0) || !utf8.ValidString(field.value):
			return fmt.Errorf("the call's %s has a NUL or is not UTF-8", field.name)
		case field.isDirectory && !filepath.IsAbs(field.value):
			return fmt.Errorf("the call's %s must be an absolute path", field.name)
		}
	}
	return nil
}

func computeDigest(c Call, cwd string, input []byte) string {
	definition := "none"
	if c.Definition != nil {
		definition = "is " + c.Definition.Fingerprint
	}
	return hashParts("precedent call 1", c.Agent, cwd, c.Checkout, c.Purpose, c.Tool, definition, string(input))
}

// hashParts puts each part after its length, so that no two lists share an encoding.
func hashParts(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(h.Sum(nil))
}

// An input is a call's arguments.
type input struct {
	// canonical has sorted keys, no spaces and one spelling of each string. Numbers are as they were written.
	canonical []byte
	fields    map[string]jsontext.Value
}

// parseInput takes an absent input for an empty one.
func parseInput(raw []byte) (input, error) {
	if len(raw) > MaxInputBytes {
		return input{}, fmt.Errorf("larger than the limit of %d MiB", MaxInputBytes>>20)
	}
	if len(raw) == 0 {
		raw = []byte("{}")
	}
	value := jsontext.Value(bytes.Clone(raw))
	if value.Kind() != '{' {
		return input{}, errors.New("want a JSON object")
	}
	if isTooDeep(raw) {
		return input{}, fmt.Errorf("nested deeper than the limit of %d", MaxDepth)
	}
	// Where this fails it leaves the value as it was, and decoding names the cause.
	formatErr := value.Format(jsontext.ReorderRawObjects(true))
	in := input{canonical: value}
	if err := strictjson.Decode(value, &in.fields); err != nil {
		return input{}, err
	}
	return in, formatErr
}

func isTooDeep(raw []byte) bool {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(raw))
	for decoder.StackDepth() <= MaxDepth {
		if _, err := decoder.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

// hasField reports whether a field is there, and says more than its absence would.
func (in input) hasField(name string) bool {
	switch string(in.fields[name]) {
	case "", "null", "false", `""`, "{}", "[]":
		return false
	}
	return true
}

// getString returns a field's string, which is empty if the field is absent or null.
func (in input) getString(name string) (text string, err error) {
	if value, ok := in.fields[name]; ok && strictjson.Decode(value, &text) != nil {
		return "", fmt.Errorf("%s must be a string", name)
	}
	return text, nil
}
