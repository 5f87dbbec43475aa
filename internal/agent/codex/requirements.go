package codex

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/precedent/precedent/internal/agent/rules"
	"github.com/pelletier/go-toml/v2"
)

// loadRequirements reads the system's requirements.toml and the caches of cloud-managed requirements.
func (s *ruleLoader) loadRequirements() error {
	path, user := filepath.Join(s.SystemDir, "requirements.toml"), getConfigDir(s.Home)
	data, err := rules.ReadFile(path)
	return errors.Join(err, s.addRequirements(path, data),
		s.addCachedRequirements(filepath.Join(user, "cloud-config-bundle-cache.json")),
		s.addCachedRequirements(filepath.Join(user, "cloud-requirements-cache.json")),
		s.CheckManagedPreferences("com.openai.codex"))
}

// addCachedRequirements reads the TOML documents in a JSON cache at any depth, since its layout varies by version.
func (s *ruleLoader) addCachedRequirements(path string) error {
	data, failures := rules.ReadFile(path)
	decoder := jsontext.NewDecoder(bytes.NewReader(data))
	for {
		token, err := decoder.ReadToken()
		switch {
		case errors.Is(err, io.EOF):
			return failures
		case err != nil:
			return errors.Join(failures, fmt.Errorf("%s: %w", path, err))
		case token.Kind() == '"' && strings.Contains(token.String(), "prefix_rules"):
			failures = errors.Join(failures, s.addRequirements(path, []byte(token.String())))
		}
	}
}

type requirements struct {
	Rules struct {
		PrefixRules []struct {
			Pattern []struct {
				Token string   `toml:"token"`
				AnyOf []string `toml:"any_of"`
			} `toml:"pattern"`
			Decision string `toml:"decision"`
		} `toml:"prefix_rules"`
	} `toml:"rules"`
}

// addRequirements adds the prefix rules in data. A requirement can only prompt or forbid.
func (s *ruleLoader) addRequirements(path string, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	var file requirements
	if err := toml.Unmarshal(data, &file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, entry := range file.Rules.PrefixRules {
		rule := rules.Rule{File: path, List: rules.Ask, Tool: rules.ShellTool}
		if entry.Decision == "forbidden" {
			rule.List = rules.Deny
		}
		for _, element := range entry.Pattern {
			alternatives := element.AnyOf
			if element.Token != "" {
				alternatives = append(alternatives, element.Token)
			}
			if len(alternatives) == 0 {
				return fmt.Errorf("%s: a pattern in prefix_rules has an element with no token or any_of", path)
			}
			rule.Prefix = append(rule.Prefix, alternatives)
		}
		rule.Text = fmt.Sprint(rule.Prefix)
		s.Rules = append(s.Rules, rule)
	}
	return nil
}
