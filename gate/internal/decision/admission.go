package decision

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/match"
)

// applyMatchers looks for an admissible proposal for each uncovered need. The first that is admitted decides the need.
func (e *evaluation) applyMatchers() error {
	for _, n := range e.result.Needs {
		if err := e.queryMatchers(n); err != nil {
			return err
		}
		if err := e.queryEquivalents(n); err != nil {
			return err
		}
	}
	for _, proposal := range e.in.Proposals {
		admission, err := e.admit(proposal)
		if err != nil {
			return err
		}
		e.result.Admissions = append(e.result.Admissions, admission)
	}
	return nil
}

// queryMatchers offers the matchers the refusals of n if it has any, and otherwise the approvals that contain it.
func (e *evaluation) queryMatchers(n *NeedResult) error {
	candidates := n.approvals
	if n.Refusals != nil {
		candidates = n.Refusals
	}
	if !n.IsUncovered() || candidates == nil {
		return nil
	}
	query, err := BuildQuery(e.in, &n.Need, candidates)
	if err != nil {
		return err
	}
	for _, matcher := range e.in.Matchers {
		suggestion, err := matcher.Propose(e.ctx, query)
		if err != nil || suggestion == nil {
			continue
		}
		if _, err := e.admit(Proposal{n.Number, matcher.Name(), matcher.Version(), *suggestion}); err != nil {
			return err
		}
	}
	return nil
}

// queryEquivalents asks for each equivalent of a need that is still undecided, until one is decided.
func (e *evaluation) queryEquivalents(n *NeedResult) error {
	if !n.IsUncovered() || n.Decision != nil || n.Refusals != nil {
		return nil
	}
	original := n.Request
	for _, equivalent := range n.Equivalents {
		n.Request = e.in.Context.Request(equivalent)
		if err := e.queryMatchers(n); err != nil || n.Decision != nil {
			return err
		}
	}
	n.Request = original
	return nil
}

// admit is the only way to an automatic answer. If the matcher is on and its proposal is
// admissible, it sets the need's Decision, and its Grant if the decision allows all of it.
func (e *evaluation) admit(p Proposal) (kernel.Admission, error) {
	if p.Need < 1 || p.Need > len(e.result.Needs) {
		return kernel.Admission{Reason: api.NeedNotOpen}, nil
	}
	n := e.result.Needs[p.Need-1]
	isOn, err := e.in.Lookup.IsMatcherOn(p.Matcher, p.Version)
	if err != nil || !isOn {
		return kernel.Admission{Reason: api.MatcherNotOn}, err
	}
	if !n.IsUncovered() || n.Decision != nil {
		return kernel.Admission{Reason: api.NeedNotOpen}, nil
	}
	admission, cited := e.checkProposal(n, p)
	if admission.Decision == nil {
		return admission, nil
	}
	n.Decision = admission.Decision
	n.Proposal = p
	n.Cited = cited
	if IsCoveredBy(&n.Need, n.Decision) {
		// An automatic grant is for the need alone, however much more was admissible.
		n.Decision.Capabilities = n.Request.Capabilities
		n.Grant = new(n.Decision.Grant("auto."+strconv.Itoa(n.Number), &n.Request, e.now))
	}
	return admission, nil
}

// checkProposal applies the kernel's admission rules, then the gate's own. It changes nothing.
func (e *evaluation) checkProposal(n *NeedResult, p Proposal) (kernel.Admission, []*Precedent) {
	citations := &citationLookup{in: e.in, need: n}
	admission := kernel.Kernel{Precedents: citations}.Admit(e.ctx, kernel.Proposal{
		Request: n.Request, CitedRequestIDs: p.CitedRequestIDs, Proposed: p.Proposed,
		Marker: kernel.Marker{Matcher: strings.TrimSuffix(p.Matcher+"@"+p.Version, "@")},
	}, e.now)
	if !admission.Admitted {
		return admission, nil
	}
	if reason := e.findObjection(n, admission.Decision, citations.found); reason != "" {
		return kernel.Admission{Reason: reason}, nil
	}
	return admission, citations.found
}

