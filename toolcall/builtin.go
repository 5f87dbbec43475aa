package toolcall

import (
	"cmp"
	"encoding/json/jsontext"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall/internal/weburl"
	"github.com/precedent/precedent/toolcall/need"
)

// toolTables has one table for each coding agent. Every table applies to the calls of every agent.
var toolTables = []*toolTable{&claudeTools, &codexTools}

// A toolTable describes the built-in tools of a coding agent.
type toolTable struct {
	// agents are the values of Call.Agent under which the agent and compatible clients send calls.
	agents []string
	// freshShellAgent is the one of agents whose shell is known to keep no variable between calls, if any.
	freshShellAgent string
	tools           []builtinTool
}

// A builtinTool maps a tool's input to needs. One with neither action nor analyze is bookkeeping:
// it only updates the agent's own state, or communicates with its user or its subagents.
type builtinTool struct {
	names []string
	// namespace may precede each name, with a dot or without a separator.
	namespace string
	// accepts, if set, selects the inputs that the entry describes. Any other is analyzed as a function tool's.
	accepts func(input) bool
	// action is the need on the path in pathField, which is required unless defaultPath is set.
	action, pathField, defaultPath string
	// analyze adds the needs of a tool that does more than access one path.
	analyze func(*callAnalyzer)
	// mayBeBookkeeping means that a call for which analyze finds no needs is bookkeeping.
	mayBeBookkeeping bool
	// ignoredFields never affect the needs. ignoredValues do not while they have a listed value.
	ignoredFields []string
	ignoredValues []fieldValues
	// repeatableValues add a need, whose suggested width is any call with the same value.
	repeatableValues []fieldValues
}

type fieldValues struct {
	field  string
	values []string
}

func (t *builtinTool) hasName(name string) bool {
	if rest, found := strings.CutPrefix(name, t.namespace); found && t.namespace != "" {
		name = strings.TrimPrefix(rest, ".")
	}
	return slices.Contains(t.names, name)
}

func findBuiltinTool(name string) *builtinTool {
	for _, table := range toolTables {
		for index := range table.tools {
			if tool := &table.tools[index]; tool.hasName(name) {
				return tool
			}
		}
	}
	return nil
}

// hasToolTable reports whether agent is a coding agent whose tools are in toolTables.
func hasToolTable(agent string) bool {
	return slices.ContainsFunc(toolTables, func(table *toolTable) bool { return slices.Contains(table.agents, agent) })
}

// analyzeBuiltin analyzes a call to a tool in toolTables, and reports whether the call is to one.
// Bookkeeping counts only for a coding agent, since another agent's tool may have the same name.
func (r *callAnalyzer) analyzeBuiltin() bool {
	tool := findBuiltinTool(r.call.Tool)
	switch {
	case tool == nil, tool.accepts != nil && !tool.accepts(r.input):
		return false
	case tool.analyze != nil:
		tool.analyze(r)
	case tool.defaultPath != "":
		r.addFileNeeds(tool.action, cmp.Or(r.getOptionalField(tool.pathField), tool.defaultPath))
	case tool.action != "":
		r.addFileNeeds(tool.action, r.getRequiredField(tool.pathField))
	case !r.isCodingAgent():
		return false
	}
	r.ignoreFields(tool.ignoredFields...)
	for _, ignored := range tool.ignoredValues {
		r.ignoreFieldIf(ignored.field, ignored.values...)
	}
	return !tool.mayBeBookkeeping || len(r.needs) > 0 || r.err != nil || r.isCodingAgent()
}

// areRepeatable reports whether each of fields has a value that the call's tool lists in repeatableValues.
func (r *callAnalyzer) areRepeatable(fields map[string]jsontext.Value) bool {
	tool := findBuiltinTool(r.call.Tool)
	for name := range fields {
		text, _ := r.input.getString(name)
		isListed := func(listed fieldValues) bool { return listed.field == name && slices.Contains(listed.values, text) }
		if !slices.ContainsFunc(tool.repeatableValues, isListed) {
			return false
		}
	}
	return true
}

func (r *callAnalyzer) analyzeFetch() { r.addURLNeed(need.Fetch, r.getRequiredField("url")) }

func (r *callAnalyzer) analyzeSearch() {
	query := r.getRequiredField("query")
	r.needs = append(r.needs, weburl.Search(query))
	r.summary = redact.Text(query)
}

func (r *callAnalyzer) addURLNeed(action, url string) {
	r.summary = redact.Text(url)
	n, ok := weburl.Need(action, url)
	if !ok {
		n = need.Need{Capability: need.Exactly(action, need.Builtin, r.call.Tool, need.NewHashedSegment(r.summary, url))}
	}
	r.needs = append(r.needs, n)
}
