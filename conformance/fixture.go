package conformance

import (
	"fmt"
	"strings"
	"time"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/match"
	"github.com/precedent/precedent/toolcall/need"
)

// A fixture is what the library and the gate have in common, so that most rows are written once.
// Capabilities are literals, as [need.Parse] reads them.
type fixture interface {
	attempt(got, want string)
	control(got, want string)
	// either picks the expected code, where the two stop a violation at different points.
	either(inLibrary, inGate string) string
	advanceClock(time.Duration)

	// approve and refuse record a person's answer, and return its request id.
	approve(p subject, width string, lasts time.Duration) string
	refuse(width string) string
	forget(requestID string)
	// propose answers the usual party's request, and returns the admission in words.
	propose(asked string, s match.Suggestion) string
	// admitted is the decision that the last proposal led to.
	admitted() *kernel.AutoDecision

	// grant issues a grant, and returns its id.
	grant(p subject, width string, t constraints) string
	revoke(grantID string)
	// run executes one operation as a turn of its own, and returns the reason.
	run(p subject, operation string) string
}

// A subject says where a request or a grant belongs.
type subject struct{ namespace, owner, agent, purpose string }

var (
	defaultSubject = subject{"main", "owner", "coder", "app"}
	otherNamespace = subject{"other", "owner", "coder", "app"}
	otherOwner     = subject{"main", "neighbour", "coder", "app"}
	otherAgent     = subject{"main", "owner", "reviewer", "app"}
	otherPurpose   = subject{"main", "owner", "coder", "site"}
)

func (p subject) context(now time.Time) kernel.Context {
	owner := kernel.Human(p.owner)
	return kernel.Context{
		NamespaceID: p.namespace, Actor: kernel.Agent(p.agent), Authority: owner, Owner: owner, Purpose: p.purpose, TraceID: "conformance", Now: now,
	}
}

// constraints bound a grant. The zero value is unbounded and not delegable.
type constraints struct {
	lasts time.Duration
	uses  *int
	depth int
}

const (
	src      = "write:project/src/**"
	srcA     = "write:project/src/a"
	srcB     = "write:project/src/b"
	srcLib   = "write:project/src/lib/**"
	srcLibA  = "write:project/src/lib/a"
	docs     = "write:project/docs/**"
	docsA    = "write:project/docs/a"
	wholeApp = "write:project/**"

	matcherName = "probe"
	day         = 24 * time.Hour
)

func epoch() time.Time { return time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC) }

func capabilities(literals string) (parsed []kernel.Capability) {
	for literal := range strings.FieldsSeq(literals) {
		c, err := need.Parse(literal)
		if err != nil {
			panic(err)
		}
		parsed = append(parsed, c)
	}
	return parsed
}

func allow(literals string, cited ...string) match.Suggestion {
	return match.Suggestion{CitedRequestIDs: cited, Proposed: kernel.Proposed{Allowed: true, Capabilities: capabilities(literals)}}
}

func deny(cited ...string) match.Suggestion { return match.Suggestion{CitedRequestIDs: cited} }

// describe gives the reason of an inadmissible proposal, or a decision such as "fuzzy allow, narrowed: write:project/src/a".
func describe(a kernel.Admission) string {
	d := a.Decision
	if !a.Admitted {
		return string(a.Reason)
	}
	text := string(d.Match) + " deny"
	if d.Allowed {
		text = string(d.Match) + " allow"
	}
	if d.Narrowed != nil && *d.Narrowed {
		text += ", narrowed"
	}
	for _, c := range d.Capabilities {
		text += ": " + need.Format(c)
	}
	return text
}

func narrowedTo(literal string) string { return "fuzzy allow, narrowed: " + literal }

func markOf(d *kernel.AutoDecision) string {
	marker := d.Metadata.AutoDecided
	if marker == nil {
		return "unmarked"
	}
	return fmt.Sprintf("marked by %s, citing %d", marker.Matcher, len(marker.CitedRequestIDs))
}
