package kernel_test

import (
	"context"
	"fmt"
	"time"

	"github.com/precedent/precedent/kernel"
)

func ExampleKernel_Authorize() {
	ann, coder, now := kernel.Human("ann"), kernel.Agent("coder"), time.Now()
	docs := kernel.Resource{Namespace: "files", Path: []string{"docs"}}
	store := &kernel.Memory{Grants: []kernel.Grant{{
		ID: "g1", NamespaceID: "acme", Subject: coder, Issuer: ann, IssuedAt: now,
		Capabilities: []kernel.Capability{{Resource: docs, Actions: []string{"read"}, Scope: kernel.Descendants}},
		Constraints:  kernel.Constraints{MaxUses: new(1)},
	}}}
	c := kernel.Context{NamespaceID: "acme", Actor: coder, Authority: ann, Owner: ann, Purpose: "review", TraceID: "t1", Now: now}

	for _, action := range []string{"write", "read", "read"} {
		decision := store.Kernel().Authorize(context.Background(), c, kernel.Operation{Resource: docs, Action: action})
		fmt.Println(action, decision.ReasonCode)
	}
	// Output:
	// write no_matching_grant
	// read allowed
	// read grant_exhausted
}

func ExampleKernel_Admit() {
	ann, coder, now := kernel.Human("ann"), kernel.Agent("coder"), time.Now()
	c := kernel.Context{NamespaceID: "acme", Actor: coder, Authority: ann, Owner: ann, Purpose: "review", TraceID: "t1", Now: now}
	read := func(path ...string) kernel.Capability {
		return kernel.Capability{Resource: kernel.Resource{Namespace: "files", Path: path}, Actions: []string{"read"}, Scope: kernel.Descendants}
	}

	// Ann once let the agent read docs.
	asked := c.Request(read("docs"))
	store := &kernel.Memory{Decisions: []kernel.Precedent{{
		Request: asked, Outcome: kernel.Approved, DecidedBy: ann, DecidedAt: now,
		Grant: &kernel.Grant{ID: "g1", NamespaceID: "acme", Subject: coder, Issuer: ann, IssuedAt: now, Capabilities: asked.Capabilities},
	}}}

	// A matcher cites that for two new requests.
	for _, wanted := range []kernel.Capability{read("docs", "api"), read("payroll")} {
		admission := store.Kernel().Admit(context.Background(), kernel.Proposal{
			Request: c.Request(wanted), CitedRequestIDs: []string{asked.ID},
			Proposed: kernel.Proposed{Allowed: true, Capabilities: []kernel.Capability{wanted}},
			Marker:   kernel.Marker{Matcher: "nearby"},
		}, now)
		if admission.Admitted {
			fmt.Println(wanted.Resource.Path, "admitted on", admission.Decision.Match, "evidence")
		} else {
			fmt.Println(wanted.Resource.Path, admission.Reason)
		}
	}
	// Output:
	// [docs api] admitted on fuzzy evidence
	// [payroll] wider_than_precedent
}
