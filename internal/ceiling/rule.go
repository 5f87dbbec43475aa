package ceiling

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

const maxRuleBytes = 4096

type rule struct {
	text  string
	level Level
	// actions are the rule's own, then the others that it restricts.
	actions []string
	// target is nil where the rule restricts its actions everywhere.
	target target
}

// A target is a pathPattern, commandPattern, hostPattern, toolPattern or capabilityPattern.
type target interface{ isTarget() }

func (pathPattern) isTarget()       {}
func (commandPattern) isTarget()    {}
func (hostPattern) isTarget()       {}
func (toolPattern) isTarget()       {}
func (capabilityPattern) isTarget() {}

// A capabilityPattern is a rule pasted from what explain or list prints.
type capabilityPattern kernel.Capability

func parseLiteral(text string) (rule, bool) {
	c, err := need.Parse(strings.TrimSpace(text))
	namespaces := []string{need.Project, need.Files, need.Scratch, need.Shell, need.Web, need.Tool, need.Builtin}
	if err != nil || !strings.Contains(text, "/") || !slices.Contains(namespaces, c.Resource.Namespace) {
		return rule{}, false
	}
	r := rule{text: text}
	for _, action := range c.Actions {
		actionRule, err := parseRule(action)
		if err != nil {
			return rule{}, false
		}
		r.actions = append(r.actions, actionRule.actions...)
	}
	c.Actions = []string{kernel.AnyAction}
	r.target = capabilityPattern(c)
	return r, true
}

// parseWithBackslashSeparators parses a path rule with each backslash as a separator. A backslash
// may also be a glob escape, so both interpretations apply.
func parseWithBackslashSeparators(text string) (rule, bool) {
	if !strings.Contains(text, `\`) {
		return rule{}, false
	}
	r, err := parseRule(strings.ReplaceAll(text, `\`, "/"))
	_, isPath := r.target.(pathPattern)
	r.text = text
	return r, err == nil && isPath
}

func parseRule(text string) (rule, error) {
	action, pattern, hasTarget := strings.Cut(text, ":")
	action = strings.ToLower(strings.TrimSpace(action))
	pattern = strings.TrimSpace(pattern)
	r := rule{text: text, actions: append([]string{action}, listImpliedActions(action)...)}
	var err error
	switch {
	case len(text) > maxRuleBytes || strings.ContainsFunc(pattern, unicode.IsControl):
		return r, errors.New("the rule is too long, or has a control character")
	case hasTarget && pattern == "":
		return r, errors.New("nothing follows the colon: add a target, or write the action alone")
	}
	switch action {
	case need.List, need.Read, need.Write, need.Delete, need.ReadSecret, need.WriteSecret, need.WriteSettings, need.TouchState:
		if hasTarget {
			r.target, err = parsePath(pattern)
		}
	case need.Run, need.RunUnusual, need.RunOpaque, need.RunDestructive, need.RunPrivileged, need.RunDeciding:
		r.target, err = parseCommand(pattern)
	case need.PassSecret:
		if hasTarget {
			err = errors.New("pass-secret takes no target: write read-secret:PATH, which also matches passing that file")
		}
	case need.Fetch, need.Send:
		if hasTarget {
			r.target, err = parseHost(pattern)
		}
	case need.Call:
		r.target, err = parseTool(pattern)
	default:
		err = errors.New(`the rule does not start with an action: write list, read, write, delete, run, fetch, send or call, ` +
			`alone or before a colon and a target, as in "read:~/private/**" or "run:git push"`)
	}
	return r, err
}

// listImpliedActions returns the actions that may be another name for this one.
func listImpliedActions(action string) []string {
	switch action {
	case need.Read:
		return []string{need.ReadSecret, need.TouchState}
	case need.Write:
		return []string{need.Delete, need.WriteSecret, need.WriteSettings, need.TouchState}
	case need.Delete:
		return []string{need.WriteSecret, need.WriteSettings, need.TouchState}
	case need.Run:
		return []string{need.RunUnusual, need.RunOpaque, need.RunDestructive, need.RunPrivileged, need.RunDeciding}
	case need.Fetch:
		return []string{need.Send}
	}
	return nil
}
