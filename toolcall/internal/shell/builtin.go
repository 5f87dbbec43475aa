package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// walkCall analyzes a simple command: a function, a builtin or a program.
func (w *walker) walkCall(assigns []*syntax.Assign, args []word, s state) outcome {
	env := s
	for _, assign := range assigns {
		w.walkAssignment(assign, true, &env)
	}
	if f, ok := s.vars[functionPrefix+args[0].text]; ok && args[0].isStatic() {
		if f.body != nil {
			return w.callFunction(f.body, args[1:], env)
		}
		w.addOpaqueNeed(formatCommand(args))
	}
	for len(args) > 1 && args[0].isStatic() && slices.Contains([]string{"command", "builtin"}, args[0].text) &&
		!strings.HasPrefix(args[1].text, "-") {
		args = args[1:]
	}
	if args[0].isStatic() {
		w.commands = [][]string{buildLabel(listTexts(args))}
		if out, ok := w.walkBuiltin(args, s, env); ok {
			if len(assigns) > 0 && slices.Contains([]string{"cd", "pushd", ":", ".", "source", "eval", "set", "unset",
				"shift", "exec"}, args[0].text) {
				// Whether the assignment counts, and whether it lasts, depends on the shell.
				w.addOpaqueNeed(formatCommand(args))
			}
			return out
		}
	}
	w.commands = nil
	return w.walkExternalCommand(args, s, env)
}

func (w *walker) walkBuiltin(all []word, s, env state) (out outcome, ok bool) {
	name, args := all[0].text, all[1:]
	switch name {
	case ":", "true", "false", "type", "jobs", "disown", "times", "dirs":
		if name == "jobs" && len(args) > 0 && !slices.Contains([]string{"-l", "-p"}, args[0].text) {
			w.addOpaqueNeed(formatCommand(all))
		}
	case "cd", "pushd", "popd":
		return w.changeDir(name, args, s), true
	case "pwd":
		return outcome{s, s, stream{text: &value{text: s.dir() + "\n", unknown: s.dir() == "" || len(args) > 0}}}, true
	case "echo":
		w.commands = [][]string{{name}}
		return outcome{s, s, predictEchoOutput(args)}, true
	case "printf", "wait":
		// A flag of either names a variable to assign, as %n does.
		if len(args) > 0 && ((args[0].mayBeFlag() && !args[0].number) || strings.HasPrefix(args[0].text, "-v") ||
			strings.HasPrefix(args[0].text, "-p") || hasCountDirective(args[0].text)) {
			w.addOpaqueNeed(formatCommand(all))
		}
	case "test", "[":
		w.analyzeTestCommand(all, s.dir())
	case "exit", "break", "continue", "return":
		if name != "exit" {
			w.jumps = joinStates(w.jumps, s)
		}
		// Outside a loop or function the others fail, and the script goes on.
		s.ended = s.ended || name == "exit" && len(args) < 2
	case "read", "unset":
		w.assignNames(all, &s)
	case "set":
		if len(args) > 0 && args[0].text == "--" {
			s = withArguments(s, args[1:])
		} else {
			w.checkSetOptions(all)
		}
	case "shift":
		s = withArguments(s, nil)
	case "eval":
		w.addOpaqueNeed(formatCommand(all))
		if areAllKnown(args) {
			return newOutcome(w.walkScript(strings.Join(listTexts(args), " "), syntax.LangBash, env).joinedState()), true
		}
	case "trap":
		w.addOpaqueNeed(formatCommand(all))
		if len(args) > 1 && args[0].isStatic() {
			w.walkScript(args[0].text, syntax.LangBash, s)
		}
	case "source", ".":
		w.walkProgram(slices.Concat([]word{newLiteral("source")}, args), env, launchContext{})
		w.recordSourcedFile(args, &s)
	case "exec":
		if len(args) > 0 {
			return outcome{}, false
		}
		if !w.input.terminal {
			w.addOpaqueNeed(name)
		}
	case "alias", "unalias", "shopt", "setopt", "unsetopt", "enable", "hash", "bind", "complete", "compgen", "fc",
		"history", "umask",
		"mapfile", "readarray", "getopts", "let", "export", "declare", "typeset", "local", "readonly", "builtin",
		"emulate", "zmodload":
		w.addOpaqueNeed(formatCommand(all))
	default:
		return outcome{}, false
	}
	return newOutcome(s), true
}

