package hook

import (
	"slices"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// checkHiddenDenials reports whether the call has unreadable code while a deny rule or a refusal is in force.
// Such a call is not left to the agent, which knows of neither.
func (p *PendingCall) checkHiddenDenials(config gate.Config) (bool, error) {
	if !slices.ContainsFunc(p.Reading.Needs, p.isUnreadable) {
		return false, nil
	}
	// An agent's token can list neither the server's rules nor its refusals.
	if len(config.Deny) > 0 || p.InboxRemembers {
		return true, nil
	}
	filter := gate.Filter{Purpose: p.Reading.Purpose, Limit: 1}
	refusals, err := p.Gate.Answers(p.Ctx, gate.AnswerFilter{Filter: filter, Outcome: kernel.Refused})
	return len(refusals) > 0, err
}

// isUnreadable counts inline code in another language only in the mode in which the agent checks nothing.
func (p *PendingCall) isUnreadable(n need.Need) bool {
	if n.Action() != need.RunOpaque {
		return false
	}
	return p.Input.Mode == BypassMode || slices.Contains(n.Capability.Resource.Path, need.WholeScript)
}
