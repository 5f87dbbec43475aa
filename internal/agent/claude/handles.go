package claude

import (
	"cmp"
	"encoding/json/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/agent/hook"
	"github.com/precedent/precedent/internal/agent/rules"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

// isDecidedByAgent guesses whether Claude Code would decide the call without a prompt. A false positive
// shows its own prompt instead of ours, and a false negative asks once. Neither lets a call run.
func (p pendingCall) isDecidedByAgent(settings rules.Settings) bool {
	switch mode := p.Input.Mode; {
	case mode == autoMode, mode == hook.BypassMode, mode == planMode && !isReadOnlyCall(p.Reading):
		return true
	case getEntrypoint() != terminalEntrypoint && mode != dontAskMode:
		// No approval can be imported here, and flags may add rules. PermissionRequest tells us if a prompt is due.
		return true
	case p.Call.Tool == hook.ShellTool && settings.SandboxRuns && !slices.ContainsFunc(p.Reading.Needs, leavesSandbox):
		return true
	}
	return p.runsWithoutRule(settings, p.Reading) || settings.Allows(p.Call, func(command string) bool {
		if command == p.Reading.Summary && !slices.ContainsFunc(p.Reading.Needs, leavesSandbox) {
			// The part is the whole call, which was just found to need a rule.
			return false
		}
		part := p.Call
		input, err := json.Marshal(map[string]string{"command": command})
		part.Input = input
		reading, readErr := p.Reader.Read(part)
		return err == nil && readErr == nil && p.runsWithoutRule(settings, reading)
	})
}

func leavesSandbox(n need.Need) bool {
	return strings.HasPrefix(n.Capability.Resource.Namespace, need.Unsandboxed)
}

func isReadOnlyCall(reading toolcall.Reading) bool {
	return !slices.ContainsFunc(reading.Needs, func(n need.Need) bool {
		return !slices.Contains([]string{need.List, need.Read, need.Fetch}, n.Action())
	})
}

// runsWithoutRule reports whether Claude Code does all of this with no rule: it reads in its
// working directories, runs read-only commands, and in one mode edits there too.
func (p pendingCall) runsWithoutRule(settings rules.Settings, reading toolcall.Reading) bool {
	own := getConfigDir(p.UserHome)
	working := append([]string{cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), p.Call.Cwd)}, settings.Directories...)
	return !slices.ContainsFunc(reading.Needs, func(n need.Need) bool {
		resource := n.Capability.Resource
		file := buildPath(resource.Path)
		// A project need that has an indirect need is in another worktree.
		inWorking := (resource.Namespace == need.Project && len(n.IndirectNeeds) == 0) || slices.ContainsFunc(working, func(directory string) bool {
			return rules.IsInside(file, directory)
		})
		switch n.Action() {
		case need.List, need.Read:
			return !inWorking && !isAgentStateFile(file, own)
		case need.Write, need.Delete:
			return (!inWorking || p.Input.Mode != editsMode) && !isAgentStateFile(file, own)
		case need.Run:
			return len(n.Commands()) == 0 || slices.ContainsFunc(n.Commands(), func(words []string) bool { return !isReadOnlyCommand(words) })
		}
		// Claude Code has tools of its own that we do not know, and prompts for few of them.
		builtin := resource.Namespace == need.Builtin || (resource.Namespace == need.Tool && !strings.HasPrefix(reading.Tool, "mcp__"))
		return !builtin
	})
}

func buildPath(segments []string) string {
	names := make([]string, len(segments))
	for i, segment := range segments {
		names[i] = need.Text(segment)
	}
	path := filepath.FromSlash(strings.Join(names, "/"))
	if filepath.IsAbs(path) {
		return path
	}
	return string(filepath.Separator) + path
}

// isAgentStateFile reports whether a file is among the plans, memory and tool output that Claude Code keeps for itself.
func isAgentStateFile(file, configDir string) bool {
	for _, name := range []string{"plans", "projects", "skills"} {
		if rules.IsInside(file, filepath.Join(configDir, name)) {
			return true
		}
	}
	relative, err := filepath.Rel(os.TempDir(), file)
	return err == nil && strings.HasPrefix(relative, "claude-")
}

// readOnlyCommands are prefixes of commands that Claude Code runs without a prompt, and whose needs exceed reading files.
var readOnlyCommands = []string{
	"ps", "pgrep", "df", "free", "uptime", "id", "whoami", "uname", "hostname", "nproc", "locale", "groups",
	"netstat", "ss", "lsof", "man", "docker ps", "docker images", "docker logs", "docker inspect",
	"node -v", "node --version", "python --version", "python3 --version",
}

func isReadOnlyCommand(words []string) bool {
	command := strings.Join(words, " ") + " "
	for _, prefix := range readOnlyCommands {
		if strings.HasPrefix(command, prefix+" ") {
			return true
		}
	}
	return false
}
