package function

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// A value is one JSON value of a call's input, with what was made of it.
type value struct {
	kind jsontext.Kind
	// key is the member's name. An element of a list has none.
	key  string
	text string
	// masked is set where the values beside this one show that it contains a secret.
	masked string
	// placeholder, if set, is all that may be stored or shown of the value.
	placeholder string
	// items contains elements in order, or members by key.
	items []*value

	prose   bool
	secret  bool
	free    bool
	content bool // part of what a file tool writes
	// pinned says that a reader's suggested width stays bound to the value, or to its hosts if it has any.
	pinned bool
	hosts  string
	// wildcard, if set, replaces the value in a reader's suggested width.
	wildcard string
	// isProjectFile is set for a path or a file: URL that resolves into the caller's checkout.
	isProjectFile bool
	// pathComponents is a path once resolved: where it starts, then its names.
	pathComponents []string
}

func (v *value) isContainer() bool { return v.kind == '{' || v.kind == '[' }

func (v *value) closingDelimiter() byte {
	if v.kind == '{' {
		return '}'
	}
	return ']'
}

type parser struct {
	decoder *jsontext.Decoder
	values  int
}

func parseObject(input []byte) (*value, error) {
	p := parser{decoder: jsontext.NewDecoder(bytes.NewBuffer(input))}
	if p.decoder.PeekKind() != '{' {
		return nil, errors.New("not a JSON object")
	}
	v, err := p.parseValue()
	if err != nil {
		return nil, err
	}
	if _, err := p.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the JSON object")
	}
	return v, nil
}

func (p *parser) parseValue() (*value, error) {
	token, err := p.decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	p.values++
	if p.values > MaxValues {
		return nil, fmt.Errorf("more than the limit of %d values", MaxValues)
	}
	if p.decoder.StackDepth() > MaxDepth {
		return nil, fmt.Errorf("nested deeper than the limit of %d levels", MaxDepth)
	}
	v := &value{kind: token.Kind(), text: token.String()}
	if v.kind == '0' {
		v.text = canonicalizeNumber(v.text)
	}
	if v.isContainer() {
		err = p.parseItems(v)
	}
	return v, err
}

func (p *parser) parseItems(v *value) error {
	for next := p.decoder.PeekKind(); next != '}' && next != ']'; next = p.decoder.PeekKind() {
		var key string
		if v.kind == '{' {
			token, err := p.decoder.ReadToken()
			if err != nil {
				return err
			}
			key = token.String()
		}
		item, err := p.parseValue()
		if err != nil {
			return err
		}
		item.key = key
		v.items = append(v.items, item)
	}
	if v.kind == '{' {
		slices.SortFunc(v.items, func(a, b *value) int { return cmp.Compare(a.key, b.key) })
	}
	_, err := p.decoder.ReadToken()
	return err
}

// canonicalizeNumber spells 10, 10.0 and 1e1 alike. It works on digits, since two
// long ids can be the same float.
func canonicalizeNumber(number string) string {
	const byteLimit = 24 // zeros that are worth writing out
	mantissa, power, scaled := strings.Cut(strings.ToLower(number), "e")
	exponent, err := strconv.ParseInt(power, 10, 16)
	if scaled && err != nil {
		return number
	}
	unsigned := strings.TrimPrefix(mantissa, "-")
	sign := mantissa[:len(mantissa)-len(unsigned)]
	whole, fraction, _ := strings.Cut(unsigned, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	point := len(digits) - len(fraction) + int(exponent)
	switch digits = strings.TrimRight(digits, "0"); {
	case digits == "":
		return "0"
	case point < -byteLimit || point > len(digits)+byteLimit:
		return sign + digits + "e" + strconv.Itoa(point-len(digits))
	case point <= 0:
		return sign + "0." + strings.Repeat("0", -point) + digits
	case point < len(digits):
		return sign + digits[:point] + "." + digits[point:]
	}
	return sign + digits + strings.Repeat("0", point-len(digits))
}
