package claude

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"os"

	"github.com/precedent/precedent/internal/agent/hook"
	"github.com/precedent/precedent/internal/strictjson"
)

// Other clients that load Claude Code's settings. Each is an agent of its own, so it uses none of Claude Code's approvals.
const (
	cursorClient  = "cursor"
	copilotClient = "copilot"
	unknownClient = "unknown-client"
)

// detectForeignClient names the client that sent the event, or returns "" if it is Claude Code itself.
func detectForeignClient(in *hook.Input) string {
	switch {
	case in.CursorVersion != nil:
		return cursorClient
	case os.Getenv("COPILOT_CLI") == "1", in.Timestamp != nil && in.Transcript == "" && in.CamelEvent == "":
		return copilotClient
	case in.HookName != "", in.CamelEvent != "",
		in.Timestamp != nil && (in.Mode == "" || os.Getenv("CLAUDE_CODE_ENTRYPOINT") == ""):
		return unknownClient
	}
	return ""
}

// decideForeignCall only denies or stays silent: Copilot lets an allow override its own deny rules,
// and Cursor treats an ask as an allow.
func (s session) decideForeignCall(client string, stage hook.Stage) hook.Reply {
	if stage != hook.BeforeCall {
		return hook.Reply{}
	}
	result, err := s.checkForeignCall(client)
	if err != nil {
		result = hook.NewFailureReply(err)
	}
	// Copilot does not pass stderr to the model.
	result.ByExitCode = client != copilotClient
	return result
}

func (s session) checkForeignCall(client string) (hook.Reply, error) {
	inputs, err := translateInput(*s.Input)
	if err != nil {
		return hook.Reply{}, err
	}
	for _, in := range inputs {
		call, err := in.BuildCall(client)
		if err != nil {
			return hook.Reply{}, err
		}
		p, err := s.AnalyzeCall(call)
		if err != nil {
			return hook.Reply{}, err
		}
		v, err := p.RequestVerdict(true)
		if result := hook.DenyUnlessPermitted(v); err != nil || result.Decision == hook.Deny {
			return result, err
		}
	}
	return hook.Reply{}, nil
}

// translateInput rewrites in with Claude Code's tool and field names. A search of several paths gives one input for each.
func translateInput(in hook.Input) (inputs []hook.Input, err error) {
	if in.Cwd == "" && len(in.CursorRoots) > 0 {
		in.Cwd = in.CursorRoots[0]
	}
	var fields map[string]jsontext.Value
	if in.ToolInput.Kind() == '"' && (in.Tool == "apply_patch" || in.Tool == "Edit") {
		in.Tool = "apply_patch"
		fields = map[string]jsontext.Value{"command": in.ToolInput}
	} else if err := strictjson.Decode(in.ToolInput, &fields); err != nil {
		return nil, err
	}
	var searchPaths []jsontext.Value
	switch in.Tool {
	case "Shell":
		in.Tool = hook.ShellTool
	case "Read", "Write", "Edit":
		renameField(fields, "path", "file_path")
		renameField(fields, "file_text", "content")
		renameField(fields, "old_str", "old_string")
		renameField(fields, "new_str", "new_string")
		delete(fields, "view_range")
	case "Grep", "Glob":
		if fields["paths"].Kind() != '[' {
			renameField(fields, "paths", "path")
		} else if err := strictjson.Decode(fields["paths"], &searchPaths); err != nil {
			return nil, err
		}
		delete(fields, "paths")
	}
	for index := range max(1, len(searchPaths)) {
		if index < len(searchPaths) {
			fields["path"] = searchPaths[index]
		}
		if in.ToolInput, err = json.Marshal(fields, json.Deterministic(true)); err != nil {
			return nil, err
		}
		inputs = append(inputs, in)
	}
	return inputs, nil
}

func renameField(fields map[string]jsontext.Value, from, to string) {
	if value, found := fields[from]; found {
		fields[to] = value
		delete(fields, from)
	}
}
