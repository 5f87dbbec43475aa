package rules

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/strictjson"
	"github.com/precedent/precedent/internal/wildcard"
	"github.com/precedent/precedent/toolcall"
)

// A target is what rules look at in a call.
type target struct {
	// tool is the call's own, and family the one under which its rules are written.
	tool, family string
	// subject is the call's absolute path, host or name.
	subject  string
	commands []command
}

func (s Settings) buildTarget(call toolcall.Call) target {
	t := target{tool: call.Tool, family: call.Tool}
	var in struct {
		Command  string `json:"command"`
		File     string `json:"file_path"`
		Notebook string `json:"notebook_path"`
		Path     string `json:"path"`
		URL      string `json:"url"`
		Skill    string `json:"skill"`
		Subagent string `json:"subagent_type"`
	}
	// Another tool may use these names for other types, and its rules go by its name alone.
	_ = strictjson.DecodeOpen(call.Input, &in)
	switch call.Tool {
	case ShellTool, "Monitor", "PowerShell":
		t.commands = splitCommands(in.Command)
		if call.Tool == "Monitor" {
			t.family = ShellTool
		}
	case ReadTool, "Glob", "Grep", "LS", "NotebookRead":
		t.family, t.subject = ReadTool, s.resolvePath(cmp.Or(in.File, in.Notebook, in.Path))
	case EditTool, "Write", "MultiEdit", "NotebookEdit":
		t.family, t.subject = EditTool, s.resolvePath(cmp.Or(in.File, in.Notebook))
	case fetchTool:
		if address, err := url.Parse(in.URL); err == nil {
			t.subject = "domain:" + strings.ToLower(address.Hostname())
		}
	default:
		t.subject = cmp.Or(in.Skill, in.Subagent)
	}
	return t
}

func (s Settings) resolvePath(file string) string {
	if filepath.IsAbs(file) {
		return filepath.Clean(file)
	}
	return filepath.Join(s.Cwd, file)
}

// Restricts reports whether one of the agent's ask or deny rules seems to apply to a call.
// Every call is restricted if only managed rules may allow one.
func (s Settings) Restricts(call toolcall.Call) bool {
	if s.ManagedRulesOnly {
		return true
	}
	if !slices.ContainsFunc(s.Rules, Rule.isRestrictive) {
		return false
	}
	t := s.buildTarget(call)
	return slices.ContainsFunc(s.Rules, func(r Rule) bool {
		return r.isRestrictive() && (s.matches(r, t) || (r.namesTool(t) && slices.ContainsFunc(t.commands, r.matchesCommand)))
	})
}

// MayRestrict is [Settings.Restricts] for when a false negative would bypass a rule. It counts every rule of
// Claude Code's that is about the tool or about files, and every rule of Codex's whose program is mentioned.
func (s Settings) MayRestrict(call toolcall.Call) bool {
	t := s.buildTarget(call)
	return s.Restricts(call) || slices.ContainsFunc(s.Rules, func(r Rule) bool {
		if !r.isRestrictive() {
			return false
		}
		if r.Prefix == nil {
			return r.namesTool(t) || r.Tool == ReadTool || r.Tool == EditTool
		}
		return slices.ContainsFunc(t.commands, func(c command) bool { return c.mentions(r.Prefix) })
	})
}

// Allows reports whether the agent's allow rules seem to cover a call. Each command of
// a shell call must match a rule, or be one that free says the agent runs anyway.
func (s Settings) Allows(call toolcall.Call, free func(command string) bool) bool {
	t := s.buildTarget(call)
	allowed := func(matches func(Rule) bool) bool {
		return slices.ContainsFunc(s.Rules, func(r Rule) bool { return r.List == Allow && r.namesTool(t) && matches(r) })
	}
	if allowed(func(r Rule) bool { return s.matches(r, t) }) {
		return true
	}
	if t.family == ReadTool && slices.ContainsFunc(s.Directories, func(directory string) bool { return IsInside(t.subject, directory) }) {
		return true
	}
	return t.commands != nil && !slices.ContainsFunc(t.commands, func(c command) bool {
		return !allowed(func(r Rule) bool { return r.matchesCommand(c) }) && !free(c.source)
	})
}

// IsInside reports whether a path is a directory or lies below it.
func IsInside(file, directory string) bool {
	relative, err := filepath.Rel(directory, file)
	return err == nil && filepath.IsLocal(relative)
}

func (r Rule) isRestrictive() bool { return r.List != Allow }

// namesTool reports whether the rule is about the target's tool.
func (r Rule) namesTool(t target) bool {
	return r.Tool == t.family || wildcard.Match(r.Tool, t.tool) || (strings.HasPrefix(r.Tool, "mcp__") && strings.HasPrefix(t.tool, r.Tool+"__"))
}

// matches reports whether the rule covers the whole call.
func (s Settings) matches(r Rule, t target) bool {
	switch {
	case !r.namesTool(t) || r.Prefix != nil:
		return false
	case r.Specifier == "":
		return true
	case t.family == ReadTool || t.family == EditTool:
		return r.Tool == t.family && s.matchesPath(r, t.subject)
	case t.family == fetchTool:
		return wildcard.Match(strings.ToLower(r.Specifier), t.subject)
	}
	return t.subject != "" && matchesWords(r.Specifier, t.subject)
}

func (r Rule) matchesCommand(c command) bool {
	if r.Prefix != nil {
		return hasPrefix(c.words, r.Prefix)
	}
	return matchesWords(r.Specifier, c.text) || matchesWords(r.Specifier, strings.Join(c.words, " "))
}

// matchesWords also lets "make *" and "make:*" match make alone.
func matchesWords(pattern, text string) bool {
	if start, found := strings.CutSuffix(pattern, ":*"); found {
		pattern = start + " *"
	}
	return wildcard.Match(pattern, text) || wildcard.Match(strings.TrimSuffix(pattern, " *"), text)
}

// matchesPath reads the specifier as a line of .gitignore.
func (s Settings) matchesPath(r Rule, file string) bool {
	base, pattern := s.Cwd, strings.TrimPrefix(r.Specifier, "./")
	switch {
	case strings.HasPrefix(pattern, "//"):
		base = filepath.VolumeName(file) + string(filepath.Separator)
		pattern = pattern[2:]
	case strings.HasPrefix(pattern, "~/"):
		base = s.Home
		pattern = pattern[2:]
	case strings.HasPrefix(pattern, "/"):
		base = r.Root
		pattern = pattern[1:]
	case r.isRestrictive() || !strings.Contains(strings.TrimSuffix(pattern, "/"), "/"):
		pattern = "**/" + pattern
	}
	relative, err := filepath.Rel(base, file)
	if err != nil || !filepath.IsLocal(relative) {
		return false
	}
	names := strings.Split(filepath.ToSlash(relative), "/")
	// reached[i] says that the pattern so far matches the first i names.
	reached := make([]bool, len(names)+1)
	reached[0] = true
	for glob := range strings.SplitSeq(strings.TrimSuffix(pattern, "/"), "/") {
		next := make([]bool, len(reached))
		next[0] = reached[0] && glob == "**"
		for i, name := range names {
			if glob == "**" {
				next[i+1] = next[i] || reached[i+1]
			} else if reached[i] {
				next[i+1], _ = path.Match(glob, name)
			}
		}
		reached = next
	}
	// A directory's rule covers all its contents.
	return slices.Contains(reached, true)
}
