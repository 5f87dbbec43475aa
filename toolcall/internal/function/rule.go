package function

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// A Rule says what a tool's name and arguments do not. Its lists name top-level arguments.
type Rule struct {
	// ReadOnly replaces the guess whether the tool only reads.
	ReadOnly *bool `toml:"read_only"`
	// Once replaces the guess whether an approval should go unremembered.
	Once *bool `toml:"once"`
	// Prose replaces the guess at which arguments are prose. An empty list means none.
	Prose []string `toml:"prose"`
	// Paths adds arguments that contain file paths.
	Paths []string `toml:"paths"`
	// Free lists arguments that may take any value, or be left out.
	Free []string `toml:"free"`
}

// An Analyzer turns calls into needs. It is safe for concurrent use.
type Analyzer struct {
	rules map[string]Rule
	globs []string // longest first
}

// New returns a reader with rules, each under a tool's name or a glob such as
// "mcp__crm__*". One rule applies to a tool: its own, else the longest glob's.
func New(rules map[string]Rule) (*Analyzer, error) {
	r := &Analyzer{rules: maps.Clone(rules)}
	for _, name := range slices.Sorted(maps.Keys(rules)) {
		if err := rules[name].validate(name); err != nil {
			return nil, err
		}
		if strings.ContainsAny(name, "*?[") {
			r.globs = append(r.globs, name)
		}
	}
	slices.SortStableFunc(r.globs, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return r, nil
}

func (r Rule) validate(name string) error {
	if _, err := path.Match(name, ""); err != nil || strings.TrimSpace(name) == "" {
		return fmt.Errorf("tool rule %q: not a tool's name or a glob", name)
	}
	named := slices.Concat(r.Prose, r.Paths, r.Free)
	for i, argument := range named {
		if slices.Contains(named[:i], argument) {
			return fmt.Errorf("tool rule %q: the argument %q is listed twice among prose, paths and free", name, argument)
		}
	}
	return nil
}

func (r *Analyzer) findRule(tool string) Rule {
	if rule, found := r.rules[tool]; found {
		return rule
	}
	for _, glob := range r.globs {
		if matches, _ := path.Match(glob, tool); matches {
			return r.rules[glob]
		}
	}
	return Rule{}
}