// findObjection returns why the gate rejects a decision that the kernel admitted, or "".
func (e *evaluation) findObjection(n *NeedResult, d *kernel.AutoDecision, cited []*Precedent) kernel.Reason {
	if !d.Allowed {
		if !slices.ContainsFunc(cited, (*Precedent).IsRefusal) {
			return api.DenyCitesNoRefusal
		}
		return ""
	}
	// Where an approval overrides a refusal, the decision must cite it, so that forgetting it restores the refusal.
	isOverride := func(p *Precedent) bool { return p.overrides(n, n.overriddenRefusalID) }
	omitsOverride := n.overriddenRefusalID != 0 && !slices.ContainsFunc(cited, isOverride)
	switch {
	case e.in.Paused:
		return api.GatePaused
	case n.Level != Unrestricted:
		return kernel.HostPolicyDenied
	case e.in.RefusedOnce || n.Refusals != nil || omitsOverride:
		return api.RefusalStands
	}
	return ""
}

// CheckProposal returns how a proposal would be judged if its matcher were on and nothing else covered its need.
func CheckProposal(ctx context.Context, in *Input, p Proposal) kernel.Admission {
	e := newEvaluation(ctx, in)
	e.applyRefusals()
	admission, _ := e.checkProposal(e.result.Needs[p.Need-1], p)
	return admission
}

// IsCoveredBy is false for a deny, and for an allow of only part of the need.
func IsCoveredBy(n *Need, d *kernel.AutoDecision) bool {
	return d.Allowed && n.Request.Capabilities[0].WithinAny(d.Capabilities, n.Request.Owner)
}

// BuildQuery returns what a matcher is asked about n. It leaves out the candidates that cannot be cited.
func BuildQuery(in *Input, n *Need, candidates []*Precedent) (match.Query, error) {
	query := match.Query{Request: n.Request, Call: in.ListCapabilities()}
	for _, candidate := range candidates {
		if !in.canCite(candidate) {
			continue
		}
		precedent, err := in.toKernelPrecedent(n, candidate)
		if err != nil {
			return match.Query{}, err
		}
		query.Precedents = append(query.Precedents, precedent)
	}
	return query, nil
}

func (in *Input) canCite(p *Precedent) bool {
	return p.IsCitable(in.Context.Now) && p.Answer.IsInProject(&in.Context)
}

// A citationLookup is the kernel's PrecedentLookup for one need. It finds only citable answers of the call's project.
type citationLookup struct {
	in    *Input
	need  *NeedResult
	found []*Precedent
}

func (l *citationLookup) Precedents(_ context.Context, _ string, requestIDs []string) ([]*kernel.Precedent, error) {
	isExcluded := func(p *Precedent) bool { return !slices.Contains(requestIDs, p.RequestID) || !l.in.canCite(p) }
	l.found = slices.DeleteFunc(slices.Concat(l.need.approvals, l.need.Refusals), isExcluded)
	if len(l.found) < len(requestIDs) {
		stored, err := l.in.Lookup.FindPrecedents(requestIDs)
		if err != nil {
			return nil, err
		}
		l.found = slices.DeleteFunc(stored, isExcluded)
	}
	precedents := make([]*kernel.Precedent, len(l.found))
	for i, found := range l.found {
		precedent, err := l.in.toKernelPrecedent(&l.need.Need, found)
		if err != nil {
			return nil, err
		}
		precedents[i] = &precedent
	}
	return precedents, nil
}

// toKernelPrecedent returns p as the kernel sees it when it judges n. The grant inside it is evidence only: no turn loads it.
func (in *Input) toKernelPrecedent(n *Need, p *Precedent) (kernel.Precedent, error) {
	a := &p.Answer
	agent, owner := kernel.Agent(a.Agent), kernel.Human(a.Owner)
	precedent := kernel.Precedent{
		Request: kernel.Request{
			ID: p.RequestID, NamespaceID: a.Namespace, Requester: agent, Owner: owner,
			Capabilities: p.Capabilities, Purpose: a.Purpose, RequestedAt: a.DecidedAt,
		},
		Outcome: a.Outcome, DecidedBy: kernel.Human(a.Person), DecidedAt: a.DecidedAt,
	}
	if p.IsRefusal() {
		return precedent, nil
	}
	precedent.Grant = &kernel.Grant{
		ID: rowid.Answer.Format(a.ID), NamespaceID: a.Namespace, Subject: agent, Issuer: owner,
		Capabilities: p.Capabilities, IssuedAt: a.DecidedAt,
		Constraints: kernel.Constraints{Purposes: []string{a.Purpose}, ExpiresAt: new(a.ExpiresAt), MaxUses: new(1)},
	}
	wasWithheld, err := in.Lookup.WasWithheld(n.Need, a)
	if wasWithheld {
		precedent.Withheld = n.Request.Capabilities
	}
	return precedent, err
}
