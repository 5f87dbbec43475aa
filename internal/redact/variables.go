package redact

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

const (
	// probeValue takes the place of a variable, to see whether a literal there would be hidden.
	probeValue = "x9x9x9x9x9x9x9x9x9x9"
	// maxCopies is how many variables a secret is followed through.
	maxCopies = 4
)

// A variable is one that the text assigns to.
type variable struct {
	// values are where its values start.
	values []int
	uses   []use
	secret bool
}

// A use is one $NAME, at an offset in the text and at another in the text with probe values.
type use struct {
	at, probeAt int
	// secret is true where the value is used as one, and tested where it is only compared with nothing.
	secret, tested bool
}

// findAssigned hides the value of a variable that is used as a secret. One that is also used in
// any other way stays visible, since there it may be a command or what a command acts on.
func (s *scan) findAssigned() {
	t := s.text
	if !strings.Contains(t, "$") || !strings.Contains(t, "=") || strings.Contains(t, "${!") {
		return
	}
	variables := findAssignments(t)
	probe := scan{text: substituteProbeValues(t, variables)}
	if probe.text == t {
		return
	}
	probe.findLiterals()
	hidden := mergeSpans(probe.spans)
	copied := map[int]bool{}
	for range maxCopies {
		for name, v := range variables {
			for i := range v.uses {
				u := &v.uses[i]
				next := sort.Search(len(hidden), func(i int) bool { return hidden[i].end > u.probeAt })
				u.secret = copied[u.at] || next < len(hidden) && hidden[next].start <= u.probeAt
			}
			if v.secret || !v.isUsedOnlyAsSecret() || isImplicitlyRead(name) {
				continue
			}
			v.secret = true
			for _, at := range v.values {
				copied[at], copied[at+1] = true, true // with or without a quote
			}
		}
	}
	s.maskVariables(variables)
}

func (v *variable) isUsedOnlyAsSecret() bool {
	return slices.ContainsFunc(v.uses, func(u use) bool { return u.secret }) &&
		!slices.ContainsFunc(v.uses, func(u use) bool { return !u.secret && !u.tested })
}

// isImplicitlyRead reports whether programs read the named variable implicitly, and may execute or load its value.
func isImplicitlyRead(name string) bool {
	words := SplitName(name)
	if len(words) == 0 || name != strings.ToUpper(name) {
		return false
	}
	switch words[len(words)-1] {
	case "path", "preload", "libraries", "command", "cmd", "pager", "editor", "visual", "browser", "shell",
		"env", "home", "dir", "ifs", "ps", "options", "opts", "flags", "args", "config", "askpass", "ssh",
		"proxy", "host", "url", "cc", "cxx", "ld", "less", "lessopen", "goflags", "pythonpath", "pythonstartup",
		"cdpath", "makeflags":
		return true
	}
	return false
}

func (s *scan) maskVariables(variables map[string]*variable) {
	names := map[int]string{}
	var starts []int
	for name, v := range variables {
		for _, at := range v.values {
			if v.secret {
				names[at] = name
				starts = append(starts, at)
			}
		}
	}
	slices.Sort(starts)
	s.scanOffset = 0
	for _, at := range starts {
		v := s.findValue(at)
		// Unquoted, a value with a blank in it is several arguments.
		if blank := strings.IndexAny(s.text[v.start:v.end], " \t\r\n"); blank >= 0 {
			v.end = v.start + blank
		}
		if value := s.text[v.start:v.end]; value != "" && value[0] != '-' && !isPath(value) {
			s.maskValue(v)
			s.recordValue(value)
			s.recordValue(names[at] + "=" + value)
		}
	}
}

func isVariableByte(c byte) bool { return isAlnum(c) || c == '_' }

func findAssignments(t string) map[string]*variable {
	variables := map[string]*variable{}
	for i := 0; i < len(t); i++ {
		end := skipWhile(t, i, isVariableByte)
		if end > i && strings.HasPrefix(t[end:], "=") && (i == 0 || strings.IndexByte(" \t\n;&|('\"", t[i-1]) >= 0) {
			name := t[i:end]
			if variables[name] == nil {
				variables[name] = &variable{}
			}
			variables[name].values = append(variables[name].values, end+1)
		}
		i = end
	}
	return variables
}

// substituteProbeValues returns t with a probe value for each plain use of the variables, and records every use.
func substituteProbeValues(t string, variables map[string]*variable) string {
	var b strings.Builder
	done := 0
	for i := 0; i < len(t); i++ {
		if t[i] != '$' {
			continue
		}
		start := i + 1
		braced := strings.HasPrefix(t[start:], "{")
		if braced {
			start++
		}
		end := skipWhile(t, start, isVariableByte)
		v := variables[t[start:end]]
		if v == nil {
			continue
		}
		b.WriteString(t[done:i])
		done = i
		before := strings.TrimSuffix(t[:i], `"`)
		tested := strings.HasSuffix(before, "[ -n ") || strings.HasSuffix(before, "[ -z ")
		v.uses = append(v.uses, use{at: i, probeAt: b.Len(), tested: tested})
		if braced && !strings.HasPrefix(t[end:], "}") {
			continue
		}
		b.WriteString(probeValue)
		done = end
		if braced {
			done++
		}
	}
	return b.String() + t[done:]
}

// mergeSpans returns spans in order, with those that meet joined.
func mergeSpans(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var joined []span
	for _, next := range spans {
		if last := len(joined) - 1; last >= 0 && next.start <= joined[last].end {
			joined[last].end = max(joined[last].end, next.end)
		} else {
			joined = append(joined, next)
		}
	}
	return joined
}
