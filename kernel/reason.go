package kernel

// A Reason is the code that explains a decision. The codes are stable.
type Reason string

// Reasons for a [Decision] that are policy.
const (
	Allowed                Reason = "allowed"
	NoMatchingGrant        Reason = "no_matching_grant"
	GrantExhausted         Reason = "grant_exhausted"
	InvalidContext         Reason = "invalid_context"
	InvalidRequest         Reason = "invalid_request"
	DelegationChainInvalid Reason = "delegation_chain_invalid"
	HostPolicyDenied       Reason = "host_policy_denied"
)

// Reasons for a [Decision] that mean a port failed.
const (
	AuthorityUnavailable      Reason = "authority_unavailable"
	UsageStoreUnavailable     Reason = "usage_store_unavailable"
	HostPolicyUnavailable     Reason = "host_policy_unavailable"
	DelegationChainUnverified Reason = "delegation_chain_unverified"
)

// Reasons why [Derive] refuses.
const (
	ParentNotActive           Reason = "parent_not_active"
	ParentNotDelegable        Reason = "parent_not_delegable"
	BoundedParentNotDelegable Reason = "bounded_parent_not_delegable"
	IssuerNotParentSubject    Reason = "issuer_not_parent_subject"
	NamespaceMismatch         Reason = "namespace_mismatch"
	CapabilityNotWithinParent Reason = "capability_not_within_parent"
	PurposeNotWithinParent    Reason = "purpose_not_within_parent"
	WindowNotWithinParent     Reason = "window_not_within_parent"
	DepthNotWithinParent      Reason = "depth_not_within_parent"
)

// Reasons why [Kernel.Admit] finds a proposal inadmissible. A malformed one is an [InvalidRequest].
const (
	AutoDecisionUnmarked      Reason = "auto_decision_unmarked"
	NoPrecedentCited          Reason = "no_precedent_cited"
	PrecedentUnavailable      Reason = "precedent_unavailable"
	PrecedentNotThisOwner     Reason = "precedent_not_this_owner"
	PrecedentNotHuman         Reason = "precedent_not_human"
	EmptyProposedCapability   Reason = "empty_proposed_capability"
	AllowCitesRefusal         Reason = "allow_cites_refusal"
	PrecedentNotThisRequester Reason = "precedent_not_this_requester"
	PrecedentRevoked          Reason = "precedent_revoked"
	WiderThanPrecedent        Reason = "wider_than_precedent"
	WiderThanRequest          Reason = "wider_than_request"
	NotNarrowerThanPrecedent  Reason = "not_narrower_than_precedent"
	EnvelopeUnsatisfiable     Reason = "envelope_unsatisfiable"
)

// Failure reports whether the reason is a broken port and not policy. Count the two apart.
func (r Reason) Failure() bool {
	switch r {
	case AuthorityUnavailable, UsageStoreUnavailable, HostPolicyUnavailable, DelegationChainUnverified, PrecedentUnavailable:
		return true
	default:
		return false
	}
}

// Error makes a reason usable with errors.Is and errors.As.
func (r Reason) Error() string { return string(r) }

// weight ranks the reasons for which matching grants were passed over; the heaviest is reported.
func (r Reason) weight() int {
	switch {
	case r.Failure():
		return 4
	case r == HostPolicyDenied:
		return 3
	case r == DelegationChainInvalid:
		return 2
	case r == GrantExhausted:
		return 1
	}
	return 0
}
