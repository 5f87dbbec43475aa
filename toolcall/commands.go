package toolcall

import (
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/normalize/shellquote"
	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/internal/strictjson"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

var ignoredCommandFields = []string{
	"description", "justification", "timeout", "timeout_ms", "run_in_background", "persistent",
	"yield_time_ms", "max_output_tokens", "tty", "login", "prefix_rule",
}

func (r *callAnalyzer) analyzeCommand() {
	text, dir := r.getCommandText(), r.resolveWorkdir()
	if r.err != nil {
		return
	}
	r.needs, r.summary = r.shell.Needs(r.workspace, dir, text), redact.Text(text)
	if dir != r.workspace.Cwd {
		r.summary += "\nin " + maskPath(dir)
	}
	r.ignoreFields(ignoredCommandFields...)
	r.ignoreFieldIf("env")
	r.ignoreFieldIf("shell", "bash", "sh", "zsh", "/bin/bash", "/bin/sh", "/bin/zsh", "/usr/bin/bash", "/usr/bin/sh", "/usr/bin/zsh")
	r.addUnsandboxedNeeds()
}

// getCommandText returns the command, which Codex may give as a list of words.
func (r *callAnalyzer) getCommandText() string {
	if r.input.fields["command"].Kind() != '[' {
		return r.getRequiredField("command", "cmd")
	}
	r.ignoreFields("command")
	var words []string
	if strictjson.Decode(r.input.fields["command"], &words) != nil || len(words) == 0 {
		r.recordError("command must be a string, or a list of strings that is not empty")
	}
	for i, word := range words {
		var err error
		if words[i], err = shellquote.Quote(word); err != nil {
			r.recordError("command has a NUL in it")
		}
	}
	return strings.Join(words, " ")
}

func (r *callAnalyzer) resolveWorkdir() string {
	dir := r.getOptionalField("workdir", "working_directory")
	if dir == "" {
		return r.workspace.Cwd
	}
	variants := r.listPathVariants(dir)
	if len(variants) != 1 {
		r.recordError(`workdir is ambiguous: it has spaces round it, or ".." after a symbolic link`)
		return ""
	}
	return r.workspace.Resolve(r.workspace.Cwd, variants[0])
}

// addUnsandboxedNeeds gives each need an unsandboxed copy if the call asks to leave the sandbox. An approval inside it then
// does not count outside, and a refusal still does.
func (r *callAnalyzer) addUnsandboxedNeeds() {
	isUnsandboxed := !r.ignoreFieldIf("sandbox_permissions", "use_default")
	r.ignoreFieldIf("sandbox_permissions", "require_escalated")
	for _, name := range []string{"dangerouslyDisableSandbox", "with_escalated_permissions"} {
		isUnsandboxed = isUnsandboxed || r.input.hasField(name)
		r.ignoreFields(name)
	}
	if !isUnsandboxed {
		return
	}
	r.summary += "\noutside the sandbox"
	markUnsandboxed := func(c kernel.Capability) kernel.Capability {
		c.Resource.Namespace = need.Unsandboxed + c.Resource.Namespace
		return c
	}
	for _, unsandboxedNeed := range r.needs {
		unsandboxedNeed.Capability, unsandboxedNeed.Wider = markUnsandboxed(unsandboxedNeed.Capability), slices.Clone(unsandboxedNeed.Wider)
		for i := range unsandboxedNeed.Wider {
			unsandboxedNeed.Wider[i].Capability = markUnsandboxed(unsandboxedNeed.Wider[i].Capability)
		}
		unsandboxedNeed.IndirectNeeds = slices.Clone(unsandboxedNeed.IndirectNeeds)
		for _, indirect := range unsandboxedNeed.IndirectNeeds {
			indirect.Capability = markUnsandboxed(indirect.Capability)
			unsandboxedNeed.IndirectNeeds = append(unsandboxedNeed.IndirectNeeds, indirect)
		}
		r.needs = append(r.needs, unsandboxedNeed)
	}
}

func (r *callAnalyzer) analyzeMonitor() {
	if !r.input.hasField("ws") || r.input.hasField("command") {
		r.analyzeCommand()
		return
	}
	var socket struct {
		URL       string   `json:"url"`
		Protocols []string `json:"protocols"`
	}
	if strictjson.Decode(r.input.fields["ws"], &socket) != nil || socket.URL == "" {
		r.recordError("ws must be an object with a url")
	}
	r.ignoreFields("ws")
	r.ignoreFields(ignoredCommandFields...)
	r.addURLNeed(need.Send, socket.URL)
}

// analyzeProcessInput is text sent to a running program. With none, the call only polls for output.
func (r *callAnalyzer) analyzeProcessInput() {
	r.ignoreFields("session_id", "yield_time_ms", "max_output_tokens")
	if !r.input.hasField("session_id") {
		r.recordError("session_id is missing")
	}
	if text := r.getOptionalField("chars"); text != "" {
		r.addOpaqueNeeds("typed into process "+string(r.input.fields["session_id"])+": ", text)
	}
}

// addOpaqueNeeds is for text that some other interpreter will run. It matches only itself, and
// what it would plainly do in a shell is still put before the ceiling.
func (r *callAnalyzer) addOpaqueNeeds(label, text string) {
	r.summary = redact.Text(text)
	opaqueNeed := r.shell.BuildOpaqueNeed(r.workspace, r.workspace.Cwd, label+text)
	var needs []need.Need
	for _, n := range r.shell.Needs(r.workspace, r.workspace.Cwd, text) {
		if need.IsGuarded(n.Action()) {
			needs = append(needs, n)
		}
		opaqueNeed.OtherCommands = append(opaqueNeed.OtherCommands, n.Commands()...)
	}
	r.needs = append([]need.Need{opaqueNeed}, needs...)
}
