// Package decision decides one call: values in, result out. It does no I/O except through
// [Input.Lookup], reads no clock and changes nothing.
//
// Start at [evaluation.decide], which gives the order of precedence. A call is allowed only if the
// kernel finds a grant for each of its needs. A grant has one of three sources:
//
//   - a person's approval of this exact call (grants.go)
//   - a standing grant (grants.go)
//   - a matcher's proposal that cites a remembered approval, and that the kernel admits (admission.go)
//
// The ceiling and people's refusals (refusals.go) restrict all three. answer.go turns a person's
// choice into the precedents that later evaluations receive.
package decision

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/precedent/precedent/api"
)

// An evaluation is the working state of one [Evaluate].
type evaluation struct {
	ctx    context.Context
	in     *Input
	now    time.Time
	result Result
	// newestOverlappingRefusalID is the latest refusal that overlaps the call, even if it has expired.
	newestOverlappingRefusalID int64
}

// Evaluate decides a call. After an error the call must not run.
func Evaluate(ctx context.Context, in *Input) (Result, error) {
	e := newEvaluation(ctx, in)
	reason, err := e.decide()
	if err != nil {
		return Result{}, err
	}
	e.result.Reason = reason
	return e.result, nil
}

func newEvaluation(ctx context.Context, in *Input) *evaluation {
	e := &evaluation{ctx: ctx, in: in, now: in.Context.Now}
	e.result.Needs = make([]*NeedResult, len(in.Needs))
	for i := range in.Needs {
		n := &NeedResult{Need: in.Needs[i]}
		for _, approval := range in.Approvals {
			if n.isWithin(approval.Capabilities[0]) {
				n.approvals = append(n.approvals, approval)
			}
		}
		e.result.Needs[i] = n
	}
	return e
}

// decide returns the reason of the first step that applies.
func (e *evaluation) decide() (api.Reason, error) {
	// 1. A call with no effects needs no permission.
	if len(e.in.Needs) == 0 {
		return api.NoNeeds, nil
	}

	// 2. A deny rule of the ceiling overrides everything below.
	if e.hasNeed((*NeedResult).IsDenied) {
		return api.CeilingDenied, nil
	}

	// 3. Refusals are attached to the needs before any grant or matcher is considered, so that neither can bypass them.
	e.applyRefusals()

	// 4. A person's answer to this exact call.
	if e.hasOneTimeApproval() {
		e.issueOneTimeGrants()
		return api.Approved, e.verifyGrants(Ask)
	}
	// An approval of only part of the call does not allow it. The agent is told which part it has.
	if a := e.in.Answer; a != nil && a.Kind == api.Part && a.IsActive(e.now) {
		return api.PartlyApproved, nil
	}

	// 5. Standing grants.
	if err := e.applyStandingGrants(); err != nil {
		return "", err
	}
	if !e.hasNeed((*NeedResult).IsUncovered) {
		return api.StandingGrant, nil
	}

	// 6. Remembered answers, through matchers and the kernel's admission, for the needs that remain.
	if err := e.applyMatchers(); err != nil {
		return "", err
	}
	if e.hasNeed((*NeedResult).IsAutoRefused) {
		return api.AutoRefused, nil
	}
	if !e.hasNeed((*NeedResult).IsUncovered) {
		return api.AutoApproved, e.verifyGrants(Unrestricted)
	}

	// 7. Some need is still uncovered, so a person decides.
	return e.getReasonToAsk(), nil
}

func (e *evaluation) getReasonToAsk() api.Reason {
	wasRefused := func(n *NeedResult) bool { return n.IsUncovered() && n.NewestRefusalID() != 0 }
	switch {
	case e.in.RefusedOnce || e.hasNeed(wasRefused):
		return api.RefusedBefore
	case e.hasNeed(func(n *NeedResult) bool { return n.Level == Ask }):
		return api.CeilingAsks
	}
	return cmp.Or(e.in.IfUnknown, api.NoPrecedent)
}

func (e *evaluation) hasNeed(matches func(*NeedResult) bool) bool {
	return slices.ContainsFunc(e.result.Needs, matches)
}

// DependsOnHistory is false if steps 1 and 2 decide the call, so that the caller need not load answers or grants.
func (in *Input) DependsOnHistory() bool {
	return len(in.Needs) > 0 && !slices.ContainsFunc(in.Needs, func(n Need) bool { return n.Level == Deny })
}
