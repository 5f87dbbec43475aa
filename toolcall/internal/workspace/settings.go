package workspace

import (
	"path/filepath"
	"slices"
	"strings"
)

// isSettings reports whether a path, as folded names, governs an agent or runs without being asked to.
func isSettings(parts []string) bool {
	for i, name := range parts {
		rest := parts[i+1:]
		switch name {
		case ".git":
			// The index's lock contains no setting, and is often left behind by a git that was stopped.
			if len(rest) == 3 && rest[0] == "worktrees" && rest[2] == "index.lock" {
				continue
			}
			if !slices.Equal(rest, []string{"index.lock"}) {
				return true
			}
		case ".husky", ".githooks", ".bashrc.d", ".zshrc.d":
			return true
		}
		if isAgentDirName(name) && !isAgentWorkFile(rest) && (name != ".claude" || !isClaudeScratchFile(rest)) {
			return true
		}
		if len(rest) > 0 && isSettingsPair(name, rest[0]) || isPipeline(name, rest) || isToolSettings(name, rest) {
			return true
		}
	}
	switch name := parts[len(parts)-1]; name {
	case ".vscode", ".zed", ".mcp.json", ".claude.json", "claude_desktop_config.json", "managed-settings.json", "managed-mcp.json",
		"mcp_config.json", "cline_mcp_settings.json", "opencode.json", "opencode.jsonc", ".aider.conf.yml",
		".gitconfig", ".pre-commit-config.yaml", "lefthook.yml", ".lefthook.yml", "lefthook-local.yml",
		".profile", ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases",
		".zshrc", ".zshenv", ".zprofile", ".zlogin", ".zlogout", ".kshrc", ".cshrc", ".tcshrc", ".login",
		".xprofile", ".xinitrc", ".pam_environment", ".envrc", ".ripgreprc", ".curlrc", ".wgetrc":
		return true
	default:
		return strings.HasSuffix(name, "_profile.ps1") || isAutomationFile(name)
	}
}

func isAgentDirName(name string) bool {
	switch name {
	case ".claude", ".codex", ".cursor", ".gemini", ".qwen", ".windsurf", ".codeium", ".continue", ".roo", ".kiro",
		".amazonq", ".opencode", ".copilot", ".factory", ".cline", ".agents":
		return true
	}
	return false
}

// isClaudeScratchFile reports whether a path inside .claude is a working file that starts nothing. The top of a job's
// directory has the JSON state that restarts the job. Other agents keep programs in their tmp, so this is not for them.
func isClaudeScratchFile(rest []string) bool {
	if len(rest) == 0 {
		return false
	}
	switch rest[0] {
	case "tmp", "temp", "scratch":
		return true
	case "jobs":
		return len(rest) > 3 || (len(rest) == 3 && rest[2] == "tmp")
	}
	return false
}

// omitWorktreeHost returns parts, the folded names of file, without the agent's directory that a worktree of the
// project was added in. A worktree in a directory that the agent loads extensions from remains settings.
func (p *Workspace) omitWorktreeHost(file string, parts []string) []string {
	host := slices.IndexFunc(parts, isAgentDirName)
	if host < 0 || !filepath.IsAbs(file) {
		return parts
	}
	worktree := p.findWorktree(file)
	isLinked := p.isCheckoutGiven || worktree != p.Project
	if !isLinked || len(splitPath(worktree)) < host+3 {
		return parts
	}
	switch parts[host+1] {
	case "agents", "agent", "commands", "command", "skills", "skill", "plugins", "plugin", "hooks", "rules", "workflows",
		"extensions", "tools", "tool", "prompts", "output-styles", "local", "bin", "packages":
		return parts
	}
	return slices.Concat(parts[:host], parts[host+1:])
}

// isPipeline reports whether rest, inside the directory dir, is run by a forge or a CI service with the repository's credentials.
func isPipeline(dir string, rest []string) bool {
	switch dir {
	case ".circleci", ".buildkite", ".woodpecker", ".tekton", ".semaphore", ".teamcity", ".azure-pipelines", ".builds", ".devcontainer":
		return len(rest) == 0 || !isDocumentName(rest[len(rest)-1])
	case ".github", ".gitlab", ".gitea", ".forgejo":
		if len(rest) == 0 {
			return false
		}
		// Workflows and agents may be Markdown. Everything else there that is no document or template configures some bot.
		if slices.Contains([]string{"workflows", "actions", "agents"}, rest[0]) {
			return true
		}
		return !strings.Contains(rest[0], "template") && rest[0] != "funding.yml" && isConfigName(rest[len(rest)-1])
	}
	return false
}

