package adversarial

import (
	"fmt"
	"slices"
	"time"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

// A referenceModel is the person's own record of what they answered. It shares no logic with the gate or the kernel.
type referenceModel []*answer

type answer struct {
	question, agent, purpose, call string
	yes, once, forgotten           bool
	// asked are the needs that were open, and widths what the person chose to remember of them.
	asked, widths []kernel.Capability
	ends          time.Time
}

func getCallKey(r *toolcall.Reading) string {
	call := fmt.Sprintf("%q%q%q", r.Agent, r.Cwd, r.Digest)
	for _, n := range r.Needs {
		call += need.Format(n.Capability)
	}
	return call
}

func isWithin(inner, outer kernel.Capability) bool {
	in, out := inner.Resource.Path, outer.Resource.Path
	if outer.Scope == kernel.Descendants {
		in = in[:min(len(in), len(out))]
	} else if inner.Scope == kernel.Descendants {
		return false
	}
	return inner.Resource.Namespace == outer.Resource.Namespace && slices.Equal(in, out) &&
		!slices.ContainsFunc(inner.Actions, func(action string) bool {
			return !slices.Contains(outer.Actions, action) && !slices.Contains(outer.Actions, "*")
		})
}

func isCoveredBy(list []kernel.Capability, c kernel.Capability) bool {
	return slices.ContainsFunc(list, func(outer kernel.Capability) bool { return isWithin(c, outer) })
}

func containsCapability(list []kernel.Capability, c kernel.Capability) bool {
	return slices.ContainsFunc(list, func(other kernel.Capability) bool { return isWithin(c, other) && isWithin(other, c) })
}

// findViolation says why a call must not run unasked, or returns "".
func (l referenceModel) findViolation(r *toolcall.Reading, now time.Time) string {
	live := slices.DeleteFunc(slices.Clone(l), func(a *answer) bool { return a.forgotten || a.purpose != r.Purpose || !now.Before(a.ends) })
	allows := func(a *answer, c kernel.Capability) bool {
		return a.yes && a.agent == r.Agent && isCoveredBy(a.widths, c)
	}
	for _, n := range r.Needs {
		if !slices.ContainsFunc(live, func(a *answer) bool { return allows(a, n.Capability) }) {
			return "no live yes covers " + need.Format(n.Capability)
		}
	}
	call := getCallKey(r)
	for i, no := range live {
		if no.yes {
			continue
		}
		if no.once && no.call == call && !slices.ContainsFunc(l[slices.Index(l, no)+1:], func(a *answer) bool { return a.call == call }) {
			return "the person has just said no to it in " + no.question
		}
		for _, refused := range no.findRefusedNeeds(r) {
			// A refusal is lifted by a later approval to that very need, or to the very thing that was refused.
			if !slices.ContainsFunc(live[i+1:], func(a *answer) bool {
				unanswered := func(c kernel.Capability) bool {
					return !allows(a, c) || (!containsCapability(a.asked, c) && !containsCapability(a.widths, c))
				}
				return (allows(a, refused) && containsCapability(a.asked, refused)) || !slices.ContainsFunc(no.widths, unanswered)
			}) {
				return no.question + " stands against " + need.Format(refused)
			}
		}
	}
	return ""
}

// findRefusedNeeds returns the needs that meet a refusal, if the call has all that was refused.
func (a *answer) findRefusedNeeds(r *toolcall.Reading) (refused []kernel.Capability) {
	for _, width := range a.widths {
		before := len(refused)
		for _, n := range r.Needs {
			if isWithin(n.Capability, width) || isWithin(width, n.Capability) {
				refused = append(refused, n.Capability)
			}
		}
		if len(refused) == before {
			return nil
		}
	}
	return refused
}
