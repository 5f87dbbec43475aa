package shell

import (
	"slices"
	"strconv"

	"mvdan.cc/sh/v3/syntax"
)

// A function is one that the script declares.
type function struct {
	name, source string
	body         *syntax.Stmt
	declaredIn   state
	called       bool
}

func (w *walker) declareFunction(decl *syntax.FuncDecl, s *state) {
	if decl.Name == nil || len(s.vars) >= maxVariables || len(w.functions) >= maxVariables {
		w.limitExceeded = true
		return
	}
	s.putVariable(functionPrefix+decl.Name.Value, variable{body: decl.Body})
	if !slices.ContainsFunc(w.functions, func(f function) bool { return f.body == decl.Body }) {
		w.functions = append(w.functions, function{name: decl.Name.Value, source: w.source, body: decl.Body,
			declaredIn: *s})
	}
}

// callFunction analyzes a function's body. What the body assigns may be local, so it is unknown afterwards.
func (w *walker) callFunction(body *syntax.Stmt, args []word, s state) outcome {
	f := &w.functions[slices.IndexFunc(w.functions, func(f function) bool { return f.body == body })]
	f.called = true
	outer := w.source
	w.source = f.source
	w.callDepth++
	defer func() {
		w.source = outer
		w.callDepth--
	}()
	after := w.walkLoopBody(withArguments(s, args), func(s state) state { return w.walkStatement(body, s).joinedState() })
	after.ended = false
	return newOutcome(joinStates(s, after).withDirs(after.dirs...))
}

// walkUncalledFunctions adds needs for what outlives the command: a shell that is kept open would run them later.
func (w *walker) walkUncalledFunctions() {
	for i := 0; i < len(w.functions); i++ {
		f := w.functions[i]
		if !f.called || w.table.Find(f.name) != nil || f.name == "cd" {
			w.addOpaqueNeed(f.name + "()")
		}
		if !f.called {
			w.callFunction(f.body, []word{newUnknownWords("$@")}, f.declaredIn)
		}
	}
}

// withArguments sets $1 to $9, as far as they are known.
func withArguments(s state, args []word) state {
	isKnown := true
	for i := range 9 {
		name := strconv.Itoa(i + 1)
		isKnown = isKnown && i < len(args) && !args[i].splits && args[i].within == nil
		if isKnown {
			s.putVariable(name, variable{value: args[i].value})
		} else if _, ok := s.vars[name]; ok {
			s.putVariable(name, variable{unknown: true})
		}
	}
	return s
}
