package shell

import (
	"maps"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/precedent/precedent/toolcall/internal/shell/table"
)

// Names in a state's variables that no script can assign.
const (
	functionPrefix = "()"
	// sourcedName contains the files that were sourced, which may have exported anything.
	sourcedName = "(sourced)"
	// pushedName contains the directory that popd returns to.
	pushedName = "(pushed)"
	// previousName contains the directory that "cd -" returns to.
	previousName = "(previous)"
	// headName contains the branch that the script has checked out.
	headName = "(head)"
)

// A variable is what is known about a name that the script has set.
type variable struct {
	value
	exported, unset bool
	// setOnAllPaths is false where only some paths to this point set it.
	setOnAllPaths bool
	body          *syntax.Stmt
}

// A state is what is known of the shell at one point. Copies share their maps, so none is changed in place.
type state struct {
	// dirs contains each directory that the shell may be in. An empty one is unknown.
	dirs []string
	vars map[string]variable
	// ended is set past an exit or a jump, where the state says nothing about what follows.
	ended bool
}

// dir is for a state that has been narrowed to one directory.
func (s state) dir() string { return s.dirs[0] }

func (s state) withDirs(dirs ...string) state {
	s.dirs = dirs
	return s
}

func (s *state) putVariable(name string, v variable) {
	vars := make(map[string]variable, len(s.vars)+1)
	maps.Copy(vars, s.vars)
	v.setOnAllPaths = true
	vars[name] = v
	s.vars = vars
}

// buildChildState returns what a new process inherits.
func (s state) buildChildState() state {
	s.vars = maps.Clone(s.vars)
	for name, v := range s.vars {
		switch {
		case v.exported:
		case isEnvironmentName(name):
			// The assignment reaches the child if the shell inherited the variable.
			s.vars[name] = variable{unknown: true}
		default:
			delete(s.vars, name)
		}
	}
	return s
}

func (s state) equal(other state) bool {
	return slices.Equal(s.dirs, other.dirs) && maps.Equal(s.vars, other.vars)
}

// joinStates returns the state that is valid after either a or b.
func joinStates(a, b state) state {
	switch {
	case a.dirs == nil, a.ended && !b.ended && b.dirs != nil:
		return b
	case b.dirs == nil, b.ended && !a.ended, a.equal(b):
		return a
	}
	dirs := slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.dirs, b.dirs))))
	if len(dirs) > maxDirs || dirs[0] == "" {
		dirs = []string{""}
	}
	vars := make(map[string]variable, len(a.vars))
	for _, side := range []map[string]variable{a.vars, b.vars} {
		for name := range side {
			vars[name] = joinVariable(a.vars[name], b.vars[name])
		}
	}
	return state{dirs, vars, a.ended}
}

func joinVariable(a, b variable) variable {
	if a == b {
		return a
	}
	var joined template
	if a.isSingleNumber() && b.isSingleNumber() {
		joined = numberTemplate
	}
	return variable{
		unknown: true, number: a.isNumber() && b.isNumber(), template: joined,
		exported:      a.exported || b.exported,
		setOnAllPaths: a.setOnAllPaths && b.setOnAllPaths,
	}
}

// setVariable assigns a variable, which stays exported if it was.
func (w *walker) setVariable(s *state, name string, v value) {
	if len(s.vars) >= maxVariables {
		w.limitExceeded = true
		return
	}
	if table.MatchesAny(name, "BASH_*", "GLOBIGNORE", "EXECIGNORE", "PS4", "RANDOM", "SRANDOM", "OPTIND", "HISTCMD",
		"SECONDS", "LINENO", "PWD", "OLDPWD", "UID", "EUID", "PPID") {
		// The shell gives these a meaning of its own, or does not keep what is assigned.
		w.addOpaqueNeed(name + "=" + v.text)
	}
	if name == "path" && (v.unknown || slices.ContainsFunc(s.dirs, func(dir string) bool { return w.isDir(dir, v.text) })) {
		// To zsh, this is PATH.
		w.addOpaqueNeed(name + "=" + v.text)
	}
	s.putVariable(name, variable{value: v, exported: s.vars[name].exported || table.IsInheritedVariable(name)})
}

func (w *walker) exportVariable(s *state, name string, v value) {
	w.setVariable(s, name, v)
	s.putVariable(name, variable{value: v, exported: true})
}

func (w *walker) unsetVariable(s *state, name string) {
	w.setVariable(s, name, value{})
	s.putVariable(name, variable{unset: true, exported: table.IsInheritedVariable(name)})
}

// An outcome is the state after a statement, by its exit status, and what it printed.
type outcome struct {
	ok, failed state
	output     stream
}

func newOutcome(s state) outcome { return outcome{ok: s, failed: s} }

func (o outcome) joinedState() state { return joinStates(o.ok, o.failed) }

func (o outcome) joinWith(other outcome) outcome {
	if o.ok.dirs == nil {
		return other
	}
	return outcome{ok: joinStates(o.ok, other.ok), failed: joinStates(o.failed, other.failed)}
}

// A stream is what is known of a command's input or output. The zero value is unknown.
type stream struct {
	// text is the whole of it.
	text *value
	// names says that each line is the path of a file within one of these.
	names []word
	// namesDir is the directory that names are relative to, or "" if it is not known.
	namesDir string
	// file is the path that it is redirected from.
	file string
	// terminal is the input that the script itself was given.
	terminal bool
	piped    bool
}