func hasCountDirective(format string) bool {
	directives := strings.Split(strings.ReplaceAll(format, "%%", ""), "%")[1:]
	return slices.ContainsFunc(directives, func(d string) bool {
		return strings.HasPrefix(strings.TrimLeft(d, "0123456789.-+#* 'hlLjzt"), "n")
	})
}

func predictEchoOutput(args []word) stream {
	text := strings.Join(listTexts(args), " ")
	if slices.ContainsFunc(args, func(a word) bool { return !a.isStatic() }) || strings.HasPrefix(text, "-") ||
		strings.Contains(text, `\`) {
		return stream{}
	}
	return stream{text: &value{text: text + "\n"}}
}

func (w *walker) analyzeTestCommand(all []word, dir string) {
	for i := 1; i < len(all); i++ {
		next := newLiteral("]")
		if i+1 < len(all) {
			next = all[i+1]
		}
		// An unknown word could be -v, whose operand can run a command.
		if arg := all[i]; arg.splits || (arg.mayBeFlag() &&
			(next.unknown || (next.text != "]" && strings.Contains(next.text, "[")))) {
			w.addOpaqueNeed(formatCommand(all))
		} else if next.text != "]" {
			w.analyzeTestOperand(arg.text, next, dir)
		}
	}
}

func (w *walker) changeDir(name string, args []word, s state) outcome {
	moved := s
	target := word{value: w.lookUpVariable("HOME", &s)}
	if len(args) == 2 && args[0].text == "--" {
		args = args[1:]
	}
	switch _, searches := s.vars["CDPATH"]; {
	case name == "popd" && len(args) == 0:
		pushed := s.vars[pushedName]
		target = word{text: pushed.text, unknown: pushed.unknown || pushed.text == ""}
		moved.putVariable(pushedName, variable{})
	case name == "cd" && len(args) == 1 && args[0].isStatic() && args[0].text == "-":
		previous := s.vars[previousName]
		target = word{text: previous.text, unknown: previous.unknown || previous.text == ""}
	case len(args) == 1 && name != "popd" && !searches && !strings.HasPrefix(args[0].text, "-") &&
		!strings.HasPrefix(args[0].text, "+"):
		target = args[0]
		if paths := w.resolvePathTemplate(s.dir(), target); len(paths) == 1 {
			target = paths[0]
		}
	case len(args) > 0 || name != "cd":
		target.unknown = true
	}
	moved.putVariable(previousName, variable{text: s.dir(), unknown: target.unknown})
	if name == "pushd" {
		moved.putVariable(pushedName, variable{text: s.dir(), unknown: target.unknown})
	}
	logical := target.text
	if !filepath.IsAbs(logical) {
		logical = filepath.Join(s.dir(), logical)
	}
	logical = filepath.Clean(logical)
	if len(logical) > maxDirBytes || !target.isStatic() || !filepath.IsAbs(logical) ||
		(w.links != nil && strings.Contains(target.text, "..")) {
		return outcome{ok: moved.withDirs(""), failed: s}
	}
	// The shell takes ".." from the path as written, and falls back on following links.
	moved = moved.withDirs(logical)
	if physical := w.place.Resolve(s.dir(), target.text); physical != w.place.Resolve("", logical) {
		moved = joinStates(moved, moved.withDirs(physical))
	}
	if info, err := os.Stat(logical + "/."); err == nil && info.IsDir() && !w.disk.removed {
		return newOutcome(moved)
	}
	return outcome{ok: moved, failed: s}
}

// checkSetOptions adds an opaque need unless the options of set leave the meaning of commands unchanged.
func (w *walker) checkSetOptions(all []word) {
	isSafe := len(all) > 1 && areAllKnown(all)
	for _, arg := range all[1:] {
		isSafe = isSafe && (slices.Contains([]string{"pipefail", "errexit", "nounset", "xtrace"}, arg.text) ||
			(len(arg.text) > 1 && strings.ContainsAny(arg.text[:1], "-+") && strings.Trim(arg.text[1:], "euxvEo") == ""))
	}
	if !isSafe {
		w.addOpaqueNeed(formatCommand(all))
	}
}
