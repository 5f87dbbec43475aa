package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/precedent/precedent/gate"
)

// CheckStoreExists fails if a hook is installed for the local store and that store is missing.
// Installing creates the store, so it was deleted, and a new one would have no refusals or deny rules.
func CheckStoreExists[A Agent](agents []A) error {
	state, err := gate.DefaultHome()
	if err != nil {
		return err
	}
	storePath := filepath.Join(state, "precedent.db")
	if _, err := os.Stat(storePath); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, agent := range agents {
		if w, err := NewHookConfig(agent); err == nil && w.usesLocalStore() {
			return fmt.Errorf("the hook is installed for %[1]s, but the store %[2]s is missing, and its refusals with it; "+
				"restore the state directory, run 'precedent import' on a backup, "+
				"or run 'precedent install %[1]s' to start with an empty store", w.Agent, storePath)
		}
	}
	return nil
}

// usesLocalStore reports whether a command that install wrote uses the store in w.State.
func (w HookConfig) usesLocalStore() bool {
	// An unreadable settings file is for doctor to report.
	registrations, _ := w.FindRegistrations()
	for _, registration := range registrations {
		for _, e := range registration.Entries {
			command, _ := w.parseCommand(e.Command)
			sameState := IsSameFile(command.state, w.State) || (command.state == "" && w.defaultState != "")
			if sameState && failsClosed(e.Command) && command.describeGate() == localStore {
				return true
			}
		}
	}
	return false
}
