package cli

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/agent"
	"github.com/spf13/cobra"
)

// checkLocalStore fails if database selects the local store, and that store was deleted while a hook uses it.
func checkLocalStore(database string) error {
	if database != "" {
		return nil
	}
	return agent.CheckStoreExists()
}

// isStoreDeleted is false for an invalid target, which is reported when it is opened.
func isStoreDeleted(cmd *cobra.Command) bool {
	t, err := resolveTarget(cmd)
	return err == nil && !t.isServer() && checkLocalStore(t.Database) != nil
}

// recreateDeletedStore starts an empty store in place of a deleted one. Only install and import do so.
func recreateDeletedStore(cmd *cobra.Command) error {
	if !isStoreDeleted(cmd) {
		return nil
	}
	g, err := gate.Open(cmd.Context(), gate.Options{})
	if err != nil {
		return err
	}
	return g.Close()
}

// withRecreatedStore is withStore for a command that refills a deleted store. If run fails, the
// new store is removed, so that the hook keeps blocking instead of running without its refusals.
func withRecreatedStore(run func(*invocation, *gate.Gate) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		wasDeleted := isStoreDeleted(cmd)
		if err := recreateDeletedStore(cmd); err != nil {
			return err
		}
		err := withStore(run)(cmd, args)
		if err == nil || !wasDeleted {
			return err
		}
		state, homeErr := gate.DefaultHome()
		if homeErr != nil {
			return errors.Join(err, homeErr)
		}
		return errors.Join(err, os.Remove(filepath.Join(state, "precedent.db")))
	}
}
