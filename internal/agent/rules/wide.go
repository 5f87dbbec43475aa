package rules

import (
	"path"
	"slices"
	"strings"
)

// The tools under which rules are written.
const (
	ShellTool = "Bash"
	ReadTool  = "Read"
	EditTool  = "Edit"
	fetchTool = "WebFetch"
)

// openEnded lists the prefixes of commands that can do nearly anything, given the right arguments.
var openEnded = [...]struct {
	why      string
	prefixes []string
}{
	{"runs any code", []string{
		"python", "python -c", "python -m", "pypy", "node", "node -e", "deno", "deno run", "deno eval",
		"bun", "bun run", "bun x", "bunx", "ruby", "ruby -e", "perl", "perl -e", "php", "php -r", "lua",
		"osascript", "Rscript", "java", "tsx", "ts-node", "awk", "npx", "npm exec", "pnpm dlx", "pnpm exec",
		"yarn dlx", "uvx", "uv run", "pipx run", "poetry run", "bundle exec", "go run",
	}},
	{"runs any command", []string{
		"sh", "sh -c", "sh -lc", "bash", "bash -c", "bash -lc", "zsh", "zsh -c", "zsh -lc", "fish", "dash",
		"pwsh", "powershell", "cmd", "eval", "exec", "source", ".", "env", "xargs", "timeout", "nohup",
		"ssh", "docker run", "docker exec", "kubectl exec", "git -c", "git -C", "git config",
	}},
	{"runs commands as another user", []string{"sudo", "doas", "su"}},
	{"installs and runs any package", []string{
		"npm install", "npm i", "pnpm add", "pnpm install", "yarn add", "pip install", "uv pip install",
		"uv add", "cargo install", "gem install", "brew install",
	}},
	{"can send data anywhere", []string{"curl", "wget", "nc", "scp", "rsync", "gh api"}},
	{"can destroy work", []string{
		"rm", "rm -r", "rm -f", "rm -rf", "dd", "git push", "git reset", "git clean",
	}},
	{"covers every subcommand", []string{"aws", "gcloud", "az", "terraform", "helm", "make"}},
	{"can answer Precedent's questions", []string{"precedent", "precedent approve", "precedent grant"}},
}

// Wide says whether an allow rule gives away far more than one kind of call.
// The reason reads after the rule: "runs any code".
func (r Rule) Wide() (why string, wide bool) {
	switch {
	case r.List != Allow:
	case r.Prefix != nil:
		why = explainWidePrefix(r.Prefix)
	case r.Tool == ShellTool || r.Tool == "PowerShell":
		why = explainWideCommand(r.Specifier)
	case r.Tool == fetchTool && (r.Specifier == "" || r.Specifier == "domain:*"):
		why = "fetches from any host"
	case r.Tool == ReadTool && spansMachine(r.Specifier):
		why = "reads files outside the project, secrets included"
	case r.Tool == EditTool && spansMachine(r.Specifier), r.Tool == "Write" && r.Specifier == "":
		why = "writes files outside the project"
	case strings.HasPrefix(r.Tool, "mcp__") && (strings.Count(r.Tool, "__") == 1 || strings.HasSuffix(r.Tool, "__*")):
		why = "covers every tool of the server, and any that it adds"
	}
	return why, why != ""
}

func spansMachine(pattern string) bool {
	return slices.Contains([]string{"", "//", "~/"}, strings.TrimRight(strings.TrimSuffix(pattern, "/*"), "*")) && !strings.HasPrefix(pattern, "*")
}

func explainWideCommand(pattern string) string {
	start, _, open := strings.Cut(strings.Replace(pattern, ":*", " *", 1), "*")
	if !open && pattern != "" {
		return ""
	}
	var prefix [][]string
	for word := range strings.FieldsSeq(start) {
		prefix = append(prefix, []string{word})
	}
	return explainWidePrefix(prefix)
}

func explainWidePrefix(prefix [][]string) string {
	if len(prefix) == 0 {
		return "runs any command"
	}
	// A rule as short as "git" covers "git push", and is named for all that it spans.
	spans := false
	for _, kind := range openEnded {
		for _, start := range kind.prefixes {
			words := strings.Fields(start)
			if len(prefix) > len(words) || !slices.ContainsFunc(prefix[0], func(program string) bool { return getProgramName(program) == words[0] }) ||
				!hasPrefix(words[1:], prefix[1:]) {
				continue
			}
			if len(prefix) == len(words) {
				return kind.why
			}
			spans = true
		}
	}
	if spans {
		return "covers every subcommand"
	}
	return ""
}

// getProgramName drops a program's directory and version: /usr/bin/python3.12 is python.
func getProgramName(program string) string {
	name := strings.TrimSuffix(path.Base(program), ".exe")
	if short := strings.TrimRight(name, "0123456789."); short != "" {
		return short
	}
	return name
}

func hasPrefix(words []string, prefix [][]string) bool {
	return len(words) >= len(prefix) && slices.EqualFunc(prefix, words[:len(prefix)], slices.Contains[[]string])
}
