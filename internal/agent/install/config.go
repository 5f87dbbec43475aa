// Package install registers Precedent's hook in a coding agent's settings, takes it out
// again, and checks that it works.
package install

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/agent/hook"
	"github.com/precedent/precedent/internal/environ"
)

// An Agent is the agent-specific part of installation.
type Agent interface {
	// Name is the agent's name in commands and in stored answers.
	Name() string
	// ConfigDir returns the directory of the user's settings.
	ConfigDir(home string) string
	InstallProfile() Profile
	// FindObstacles returns the settings that would make the agent skip the hook registered in r.
	FindObstacles(w HookConfig, r Registration) []Finding
}

// A Profile describes how an agent registers and runs hooks.
type Profile struct {
	// UserFile is relative to the agent's config directory, and ProjectFile to the checkout.
	UserFile, ProjectFile string
	Events                []hook.Event
	// Shell runs the hook's command. If the agent has no POSIX shell here, Unsupported says so.
	Shell       string
	Unsupported error
	// ProbeTool and ProbeInput form a call with no needs.
	ProbeTool, ProbeInput string
	// Limits describe what the agent cannot enforce.
	Limits []string
}

// A HookConfig is one agent, and the binary and state that its hook should use.
type HookConfig struct {
	adapter Agent
	profile Profile

	Agent, Binary, State string
	// Home is the user's home directory, and Cwd the current one.
	Home, Cwd string
	// ConfigDir is the agent's own directory, and Project the checkout that contains Cwd.
	ConfigDir, Project string
	// defaultState is where the hook would look with no variable set.
	defaultState string
	// Connection is where this shell's gate is. connectionErr stops only an install.
	Connection    environ.Settings
	connectionErr error
	secretPath    string
}

// NewHookConfig returns the configuration that connects agent to this binary, from the current directory and environment.
func NewHookConfig(agent Agent) (HookConfig, error) {
	binary, binaryErr := findOwnBinary()
	state, stateErr := gate.DefaultHome()
	home, homeErr := os.UserHomeDir()
	directory, directoryErr := os.Getwd()
	w := HookConfig{
		adapter: agent, profile: agent.InstallProfile(), Agent: agent.Name(),
		Binary: binary, State: state, Home: home, Cwd: directory, Project: findCheckout(directory, home),
	}
	// An agent that starts from a desktop has none of the shell's variables.
	if os.Getenv(stateVariable)+os.Getenv("XDG_STATE_HOME") == "" {
		w.defaultState = state
	}
	config, configErr := filepath.Abs(agent.ConfigDir(home))
	w.ConfigDir = config
	w.Connection, w.connectionErr = environ.FromEnvironment()
	return w, cmp.Or(binaryErr, stateErr, homeErr, directoryErr, configErr)
}

// findCheckout returns the git checkout that a directory is in, else the directory. The home directory is no project.
func findCheckout(directory, home string) string {
	if IsSameFile(directory, home) {
		return ""
	}
	for at := directory; at != filepath.Dir(at) && !IsSameFile(at, home); at = filepath.Dir(at) {
		if _, err := os.Stat(filepath.Join(at, ".git")); err == nil {
			return at
		}
	}
	return directory
}

// UserFile returns the settings file whose hooks apply in every project.
func (w HookConfig) UserFile() string { return filepath.Join(w.ConfigDir, w.profile.UserFile) }

// ProjectFile returns the settings file whose hooks apply in this project alone.
func (w HookConfig) ProjectFile() (string, error) {
	if w.Project == "" {
		return "", errors.New("the home directory is not a project; go to one, or leave out --project")
	}
	return filepath.Join(w.Project, w.profile.ProjectFile), nil
}

// A Registration is a settings file that contains the hook.
type Registration struct {
	Path    string
	Project bool
	Entries []Entry
}

// FindRegistrations returns where the hook is registered for the current directory, even if some file cannot be read.
func (w HookConfig) FindRegistrations() (found []Registration, err error) {
	candidates := []Registration{{Path: w.UserFile()}}
	if path, err := w.ProjectFile(); err == nil && !IsSameFile(path, w.UserFile()) {
		candidates = append(candidates, Registration{Path: path, Project: true})
	}
	for _, r := range candidates {
		s, readErr := ReadSettings(r.Path)
		r.Entries, err = s.findEntries(w), cmp.Or(err, readErr)
		if len(r.Entries) > 0 {
			found = append(found, r)
		}
	}
	return found, err
}

// ReadSettings parses the settings file at path. A missing file has no settings.
func ReadSettings(path string) (Settings, error) {
	text, err := ReadFile(path)
	if err != nil {
		return Settings{}, err
	}
	s, err := parseSettings(text)
	if err != nil {
		return Settings{}, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}
