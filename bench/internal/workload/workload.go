// Package workload makes the grants and queries that every engine is given.
package workload

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/precedent/precedent/kernel"
)

// Agents is how many agents the grants are spread over.
const Agents = 100

// A Grant lets an agent act on a tree, for one purpose. Each engine also gives it an expiry.
type Grant struct {
	Agent, Purpose  string
	Prefix, Actions []string
}

// Directory is the grant's prefix as one string.
func (g Grant) Directory() string { return strings.Join(g.Prefix, "/") }

// Capability is what the grant permits, in the kernel's terms.
func (g Grant) Capability() kernel.Capability {
	return kernel.Capability{Resource: kernel.Resource{Namespace: "docs", Path: g.Prefix}, Actions: g.Actions, Scope: kernel.Descendants}
}

// A Query is one access, with the right answer.
type Query struct {
	Agent, Purpose, Action string
	Path                   []string
	Allowed                bool
}

// Operation is the access in the kernel's terms.
func (q *Query) Operation() kernel.Operation {
	return kernel.Operation{Resource: kernel.Resource{Namespace: "docs", Path: q.Path}, Action: q.Action}
}

// AgentName names an agent.
func AgentName(i int) string { return fmt.Sprint("agent", i%Agents) }

// GenerateGrants returns n grants, no two on the same tree.
func GenerateGrants(n int) []Grant {
	grants := make([]Grant, n)
	for i := range grants {
		grants[i] = Grant{
			Agent: AgentName(i), Purpose: fmt.Sprint("project", i%7), Actions: []string{"read", "write"}[:1+i%2],
			Prefix: []string{fmt.Sprint("team", i%13), fmt.Sprint("folder", i), "shared"}[:2+i%3/2],
		}
	}
	return grants
}

// GenerateQueries returns n queries on paths of 4 to 6 segments, always the same. Half are
// allowed, and each of the rest misses a grant by one of its four terms.
func GenerateQueries(grants []Grant, n int) []Query {
	random := rand.New(rand.NewPCG(1, 2))
	queries := make([]Query, n)
	for i := range queries {
		g := grants[random.IntN(len(grants))]
		q := Query{Agent: g.Agent, Purpose: g.Purpose, Action: g.Actions[random.IntN(len(g.Actions))], Path: slices.Clone(g.Prefix), Allowed: i%2 == 0}
		for length := 4 + random.IntN(3); len(q.Path) < length; {
			q.Path = append(q.Path, fmt.Sprint("item", random.IntN(1000)))
		}
		switch i % 8 {
		case 1:
			q.Path[1] += "x"
		case 3:
			q.Action = "delete"
		case 5:
			q.Purpose = "other"
		case 7:
			for q.Agent == g.Agent {
				q.Agent = AgentName(random.IntN(Agents))
			}
		}
		queries[i] = q
	}
	return queries
}
