package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/precedent/precedent/toolcall/need"
)

// An redirectTarget is a file that a redirect opens.
type redirectTarget struct {
	action string
	file   word
}

// walkRedirected analyzes a statement in one directory, with its redirects.
func (w *walker) walkRedirected(stmt *syntax.Stmt, s state) outcome {
	call, isCall := stmt.Cmd.(*syntax.CallExpr)
	var args []word
	if isCall {
		args = w.expandCommand(call.Args, &s)
	}
	// With no program, the assignments come first and the redirects see them.
	assignsOnly := isCall && len(args) == 0
	if assignsOnly {
		for _, assign := range call.Assigns {
			w.walkAssignment(assign, false, &s)
		}
	}
	var targets []redirectTarget
	silenced, before := false, s
	for _, r := range stmt.Redirs {
		targets = append(targets, w.expandRedirect(r, &s)...)
		silenced = silenced || r.N == nil && r.Op != syntax.Hdoc && r.Op != syntax.DashHdoc &&
			r.Op != syntax.WordHdoc || r.N != nil && r.N.Value == "1"
	}
	s = joinStates(before, s)

	out := newOutcome(s)
	switch {
	case !isCall:
		// The files are there before the body runs, and its globs may find them.
		w.addRedirectNeeds(targets, s.dir())
		out = w.walkCompound(stmt.Cmd, s)
	case !assignsOnly:
		out = w.walkCall(call.Assigns, args, s)
	}
	if isCall {
		w.addRedirectNeeds(targets, s.dir())
	}
	if silenced {
		out.output = stream{}
	}
	if slices.ContainsFunc(targets, func(o redirectTarget) bool { return o.file.text != "/dev/null" }) {
		// If a file does not open, nothing runs.
		out.failed = joinStates(out.failed, s)
	}
	return out
}

func (w *walker) addRedirectNeeds(targets []redirectTarget, dir string) {
	for _, o := range targets {
		if strings.HasPrefix(o.file.text, "/dev/tcp/") || strings.HasPrefix(o.file.text, "/dev/udp/") {
			w.addOpaqueNeed(o.file.text)
		} else {
			w.addTemplateFileNeed(o.action, dir, o.file)
		}
		if o.action == need.Write {
			w.recordWrittenFile(dir, o.file)
		}
	}
}

func (w *walker) expandRedirect(r *syntax.Redirect, s *state) []redirectTarget {
	if r.N != nil && !isDigits(r.N.Value) {
		w.addOpaqueNeed(w.getSourceText(r))
	}
	// Input on another descriptor is unknown too, since a program can be told to read it.
	feed := func(v value) {
		w.input = (stream{})
		if r.N == nil || r.N.Value == "0" {
			w.input.text = &v
		}
	}
	var actions []string
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		feed(w.expandHereDocument(r, s))
		return nil
	case syntax.WordHdoc:
		feed(concatFragments([]fragment{{value: w.expandValue(r.Word, s)}, {text: "\n"}}))
		return nil
	case syntax.RdrIn, syntax.DplIn:
		actions = []string{need.Read}
	case syntax.RdrInOut:
		actions = []string{need.Read, need.Write}
	default:
		actions = []string{need.Write}
	}
	var targets []redirectTarget
	for _, file := range w.expandFields([]*syntax.Word{r.Word}, s) {
		if actions[0] == need.Read {
			w.input = stream{terminal: file.text == "/dev/null"}
			if r.Op == syntax.RdrIn && r.N == nil && file.isStatic() && s.dir() != "" {
				w.input.file = w.place.Resolve(s.dir(), file.text)
			}
		}
		if (r.Op == syntax.DplIn || r.Op == syntax.DplOut) && file.isStatic() &&
			(file.text == "-" || isDigits(strings.TrimSuffix(file.text, "-"))) {
			continue
		}
		for _, action := range actions {
			targets = append(targets, redirectTarget{action, file})
		}
	}
	return targets
}

func (w *walker) expandHereDocument(r *syntax.Redirect, s *state) value {
	var v value
	switch {
	case r.Hdoc == nil:
	case strings.ContainsAny(w.getSourceText(r.Word), `'"\`):
		v.text = r.Hdoc.Lit()
	default:
		v = concatFragments(w.expandParts(r.Hdoc.Parts, hereDocument, s))
	}
	w.expandedBytes += len(v.text)
	if r.Op == syntax.DashHdoc {
		var b strings.Builder
		for line := range strings.Lines(v.text) {
			b.WriteString(strings.TrimLeft(line, "\t"))
		}
		v.text = b.String()
		v.knownPrefix = ""
	}
	return v
}
