package claude

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/agent/rules"
	"github.com/precedent/precedent/internal/strictjson"
)

type settingsFile struct {
	Permissions struct {
		Allow       []string `json:"allow"`
		Ask         []string `json:"ask"`
		Deny        []string `json:"deny"`
		Directories []string `json:"additionalDirectories"`
	} `json:"permissions"`
	ManagedRulesOnly bool `json:"allowManagedPermissionRulesOnly"`
	Sandbox          struct {
		Enabled   *bool `json:"enabled"`
		AutoAllow *bool `json:"autoAllowBashIfSandboxed"`
	} `json:"sandbox"`
}

// A source is a settings file, and the directory against which its paths are resolved.
type source struct{ path, root string }

// listSources lists the user's and the project's files from the weakest to the strongest.
func (s *ruleLoader) listSources() []source {
	user := getConfigDir(s.Home)
	sources := []source{{filepath.Join(user, "settings.json"), user}}
	directories := s.ListProjectDirectories()
	// The shell may have left the directory in which the agent started.
	if start := os.Getenv("CLAUDE_PROJECT_DIR"); filepath.IsAbs(start) && !slices.Contains(directories, start) {
		directories = append(directories, start)
	}
	for _, dir := range slices.Backward(directories) {
		for _, name := range []string{"settings.json", "settings.local.json"} {
			if path := filepath.Join(dir, ".claude", name); path != sources[0].path {
				sources = append(sources, source{path, dir})
			}
		}
	}
	return sources
}

type ruleLoader struct{ rules.Settings }

// LoadRules returns the rules that apply in locations.Cwd. With an error it still returns those of the readable files.
func (Adapter) LoadRules(locations rules.Locations) (rules.Settings, error) {
	locations.SystemDir = cmp.Or(locations.SystemDir, getSystemDir())
	loader := ruleLoader{rules.Settings{Locations: locations}}
	err := loader.loadFiles()
	return loader.Settings, err
}

func (s *ruleLoader) loadFiles() (failures error) {
	var sandboxed, autoAllow bool
	managed, failures := s.listManagedSources()
	for _, from := range slices.Concat(s.listSources(), managed) {
		data, err := rules.ReadFile(from.path)
		if len(data) == 0 {
			failures = errors.Join(failures, err)
			continue
		}
		var file settingsFile
		if err := strictjson.DecodeOpen(data, &file); err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", from.path, err))
			continue
		}
		s.addRules(from, rules.Allow, file.Permissions.Allow)
		s.addRules(from, rules.Ask, file.Permissions.Ask)
		s.addRules(from, rules.Deny, file.Permissions.Deny)
		for _, directory := range file.Permissions.Directories {
			if rest, found := strings.CutPrefix(directory, "~"); found {
				directory = s.Home + rest
			} else if !filepath.IsAbs(directory) {
				directory = filepath.Join(from.root, directory)
			}
			s.Directories = append(s.Directories, filepath.Clean(directory))
		}
		if file.ManagedRulesOnly && slices.Contains(managed, from) {
			s.ManagedRulesOnly = true
		}
		if file.Sandbox.Enabled != nil {
			sandboxed = *file.Sandbox.Enabled
		}
		if file.Sandbox.AutoAllow != nil {
			autoAllow = *file.Sandbox.AutoAllow
		}
	}
	s.SandboxRuns = sandboxed && autoAllow
	return failures
}

func (s *ruleLoader) addRules(from source, list rules.List, texts []string) {
	for _, text := range texts {
		tool, specifier, _ := strings.Cut(strings.TrimSpace(text), "(")
		specifier = strings.NewReplacer(`\(`, "(", `\)`, ")").Replace(strings.TrimSuffix(specifier, ")"))
		if specifier == "*" && tool != rules.ReadTool && tool != rules.EditTool {
			specifier = ""
		}
		s.Rules = append(s.Rules, rules.Rule{Text: text, File: from.path, List: list, Tool: tool, Specifier: specifier, Root: from.root})
	}
}

// listManagedSources returns the managed file, its drop-ins, and the cache of server-managed settings.
func (s *ruleLoader) listManagedSources() ([]source, error) {
	root, user := s.SystemDir, getConfigDir(s.Home)
	sources := []source{{filepath.Join(root, "managed-settings.json"), root}}
	dropIns, err := rules.ListFiles(filepath.Join(root, "managed-settings.d"), ".json")
	for _, path := range dropIns {
		sources = append(sources, source{path, root})
	}
	sources = append(sources, source{filepath.Join(user, "remote-settings.json"), user})
	return sources, errors.Join(err, s.CheckManagedPreferences("com.anthropic.claudecode"))
}
