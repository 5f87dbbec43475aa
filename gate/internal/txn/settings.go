package txn

import (
	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/internal/config"
)

// PausedSetting is "true" while the namespace is paused.
const PausedSetting = "paused"

// IsPaused reports whether only a person can allow calls in the namespace.
func (t *Txn) IsPaused() (bool, error) {
	settings, err := t.Tx.Settings(t.Scope.Namespace)
	return settings[PausedSetting] == "true", err
}

const ownerSetting = "owner"

// GetOwner returns whose the calls are. By default that is whoever first used the
// store, so that a hook with another environment still finds the same memory.
func (t *Txn) GetOwner() (string, error) {
	if t.Scope.Owners != nil {
		return t.Scope.Owners[0], nil
	}
	if t.Scope.Token != nil {
		return "", api.Errorf(api.ErrInvalid, "name the owner: a token with the role %s has none of its own", t.Scope.Token.Role)
	}
	if t.Rules.Owner != "" {
		return t.Rules.Owner, nil
	}
	return t.GetOrInitSetting(ownerSetting, config.LoginName)
}

// GetOrInitSetting returns a setting, which takes its value from initial on first use.
func (t *Txn) GetOrInitSetting(name string, initial func() string) (string, error) {
	settings, err := t.Tx.Settings(t.Scope.Namespace)
	if value := settings[name]; value != "" || err != nil {
		return value, err
	}
	value := initial()
	if t.Writing {
		err = t.Tx.Set(t.Scope.Namespace, name, value)
	}
	return value, err
}
