package kernel_test

import (
	"math/rand/v2"
	"strings"
	"time"

	. "github.com/precedent/precedent/kernel" //nolint:revive // the tests read as the rules do
)

var (
	ann, bob       = Human("ann"), Human("bob")
	coder, planner = Agent("coder"), Agent("planner")
	testTime       = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	testContext    = Context{NamespaceID: "ns", Actor: coder, Authority: ann, Owner: ann, Purpose: "work", TraceID: "t", Now: testTime}
)

func hour(n int) *time.Time { return new(testTime.Add(time.Duration(n) * time.Hour)) }

// parseCapability reads "read,write files/a/**".
func parseCapability(text string) Capability {
	actions, resource, _ := strings.Cut(text, " ")
	resource, tree := strings.CutSuffix(resource, "/**")
	names := strings.Split(resource, "/")
	c := Capability{Resource: Resource{Namespace: names[0], Path: names[1:]}, Actions: strings.Split(actions, ","), Scope: Exact}
	if tree {
		c.Scope = Descendants
	}
	return c
}

func parseOperation(text string) Operation {
	c := parseCapability(text)
	return Operation{Resource: c.Resource, Action: c.Actions[0], Scope: c.Scope}
}

func grant(id string, capabilities ...Capability) Grant {
	return Grant{ID: id, NamespaceID: "ns", Subject: coder, Issuer: ann, Capabilities: capabilities, IssuedAt: *hour(-9)}
}

func approval(id string, capabilities ...Capability) Precedent {
	request := testContext.Request(capabilities...)
	request.ID = id
	return Precedent{Request: request, Outcome: Approved, DecidedBy: ann, DecidedAt: *hour(-9), Grant: new(grant("g-"+id, capabilities...))}
}

func allowing(c Capability, cited ...string) Proposal {
	return Proposal{
		Request: testContext.Request(c), CitedRequestIDs: cited,
		Proposed: Proposed{Allowed: true, Capabilities: []Capability{c}}, Marker: Marker{Matcher: "m"},
	}
}

// generator make values in a domain so small that they often contain each other.
type generator struct{ *rand.Rand }

func newGenerator(seed int) generator { return generator{rand.New(rand.NewPCG(uint64(seed), 1))} }

func (d generator) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d generator, options ...T) T { return options[d.IntN(len(options))] }

// mostly returns usual, and one time in n the other.
func mostly[T any](d generator, n int, usual, other T) T {
	if d.oneIn(n) {
		return other
	}
	return usual
}

func (d generator) capability() Capability {
	c := parseCapability(pick(d, "read", "write", "read,write", "write,read,read", "*") + " " + mostly(d, 12, "files", "mail") +
		pick(d, "", "/a", "/a", "/ab", "/a/a", "/a/ab") + pick(d, "", "/**", "/**"))
	c.Resource.Owner = mostly(d, 20, pick(d, Address{}, ann), bob)
	return c
}

// near usually returns something inside c.
func (d generator) near(c Capability) Capability {
	switch d.IntN(8) {
	case 0:
		return d.capability()
	case 1, 2:
		c.Actions = []string{pick(d, c.Actions...)}
	case 3:
		c.Scope = Exact
	case 4, 5:
		if c.Scope == Descendants && len(c.Resource.Path) < 2 {
			c.Resource.Path = append(append([]string{}, c.Resource.Path...), pick(d, "a", "ab"))
		}
	}
	return c
}

func (d generator) some(one func() Capability) []Capability {
	list := []Capability{one()}
	for d.oneIn(4) {
		list = append(list, one())
	}
	return list
}

func (d generator) constraints() Constraints {
	return Constraints{
		Purposes:        mostly(d, 12, pick(d, nil, []string{"work"}, []string{"play", "work"}, []string{"work", "rest"}), []string{"play"}),
		NotBefore:       mostly(d, 12, pick(d, nil, hour(-1), hour(0)), hour(2)),
		ExpiresAt:       mostly(d, 12, pick(d, nil, hour(1), hour(2), hour(3)), hour(0)),
		MaxUses:         pick(d, nil, nil, new(1), new(2)),
		DelegationDepth: pick(d, nil, new(0), new(2)),
	}
}
