package replay

import (
	"cmp"
	"maps"
	"slices"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/toolcall/need"
)

// A Group is the questions that suggested one width. Its texts quote the agent: escape them.
type Group struct {
	Questions int `json:"questions"`
	// Permission is the width. For a group that is Varied it is the first of them.
	gate.Permission
	// Varied is true where the widths hold one need each, and are alike but not the same.
	Varied bool `json:"varied"`
	// Once is true if an approval is not remembered, so the call asks every time.
	Once    bool        `json:"once"`
	Example CallSummary `json:"example"`

	order int
}

type groupKey struct {
	width string
	once  bool
}

type groups map[groupKey]*Group

// add counts a question once in each group that one of its needs falls in.
func (gs groups) add(r Result) {
	counted := map[*Group]bool{}
	for _, n := range r.Open {
		key, width := buildGroup(n)
		g := gs[key]
		if g == nil {
			g = &Group{Permission: width, Once: n.Once, Example: r.Summarize(), order: len(gs)}
			g.Example.Open, gs[key] = nil, g
		}
		g.Varied = g.Varied || g.Capability != width.Capability
		g.Questions += boolToInt(!counted[g])
		counted[g] = true
	}
}

// buildGroup puts needs that are remembered exactly, or not at all, together by action and by
// program, tool or host. Apart, each would count one, and the commonest question of all would never show.
func buildGroup(n gate.Need) (groupKey, gate.Permission) {
	if i := slices.IndexFunc(n.Widths, func(w gate.Width) bool { return w.Suggested }); i > 0 {
		return groupKey{width: n.Widths[i].Capability}, n.Widths[i].Permission
	}
	key := groupKey{n.Capability, n.Once}
	if c, err := need.Parse(n.Capability); err == nil {
		c.Resource.Path = c.Resource.Path[:min(1, len(c.Resource.Path))]
		key.width = "like " + need.Format(c)
	}
	return key, n.Permission
}

// top sorts by count, and breaks ties in favour of groups that will ask again.
func (gs groups) top(n int) []Group {
	ranked := slices.SortedFunc(maps.Values(gs), func(a, b *Group) int {
		return cmp.Or(cmp.Compare(b.Questions, a.Questions), cmp.Compare(boolToInt(b.Once), boolToInt(a.Once)), cmp.Compare(a.order, b.order))
	})
	top := make([]Group, min(n, len(ranked)))
	for i := range top {
		top[i] = *ranked[i]
	}
	return top
}
