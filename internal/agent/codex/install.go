package codex

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"

	"github.com/precedent/precedent/internal/agent/hook"
	"github.com/precedent/precedent/internal/agent/install"
	"github.com/pelletier/go-toml/v2"
)

// configFile is the part of Codex's config.toml that decides whether a hook runs.
type configFile struct {
	Features struct{ Hooks *bool }
	Hooks    struct{ State map[string]hookState }
	Projects map[string]struct {
		TrustLevel string `toml:"trust_level"`
	}
}

type hookState struct {
	Enabled     *bool
	TrustedHash string `toml:"trusted_hash"`
}

func readConfig(directory string) (config configFile, err error) {
	path := filepath.Join(directory, "config.toml")
	text, err := install.ReadFile(path)
	if err != nil {
		return config, err
	}
	if err := toml.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &config); err != nil {
		return config, fmt.Errorf("%s: %w", path, err)
	}
	return config, nil
}

// InstallProfile describes how Codex registers and runs hooks. It runs them with the user's own shell.
func (Adapter) InstallProfile() install.Profile {
	profile := install.Profile{
		UserFile:    "hooks.json",
		ProjectFile: filepath.Join(".codex", "hooks.json"),
		Events:      hook.ListCommonEvents(),
		Shell:       cmp.Or(os.Getenv("SHELL"), "/bin/sh"),
		ProbeTool:   "update_plan",
		ProbeInput:  `{"plan":[]}`,
		Limits: []string{
			"Text typed into a running process fires no hook: allowing a shell or a REPL allows all that is typed into it.",
			"A hook can neither open Codex's prompt nor see who answered it, so remember answers in 'precedent inbox'.",
			"A hook that is new or changed is silently skipped until you trust it.",
		},
	}
	if runtime.GOOS == "windows" {
		profile.Shell = "bash"
		profile.Unsupported = errors.New("the hook needs a POSIX shell, which Codex does not use on Windows; install under WSL")
	}
	return profile
}

// FindObstacles reports disabled hooks, an untrusted project and an untrusted hook.
func (Adapter) FindObstacles(w install.HookConfig, r install.Registration) (found []install.Finding) {
	config, err := readConfig(w.ConfigDir)
	enabled, setIn := config.Features.Hooks, w.ConfigDir
	trusted := config.Projects[w.Project].TrustLevel == "trusted"
	if err == nil && trusted {
		var local configFile
		directory := filepath.Join(w.Project, ".codex")
		local, err = readConfig(directory)
		if local.Features.Hooks != nil {
			enabled = local.Features.Hooks
			setIn = directory
		}
	}
	if err != nil {
		return []install.Finding{w.NewFinding("enabled", install.Fault, err.Error(), "Repair the file.")}
	}
	if enabled != nil && !*enabled {
		found = append(found, w.NewFinding("enabled", install.Fault,
			"hooks are switched off under [features] in "+filepath.Join(setIn, "config.toml"), "Remove that setting."))
	}
	if r.Project && !trusted {
		found = append(found, w.NewFinding("enabled", install.Warning, "Codex reads a project's hooks only if it trusts the project",
			"Start codex here, and trust the directory."))
	}
	if !trustsHook(config, r) {
		found = append(found, w.NewFinding("trust", install.Fault, "Codex silently skips the hook until you trust its current definition",
			"Start codex, and trust Precedent's hooks when it asks, or under /hooks."))
	}
	return found
}

func trustsHook(config configFile, r install.Registration) bool {
	// Codex may have recorded the file by another of its paths.
	states := maps.Clone(config.Hooks.State)
	for key, state := range config.Hooks.State {
		if file, position, ok := strings.Cut(key, ".json:"); ok && install.IsSameFile(file+".json", r.Path) {
			key = r.Path + ":" + position
			states[key] = cmp.Or(config.Hooks.State[key], state)
		}
	}
	for _, e := range r.Entries {
		state := states[fmt.Sprintf("%s:%s:%d:%d", r.Path, toSnakeCase(e.Event), e.GroupIndex, e.HandlerIndex)]
		if state.TrustedHash != computeTrustHash(e) || state.Enabled != nil && !*state.Enabled {
			return false
		}
	}
	return true
}

// A trustedHook is what Codex hashes, with its keys in sorted order.
type trustedHook struct {
	Event   string            `json:"event_name"`
	Hooks   [1]trustedHandler `json:"hooks"`
	Matcher string            `json:"matcher,omitempty"`
}

type trustedHandler struct {
	Async     bool    `json:"async"`
	Command   string  `json:"command"`
	OnFailure string  `json:"onFailure,omitempty"`
	Timeout   float64 `json:"timeout"`
	Type      string  `json:"type"`
}

// computeTrustHash returns what Codex records when a person trusts a hook.
func computeTrustHash(e install.Entry) string {
	handlers := [1]trustedHandler{{e.Async, e.Command, e.OnFailure, e.Timeout, e.Type}}
	text, _ := json.Marshal(trustedHook{toSnakeCase(e.Event), handlers, e.Matcher}) // Every string was decoded from JSON.
	return fmt.Sprintf("sha256:%x", sha256.Sum256(text))
}

func toSnakeCase(name string) string {
	var snake strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(r))
	}
	return snake.String()
}
