package peers

import (
	"context"
	"iter"
	"strings"

	"github.com/cedar-policy/cedar-go"
	"github.com/cedar-policy/cedar-go/ast"

	"github.com/precedent/precedent/bench/internal/workload"
)

// CedarIndexed has an outside index pick the policies by agent, purpose and directory. Cedar then judges every term of them.
func CedarIndexed(_ context.Context, grants []workload.Grant) (Check, error) {
	index := indexPolicies(grants, func(p *ast.Policy, g workload.Grant) *ast.Policy { return p.ResourceIn(newDirectoryUID(g.Directory())) })
	return func(q *workload.Query) (bool, error) {
		path := strings.Join(q.Path, "/")
		directories := make([]cedar.EntityUID, 0, len(q.Path))
		for prefix := range iteratePrefixes(path) {
			directories = append(directories, newDirectoryUID(prefix))
		}
		file := cedar.NewEntityUID("File", cedar.String(path))
		return authorize(index.findPolicies(q, path), &entity{UID: file, Parents: cedar.NewEntityUIDSet(directories...)}, q, file), nil
	}, nil
}

// CedarTrustingIndex leaves the path to the index alone, and does not call Cedar where the index finds no policy.
func CedarTrustingIndex(_ context.Context, grants []workload.Grant) (Check, error) {
	index := indexPolicies(grants, func(p *ast.Policy, _ workload.Grant) *ast.Policy { return p })
	return func(q *workload.Query) (bool, error) {
		path := strings.Join(q.Path, "/")
		picked := index.findPolicies(q, path)
		return len(picked) > 0 && authorize(picked, cedar.EntityMap(nil), q, cedar.NewEntityUID("File", cedar.String(path))), nil
	}, nil
}

type entities interface {
	Get(cedar.EntityUID) (cedar.Entity, bool)
}

func authorize(picked policies, known entities, q *workload.Query, file cedar.EntityUID) bool {
	decision, _ := cedar.Authorize(picked, known, cedar.Request{
		Principal: cedar.NewEntityUID("Agent", cedar.String(q.Agent)), Action: cedar.NewEntityUID("Action", cedar.String(q.Action)), Resource: file,
		Context: cedar.NewRecord(cedar.RecordMap{"purpose": cedar.String(q.Purpose), "now": cedar.Long(now.Unix())}),
	})
	return decision == cedar.Allow
}

func newDirectoryUID(path string) cedar.EntityUID {
	return cedar.NewEntityUID("Folder", cedar.String(path))
}

// An entity is a store of one entity, which spares each check a map.
type entity cedar.Entity

func (e *entity) Get(uid cedar.EntityUID) (cedar.Entity, bool) { return cedar.Entity(*e), uid == e.UID }

type policies []*cedar.Policy

func (ps policies) All() iter.Seq2[cedar.PolicyID, *cedar.Policy] {
	return func(yield func(cedar.PolicyID, *cedar.Policy) bool) {
		for _, p := range ps {
			if !yield("grant", p) {
				return
			}
		}
	}
}

// A policyIndex is keyed by agent and purpose, as turns are, then by directory.
type policyIndex map[actor]map[string]*cedar.Policy

func indexPolicies(grants []workload.Grant, withResource func(*ast.Policy, workload.Grant) *ast.Policy) policyIndex {
	index := policyIndex{}
	for _, g := range grants {
		// Comparing is cheaper than "action in", which looks for ancestors.
		isAction := func(name string) ast.Node {
			return ast.Action().Equal(ast.Value(cedar.NewEntityUID("Action", cedar.String(name))))
		}
		actions := isAction(g.Actions[0])
		for _, name := range g.Actions[1:] {
			actions = actions.Or(isAction(name))
		}
		policy := ast.Permit().PrincipalEq(cedar.NewEntityUID("Agent", cedar.String(g.Agent))).When(actions).
			When(ast.Context().Access("purpose").Equal(ast.String(g.Purpose)).And(ast.Context().Access("now").LessThan(ast.Long(expiry.Unix()))))
		holder := actor{g.Agent, g.Purpose}
		if index[holder] == nil {
			index[holder] = map[string]*cedar.Policy{}
		}
		index[holder][g.Directory()] = cedar.NewPolicyFromAST(withResource(policy, g))
	}
	return index
}

func (index policyIndex) findPolicies(q *workload.Query, path string) (picked policies) {
	byDirectory := index[actor{q.Agent, q.Purpose}]
	for prefix := range iteratePrefixes(path) {
		if p := byDirectory[prefix]; p != nil {
			picked = append(picked, p)
		}
	}
	return picked
}

// iteratePrefixes yields each directory on a path, and then the path.
func iteratePrefixes(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range len(path) + 1 {
			if (i == len(path) || path[i] == '/') && !yield(path[:i]) {
				return
			}
		}
	}
}
