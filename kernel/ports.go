package kernel

import (
	"context"
	"errors"
	"fmt"
)

// A Kernel is the host's ports. A port that fails or panics denies, and so does
// a nil one when it is needed; only a nil Ceiling means that there is none.
type Kernel struct {
	Grants     GrantSource
	Ancestors  GrantLookup
	Usage      UsageStore
	Ceiling    HostCeiling
	Precedents PrecedentLookup
}

// A GrantSource is the trusted store of grants.
type GrantSource interface {
	// GrantsFor returns the actor's grants. It may return others too: the kernel
	// picks those that count. One malformed grant fails the whole load.
	GrantsFor(ctx context.Context, c Context) ([]Grant, error)
}

// A GrantLookup finds the ancestors of a delegated grant. It is asked at every
// use, and must answer from the store and not from a cache.
type GrantLookup interface {
	// Grant returns an error if there is no such grant.
	Grant(ctx context.Context, namespaceID, id string) (Grant, error)
}

// A UsageStore counts the uses of bounded grants.
type UsageStore interface {
	// Used returns how many uses are spent.
	Used(ctx context.Context, namespaceID, grantID string) (int, error)
	// Spend takes one use if fewer than limit are spent, as one atomic step.
	Spend(ctx context.Context, namespaceID, grantID string, limit int) (bool, error)
}

// A HostCeiling holds authority down, whatever the grants say.
type HostCeiling interface {
	// Policy is loaded once for a turn, with its grants.
	Policy(ctx context.Context, c Context) (Policy, error)
}

// A Policy is the ceiling as it stood when a turn opened.
type Policy interface {
	// Version changes whenever the policy does. It is part of the snapshot's hash.
	Version() string
	// Allows is asked only about an operation that the named grant permits.
	Allows(op Operation, grantID string) (bool, error)
}

// A PrecedentLookup loads the precedents that a proposal cites.
type PrecedentLookup interface {
	// Precedents returns one row for each request id, in any order. The kernel only reads them.
	Precedents(ctx context.Context, namespaceID string, requestIDs []string) ([]*Precedent, error)
}

var errPortPanicked = errors.New("port panicked")

// callPort turns a port's panic, a nil port's included, into its error.
func callPort[T any](call func() (T, error)) (result T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errPortPanicked, cause)
		}
	}()
	return call()
}
