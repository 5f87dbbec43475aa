// Package agent defines the adapter for a coding agent, and registers the adapters.
//
// To add an agent, implement [Adapter] in a package below this one, add it to adapters,
// and add a table of its built-in tools to package toolcall.
package agent

import (
	"fmt"
	"strings"

	"github.com/precedent/precedent/internal/agent/claude"
	"github.com/precedent/precedent/internal/agent/codex"
	"github.com/precedent/precedent/internal/agent/hook"
	"github.com/precedent/precedent/internal/agent/install"
	"github.com/precedent/precedent/internal/agent/rules"
	"github.com/precedent/precedent/internal/agent/transcript"
)

// An Adapter is everything that is specific to one coding agent.
type Adapter interface {
	hook.Agent
	install.Agent
	transcript.Parser
	// LoadRules returns the agent's own permission rules. With an error it still returns those of the readable files.
	LoadRules(rules.Locations) (rules.Settings, error)
}

var adapters = []Adapter{claude.Adapter{}, codex.Adapter{}}

// ListNames returns the names of the registered agents.
func ListNames() []string {
	names := make([]string, len(adapters))
	for index, adapter := range adapters {
		names[index] = adapter.Name()
	}
	return names
}

// Find returns the adapter of the named agent.
func Find(name string) (Adapter, error) {
	for _, adapter := range adapters {
		if adapter.Name() == name {
			return adapter, nil
		}
	}
	return nil, fmt.Errorf("there is no agent %.40q; choose %s", name, strings.Join(ListNames(), " or "))
}

// LoadRules returns the named agent's own rules for calls made in cwd.
func LoadRules(name, home, cwd string) (rules.Settings, error) {
	adapter, err := Find(name)
	if err != nil {
		return rules.Settings{}, err
	}
	return adapter.LoadRules(rules.Locations{Home: home, Cwd: cwd})
}

// NewHookConfig is [install.NewWiring] for the named agent.
func NewHookConfig(name string) (install.HookConfig, error) {
	adapter, err := Find(name)
	if err != nil {
		return install.HookConfig{}, err
	}
	return install.NewHookConfig(adapter)
}

// CheckStoreExists is [install.CheckStoreExists] for all registered agents.
func CheckStoreExists() error { return install.CheckStoreExists(adapters) }

// NewTranscriptReader returns a reader for the transcript of any registered agent.
func NewTranscriptReader() transcript.Reader {
	var reader transcript.Reader
	for _, adapter := range adapters {
		reader.Parsers = append(reader.Parsers, adapter)
	}
	return reader
}
