package ceiling

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/precedent/precedent/toolcall/need"
)

// Validate rejects rules that compile but cannot match. It is separate from [Compile],
// which must accept every rule that an answer has stored.
func Validate(rules Rules) error {
	for index, text := range slices.Concat(rules.Deny, rules.Ask) {
		if err := validateRule(text); err != nil {
			level := Ask
			if index < len(rules.Deny) {
				level = Deny
			}
			return fmt.Errorf("%s rule %q: %w", level, text, err)
		}
	}
	return nil
}

func validateRule(text string) error {
	if literal, ok := parseLiteral(text); ok {
		return validateCapability(literal.target.(capabilityPattern))
	}
	r, err := parseRule(text)
	if tool, ok := r.target.(toolPattern); ok && hasArgumentSyntax(string(tool)) {
		return errors.New("a call rule matches a tool name, not its arguments: " +
			"name the tool alone, with * for any space or punctuation in its name")
	}
	return err
}

func hasArgumentSyntax(toolName string) bool {
	return strings.ContainsAny(toolName, `<>=!?&"'\`) || strings.ContainsFunc(toolName, unicode.IsSpace)
}

// validateCapability checks a capability on a tool or host. Its segments match literally.
func validateCapability(c capabilityPattern) error {
	if !slices.Contains([]string{need.Tool, need.Builtin, need.Web}, c.Resource.Namespace) {
		return nil
	}
	for index, segment := range c.Resource.Path {
		if strings.HasPrefix(segment, "*") || strings.HasSuffix(segment, "*") {
			return fmt.Errorf("segment %q has a wildcard, but the only wildcard in a capability is /** at the end", segment)
		}
		// A comparison operator is literal text only inside an argument's value.
		name, _, _ := strings.Cut(segment, "=")
		if c.Resource.Namespace == need.Tool && index <= 1 && need.IsComplete(segment) && strings.ContainsAny(name, "<>") {
			return fmt.Errorf("segment %q has a comparison, but a capability matches argument values literally", segment)
		}
	}
	return nil
}
