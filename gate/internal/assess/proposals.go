package assess

import (
	"slices"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/internal/store"
	"github.com/precedent/precedent/kernel"
)

// ApplyProposal handles a proposal for the call's question as its matcher's mode says, and updates
// Result. An admitted proposal is kept in Question, which the caller saves. It is no authority:
// it is admitted again in the transaction that issues and spends the grant.
func (c *Call) ApplyProposal(p decision.Proposal) (kernel.Admission, error) {
	mode, err := c.Txn.RegisterProposer(p.Matcher, p.Version)
	if err != nil {
		return kernel.Admission{}, err
	}
	if mode == api.Shadow {
		return c.RecordShadow(p)
	}
	c.Input.Proposals = append(c.Input.Proposals, p)
	if err := c.Evaluate(); err != nil {
		return kernel.Admission{}, err
	}
	if len(c.Result.Admissions) == 0 {
		return kernel.Admission{Reason: api.NeedNotOpen}, nil
	}
	admission := c.Result.Admissions[len(c.Result.Admissions)-1]
	if !admission.Admitted {
		return admission, nil
	}
	// Only what was admitted is stored: the rest is the matcher's own unmasked text.
	p.Proposed.Capabilities = listAdmitted(c.Result.Needs[p.Need-1])
	c.storedProposals = slices.DeleteFunc(c.storedProposals, func(stored decision.Proposal) bool { return stored.Need == p.Need })
	c.storedProposals = append(c.storedProposals, p)
	c.Question.Proposals, err = record.EncodeStored(c.storedProposals)
	return admission, err
}

// What an admissible proposal in shadow would have done. An inadmissible one records its reason instead.
const (
	WouldAllow  = "allow"
	WouldRefuse = "refuse"
	WouldPart   = "part"
)

// RecordShadow records what a proposal would have decided, and decides nothing.
func (c *Call) RecordShadow(p decision.Proposal) (kernel.Admission, error) {
	// It is judged against the question as asked, whatever other matchers have decided since.
	if !slices.Contains(c.askedNeeds.Open, p.Need-1) {
		return kernel.Admission{Reason: api.NeedNotOpen}, nil
	}
	var result string
	switch admission := decision.CheckProposal(c.Txn.Ctx, &c.Input, p); {
	case admission.Decision == nil:
		result = string(admission.Reason)
	case !admission.Decision.Allowed:
		result = WouldRefuse
	case decision.IsCoveredBy(&c.Input.Needs[p.Need-1], admission.Decision):
		result = WouldAllow
	default:
		result = WouldPart
	}
	return kernel.Admission{Reason: api.MatcherInShadow}, c.Txn.Tx.SetShadow(store.Shadow{
		Namespace: c.Txn.Scope.Namespace, Matcher: p.Matcher, Version: p.Version,
		QuestionID: c.Question.ID, Need: p.Need, OpenNeeds: len(c.askedNeeds.Open), Result: result,
	})
}
