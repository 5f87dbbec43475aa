package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/match"
)

// BuiltInMatchers are pure and quick, so they run inside the transaction.
var BuiltInMatchers = []match.Matcher{match.Exact{}, match.Within{}}

const nameCharacters = "abcdefghijklmnopqrstuvwxyz0123456789._-"

// IsBuiltIn reports whether name is one of [BuiltInMatchers].
func IsBuiltIn(name string) bool {
	return slices.ContainsFunc(BuiltInMatchers, func(m match.Matcher) bool { return m.Name() == name })
}

// ValidateMatcherName returns an [api.ErrInvalid] if name cannot name a matcher.
func ValidateMatcherName(name string) error {
	if name == "" || len(name) > 64 || strings.Trim(name, nameCharacters) != "" {
		return api.Errorf(api.ErrInvalid, "a matcher's name is 1 to 64 lower-case letters, digits, dots, dashes or underscores, not %.80q", name)
	}
	return nil
}

// ValidateMatcherVersion returns an [api.ErrInvalid] if version is too long or has other characters.
func ValidateMatcherVersion(version string) error {
	if len(version) > 64 || strings.Trim(strings.ToLower(version), nameCharacters+"+") != "" {
		return api.Errorf(api.ErrInvalid, "a matcher's version is up to 64 letters, digits, dots, dashes, pluses or underscores")
	}
	return nil
}

// buildMatchers returns all that run outside the transaction: jaccard, the config's and the program's own.
func buildMatchers(configured map[string]match.Outside, own []match.Matcher, dir string) ([]match.Matcher, error) {
	others := slices.Clone(own)
	for _, name := range slices.Sorted(maps.Keys(configured)) {
		outside := configured[name]
		outside.Called, outside.Dir = name, dir
		if outside.Validate() != nil {
			return nil, fmt.Errorf("matcher %q: %w", name, outside.Validate())
		}
		others = append(others, outside)
	}
	for i, m := range others {
		if err := cmp.Or(ValidateOutsideMatcherName(m.Name()), ValidateMatcherVersion(m.Version())); err != nil {
			return nil, err
		} else if slices.ContainsFunc(others[:i], func(other match.Matcher) bool { return other.Name() == m.Name() }) {
			return nil, fmt.Errorf("two matchers are called %q", m.Name())
		}
	}
	return append([]match.Matcher{match.Jaccard{}}, others...), nil
}

// ValidateOutsideMatcherName is [ValidateMatcherName], and also rejects the built-in names.
func ValidateOutsideMatcherName(name string) error {
	if IsBuiltIn(name) || name == (match.Jaccard{}).Name() {
		return api.Errorf(api.ErrInvalid, "%q is the name of a built-in matcher", name)
	}
	return ValidateMatcherName(name)
}
