package hook

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/precedent/precedent/internal/strictjson"
	"github.com/precedent/precedent/toolcall"
)

// A Stage is when an event comes. It determines how a failure must be reported.
type Stage int32

// Stages.
const (
	// unknownStage fails as beforeCall does, since a call may be waiting.
	unknownStage Stage = iota
	BeforeCall
	BeforePrompt
	afterCall
	afterTurn
	// ignoredStage is an event that has nothing to decide or import.
	ignoredStage
)

func getStage(event string) Stage {
	// Other clients write the same names in camel case or snake case.
	switch strings.ToLower(strings.ReplaceAll(event, "_", "")) {
	case "pretooluse":
		return BeforeCall
	case "permissionrequest":
		return BeforePrompt
	case "posttooluse", "posttoolusefailure", "posttoolbatch", "permissiondenied", "interrupt":
		return afterCall
	case "stop", "stopfailure", "subagentstop", "sessionend":
		return afterTurn
	case "sessionstart", "userpromptsubmit", "notification", "subagentstart", "precompact", "postcompact", "teammateidle", "taskcompleted":
		return ignoredStage
	}
	return unknownStage
}

// BypassMode is the permission mode in which an agent checks nothing itself.
const BypassMode = "bypassPermissions"

// Input is the JSON of a hook event.
type Input struct {
	Event      string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Cwd        string `json:"cwd"`
	Mode       string `json:"permission_mode"`
	Subagent   string `json:"agent_id"`
	Turn       string `json:"turn_id"`

	Tool      string         `json:"tool_name"`
	ToolInput jsontext.Value `json:"tool_input"`
	CallID    string         `json:"tool_use_id"`
	ParentID  string         `json:"parent_tool_use_id"`

	CursorVersion jsontext.Value `json:"cursor_version"`
	CursorRoots   []string       `json:"workspace_roots"`
	foreignFields
}

// readInput stores the event's stage in seen as soon as it has come, so
// that input which is broken, too large or never ends still fails in the right way.
func readInput(stdin io.Reader, seen *atomic.Int32) (*Input, error) {
	var start bytes.Buffer
	findStage(io.TeeReader(io.LimitReader(stdin, strictjson.MaxBytes), &start), seen)
	data, err := strictjson.ReadAll(io.MultiReader(&start, stdin))
	if err == nil && len(bytes.TrimSpace(data)) == 0 {
		return nil, errors.New("stdin is empty; the agent sends one JSON object")
	}
	var in Input
	if err = cmp.Or(err, strictjson.DecodeOpen(data, &in)); err != nil {
		return nil, fmt.Errorf("stdin: %w", err)
	}
	in.normalizeFields()
	seen.Store(int32(getStage(in.Event)))
	return &in, nil
}

func findStage(stdin io.Reader, seen *atomic.Int32) {
	decoder := jsontext.NewDecoder(stdin, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return
	}
	for decoder.PeekKind() == '"' {
		key, err := decoder.ReadToken()
		if err != nil {
			return
		}
		if key.String() != "hook_event_name" {
			if decoder.SkipValue() != nil {
				return
			}
		} else if name, err := decoder.ReadToken(); err != nil || !seen.CompareAndSwap(int32(unknownStage), int32(getStage(name.String()))) {
			// Two names could be any event.
			seen.Store(int32(unknownStage))
			return
		}
	}
}

// rejectUnknownEvent lets a newer agent's event pass, unless it carries a call that would go unchecked.
func (in *Input) rejectUnknownEvent() error {
	if in.Event == "" {
		return errors.New("stdin has no hook_event_name")
	}
	if in.Tool != "" {
		return fmt.Errorf("the event %.40q is not one that this hook can answer", in.Event)
	}
	return nil
}

// BuildCall returns the tool call in the event, as a call of agent.
func (in *Input) BuildCall(agent string) (toolcall.Call, error) {
	call := toolcall.Call{Agent: agent, Session: in.Session, Cwd: in.Cwd, Tool: in.Tool, Input: []byte(in.ToolInput)}
	if call.Tool == "" || in.ToolInput.Kind() != '{' || !filepath.IsAbs(call.Cwd) {
		return call, errors.New("stdin needs a tool_name, an object as tool_input, and an absolute cwd")
	}
	return call, nil
}

// foreignFields are input fields that Claude Code does not send.
type foreignFields struct {
	Timestamp      jsontext.Value `json:"timestamp"`
	HookName       string         `json:"hookName"`
	CamelEvent     string         `json:"hookEventName"`
	CamelTool      string         `json:"toolName"`
	CamelToolInput jsontext.Value `json:"toolInput"`
}

// normalizeFields fills the fields that a client sent in camel case.
func (in *Input) normalizeFields() {
	if in.Event == "" {
		in.Event = cmp.Or(in.HookName, in.CamelEvent)
		in.Tool = in.CamelTool
		in.ToolInput = in.CamelToolInput
	}
}
