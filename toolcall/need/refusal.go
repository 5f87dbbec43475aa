package need

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/precedent/precedent/kernel"
)

// addressSegment is where a web need has its address's path, after the host and the scheme.
const addressSegment = 2

// ToSandboxed returns the same effect inside the agent's sandbox.
func ToSandboxed(c kernel.Capability) kernel.Capability {
	c.Resource.Namespace = strings.TrimPrefix(c.Resource.Namespace, Unsandboxed)
	return c
}

// Refuses reports whether a refusal of refused is a refusal of all of c.
func Refuses(refused, c kernel.Capability) bool {
	c, isSamePath := normalizeForRefusal(refused, c)
	return isSamePath && c.Within(refused, kernel.Address{})
}

// OverlapsRefusal reports whether a refusal of refused is a refusal of some of c, or may be, as when c adds arguments to a refused command or call.
func OverlapsRefusal(refused, c kernel.Capability) bool {
	if extendsCommand(refused, c) || repeatsValues(refused, c) {
		return true
	}
	if ToSandboxed(refused).Resource.Namespace == Web && len(refused.Resource.Path) == addressSegment+1 {
		refused.Scope = kernel.Descendants // a query added to a refused address may change nothing
	}
	c, isSamePath := normalizeForRefusal(refused, c)
	return isSamePath && c.Overlaps(refused, kernel.Address{})
}

// normalizeForRefusal spells c as refused is spelled, if their paths are the same to a refusal. A refusal
// to an effect is also a refusal of it outside the sandbox, but not the other way round.
func normalizeForRefusal(refused, c kernel.Capability) (_ kernel.Capability, isSamePath bool) {
	if !strings.HasPrefix(refused.Resource.Namespace, Unsandboxed) {
		c = ToSandboxed(c)
	}
	if len(c.Actions) == 1 && slices.ContainsFunc(refused.Actions, func(baseAction string) bool { return isFormOf(c.Actions[0], baseAction) }) {
		c.Actions = refused.Actions
	}
	// A refusal that names no cluster, account or branch applies to all of them.
	for _, isImplied := range []func(string) bool{isTargetSegment, isImpliedArgumentsSegment} {
		if ToSandboxed(c).Resource.Namespace == Shell && !slices.ContainsFunc(refused.Resource.Path, isImplied) {
			c.Resource.Path = slices.DeleteFunc(slices.Clone(c.Resource.Path), isImplied)
		}
	}
	shared := min(len(c.Resource.Path), len(refused.Resource.Path))
	for i := shared - 1; i >= 0; i-- {
		if c.Resource.Path[i] != refused.Resource.Path[i] && foldSegment(c, i) != foldSegment(refused, i) {
			return c, false
		}
	}
	c.Resource.Path = slices.Concat(refused.Resource.Path[:shared], c.Resource.Path[shared:])
	return c, true
}

func isTargetSegment(segment string) bool { return strings.HasPrefix(segment, OnTarget) }

func isImpliedArgumentsSegment(segment string) bool {
	return strings.HasPrefix(segment, Implied) && !isTargetSegment(segment)
}

// isFormOf reports whether action is a more dangerous form of plain, so that a refusal of plain refuses it too.
func isFormOf(action, baseAction string) bool {
	switch action {
	case RunUnusual, RunOpaque, RunDestructive, RunPrivileged:
		return baseAction == Run
	case ReadSecret:
		return baseAction == Read
	case WriteSecret, WriteSettings:
		return baseAction == Write || baseAction == Delete
	}
	return false
}

// foldSegment drops what a refusal overlooks: letter case, a payment's date, a ./ before an argument, and the spelling of an address's path.
func foldSegment(c kernel.Capability, at int) string {
	segment := c.Resource.Path[at]
	switch namespace := ToSandboxed(c).Resource.Namespace; {
	case namespace == Tool && at > 0 && strings.HasPrefix(segment, DateTag):
		segment = DateTag
	case namespace == Shell && at > 0 && IsComplete(segment) && strings.Contains(segment, ".%2F"):
		segment = Segment(strings.TrimPrefix(strings.ReplaceAll(" "+Text(segment), " ./", " "), " "))
	case namespace == Web && at == addressSegment && IsComplete(segment):
		segment = Segment(FoldText(normalizeURLPath(segment)))
	}
	return FoldText(segment)
}

func normalizeURLPath(segment string) string {
	text := Text(segment)
	if decoded, err := url.PathUnescape(text); err == nil {
		text = decoded
	}
	return path.Clean(text)
}
