package decision

import (
	"context"
	"slices"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// applyRefusals sets Refusals on each need that overlaps an active refusal.
func (e *evaluation) applyRefusals() {
	for _, refusal := range e.in.Refusals {
		overlapping := e.findOverlappingNeeds(refusal)
		if overlapping == nil || e.isSupersededByApproval(refusal) {
			continue
		}
		e.newestOverlappingRefusalID = max(e.newestOverlappingRefusalID, refusal.Answer.ID)
		if !slices.ContainsFunc(overlapping, func(n *NeedResult) bool { return e.isRefusalActive(refusal, n) }) {
			continue
		}
		for _, n := range overlapping {
			isOverride := func(p *Precedent) bool { return p.overrides(n, refusal.Answer.ID) && p.IsCitable(e.now) }
			if slices.ContainsFunc(n.approvals, isOverride) {
				n.overriddenRefusalID = max(n.overriddenRefusalID, refusal.Answer.ID)
			} else {
				n.Refusals = append(n.Refusals, refusal)
			}
			// Suggest at most width 0, the need itself, so that an approval makes only one exception.
			n.Suggested = min(n.Suggested, 0)
		}
	}
}

// findOverlappingNeeds returns the needs that overlap a refusal, or nil if the call lacks any part of what was refused.
func (e *evaluation) findOverlappingNeeds(refusal *Precedent) []*NeedResult {
	var overlapping []*NeedResult
	for _, refused := range refusal.Capabilities {
		countBefore := len(overlapping)
		for _, n := range e.result.Needs {
			if slices.ContainsFunc(n.Effects, func(effect kernel.Capability) bool { return need.OverlapsRefusal(refused, effect) }) {
				overlapping = append(overlapping, n)
			}
		}
		overlapping = append(overlapping, e.findNeedsRunning(refused)...)
		if len(overlapping) == countBefore && !isLauncherOfAnother(refused, refusal.Capabilities) {
			return nil
		}
	}
	slices.SortFunc(overlapping, func(a, b *NeedResult) int { return a.Number - b.Number })
	return slices.Compact(overlapping)
}

// isLauncherOfAnother reports whether refused only launches one of others. That command is refused without its launcher too.
func isLauncherOfAnother(refused kernel.Capability, others []kernel.Capability) bool {
	launcher, ok := need.ParseRefusedCommand(refused)
	return ok && slices.ContainsFunc(others, func(other kernel.Capability) bool {
		command, ok := need.ParseRefusedCommand(other)
		return ok && launcher.Launches(command)
	})
}

// findNeedsRunning returns the needs that may run a refused command in another spelling. A command's
// file needs count only if it has no shell need, as when the table lists its program as a reader.
func (e *evaluation) findNeedsRunning(refused kernel.Capability) []*NeedResult {
	command, ok := need.ParseRefusedCommand(refused)
	if !ok {
		return nil
	}
	var shellNeeds, otherNeeds []*NeedResult
	for _, n := range e.result.Needs {
		switch {
		case !command.Matches(n.Need.Need):
		case need.ToSandboxed(n.Capability).Resource.Namespace == need.Shell:
			shellNeeds = append(shellNeeds, n)
		default:
			otherNeeds = append(otherNeeds, n)
		}
	}
	if shellNeeds == nil {
		return otherNeeds
	}
	return shellNeeds
}

// isSupersededByApproval reports whether this agent has a citable approval of the exact request that was refused.
// Without one, a superseded refusal cannot be cited, but still sends its needs to a person.
func (e *evaluation) isSupersededByApproval(refusal *Precedent) bool {
	isReplacement := func(p *Precedent) bool { return p.RequestID == refusal.RequestID && p.IsCitable(e.now) }
	return refusal.Superseded && slices.ContainsFunc(e.in.Approvals, isReplacement)
}

// isRefusalActive reports whether a refusal still applies to n. An expired one applies while an
// approval or grant from before its expiry covers n, because expiry alone must never allow a call.
func (e *evaluation) isRefusalActive(refusal *Precedent, n *NeedResult) bool {
	expiry := refusal.Answer.ExpiresAt
	isOlderApproval := func(p *Precedent) bool { return !p.Answer.DecidedAt.After(expiry) }
	isOlderGrant := func(g kernel.Grant) bool {
		// A delegated grant may be new while its root is old.
		isOlder := !g.IssuedAt.After(expiry) || g.ParentGrantID != ""
		return isOlder && n.Capability.WithinAny(g.Capabilities, kernel.Address{})
	}
	return e.now.Before(expiry) ||
		slices.ContainsFunc(n.approvals, isOlderApproval) || slices.ContainsFunc(e.in.Grants, isOlderGrant)
}

// overrides reports whether p approves exactly n, and was given while that refusal applied to it.
// A later approval of a width that only contains n does not override a refusal.
func (p *Precedent) overrides(n *NeedResult, refusalID int64) bool {
	return p.RequestID == n.Request.ID && p.OverriddenRefusalID >= refusalID
}

// NewestRefusalID returns the newest refusal that an approval of n would override, or zero.
func (n *NeedResult) NewestRefusalID() int64 {
	newest := n.overriddenRefusalID
	for _, refusal := range n.Refusals {
		newest = max(newest, refusal.Answer.ID)
	}
	return newest
}

// IsRefused reports whether a refusal applies to any need of the call.
func IsRefused(ctx context.Context, in *Input) bool {
	e := newEvaluation(ctx, in)
	e.applyRefusals()
	return e.hasNeed(func(n *NeedResult) bool { return n.Refusals != nil })
}