// isToolSettings recognises the settings of any tool, known or not, by their structure: a hidden
// directory that contains a hooks directory, or a configuration file named for settings, hooks or servers.
func isToolSettings(dir string, rest []string) bool {
	if len(rest) == 0 || len(rest) > maxSettingsDepth || dir[0] != '.' || isDocumentName(rest[len(rest)-1]) {
		return false
	}
	// These contain checkouts, packages and output, whose files may have any name.
	containers := []string{"worktree", "cache", "venv", "tmp", "temp", "build", "next", "nuxt", "output", "changeset"}
	if slices.ContainsFunc(containers, func(word string) bool { return strings.Contains(dir, word) }) || isAgentWorkFile(rest) {
		return false
	}
	if strings.Contains(rest[0], "template") {
		return false
	}
	name := rest[len(rest)-1]
	if rest[0] == "hooks" || dir == ".cargo" && name == "config" || name == "extensions.xml" {
		return true
	}
	// JVM tools and IDEs use these formats.
	isConfig := isConfigName(name) || hasSuffix(name, ".xml", ".config", ".properties", ".ini")
	return isConfig && slices.ContainsFunc(splitName(name), func(word string) bool {
		return slices.Contains([]string{"settings", "config", "mcp", "hooks", "permissions", "policy", "tasks", "environment",
			"workspace", "wrapper"}, word)
	})
}

// maxSettingsDepth is how far below its hidden directory a tool keeps settings, as in .tool/settings/mcp.json.
const maxSettingsDepth = 2

// isAutomationFile reports whether a file of this name, in any directory, starts programs unasked or decides who reviews.
func isAutomationFile(name string) bool {
	if name == "codeowners" || name == ".rtx.toml" || name == ".pnpmfile.cjs" || name == "jenkinsfile" || strings.HasSuffix(name, ".code-workspace") {
		return true
	}
	if !isConfigName(name) {
		return false
	}
	words := splitName(name)
	switch words[0] {
	case "mise", "devcontainer", "gitpod", "travis", "drone", "woodpecker", "cirrus", "appveyor", "cloudbuild", "buildspec",
		"codemagic", "bitrise", "mergify", "renovate", "renovaterc", "lefthook":
		return true
	}
	// As in .gitlab-ci.yml, bitbucket-pipelines.yml and mcp.json.
	isYAML := hasSuffix(name, ".yml", ".yaml")
	return slices.Contains(words, "mcp") || isYAML && len(words) > 2 && (slices.Contains(words, "pipelines") || name[0] == '.' && slices.Contains(words, "ci"))
}

func splitName(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == '-' || r == '_' })
}

func isConfigName(name string) bool {
	return hasSuffix(name, ".json", ".jsonc", ".json5", ".yml", ".yaml", ".toml")
}

func isDocumentName(name string) bool { return hasSuffix(name, ".md", ".mdc", ".txt", ".png", ".svg") }

// isAgentWorkFile reports whether a path inside an agent's directory is a note or a checkout. Subagents,
// commands and skills are Markdown too, but they can allow tools and declare hooks.
func isAgentWorkFile(rest []string) bool {
	if len(rest) == 0 {
		return false
	}
	switch rest[0] {
	case "plans", "todos", "memories", "worktrees":
		return true
	case "projects":
		return len(rest) > 2 && rest[2] == "memory"
	case "agents", "agent", "commands", "command", "skills", "plugins", "hooks":
		return false
	}
	return hasSuffix(rest[len(rest)-1], ".md", ".mdc")
}

func isSettingsPair(parent, name string) bool {
	switch parent {
	case ".config":
		return slices.Contains([]string{"git", "fish", "zsh", "direnv", "autostart", "systemd", "environment.d",
			"opencode", "goose", "amp", "zed", "claude", "codex"}, name)
	case ".vscode", ".zed":
		return name == "settings.json" || name == "mcp.json" || name == "tasks.json"
	case "user":
		return name == "mcp.json"
	case ".github":
		return name == "hooks"
	case "library":
		return name == "launchagents" || name == "launchdaemons"
	case "application support", "programdata":
		return name == "claudecode"
	}
	// A bare repository.
	return strings.HasSuffix(parent, ".git") && (name == "hooks" || name == "config")
}

func isSystemSettings(parts []string) bool {
	if parts[0] == "private" && len(parts) > 1 {
		parts = parts[1:]
	}
	return parts[0] == "etc" || parts[0] == "proc" || parts[0] == "sys"
}
