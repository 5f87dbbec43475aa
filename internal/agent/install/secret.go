package install

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/precedent/precedent/internal/atomicfile"
	"github.com/precedent/precedent/internal/environ"
)

// A secretChange keeps the hook's token, or its database's address, out of the agent's settings and of every argv.
type secretChange struct {
	path string
	// before and after are nil where there is no file.
	before, after []byte
}

// withSettingsPath returns the configuration for one settings file. Each has its own secret, so that a project may use another token.
func (w HookConfig) withSettingsPath(settingsPath string) HookConfig {
	w.secretPath = filepath.Join(w.State, "credentials", fmt.Sprintf("%s-%.6x", w.Agent, sha256.Sum256([]byte(settingsPath))))
	return w
}

func (w HookConfig) planSecret(installing bool) secretChange {
	c := secretChange{path: w.secretPath}
	c.before, _ = ReadFile(c.path) // One that cannot be read is written anew.
	if secret := cmp.Or(w.Connection.Token, w.Connection.Database); installing && secret != "" {
		c.after = []byte(secret + "\n")
	}
	return c
}

func (c secretChange) write() error {
	if err := os.MkdirAll(filepath.Dir(c.path), 0o700); err != nil {
		return err
	}
	return atomicfile.Replace(c.path, func(tempFile *os.File) error {
		_, err := tempFile.Write(c.after)
		return err
	})
}

// formatConnectionVariables are the assignments that lead the hook to the gate. The blank one hides the secret of the shell that started the agent.
func (w HookConfig) formatConnectionVariables() string {
	inFile := func(variable string) string {
		return variable + "='' " + variable + environ.InFile + "=" + quotePath(w.secretPath) + " "
	}
	switch {
	case w.Connection.URL != "":
		words := environ.URL + "=" + quotePath(w.Connection.URL) + " " + inFile(environ.Token)
		if w.Connection.AllowPlainHTTP {
			words += environ.AllowPlainHTTP + "=1 "
		}
		return words
	case w.Connection.Database != "":
		return inFile(environ.Database)
	}
	return ""
}

const localStore = "the local store"

// describeGate says where a gate is, so that two can be compared.
func describeGate(url string, onDatabase bool) string {
	switch {
	case url != "":
		return "the server at " + url
	case onDatabase:
		return "PostgreSQL"
	}
	return localStore
}

func (w HookConfig) describeGate() string {
	return describeGate(w.Connection.URL, w.Connection.Database != "")
}

func (c hookCommand) describeGate() string { return describeGate(c.url, c.onDatabase) }

// rejectLocalFallback stops an install from a shell that lacks the variables from moving the hook to an empty local store.
func (w HookConfig) rejectLocalFallback(entries []Entry) error {
	for _, e := range entries {
		if c, _ := w.parseCommand(e.Command); c.describeGate() != localStore && w.describeGate() == localStore {
			return fmt.Errorf("the hook uses %s, and this shell has no settings for it; set them, or run 'precedent uninstall' first to go back to %s",
				c.describeGate(), localStore)
		}
	}
	return nil
}
