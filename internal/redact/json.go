package redact

import (
	"bytes"
	"encoding/json/jsontext"
	"strings"
)

// JSON hides the secrets in a JSON value: all that is under a secret's name, at
// any depth, and what [Text] finds in other strings. It returns compact JSON in
// the same order. What is not JSON is treated as text.
func JSON(data []byte) []byte {
	lenient := []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	var out bytes.Buffer
	c := copier{jsontext.NewDecoder(bytes.NewBuffer(data), lenient...), jsontext.NewEncoder(&out, lenient...)}
	if _, err := c.copyValue(false, nil); err != nil || len(bytes.TrimSpace(data[c.from.InputOffset():])) > 0 {
		return []byte(Text(string(data)))
	}
	return bytes.TrimSpace(out.Bytes())
}

type copier struct {
	from *jsontext.Decoder
	to   *jsontext.Encoder
}

// copyValue copies one value, and returns its text if it is a string. In a list, args
// follows the strings as a command's words.
func (c copier) copyValue(secret bool, args *arguments) (string, error) {
	token, err := c.from.ReadToken()
	if err != nil {
		return "", err
	}
	switch kind := token.Kind(); {
	case kind == '"':
		text := token.String()
		if secret {
			return text, c.to.WriteToken(jsontext.String(Value(text)))
		}
		if args == nil {
			return text, c.to.WriteToken(jsontext.String(Text(text)))
		}
		return text, c.to.WriteToken(jsontext.String(args.maskWord(text)))
	case kind == '0' && secret:
		return "", c.to.WriteToken(jsontext.String(Placeholder))
	case kind == '{' || kind == '[':
		if err := c.to.WriteToken(token); err != nil {
			return "", err
		}
		if kind == '{' {
			return "", c.copyMembers(secret)
		}
		return "", c.copyElements(secret)
	}
	return "", c.to.WriteToken(token)
}

func (c copier) copyElements(secret bool) error {
	var args arguments
	for c.from.PeekKind() != ']' {
		if _, err := c.copyValue(secret, &args); err != nil {
			return err
		}
	}
	_, err := c.copyValue(false, nil)
	return err
}

func (c copier) copyMembers(secret bool) error {
	labelled := false // as in {"name": "API_KEY", "value": ...}
	for c.from.PeekKind() != '}' {
		key, err := c.copyValue(false, nil)
		if err != nil {
			return err
		}
		text, err := c.copyValue(secret && !isCommandKey(key) || IsSecretName(key) || labelled && IsLabelledValueKey(key), nil)
		if err != nil {
			return err
		}
		labelled = labelled || IsSecretLabel(key, text)
	}
	_, err := c.copyValue(false, nil)
	return err
}

func isCommandKey(key string) bool {
	switch strings.ToLower(key) {
	case "command", "cmd", "script", "exec", "args", "helper":
		return true
	}
	return false
}

// IsSecretLabel reports whether a member says that a value beside it is a secret, as "name": "API_KEY" does.
func IsSecretLabel(key, text string) bool {
	switch key {
	case "name", "Name", "key", "Key", "field", "label", "element", "selector":
		return IsSecretName(text) || len(text) <= maxNameLength && strings.Contains(strings.ToLower(text), "password")
	}
	return false
}

// IsLabelledValueKey reports whether key names the value that [Labels] speaks of.
func IsLabelledValueKey(key string) bool { return key == "value" || key == "Value" || key == "text" }
