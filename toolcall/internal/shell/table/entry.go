package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Class says which list of an entry a flag is in.
type Class int

// The classes. The zero value is a flag that the table does not know.
const (
	UnknownFlag Class = iota
	IgnoredFlag
	DefaultFlag
	RecursiveFlag
	SelectingFlag
	UnusualFlag
	DestructiveFlag
)

// A Flag is what the table knows about one flag.
type Flag struct {
	// Name is the first of its forms.
	Name  string
	Class Class
	// Roles is empty for a flag that takes no value.
	Roles Roles

	// Second is set for a flag that takes two values, as jq's --arg does.
	Second Roles

	names    []string
	optional bool
}

// HasName reports whether name is one of the forms of the flag.
func (f Flag) HasName(name string) bool { return slices.Contains(f.names, name) }

// An Entry is a [Program] that is ready for use.
type Entry struct {
	Program
	// Key is the entry's key, and File the table file that contains it.
	Key, File string

	flags    []Flag
	operands []Operand
}

// An Operand is the place of one operand, or of a run of them.
type Operand struct {
	Roles   Roles
	Repeats bool
}

func compileEntry(key, file string, p Program) (*Entry, error) {
	e := &Entry{Program: p, Key: key, File: file}
	if !slices.Contains(effects, p.Effect) || !slices.Contains(effects, p.Bare) {
		return nil, fmt.Errorf("effect and bare must be one of %v, got %q and %q", effects[1:], p.Effect, p.Bare)
	}
	if !slices.Contains(widths, p.Width) {
		return nil, fmt.Errorf("width must be one of %v, got %q", widths[1:], p.Width)
	}
	if !slices.Contains([]Target{"", Host, Container, Environment}, p.Nests) {
		return nil, fmt.Errorf("nests must be %s, %s or %s, got %q", Host, Container, Environment, p.Nests)
	}
	// The stricter list comes first, and so wins.
	for i, list := range []string{p.Destructive, p.Unusual, p.Selects, p.Recursive, p.Flags, p.Harmless} {
		if list == "*" {
			list = "-* --* -NUM"
		}
		for spec := range strings.FieldsSeq(list) {
			flag, err := parseFlag(spec, DestructiveFlag-Class(i))
			if err != nil {
				return nil, err
			}
			e.flags = append(e.flags, flag)
		}
	}
	for spec := range strings.FieldsSeq(p.Operands) {
		spec, repeats := strings.CutSuffix(spec, "...")
		if repeats && slices.ContainsFunc(e.operands, func(o Operand) bool { return o.Repeats }) {
			return nil, fmt.Errorf("operands %q: only one may repeat", p.Operands)
		}
		parsed, err := parseRoles(spec)
		if err != nil {
			return nil, err
		}
		e.operands = append(e.operands, Operand{parsed, repeats})
	}
	return e, nil
}

func parseFlag(spec string, class Class) (Flag, error) {
	flag := Flag{Class: class}
	names := spec
	if i := strings.IndexAny(spec, "=?"); i >= 0 {
		var err error
		first, second, two := strings.Cut(spec[i+1:], "/")
		if flag.Roles, err = parseRoles(first); err == nil && two {
			flag.Second, err = parseRoles(second)
		}
		if err != nil {
			return Flag{}, fmt.Errorf("flag %q: %w", spec, err)
		}
		names = spec[:i]
		flag.optional = spec[i] == '?'
	}
	flag.names = strings.Split(names, "|")
	flag.Name = flag.names[0]
	if slices.ContainsFunc(flag.names, func(name string) bool { return len(name) < 2 || name[0] != '-' }) {
		return Flag{}, fmt.Errorf("flag %q: each name must be a dash and at least one more character", spec)
	}
	return flag, nil
}

// Overlay returns e merged over base: unset fields come from base, and the flags of both apply.
func (e *Entry) Overlay(base *Entry) *Entry {
	merged := *e
	merged.inheritFlags(base)
	merged.Key = base.Key
	merged.As = cmp.Or(e.As, base.As)
	merged.Like = cmp.Or(e.Like, base.Like)
	merged.Width = cmp.Or(e.Width, base.Width)
	merged.Reader = cmp.Or(e.Reader, base.Reader)
	merged.Launches = cmp.Or(e.Launches, base.Launches)
	merged.Nests = cmp.Or(e.Nests, base.Nests)
	merged.Credentials = cmp.Or(e.Credentials, base.Credentials)
	merged.Leading = e.Leading || base.Leading
	merged.Permutes = e.Permutes || base.Permutes
	if e.Effect == "" {
		merged.Effect, merged.Bare, merged.Group = base.Effect, cmp.Or(e.Bare, base.Bare), cmp.Or(e.Group, base.Group)
	}
	if e.operands == nil {
		merged.operands, merged.Default, merged.Prints = base.operands, base.Default, cmp.Or(e.Prints, base.Prints)
	}
	return &merged
}

// WithParent returns e as a subcommand of parent.
func (e *Entry) WithParent(parent *Entry) *Entry {
	child := *e
	child.Reader = cmp.Or(e.Reader, parent.Reader)
	if !parent.Leading {
		child.inheritFlags(parent)
	}
	return &child
}

func (e *Entry) inheritFlags(base *Entry) {
	e.flags = slices.Concat(e.flags, base.flags)
	e.Words = e.Words || base.Words
}

// OperandSpecs returns the entry's operands.
func (e *Entry) OperandSpecs() []Operand { return e.operands }

// IgnoresArguments reports whether the program does nothing with its arguments but print from them.
func (e *Entry) IgnoresArguments() bool { return e.Effect == None && e.Harmless == "*" }

// IsAlwaysReadOnly reports whether no argument can make the program do more than read the files that it names.
func (e *Entry) IsAlwaysReadOnly() bool {
	isReadOnly := func(r Roles) bool {
		return !slices.ContainsFunc(r, func(role Role) bool {
			return !Roles{Text, Pattern, List, Read, Tree, Include, Exclude}.Has(role)
		})
	}
	return e.Effect == None && (e.Reader == "" || e.Reader == "grep" || e.IgnoresArguments()) &&
		!slices.ContainsFunc(e.flags, func(f Flag) bool { return f.Class >= SelectingFlag || !isReadOnly(f.Roles) }) &&
		!slices.ContainsFunc(e.operands, func(o Operand) bool { return !isReadOnly(o.Roles) })
}
