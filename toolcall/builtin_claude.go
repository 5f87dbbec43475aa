package toolcall

import "github.com/precedent/precedent/toolcall/need"

var claudeTools = toolTable{
	agents:          []string{"claude-code", "copilot", "cursor"},
	freshShellAgent: "claude-code",
	tools: []builtinTool{
		{
			names: []string{"Read"}, action: need.Read, pathField: "file_path",
			ignoredFields: []string{"offset", "limit", "pages", "allow_large"},
		},
		{names: []string{"NotebookRead"}, action: need.Read, pathField: "notebook_path", ignoredFields: []string{"cell_id"}},
		{
			names: []string{"LSP"}, action: need.Read, pathField: "filePath",
			ignoredFields: []string{"line", "character", "query"},
			ignoredValues: []fieldValues{{"operation", []string{
				"goToDefinition", "findReferences", "hover", "documentSymbol", "workspaceSymbol",
				"goToImplementation", "prepareCallHierarchy", "incomingCalls", "outgoingCalls",
			}}},
		},
		{names: []string{"LS"}, action: need.List, pathField: "path", defaultPath: ".", ignoredFields: []string{"ignore"}},
		{names: []string{"Write"}, action: need.Write, pathField: "file_path", ignoredFields: []string{"content"}},
		{
			names: []string{"Edit"}, action: need.Write, pathField: "file_path",
			ignoredFields: []string{"old_string", "new_string", "replace_all"},
		},
		{names: []string{"MultiEdit"}, action: need.Write, pathField: "file_path", ignoredFields: []string{"edits"}},
		{
			names: []string{"NotebookEdit"}, action: need.Write, pathField: "notebook_path",
			ignoredFields: []string{"new_source", "cell_id", "cell_type", "edit_mode"},
		},

		{names: []string{"Glob"}, analyze: (*callAnalyzer).analyzeGlob},
		{names: []string{"Grep"}, analyze: (*callAnalyzer).analyzeGrep},
		{names: []string{"WebFetch"}, analyze: (*callAnalyzer).analyzeFetch, ignoredFields: []string{"prompt", "offset"}},
		{
			names: []string{"WebSearch"}, analyze: (*callAnalyzer).analyzeSearch,
			ignoredFields: []string{"allowed_domains", "blocked_domains"},
		},
		{names: []string{"Bash"}, analyze: (*callAnalyzer).analyzeCommand},
		{names: []string{"Monitor"}, analyze: (*callAnalyzer).analyzeMonitor},
		{names: []string{"PowerShell"}, analyze: (*callAnalyzer).analyzePowerShell},
		{names: []string{skillTool}, analyze: (*callAnalyzer).analyzeSkill},

		{names: []string{"TodoWrite", "TodoRead"}, ignoredFields: []string{"todos"}},
		{
			names: []string{"TaskCreate", "TaskUpdate", "TaskGet", "TaskList"},
			ignoredFields: []string{
				"taskId", "subject", "description", "activeForm", "status", "owner", "metadata", "addBlocks", "addBlockedBy",
			},
		},
		{
			names:         []string{"TaskOutput", "TaskStop", "BashOutput", "KillShell", "KillBash"},
			ignoredFields: []string{"task_id", "shell_id", "bash_id", "block", "timeout", "filter"},
		},
		{
			names:         []string{"EnterPlanMode", "ExitPlanMode"},
			ignoredFields: []string{"plan", "planFilePath", "allowedPrompts", "summary"},
		},
		{names: []string{"AskUserQuestion"}, ignoredFields: []string{"questions", "answers", "annotations", "metadata"}},
		{names: []string{"ToolSearch"}, ignoredFields: []string{"query", "max_results", "limit"}},
		{
			names: []string{"Task", "Agent"},
			ignoredFields: []string{
				"description", "prompt", "subagent_type", "model", "effort", "resume",
				"run_in_background", "max_turns", "name", "team_name",
			},
			ignoredValues: []fieldValues{{"mode", []string{"default", "plan"}}, {"isolation", []string{"worktree"}}},
			// Not bypassPermissions: nothing would check that subagent's calls, so each prompt is its own question.
			repeatableValues: []fieldValues{{"mode", []string{"acceptEdits", "auto", "dontAsk"}}},
		},
		{
			names: []string{"SendMessage"}, accepts: isTeamMessage,
			ignoredFields: []string{"to", "recipient", "message", "content", "summary", "request_id", "approve"},
			ignoredValues: []fieldValues{{"type", teamMessageTypes}},
		},
		{names: []string{"TeamCreate", "TeamDelete"}, ignoredFields: []string{"team_name", "description", "agent_type"}},
		{names: []string{"ListAgents", "CronList", "ReadNotifications"}},
		{names: []string{"ReportFindings"}, ignoredFields: []string{"findings", "level"}},
		{
			names: []string{"ScheduleWakeup"}, accepts: isPlainWakeup,
			ignoredFields: []string{"delaySeconds", "reason", "prompt", "stop", "noop"},
		},
	},
}
