package decision

import (
	"slices"
	"strconv"
	"strings"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// An Entry is one request that an answer becomes the precedent for.
type Entry struct {
	Capabilities []kernel.Capability
	// OverriddenRefusalID is the newest refusal that applied to this exact request.
	OverriddenRefusalID int64
}

// PlanAnswer turns a person's choice into what is remembered. open are the needs that the question
// asked about. It resets the Suggested width of each that choice.Only names by its capability.
func PlanAnswer(open []*NeedResult, outcome kernel.Outcome, choice api.Choice) ([]Entry, api.AnswerKind, error) {
	if choice.Once {
		return nil, api.Once, nil
	}
	kind, approved, parts := api.Remembered, open, []kernel.Capability(nil)
	if choice.Only != nil {
		var err error
		if approved, parts, err = choosePart(open, choice.Only); err != nil {
			return nil, "", err
		} else if len(approved) < len(open) {
			kind = api.Part
		}
	}
	indexes, err := ChooseWidths(open, outcome, choice.Width)
	if err != nil {
		return nil, "", err
	}
	if outcome == kernel.Refused {
		entries, err := planRefusal(open, indexes)
		return entries, api.Remembered, err
	}
	var entries []Entry
	for _, part := range parts {
		entries = addEntry(entries, part, 0)
	}
	for i, n := range open {
		if indexes[i] != need.Once && slices.Contains(approved, n) {
			width := n.Widths()[indexes[i]].Capability
			if slices.ContainsFunc(open, func(left *NeedResult) bool {
				mayOverlap := need.IsDerivedWidth(width) || width.Overlaps(left.Capability, kernel.Address{})
				return kind == api.Part && mayOverlap && !slices.Contains(approved, left)
			}) {
				// The width would bring back what the person left out.
				width = n.Capability
			}
			entries = addEntry(entries, width, 0)
			if n.NewestRefusalID() != 0 {
				// Only an answer to the need itself lifts a refusal, so it is stored beside the width.
				entries = addEntry(entries, n.Capability, n.NewestRefusalID())
			}
		}
	}
	switch {
	case entries != nil:
		return entries, kind, nil
	case kind == api.Part || choice.For != 0 || choice.Uses != nil || (choice.Width != "" && choice.Width != api.OnceWidth):
		return nil, "", api.Errorf(api.ErrInvalid, "%s; approve it once", explainNotRemembered(open))
	}
	return nil, api.Once, nil
}

func explainNotRemembered(open []*NeedResult) string {
	for _, n := range open {
		if n.Level != Unrestricted {
			return "the ceiling rule " + strconv.Quote(n.Rule) + " requires a person every time, so an approval cannot be remembered"
		}
	}
	return "an approval of this is not remembered unless you choose a width"
}

func addEntry(entries []Entry, c kernel.Capability, overriddenRefusalID int64) []Entry {
	for i := range entries {
		if IsSame(entries[i].Capabilities[0], c) {
			entries[i].OverriddenRefusalID = max(entries[i].OverriddenRefusalID, overriddenRefusalID)
			return entries
		}
	}
	return append(entries, Entry{[]kernel.Capability{c}, overriddenRefusalID})
}

// planRefusal refuses the open needs as one request. Past the kernel's limit it
// keeps the first of them, which refuses more calls and never fewer.
func planRefusal(open []*NeedResult, indexes []int) ([]Entry, error) {
	refused := make([]kernel.Capability, len(open))
	for i, n := range open {
		width := n.Widths()[max(indexes[i], 0)]
		if indexes[i] > 0 && need.IsDerivedWidth(width.Capability) {
			return nil, api.Errorf(api.ErrInvalid, "the width %q can only be approved; refuse need %d at another width", width.Name, n.Number)
		}
		refused[i] = width.Capability
	}
	refused = SortCapabilities(refused)
	return []Entry{{Capabilities: refused[:min(len(refused), kernel.MaxEntries)]}}, nil
}

// ChooseWidths returns an index into each need's widths, or [need.Once].
func ChooseWidths(open []*NeedResult, outcome kernel.Outcome, width string) ([]int, error) {
	if width == "" {
		width = api.SuggestedWidth
		if outcome == kernel.Refused {
			width = need.ExactWidth
		}
	}
	names := strings.Split(strings.ToLower(width), ",")
	if len(names) > 1 && len(names) != len(open) {
		return nil, api.Errorf(api.ErrInvalid, "there are %d open needs and %d widths; give one width, or one for each", len(open), len(names))
	}
	indexes, known := make([]int, len(open)), 0
	for i, n := range open {
		index, found := n.findWidth(strings.TrimSpace(names[i%len(names)]))
		if found {
			known++
		}
		indexes[i] = index
		if outcome == kernel.Approved && n.Level != Unrestricted {
			indexes[i] = need.Once
		}
	}
	if known < len(names) {
		return nil, api.Errorf(api.ErrInvalid, "there is no width %.60q here; choose from %s", width, listWidthNames(open))
	}
	return indexes, nil
}

// findWidth finds a width by name or number. Where one width is given for several needs,
// a need without it gets no more than exactly itself, or than was suggested.
func (n *NeedResult) findWidth(name string) (index int, found bool) {
	switch name {
	case api.SuggestedWidth:
		return n.Suggested, true
	case api.OnceWidth:
		return need.Once, true
	}
	// Numbers come first: a question stored in format 1 may have a width whose name is a number.
	widths := n.Widths()
	if number, err := strconv.Atoi(name); err == nil {
		if 1 <= number && number <= len(widths) {
			return number - 1, true
		}
	} else if index := slices.IndexFunc(widths, func(w need.Width) bool { return w.Name == name }); index >= 0 {
		return index, true
	}
	return min(n.Suggested, 0), false
}

func listWidthNames(open []*NeedResult) string {
	var names []string
	for _, n := range open {
		for _, w := range n.Widths() {
			if !slices.Contains(names, w.Name) {
				names = append(names, w.Name)
			}
		}
	}
	return strings.Join(names, ", ")
}

// choosePart returns the needs that are approved whole, and the capabilities approved inside others.
func choosePart(open []*NeedResult, only []string) (whole []*NeedResult, parts []kernel.Capability, err error) {
	for _, entry := range only {
		if number, err := strconv.Atoi(strings.TrimSpace(entry)); err == nil {
			i := slices.IndexFunc(open, func(n *NeedResult) bool { return n.Number == number })
			if i < 0 {
				return nil, nil, api.Errorf(api.ErrInvalid, "need %d is not one that the question asks about", number)
			}
			if !slices.Contains(whole, open[i]) {
				whole = append(whole, open[i])
			}
			continue
		}
		literal, err := need.Parse(entry)
		if err != nil {
			return nil, nil, api.WithKind(api.ErrInvalid, err)
		}
		for _, part := range SplitActions([]kernel.Capability{literal}) {
			i := slices.IndexFunc(open, func(n *NeedResult) bool { return IsWithin(part, n.Capability) })
			switch {
			case i < 0:
				return nil, nil, api.Errorf(api.ErrInvalid, "%s is not inside what was asked", need.Format(part))
			case !IsSame(part, open[i].Capability):
				parts = append(parts, part)
			case !slices.Contains(whole, open[i]):
				// Named by its capability, a need is remembered at exactly that.
				open[i].Suggested = 0
				whole = append(whole, open[i])
			}
		}
	}
	return whole, parts, nil
}
