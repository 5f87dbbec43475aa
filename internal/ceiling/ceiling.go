// Package ceiling evaluates needs against the deny and ask lists. It can only restrict a need,
// so every match errs toward restricting, and ignores letter case.
package ceiling

import (
	"fmt"
	"slices"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

// Rules are written as ACTION or ACTION:TARGET, such as "run:git push".
type Rules struct {
	Deny []string `json:"deny,omitempty" toml:"deny,omitempty"`
	Ask  []string `json:"ask,omitempty" toml:"ask,omitempty"`
}

// Defaults returns the rules that apply with no config.
func Defaults() Rules {
	return Rules{
		Deny: []string{need.TouchState, need.RunDeciding},
		Ask:  []string{need.ReadSecret, need.WriteSecret, need.WriteSettings, need.RunPrivileged, need.RunDestructive},
	}
}

// A Level says how far a need is restricted. A greater one is stricter.
type Level int

const (
	// Open needs may be covered by a remembered answer or a standing grant.
	Open Level = iota
	// Ask needs go to a person every time.
	Ask
	// Deny needs are refused, whatever a person says.
	Deny
)

func (l Level) String() string { return [...]string{"open", "ask", "deny"}[l] }

// A Ceiling is a compiled set of rules. It is safe for concurrent use.
type Ceiling struct {
	// rules has the strictest first.
	rules []rule
	// hasPaths means that a rule names files, so that the disk has a say.
	hasPaths bool
}

// Compile reads the rules, and refuses one that could never match.
func Compile(rules Rules) (*Ceiling, error) {
	c := &Ceiling{}
	for i, text := range slices.Concat(rules.Deny, rules.Ask) {
		level := Ask
		if i < len(rules.Deny) {
			level = Deny
		}
		// "write:project/src/**" may be a capability or a directory named project, so both readings apply.
		literal, isLiteral := parseLiteral(text)
		literal.level = level
		if isLiteral {
			c.rules = append(c.rules, literal)
		}
		if variant, ok := parseWithBackslashSeparators(text); ok {
			variant.level = level
			c.rules = append(c.rules, variant)
		}
		r, err := parseRule(text)
		r.level = level
		if err == nil {
			c.rules = append(c.rules, r)
		} else if !isLiteral {
			return nil, fmt.Errorf("%s rule %q: %w", level, text, err)
		}
	}
	c.hasPaths = slices.ContainsFunc(c.rules, func(r rule) bool {
		_, names := r.target.(pathPattern)
		return names
	})
	return c, nil
}

// EvaluateNeed returns the strictest rule that restricts any part of n, a need of the call that r
// reads. It looks at nothing else; see [Ceiling.OnDisk]. For a bare capability r may be nil.
func (c *Ceiling) EvaluateNeed(n need.Need, r *toolcall.Reading) (level Level, rule string) {
	if r == nil {
		r = &toolcall.Reading{}
	}
	n.Capability = need.ToSandboxed(n.Capability)
	for _, candidate := range c.rules {
		restrictsIndirect := !candidate.exempts(n) &&
			slices.ContainsFunc(n.IndirectNeeds, func(indirect need.Need) bool { return candidate.restricts(indirect, r) })
		if restrictsIndirect || candidate.restricts(n, r) {
			return candidate.level, candidate.text
		}
	}
	return Open, ""
}

// EvaluateTool returns the strictest rule on a tool as a whole. It is the only way to restrict a call that has no needs.
func (c *Ceiling) EvaluateTool(name string) (level Level, rule string) {
	for _, candidate := range c.rules {
		if tool, ok := candidate.target.(toolPattern); ok && tool.matches(name) {
			return candidate.level, candidate.text
		}
	}
	return Open, ""
}

// DeniesTool reports whether every call to a tool is refused.
func (c *Ceiling) DeniesTool(name string) bool {
	level, _ := c.EvaluateTool(name)
	return level == Deny
}

// exempts reports whether r is the rule that asks about every secret read, and n only passes a secret to a program.
// A deny rule, or a rule that names the file, still applies.
func (r rule) exempts(n need.Need) bool {
	return r.level == Ask && r.target == nil && r.actions[0] == need.ReadSecret &&
		slices.Equal(n.Capability.Actions, []string{need.PassSecret})
}

func (r rule) restricts(n need.Need, analysis *toolcall.Reading) bool {
	matchesAction := slices.ContainsFunc(n.Capability.Actions, func(action string) bool {
		return action == kernel.AnyAction || slices.Contains(r.actions, action)
	})
	switch target := r.target.(type) {
	case toolPattern:
		return target.restricts(n.Capability, analysis.Tool) || (matchesAction && target == "*")
	case commandPattern:
		// A program such as cat has only file needs.
		return (matchesAction || (r.actions[0] == need.Run && len(n.Commands()) > 0)) && target.restricts(n, analysis.Summary)
	case hostPattern:
		return (matchesAction && target.restricts(n.Capability)) || (r.actions[0] == need.Fetch && target.isNamedBy(n))
	case pathPattern:
		return matchesAction && target.restricts(n, analysis)
	case capabilityPattern:
		return matchesAction && need.OverlapsRefusal(kernel.Capability(target), n.Capability)
	}
	return matchesAction
}
