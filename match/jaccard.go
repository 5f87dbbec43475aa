package match

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// Jaccard judges by the words that a call shares with earlier ones: the tool's or program's
// name, the action, and the path or arguments. It proposes a refusal where the call is more
// like one that was refused than like any that was approved. Where a tree is asked for and
// only something inside it was approved, it proposes that part.
type Jaccard struct{}

// minSimilarity is the least share of words at which two calls count as alike.
const minSimilarity = 0.6

// Name implements [Matcher].
func (Jaccard) Name() string { return "jaccard" }

// Version implements [Matcher].
func (Jaccard) Version() string { return "1" }

// Propose implements [Matcher].
func (Jaccard) Propose(_ context.Context, q Query) (*Suggestion, error) {
	asked, call := extractWords(q.Request.Capabilities), extractWords(q.Call)
	var nearest *kernel.Precedent
	var best float64
	for i := range q.Precedents {
		p, words := &q.Precedents[i], asked
		if len(p.Request.Capabilities) > 1 {
			words = call
		}
		// A tie goes to the approval, which leaves the question to a person.
		if score := jaccard(words, extractWords(p.Request.Capabilities)); score > best || (score == best && p.Outcome == kernel.Approved) {
			nearest, best = p, score
		}
	}
	if best >= minSimilarity && nearest.Outcome == kernel.Refused {
		return Repeat(nearest, &q.Request), nil
	}
	for i := range q.Precedents {
		if part := approvedPart(&q.Precedents[i], &q.Request); part != nil {
			return &Suggestion{[]string{q.Precedents[i].Request.ID}, kernel.Proposed{Allowed: true, Capabilities: part}}, nil
		}
	}
	return nil, nil
}

// approvedPart returns the accesses of r that p approved, where those are not all of r.
func approvedPart(p *kernel.Precedent, r *kernel.Request) (part []kernel.Capability) {
	if p.Outcome != kernel.Approved || p.Request.Requester != r.Requester || approves(p, r) {
		return nil
	}
	for _, approved := range p.Grant.Capabilities {
		for _, action := range approved.Actions {
			c := kernel.Capability{Resource: approved.Resource, Actions: []string{action}, Scope: approved.Scope}
			if c.WithinAny(r.Capabilities, r.Owner) && !c.OverlapsAny(p.Withheld, r.Owner) {
				part = append(part, c)
			}
		}
	}
	return part
}

// extractWords returns a sorted set.
func extractWords(capabilities []kernel.Capability) (words []string) {
	for _, c := range capabilities {
		for _, action := range c.Actions {
			words = append(words, c.Resource.Namespace+":"+action)
		}
		for _, segment := range c.Resource.Path {
			words = append(words, strings.FieldsFunc(need.FoldText(need.Text(segment)), func(r rune) bool {
				return !unicode.IsLetter(r) && !unicode.IsDigit(r)
			})...)
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

func jaccard(a, b []string) float64 {
	shared := 0
	for _, word := range a {
		if _, found := slices.BinarySearch(b, word); found {
			shared++
		}
	}
	return float64(shared) / float64(max(1, len(a)+len(b)-shared))
}
