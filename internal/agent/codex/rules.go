package codex

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/precedent/precedent/internal/agent/rules"
)

type ruleLoader struct{ rules.Settings }

// LoadRules returns the rules that apply in locations.Cwd. With an error it still returns those of the readable files.
func (Adapter) LoadRules(locations rules.Locations) (rules.Settings, error) {
	locations.SystemDir = cmp.Or(locations.SystemDir, getSystemDir())
	loader := ruleLoader{rules.Settings{Locations: locations}}
	err := loader.loadFiles()
	return loader.Settings, err
}

func (s *ruleLoader) loadFiles() (failures error) {
	failures = s.loadRequirements()
	dirs := []string{filepath.Join(s.SystemDir, "rules"), filepath.Join(getConfigDir(s.Home), "rules")}
	for _, project := range s.ListProjectDirectories() {
		dirs = append(dirs, filepath.Join(project, ".codex", "rules"))
	}
	for _, dir := range dirs {
		paths, err := rules.ListFiles(dir, ".rules")
		failures = errors.Join(failures, err)
		for _, path := range paths {
			failures = errors.Join(failures, s.addRuleFile(path))
		}
	}
	return failures
}

// addRuleFile reads the calls of prefix_rule in a Starlark file. One that is computed is an error.
func (s *ruleLoader) addRuleFile(path string) error {
	data, failures := rules.ReadFile(path)
	for tokens := tokenize(string(data)); len(tokens) > 1; tokens = tokens[1:] {
		if tokens[0] != "prefix_rule" || tokens[1] != "(" {
			continue
		}
		call := tokens[:1+countValueTokens(tokens[1:])]
		rule := rules.Rule{
			Text: strings.ReplaceAll(strings.Join(call, ""), ",", ", "), File: path,
			Tool: rules.ShellTool, Prefix: parsePattern(findArgument(call, "pattern")),
		}
		switch unquote(cmp.Or(strings.Join(findArgument(call, "decision"), ""), `"allow"`)) {
		case "allow":
			rule.List = rules.Allow
		case "prompt":
			rule.List = rules.Ask
		case "forbidden":
			rule.List = rules.Deny
		}
		if rule.Prefix == nil || rule.List == "" {
			return errors.Join(failures, fmt.Errorf("%s: cannot read the pattern or decision of %.120q", path, rule.Text))
		}
		s.Rules = append(s.Rules, rule)
		tokens = tokens[len(call)-1:]
	}
	return failures
}

// tokenize splits text into words, quoted strings and single marks, without comments and spaces.
func tokenize(text string) (tokens []string) {
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		end := 1
		switch quote := text[0]; quote {
		case '#':
			_, text, _ = strings.Cut(text, "\n")
			continue
		case '"', '\'':
			for ; end < len(text) && text[end] != quote; end++ {
				if text[end] == '\\' {
					end++
				}
			}
			end = min(end+1, len(text))
		default:
			end = strings.IndexAny(text, "()[],=#\"' \t\r\n")
			if end < 0 {
				end = len(text)
			}
			end = max(end, 1)
		}
		tokens = append(tokens, text[:end])
		text = text[end:]
	}
	return tokens
}

// countValueTokens counts the tokens of the first value, which may be in brackets.
func countValueTokens(tokens []string) int {
	depth := 0
	for i, token := range tokens {
		switch token {
		case "(", "[":
			depth++
		case ")", "]":
			depth--
		}
		if depth <= 0 {
			return i + 1
		}
	}
	return len(tokens)
}

// findArgument returns the tokens of a named argument's value.
func findArgument(call []string, name string) []string {
	i := slices.Index(call, name)
	if i < 0 || i+2 >= len(call) || call[i+1] != "=" {
		return nil
	}
	return call[i+2:][:countValueTokens(call[i+2:])]
}

// parsePattern reads a list whose entries are strings or lists of strings. For anything else it returns nil.
func parsePattern(list []string) (words [][]string) {
	depth := 0
	for _, token := range list {
		switch {
		case token == "[":
			depth++
			if depth == 2 {
				words = append(words, nil)
			}
		case token == "]":
			depth--
		case token == ",":
		case depth == 0 || unquote(token) == token:
			return nil
		case depth == 1:
			words = append(words, []string{unquote(token)})
		default:
			words[len(words)-1] = append(words[len(words)-1], unquote(token))
		}
	}
	return words
}

// unquote returns a token that is not a string as it is.
func unquote(token string) string {
	quoted := token
	if len(token) > 1 && token[0] == '\'' {
		quoted = `"` + strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `\"`, `"`, `\"`).Replace(token[1:len(token)-1]) + `"`
	}
	if text, err := strconv.Unquote(quoted); err == nil {
		return text
	}
	return token
}
