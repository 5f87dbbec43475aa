package toolcall

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall/internal/function"
	"github.com/precedent/precedent/toolcall/internal/workspace"
	"github.com/precedent/precedent/toolcall/need"
)

// maxDisplayBytes is the longest value of an unknown field that is shown. A longer one may be a file's body.
const maxDisplayBytes = 200

// A callAnalyzer works out one call.
type callAnalyzer struct {
	*Mapper
	call      Call
	input     input
	workspace *workspace.Workspace

	needs   []need.Need
	summary string
	// knownFields are the fields of a built-in tool's input that the needs account for.
	knownFields []string
	// err is the first error found in the input.
	err error
}

func (r *callAnalyzer) analyze() error {
	r.workspace.SetWorktrees(r.call.Worktrees)
	err := r.analyzeTool()
	for i := range r.needs {
		r.needs[i].IndirectNeeds = flattenIndirectNeeds(r.needs[i].IndirectNeeds)
	}
	return err
}

// flattenIndirectNeeds moves the indirect needs of needs into the list itself, since the gate accepts only one level.
func flattenIndirectNeeds(needs []need.Need) (flat []need.Need) {
	for _, n := range needs {
		nested := flattenIndirectNeeds(n.IndirectNeeds)
		n.IndirectNeeds = nil
		flat = append(append(flat, n), nested...)
	}
	return flat
}

func (r *callAnalyzer) analyzeTool() error {
	// A server's tool is never an agent's own, whatever it is called.
	if r.call.Definition != nil {
		return r.analyzeFunction()
	}
	if !r.analyzeBuiltin() || (r.err != nil && r.call.Cwd == "" && !r.isCodingAgent()) {
		return r.analyzeFunction()
	}
	if r.err != nil {
		return r.err
	}
	r.addUnknownFieldsNeed()
	return nil
}

// isCodingAgent distinguishes a coding agent's update_plan from a billing agent's. Any agent may send a cwd.
func (r *callAnalyzer) isCodingAgent() bool {
	return hasToolTable(r.call.Agent) || slices.Contains(r.codingAgents, r.call.Agent)
}

func (r *callAnalyzer) analyzeFunction() (err error) {
	c := function.Call{Tool: r.call.Tool, Input: r.input.canonical}
	c.Shell = func(dir, command string) []need.Need { return r.shell.Needs(r.workspace, dir, command) }
	if d := r.call.Definition; d != nil {
		c.Fingerprint = d.Fingerprint
		c.ReadOnly = d.ReadOnly
		c.Destructive = d.Destructive
	}
	r.needs, r.summary, err = r.functions.Analyze(r.workspace, c)
	return err
}

// addUnknownFieldsNeed adds a need for this very call if it has fields whose effect is not known.
func (r *callAnalyzer) addUnknownFieldsNeed() {
	unknown, display := map[string]jsontext.Value{}, map[string]jsontext.Value{}
	for name, value := range r.input.fields {
		if slices.Contains(r.knownFields, name) {
			continue
		}
		unknown[name], display[name] = value, value
		if len(value) > maxDisplayBytes {
			display[name] = formatSize(value)
		}
	}
	if len(unknown) == 0 {
		return
	}
	// Both maps contain JSON that was just decoded, so they encode.
	identity, _ := json.Marshal(unknown, json.Deterministic(true))
	text, _ := formatFields(display)
	fields := need.NewHashedSegment(text, string(identity))
	tool := r.call.Tool
	if tool == skillTool {
		// Another segment with the same text keeps the need outside the width of all skills.
		tool = need.NewHashedSegment(tool, tool+" fields")
	}
	n := need.Need{
		Capability: need.Exactly(need.Call, need.Builtin, tool, fields, need.NewHashedSegment("", string(r.input.canonical))),
		Wider:      []need.Width{{Name: "fields", Capability: need.Under([]string{need.Call}, need.Builtin, tool, fields)}},
	}
	if r.areRepeatable(unknown) {
		n.Suggested = 1
	}
	r.needs = append(r.needs, n)
	r.summary = strings.TrimPrefix(r.summary+"\nwith "+text, "\n")
}

func formatFields(fields map[string]jsontext.Value) (string, error) {
	text, err := json.Marshal(fields, json.Deterministic(true))
	return string(redact.JSON(text)), err
}

func formatSize(value jsontext.Value) jsontext.Value {
	return fmt.Appendf(nil, `"(%d bytes)"`, len(value))
}

// ignoreFields marks fields, separated by spaces, that do not change what a call needs.
func (r *callAnalyzer) ignoreFields(names ...string) {
	r.knownFields = append(r.knownFields, names...)
}

// ignoreFieldIf marks a field that changes nothing while it is empty or has one of these values.
func (r *callAnalyzer) ignoreFieldIf(name string, values ...string) bool {
	text, _ := r.input.getString(name)
	ok := !r.input.hasField(name) || slices.Contains(values, text)
	if ok {
		r.ignoreFields(name)
	}
	return ok
}

// getOptionalField returns the first of these fields that is set. Another that is set too stays unknown.
func (r *callAnalyzer) getOptionalField(names ...string) (text string) {
	for _, name := range names {
		if text == "" {
			var err error
			text, err = r.input.getString(name)
			r.err = cmp.Or(r.err, err)
			r.ignoreFields(name)
		}
	}
	return text
}

func (r *callAnalyzer) getRequiredField(names ...string) string {
	text := r.getOptionalField(names...)
	if strings.TrimSpace(text) == "" {
		r.recordError("%s is missing or blank", names[0])
	}
	return text
}

func (r *callAnalyzer) recordError(format string, args ...any) {
	r.err = cmp.Or(r.err, fmt.Errorf(format, args...))
}
