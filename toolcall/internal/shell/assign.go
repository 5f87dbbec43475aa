package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/precedent/precedent/toolcall/internal/shell/table"
	"github.com/precedent/precedent/toolcall/need"
)

// assignNames analyzes read and unset.
func (w *walker) assignNames(all []word, s *state) {
	reads := all[0].text == "read"
	if reads {
		w.setVariable(s, "REPLY", value{unknown: true})
	}
	for i := 1; i < len(all); i++ {
		switch arg := all[i]; {
		case arg.unknown:
			w.addOpaqueNeed(formatCommand(all))
		case reads && slices.Contains([]string{"-d", "-rd", "-n", "-t", "-p", "-u"}, arg.text) && i+1 < len(all) &&
			!all[i+1].splits:
			i++
		case slices.Contains([]string{"-r", "-s", "-a", "-ra", "-v"}, arg.text):
		case !syntax.ValidName(arg.text) || s.vars[functionPrefix+arg.text] != (variable{}):
			w.addOpaqueNeed(formatCommand(all))
		case reads:
			w.setVariable(s, arg.text, value{unknown: true})
		default:
			w.unsetVariable(s, arg.text)
		}
	}
}

// recordSourcedFile records that a file may have changed any variable, and so what later programs act on.
func (w *walker) recordSourcedFile(args []word, s *state) {
	if len(args) == 0 {
		return
	}
	w.addFileNeedIfGuarded(need.Read, s.dir(), args[0])
	if table.MatchesAny(args[0].text, "*/bin/activate", "*/nvm.sh", "*/.cargo/env") {
		return
	}
	s.vars = maps.Clone(s.vars)
	for name, v := range s.vars {
		if syntax.ValidName(name) && !v.exported {
			s.vars[name] = variable{unknown: true, setOnAllPaths: v.setOnAllPaths}
		}
	}
	files := s.vars[sourcedName]
	files.text += " " + quoteWord(w.normalizePath(s.dir(), args[0].text))
	files.exported = true
	s.putVariable(sourcedName, files)
}

func (w *walker) walkAssignment(assign *syntax.Assign, export bool, s *state) {
	name := assign.Name.Value
	if _, wasSet := s.vars[name]; name == "PATH" && !wasSet {
		// The inherited PATH stands for itself, so that adding a directory to it is the same each time.
		s.putVariable(name, variable{text: "$PATH", placeholder: true})
	}
	v := w.expandValue(assign.Value, s)
	if assign.Append {
		v = concatFragments([]fragment{{value: w.lookUpVariable(name, s)}, {value: v}})
	}
	// The shell expands a tilde after each colon of an assignment.
	if strings.Contains(v.text, ":~") {
		v.unknown, v.template = true, ""
	}
	if assign.Index != nil || assign.Array != nil {
		v = value{unknown: true}
		w.walkArithmetic(assign.Index, s)
	}
	if assign.Array != nil {
		for _, element := range assign.Array.Elems {
			w.walkArithmetic(element.Index, s)
			w.expandValue(element.Value, s)
		}
	}
	if export {
		w.exportVariable(s, name, v)
	} else {
		w.setVariable(s, name, v)
	}
}

// walkDeclaration analyzes export, local and the like. Their flags print the environment or change what assigning does.
func (w *walker) walkDeclaration(decl *syntax.DeclClause, s *state) {
	exports := decl.Variant.Value == "export"
	// A later assignment to a read-only name fails, as local does outside a function.
	if len(decl.Args) == 0 || len(decl.Assigns) > 0 ||
		!slices.Contains([]string{"export", "local", "declare"}, decl.Variant.Value) ||
		s.vars[functionPrefix+decl.Variant.Value] != (variable{}) || (decl.Variant.Value == "local" && w.callDepth == 0) {
		w.addOpaqueNeed(w.getSourceText(decl))
	}
	for _, assign := range decl.Assigns {
		w.expandValue(assign.Value, s)
	}
	// Every value is expanded before any is assigned.
	before := *s
	for _, assign := range decl.Args {
		switch own := before; {
		case assign.Name == nil || (assign.Naked && assign.Index != nil):
			w.expandValue(assign.Value, &own)
			w.addOpaqueNeed(w.getSourceText(decl))
		case assign.Value != nil && len(w.expandBraces(assign.Value)) != 1:
			// Here, unlike in a plain assignment, braces expand.
			w.expandValue(assign.Value, &own)
			w.addOpaqueNeed(w.getSourceText(decl))
		case assign.Naked && exports:
			w.exportVariable(s, assign.Name.Value, w.lookUpVariable(assign.Name.Value, s))
		case assign.Naked:
			w.setVariable(s, assign.Name.Value, value{unknown: true})
		default:
			w.walkAssignment(assign, exports, &own)
			for name, v := range own.vars {
				if v != before.vars[name] || name == assign.Name.Value {
					s.putVariable(name, v)
				}
			}
		}
	}
}
