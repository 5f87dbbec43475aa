package need

import (
	"slices"
	"strings"

	"github.com/precedent/precedent/kernel"
)

// A learned width is a capability like any other, in the namespace [Learned]:
//
//	family… (pattern) slot… (end)/**
//
// A slot is "required:TYPE:NAME" or "optional:TYPE:NAME". A bound slot has the type "value", followed by
// a segment with its value, or "switch". A call that matches the pattern has an equivalent
// capability below that path, so the kernel's containment predicate decides it as it does any need.
const (
	patternStart = "(pattern)"
	patternEnd   = "(end)"

	requiredSlot = "required"
	optionalSlot = "optional"
	valueSlot    = "value"
	switchSlot   = "switch"
)

// A Pattern is the least general description of several usages of one family.
type Pattern struct {
	Family []string
	// Slots are sorted by name.
	Slots []Slot
}

// A Slot accepts one argument: any value of Type, or exactly Value if Type is [Bound].
type Slot struct {
	Argument
	Optional bool
}

func (s Slot) accepts(a Argument) bool {
	if s.Type == Bound {
		// Prose with no value is not a switch.
		return a.Value == s.Value && (a.Value != "" || a.Type == Bound)
	}
	return s.Type.includes(a.Type)
}

// Matches reports whether u has every required slot of p, and no argument that p does not accept.
func (p *Pattern) Matches(u *Usage) bool {
	if !slices.Equal(p.Family, u.Family) {
		return false
	}
	matchedCount := 0
	for _, slot := range p.Slots {
		a, found := u.findArgument(slot.Name)
		switch {
		case found && slot.accepts(a):
			matchedCount++
		case found || !slot.Optional:
			return false
		}
	}
	return matchedCount == len(u.Arguments)
}

func (u *Usage) findArgument(name string) (Argument, bool) {
	if i := slices.IndexFunc(u.Arguments, func(a Argument) bool { return a.Name == name }); i >= 0 {
		return u.Arguments[i], true
	}
	return Argument{}, false
}

// Generalize returns the least general pattern that matches all of usages. It frees only an argument that has
// different values of one type. ok is false if the families differ, or a bound argument has different values.
func Generalize(usages []*Usage) (p Pattern, ok bool) {
	p.Family = usages[0].Family
	byName := map[string][]Argument{}
	for _, u := range usages {
		if !slices.Equal(u.Family, p.Family) {
			return Pattern{}, false
		}
		for _, a := range u.Arguments {
			byName[a.Name] = append(byName[a.Name], a)
		}
	}
	for _, seen := range byName {
		slot, ok := generalizeArgument(seen)
		if !ok {
			return Pattern{}, false
		}
		p.Slots = append(p.Slots, Slot{slot, len(seen) < len(usages)})
	}
	slices.SortFunc(p.Slots, func(a, b Slot) int { return strings.Compare(a.Name, b.Name) })
	return p, true
}

func generalizeArgument(seen []Argument) (Argument, bool) {
	bound := Slot{Name: seen[0].Name, Value: seen[0].Value}
	if !slices.ContainsFunc(seen, func(a Argument) bool { return !bound.accepts(a) }) {
		return bound.Argument, true
	}
	for _, t := range []ArgumentType{Number, Identifier, Prose, ProjectPath} {
		if !slices.ContainsFunc(seen, func(a Argument) bool { return !t.includes(a.Type) }) {
			return Argument{Name: bound.Name, Type: t}, true
		}
	}
	return Argument{}, false
}

// FamilyRoot returns the tree that holds every learned width of n's family. n must have a Usage.
func (n Need) FamilyRoot() kernel.Capability {
	path := append(slices.Clone(n.Usage.Family), patternStart)
	return Under(n.Capability.Actions, n.qualifyNamespace(Learned), path...)
}

// qualifyNamespace keeps a need outside the sandbox apart from the same need inside it.
func (n Need) qualifyNamespace(namespace string) string {
	if strings.HasPrefix(n.Capability.Resource.Namespace, Unsandboxed) {
		return Unsandboxed + namespace
	}
	return namespace
}

// BuildLearnedWidth returns the capability that stands for p, for needs like n. ok is false if it is too long.
func (n Need) BuildLearnedWidth(p *Pattern) (width kernel.Capability, ok bool) {
	width = n.FamilyRoot()
	path := width.Resource.Path
	for _, slot := range p.Slots {
		presence := requiredSlot
		if slot.Optional {
			presence = optionalSlot
		}
		switch {
		case slot.Type != Bound:
			path = append(path, Segment(presence+":"+string(slot.Type)+":"+slot.Name))
		case slot.Value == "":
			path = append(path, Segment(presence+":"+switchSlot+":"+slot.Name))
		default:
			path = append(path, Segment(presence+":"+valueSlot+":"+slot.Name), slot.Value)
		}
	}
	path = append(path, patternEnd)
	width.Resource.Path = path
	// One more segment must fit below it.
	return width, len(width.Resource.Path) < kernel.MaxEntries
}

// ParsePattern reads the pattern of a learned width, or of a capability below one.
func ParsePattern(c kernel.Capability) (p Pattern, ok bool) {
	path := c.Resource.Path
	start := slices.Index(path, patternStart)
	if ToSandboxed(c).Resource.Namespace != Learned || start < 1 {
		return Pattern{}, false
	}
	p.Family = path[:start]
	for i := start + 1; i < len(path); i++ {
		if path[i] == patternEnd {
			return p, true
		}
		fields := strings.SplitN(Text(path[i]), ":", 3)
		if len(fields) != 3 {
			break
		}
		slot := Slot{Name: fields[2], Optional: fields[0] == optionalSlot}
		switch {
		case fields[1] == switchSlot:
		case fields[1] == valueSlot && i+1 < len(path):
			i++
			slot.Value = path[i]
		default:
			slot.Type = ArgumentType(fields[1])
		}
		p.Slots = append(p.Slots, slot)
	}
	return Pattern{}, false
}

// RestateUnder returns n as a capability inside a learned width, if n matches the width's pattern.
func (n Need) RestateUnder(width kernel.Capability) (restated kernel.Capability, ok bool) {
	if n.Usage == nil {
		return kernel.Capability{}, false
	}
	p, ok := ParsePattern(width)
	if !ok || !p.Matches(n.Usage) {
		return kernel.Capability{}, false
	}
	// It is rebuilt from n, so that its namespace and action are n's own.
	restated, ok = n.BuildLearnedWidth(&p)
	restated.Resource.Path = append(restated.Resource.Path, Segment(Format(n.Capability)))
	restated.Scope = kernel.Exact
	return restated, ok
}
