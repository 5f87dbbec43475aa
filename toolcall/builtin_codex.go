package toolcall

import "github.com/precedent/precedent/toolcall/need"

var codexTools = toolTable{
	agents:          []string{"codex"},
	freshShellAgent: "codex",
	tools: []builtinTool{
		{names: []string{"view_image"}, action: need.Read, pathField: "path", ignoredFields: []string{"detail"}},

		{names: []string{"apply_patch"}, analyze: (*callAnalyzer).analyzePatch},
		{names: []string{"exec_command", "shell", "shell_command", "local_shell"}, analyze: (*callAnalyzer).analyzeCommand},
		{names: []string{"write_stdin"}, analyze: (*callAnalyzer).analyzeProcessInput, mayBeBookkeeping: true},

		{names: []string{"update_plan"}, ignoredFields: []string{"plan", "explanation"}},
		{
			names:         []string{"request_user_input", "request_user_input_async"},
			ignoredFields: []string{"questions", "answers", "annotations", "metadata"},
		},
		{names: []string{"send_message_to_user_async"}, ignoredFields: []string{"message"}},
		{names: []string{"clocksleep", "clock.sleep"}, ignoredFields: []string{"duration_ms"}},
		{names: []string{"wait"}, accepts: isCellPoll, ignoredFields: []string{"cell_id", "max_tokens", "yield_time_ms", "terminate"}},
		{
			namespace: "collaboration", names: []string{"send_message"}, accepts: isSubagentMessage,
			ignoredFields: []string{"target", "message", "interrupt"},
		},
		{names: []string{"tool_search"}, ignoredFields: []string{"query", "max_results", "limit"}},
		{
			namespace: "collaboration",
			names: []string{
				"spawn_agent", "send_input", "wait_agent", "resume_agent", "close_agent", "list_agents",
				"followup_task", "interrupt_agent", "list_agent_models",
			},
			ignoredFields: []string{
				"agent_type", "task_name", "model", "reasoning_effort", "fork_context", "fork_turns",
				"message", "items", "id", "ids", "target", "targets", "interrupt", "timeout_ms", "path_prefix",
			},
		},
	},
}
