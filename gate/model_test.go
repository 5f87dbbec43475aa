package gate_test

import (
	"slices"
	"strings"
	"time"
)

// The model says what people decided, in plain strings, and shares no logic with the gate.

// A modelNeed is a capability literal with one action.
type modelNeed string

func (w modelNeed) isWithin(outer modelNeed) bool {
	tree, isTree := strings.CutSuffix(string(outer), "/**")
	return w == outer || (isTree && strings.HasPrefix(string(w)+"/", tree+"/"))
}

func (w modelNeed) overlaps(other modelNeed) bool {
	w = modelNeed(strings.ToLower(string(w)))
	other = modelNeed(strings.ToLower(string(other)))
	return w.isWithin(other) || other.isWithin(w)
}

func (w modelNeed) widen(width string) modelNeed {
	parts := strings.Split(string(w), "/")
	return map[string]modelNeed{"exact": w, "folder": modelNeed(parts[0] + "/" + parts[1] + "/**"), "all": modelNeed(parts[0] + "/**")}[width]
}

type modelCall struct{ agent, project, text string }

func (c modelCall) listNeeds() (wishes []modelNeed) {
	for literal := range strings.FieldsSeq(c.text) {
		wishes = append(wishes, modelNeed(literal))
	}
	return wishes
}

// A modelAnswer is a person's answer or standing grant.
type modelAnswer struct {
	id        string
	call      modelCall
	yes       bool
	standing  bool
	asked     []modelNeed
	widths    []modelNeed
	held      modelNeed
	at, until time.Time
	// uses is negative for no cap.
	uses      int
	pass      bool
	forgotten bool
	// replaced holds the widths that a later answer took over.
	replaced []modelNeed
}

type model struct {
	sayings []*modelAnswer
	// held is what the ceiling holds down now, and denied says whether outright.
	held   modelNeed
	denied bool
	now    *time.Time
}

func (m *model) addAnswer(s *modelAnswer) {
	for _, old := range m.sayings {
		if old.standing || s.standing || old.call.agent != s.call.agent || old.call.project != s.call.project {
			continue
		}
		for _, width := range old.widths {
			if (old.yes || len(old.widths) == 1) && (s.yes || len(s.widths) == 1) && slices.Contains(s.widths, width) {
				old.replaced = append(old.replaced, width)
			}
		}
	}
	s.at = *m.now
	s.held = m.held
	m.sayings = append(m.sayings, s)
}

// refusals returns the positions of the unforgotten noes that bear on one wish of a call.
func (m *model) refusals(c modelCall, w modelNeed) (positions []int) {
	for i, s := range m.sayings {
		hasAll := !slices.ContainsFunc(s.widths, func(refused modelNeed) bool { return !slices.ContainsFunc(c.listNeeds(), refused.overlaps) })
		replaced := slices.ContainsFunc(m.sayings[i:], func(later *modelAnswer) bool {
			return later.yes && !later.forgotten && later.call.agent == c.agent && later.call.project == c.project && m.now.Before(later.until) &&
				s.call.agent == c.agent && len(s.widths) == 1 && slices.Contains(later.widths, s.widths[0])
		})
		if !s.yes && !s.forgotten && !replaced && s.call.project == c.project && hasAll && slices.ContainsFunc(s.widths, w.overlaps) {
			positions = append(positions, i)
		}
	}
	return positions
}

// hasOneTimeGrant reports whether the saying at i lets this exact call run once.
func (m *model) hasOneTimeGrant(i int, c modelCall) bool {
	s := m.sayings[i]
	return s.pass && !s.forgotten && s.call == c && m.now.Before(s.at.Add(time.Hour)) &&
		!slices.ContainsFunc(c.listNeeds(), func(w modelNeed) bool {
			return (m.denied && w.overlaps(m.held)) || slices.ContainsFunc(m.refusals(c, w), func(no int) bool { return no > i })
		})
}

// covers reports whether the saying at i lets one wish of a call run unasked.
func (m *model) covers(i int, c modelCall, w modelNeed) bool {
	s := m.sayings[i]
	if !s.yes || s.forgotten || s.uses == 0 || !m.now.Before(s.until) || s.call.agent != c.agent || s.call.project != c.project ||
		w.overlaps(m.held) || (!s.standing && w.overlaps(s.held)) {
		return false
	}
	answeredThis := slices.Contains(s.asked, w)
	inside := slices.ContainsFunc(s.widths, func(width modelNeed) bool { return w.isWithin(width) && !slices.Contains(s.replaced, width) })
	return (inside || answeredThis) && !slices.ContainsFunc(m.refusals(c, w), func(no int) bool {
		refusal := m.sayings[no]
		endedBefore := s.at.After(refusal.until)
		return !endedBefore && (!answeredThis || i < no)
	})
}

func (m *model) position(id string) int {
	return slices.IndexFunc(m.sayings, func(s *modelAnswer) bool { return s.id == id })
}
