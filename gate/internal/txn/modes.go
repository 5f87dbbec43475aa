package txn

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/internal/config"
	"github.com/precedent/precedent/match"
)

// ListMatchers returns the built-in and configured matchers, and every other that has a stored mode.
func (t *Txn) ListMatchers() ([]api.Matcher, error) {
	settings, err := t.Tx.Settings(t.Scope.Namespace)
	if err != nil {
		return nil, err
	}
	var known []api.Matcher
	for _, m := range slices.Concat(config.BuiltInMatchers, t.Rules.Matchers) {
		known = append(known, api.Matcher{ID: m.Name(), Version: m.Version()})
	}
	for _, setting := range slices.Sorted(maps.Keys(settings)) {
		if name, found := strings.CutPrefix(setting, ModeSetting); found && !slices.ContainsFunc(known, func(m api.Matcher) bool { return m.ID == name }) {
			known = append(known, api.Matcher{ID: name, Version: settings[latestSetting+name]})
		}
	}
	return record.MapAll(known, func(m *api.Matcher) (_ api.Matcher, err error) {
		m.Mode, err = t.GetCurrentMode(m.ID)
		return *m, err
	})
}

// The settings of a matcher. Its name follows each.
const (
	ModeSetting = "matcher/"
	// EnabledSetting is the version that was switched on, and latestSetting the last one to propose.
	EnabledSetting = "matcher-enabled/"
	latestSetting  = "matcher-latest/"
)

// GetMatcherVersion returns the version that a matcher is configured with, or else last proposed with.
func (t *Txn) GetMatcherVersion(matcher string) (version string, known bool, err error) {
	for _, matchers := range [][]match.Matcher{config.BuiltInMatchers, t.Rules.Matchers} {
		if i := slices.IndexFunc(matchers, func(m match.Matcher) bool { return m.Name() == matcher }); i >= 0 {
			return matchers[i].Version(), true, nil
		}
	}
	settings, err := t.Tx.Settings(t.Scope.Namespace)
	version, known = settings[latestSetting+matcher]
	return version, known, err
}

// GetCurrentMode returns the mode of a matcher's present version.
func (t *Txn) GetCurrentMode(matcher string) (api.Mode, error) {
	version, _, err := t.GetMatcherVersion(matcher)
	if err != nil {
		return "", err
	}
	return t.GetMode(matcher, version)
}

// GetMode returns the mode of one version of a matcher.
func (t *Txn) GetMode(matcher, version string) (api.Mode, error) {
	settings, err := t.Tx.Settings(t.Scope.Namespace)
	if err != nil {
		return "", err
	}
	mode := api.Mode(settings[ModeSetting+matcher])
	if config.IsBuiltIn(matcher) {
		return cmp.Or(mode, api.On), nil
	}
	if enabled, set := settings[EnabledSetting+matcher]; mode == api.On && set && enabled != version {
		return api.Shadow, nil
	}
	return cmp.Or(mode, api.Shadow), nil
}

// RegisterProposer records the version that proposes, and returns its mode.
func (t *Txn) RegisterProposer(matcher, version string) (api.Mode, error) {
	// Noting the mode puts a matcher that only sends proposals on the list, where it can be revoked.
	mode, err := t.GetOrInitSetting(ModeSetting+matcher, func() string { return string(api.Shadow) })
	if err != nil {
		return "", err
	}
	settings, err := t.Tx.Settings(t.Scope.Namespace)
	if err != nil {
		return "", err
	}
	if latest, set := settings[latestSetting+matcher]; !set || latest != version {
		err = t.Tx.Set(t.Scope.Namespace, latestSetting+matcher, version)
	}
	// A matcher that was switched on before it had a version is on for its first.
	if _, set := settings[EnabledSetting+matcher]; !set && api.Mode(mode) == api.On && err == nil {
		err = t.Tx.Set(t.Scope.Namespace, EnabledSetting+matcher, version)
	}
	if err != nil {
		return "", err
	}
	return t.GetMode(matcher, version)
}
