package kernel

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"
)

// A Context says who acts, on whose authority, for whom, why and when. It carries no grants.
type Context struct {
	NamespaceID string    `json:"namespaceId"`
	Actor       Address   `json:"actor"`
	Authority   Address   `json:"authority"`
	Owner       Address   `json:"owner"`
	Purpose     string    `json:"purpose"`
	TraceID     string    `json:"traceId"`
	Now         time.Time `json:"now"`
}

// Validate reports why the context is malformed.
func (c Context) Validate() error {
	return firstError(validateName("namespaceId", c.NamespaceID), c.Actor.Validate(), c.Authority.Validate(), c.Owner.Validate(),
		validateName("purpose", c.Purpose), validateName("traceId", c.TraceID), validateTime("now", c.Now))
}

// A Decision allows or denies. The zero value denies.
type Decision struct {
	Allowed        bool   `json:"allowed"`
	ReasonCode     Reason `json:"reasonCode"`
	MatchedGrantID string `json:"matchedGrantId,omitempty"`
	// RequiredAuthority is filled in by [Kernel.Authorize]; in a longer turn, call [Turn.Required].
	RequiredAuthority *Request `json:"requiredAuthority,omitempty"`
}

// A Turn decides operations against the authority that it loaded when it opened.
// Nothing adds to that. It is safe for concurrent use if the ports are.
type Turn struct {
	kernel   Kernel
	context  Context
	snapshot snapshot
	policy   Policy
	failure  Reason
	cause    error
	ended    atomic.Bool
}

// Open loads the actor's grants and the host's policy. If that fails, the turn
// denies every operation, and [Turn.Err] says why.
func (k Kernel) Open(ctx context.Context, c Context) *Turn {
	t := &Turn{kernel: k, context: c}
	t.failure, t.cause = t.load(ctx)
	return t
}

func (t *Turn) load(ctx context.Context) (Reason, error) {
	if err := t.context.Validate(); err != nil {
		return InvalidContext, err
	}
	loaded, err := callPort(func() ([]Grant, error) { return t.kernel.Grants.GrantsFor(ctx, t.context) })
	if err != nil {
		return AuthorityUnavailable, err
	}
	if t.snapshot, err = newSnapshot(loaded, t.context); err != nil {
		return AuthorityUnavailable, err
	}
	if t.kernel.Ceiling != nil {
		if t.policy, err = callPort(func() (Policy, error) { return t.kernel.Ceiling.Policy(ctx, t.context) }); err != nil {
			return HostPolicyUnavailable, err
		}
	}
	return "", nil
}

// Err returns the [Reason], with its cause, for which the turn denies everything, or nil.
func (t *Turn) Err() error {
	if t.failure != "" {
		return fmt.Errorf("%w: %w", t.failure, t.cause)
	}
	if t.ended.Load() {
		return fmt.Errorf("%w: the turn ended when it escalated", InvalidContext)
	}
	return nil
}

// Snapshot names the grants and policy that the turn loaded, by a hash.
func (t *Turn) Snapshot() (string, error) {
	if t.failure != "" {
		return "", t.Err()
	}
	if t.kernel.Ceiling == nil {
		return t.snapshot.hash("")
	}
	return callPort(func() (string, error) { return t.snapshot.hash(t.policy.Version()) })
}

// Authorize executes one operation as a turn of its own.
func (k Kernel) Authorize(ctx context.Context, c Context, op Operation) Decision {
	t := k.Open(ctx, c)
	decision := t.Execute(ctx, op, c.Now)
	if decision.ReasonCode == NoMatchingGrant {
		decision.RequiredAuthority = new(t.Required(op))
	}
	return decision
}

// Execute decides an operation that is about to run, and spends a use if the
// grant is bounded. A time before the turn opened counts as its opening.
func (t *Turn) Execute(ctx context.Context, op Operation, now time.Time) Decision {
	return t.decide(ctx, &op, now, true)
}

// Discover says what [Turn.Execute] would, and spends nothing.
func (t *Turn) Discover(ctx context.Context, op Operation, now time.Time) Decision {
	return t.decide(ctx, &op, now, false)
}

func (t *Turn) decide(ctx context.Context, op *Operation, now time.Time, spend bool) Decision {
	if t.failure != "" || t.ended.Load() {
		return Decision{ReasonCode: cmp.Or(t.failure, InvalidContext)}
	}
	owner, actions, scope := &t.context.Owner, []string{op.Action}, cmp.Or(op.Scope, Exact)
	if validateAccess(&op.Resource, actions, scope) != nil || (op.Resource.Owner != (Address{}) && op.Resource.Owner != *owner) {
		return Decision{ReasonCode: InvalidRequest}
	}
	now = t.notBeforeOpening(now)
	decision := Decision{ReasonCode: NoMatchingGrant}
	// Unbounded grants go first, so that a use is never spent where none is needed.
	for _, bounded := range [...]bool{false, true} {
		sawBounded := false
		t.snapshot.visitPath(&op.Resource, func(h *indexEntry) bool {
			switch bounds := &h.grant.Constraints; {
			case !h.capability.contains(&op.Resource, actions, scope, *owner) || bounds.isExpired(now):
			case (bounds.MaxUses != nil) != bounded:
				sawBounded = true
			default:
				decision.consider(t.evaluateGrant(ctx, h.grant, op, now, spend), h.grant)
			}
			return !decision.Allowed
		})
		if decision.Allowed || !sawBounded {
			break
		}
	}
	return decision
}

func (d *Decision) consider(reason Reason, g *Grant) {
	if reason == Allowed {
		*d = Decision{Allowed: true, ReasonCode: Allowed, MatchedGrantID: g.ID}
	} else if reason.weight() > d.ReasonCode.weight() {
		d.ReasonCode = reason
	}
}

func (t *Turn) notBeforeOpening(now time.Time) time.Time {
	if now.Before(t.context.Now) {
		return t.context.Now
	}
	return now
}

// evaluateGrant judges a grant that permits op. The use is spent last, once nothing else can refuse.
func (t *Turn) evaluateGrant(ctx context.Context, g *Grant, op *Operation, now time.Time, spend bool) Reason {
	if g.ParentGrantID != "" {
		if reason := t.checkChain(ctx, *g, now); reason != Allowed {
			return reason
		}
	}
	if t.kernel.Ceiling != nil {
		if allows, err := callPort(func() (bool, error) { return t.policy.Allows(*op, g.ID) }); err != nil {
			return HostPolicyUnavailable
		} else if !allows {
			return HostPolicyDenied
		}
	}
	if g.Constraints.MaxUses == nil {
		return Allowed
	}
	available, err := callPort(func() (bool, error) {
		if spend {
			return t.kernel.Usage.Spend(ctx, g.NamespaceID, g.ID, *g.Constraints.MaxUses)
		}
		used, err := t.kernel.Usage.Used(ctx, g.NamespaceID, g.ID)
		return used < *g.Constraints.MaxUses, err
	})
	if err != nil {
		return UsageStoreUnavailable
	} else if !available {
		return GrantExhausted
	}
	return Allowed
}
