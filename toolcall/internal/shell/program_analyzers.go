package shell

import (
	"github.com/precedent/precedent/toolcall/internal/shell/table"
)

// findProgramAnalyzer returns the program-specific analysis named by an entry's reader key, or nil. It runs once the
// arguments have their roles, and before they are used.
func findProgramAnalyzer(name string) func(*invocation) {
	switch name {
	case "awk":
		return (*invocation).analyzeAwk
	case "copy":
		return (*invocation).analyzeCopy
	case "curl", "wget":
		return (*invocation).analyzeDownload
	case "dd":
		return (*invocation).analyzeDd
	case "env":
		return (*invocation).analyzeEnv
	case "find":
		return (*invocation).analyzeFind
	case "gh":
		return (*invocation).analyzeGitHub
	case "diff":
		return (*invocation).analyzePatchProgram
	case "git":
		return (*invocation).analyzeGit
	case "grep":
		return (*invocation).analyzeGrep
	case "ripgrep":
		return (*invocation).analyzeRipgrep
	case "joined":
		return (*invocation).analyzeJoinedCommand
	case "tmux":
		return (*invocation).analyzeTmuxQuery
	case "links":
		return (*invocation).enableFollowSymlinks
	case "listing":
		return (*invocation).analyzeListing
	case "optional-counts":
		return (*invocation).analyzeOptionalCounts
	case "response-files":
		return (*invocation).analyzeResponseFiles
	case "tree":
		return (*invocation).analyzeTreeProgram
	case "trash":
		return (*invocation).analyzeTrash
	case "uris":
		return (*invocation).analyzeURIs
	case "zip":
		return (*invocation).analyzeZip
	case "pager":
		return (*invocation).analyzePager
	case "patch":
		return (*invocation).analyzeApplyPatch
	case "path":
		return (*invocation).predictPathOutput
	case "printenv":
		return (*invocation).analyzePrintenv
	case "sed":
		return (*invocation).analyzeSed
	case "tar":
		return (*invocation).analyzeTar
	case "tasks":
		return (*invocation).analyzeTasks
	case "transfer":
		return (*invocation).analyzeTransfer
	case "xargs":
		return (*invocation).analyzeXargs
	case "shell":
		return (*invocation).analyzeShell
	case "jq":
		return (*invocation).analyzeJq
	case "date":
		return (*invocation).analyzeDate
	case "machine":
		return (*invocation).analyzeProcessListing
	case "go":
		return (*invocation).analyzeGo
	case "sources":
		return (*invocation).analyzeGoFormatter
	case "reporters":
		return (*invocation).analyzeReporters
	case "cargo":
		return (*invocation).analyzeCargo
	case "cmake":
		return (*invocation).analyzeCMake
	case "msbuild":
		return (*invocation).analyzeMSBuild
	case "mounts":
		return (*invocation).analyzeMounts
	case "image":
		return (*invocation).analyzeImageBuild
	case "cloud":
		return (*invocation).analyzeCloud
	case "inspect":
		return (*invocation).analyzeInspect
	case "unlisted":
		return (*invocation).markUnlisted
	case "sql":
		// This only says what the input is.
		return func(*invocation) {}
	}
	return nil
}

// markConsumed gives the argument the Text role, so that it adds no further need.
func (a *argument) markConsumed() { a.roles = table.Roles{table.Text} }

// setFlagClass overrides the flag's class, for a flag whose class depends on its value.
func (a *argument) setFlagClass(class table.Class) { a.flag.Class = class }
