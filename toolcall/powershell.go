package toolcall

import (
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall/need"
)

// powerShellNames are keywords, aliases and Windows programs that share a name with a Unix command but not its options.
var powerShellNames = []string{
	"cat", "cd", "chdir", "clear", "comp", "compare", "convert", "copy", "cp", "curl", "date", "del", "diff", "dir",
	"echo", "env", "erase", "expand", "fc", "find", "gc", "gm", "gp", "group", "gv", "help", "history", "iex", "kill",
	"ls", "man", "md", "mkdir", "more", "mount", "move", "mv", "ni", "popd", "print", "ps", "pushd", "pwd", "r", "rd",
	"ren", "replace", "ri", "rm", "rmdir", "sc", "select", "set", "sl", "sleep", "sort", "start", "tee", "time",
	"timeout", "tree", "type", "wget", "where", "write",
}

func (r *callAnalyzer) analyzePowerShell() {
	text := r.getRequiredField("command")
	if r.isPlainPowerShell(text) {
		r.needs = r.shell.Needs(r.workspace, r.workspace.Cwd, text)
		r.summary = redact.Text(text)
	}
	isOpaque := func(n need.Need) bool { return n.Action() == need.RunOpaque }
	if len(r.needs) == 0 || slices.ContainsFunc(r.needs, isOpaque) {
		r.addOpaqueNeeds("PowerShell: ", text)
	}
	r.ignoreFields(ignoredCommandFields...)
	r.addUnsandboxedNeeds()
}

// isPlainPowerShell reports whether PowerShell and bash would start the same known program with the same arguments.
func (r *callAnalyzer) isPlainPowerShell(text string) bool {
	words := strings.Fields(text)
	if len(words) == 0 || !consistsOf(text, " -_./=:") || slices.ContainsFunc(words, differsInPowerShell) {
		return false
	}
	program := words[0]
	return isPlainName(program) && !slices.Contains(powerShellNames, strings.ToLower(program)) && r.shell.IsKnownProgram(program)
}

// differsInPowerShell reports whether PowerShell may drop or split word, or Windows may read it as another path.
func differsInPowerShell(word string) bool {
	_, value, _ := strings.Cut(word, "=")
	hasDrive := strings.IndexByte(word, ':') == 1 || strings.IndexByte(value, ':') == 1
	isSplit := strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") && strings.ContainsAny(word, ".:")
	return word == "--" || hasDrive || isSplit || strings.HasPrefix(word, "/")
}
