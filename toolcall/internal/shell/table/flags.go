package table

import (
	"slices"
	"strings"
)

// A ParsedFlag is one flag as it was given.
type ParsedFlag struct {
	Flag
	// Value is what was attached to the flag, if Attached.
	Value    string
	Attached bool
}

// TakesNext reports whether the next argument is the flag's value.
func (u ParsedFlag) TakesNext() bool { return u.Roles != nil && !u.Attached && !u.optional }

// ParseFlags reads one argument that starts with a dash. Only the last use can take a value.
// What is not known comes back whole, as one use of no class.
func (e *Entry) ParseFlags(arg string) []ParsedFlag {
	name, value, attached := strings.Cut(arg, "=")
	long := strings.HasPrefix(name, "--")
	flag, ok := e.findExactFlag(name)
	switch {
	case ok && !long && !e.Words && len(name) == 2:
		return e.parseCluster(arg)
	case ok:
	case strings.Trim(arg[1:], "0123456789") == "":
		flag, ok = e.findExactFlag("-NUM")
		if !ok {
			return e.parseCluster(arg)
		}
		flag.Name = arg
	case long && e.Words:
		flag, ok = e.findExactFlag(name[1:])
		if !ok {
			flag, ok = e.findFlagByPrefix(name)
		}
	case long || e.Words:
		flag, ok = e.findFlagByPrefix(name)
	default:
		return e.parseCluster(arg)
	}
	if !ok {
		flag = Flag{Name: name}
	}
	// A value on a switch, such as --dry-run=false, may turn it around.
	if attached && flag.Roles == nil && flag.Class != DestructiveFlag && flag.Class != IgnoredFlag {
		flag = Flag{Name: name}
	}
	return []ParsedFlag{{flag, value, attached}}
}

// maxCluster is how many letters of one argument are read as flags.
const maxCluster = 32

func (e *Entry) parseCluster(arg string) []ParsedFlag {
	var uses []ParsedFlag
	for i := 1; i < len(arg); i++ {
		name, rest := "-"+arg[i:i+1], arg[i+1:]
		flag, ok := e.findExactFlag(name)
		if !ok {
			flag, ok = e.findExactFlag("-*")
			flag.Name = name
		}
		if !ok || i > maxCluster {
			// The rest may be its value or more flags, and a destructive one must not hide there.
			uses = append(uses, ParsedFlag{Name: "-" + arg[i:]})
			for _, f := range e.flags {
				if f.Class == DestructiveFlag &&
					slices.ContainsFunc(f.names, func(s string) bool {
						return len(s) == 2 && strings.Contains(rest, s[1:])
					}) {
					uses = append(uses, ParsedFlag{Name: f.Name, Class: f.Class})
				}
			}
			return uses
		}
		if flag.Roles != nil {
			return append(uses, ParsedFlag{flag, rest, rest != ""})
		}
		uses = append(uses, ParsedFlag{Flag: flag})
	}
	return uses
}

func (e *Entry) findExactFlag(name string) (Flag, bool) {
	for _, flag := range e.flags {
		if slices.Contains(flag.names, name) {
			return flag, true
		}
	}
	return Flag{}, false
}

// findFlagByPrefix finds a flag by a wildcard, or as an abbreviation of a destructive one.
// Other abbreviations stay unknown.
func (e *Entry) findFlagByPrefix(name string) (Flag, bool) {
	for _, flag := range e.flags {
		for _, alias := range flag.names {
			if flag.Class == DestructiveFlag && len(name) > len("--") && strings.HasPrefix(alias, name) {
				return flag, true
			}
			if prefix, wild := strings.CutSuffix(alias, "*"); wild && prefix != "-" && strings.HasPrefix(name, prefix) {
				flag.Name = name
				return flag, true
			}
		}
	}
	return Flag{}, false
}
