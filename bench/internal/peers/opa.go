package peers

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/storage/inmem"

	"github.com/precedent/precedent/bench/internal/workload"
)

// OPAQuery is the rule that answers a query.
const OPAQuery = "data.authz.allow"

//go:embed policy.rego
var policy string

// An OPAInput is a query as the policy reads it.
type OPAInput struct {
	Agent   string   `json:"agent"`
	Purpose string   `json:"purpose"`
	Action  string   `json:"action"`
	Path    []string `json:"path"`
}

// NewOPAInput leaves out the query's answer.
func NewOPAInput(q workload.Query) OPAInput { return OPAInput{q.Agent, q.Purpose, q.Action, q.Path} }

type opaGrant struct {
	Actions map[string]bool `json:"actions"`
	Purpose string          `json:"purpose"`
	Expires int64           `json:"expires"`
}

func buildOPAData(grants []workload.Grant) ([]byte, error) {
	byAgent := map[string]map[string]opaGrant{}
	for _, g := range grants {
		if byAgent[g.Agent] == nil {
			byAgent[g.Agent] = map[string]opaGrant{}
		}
		actions := map[string]bool{}
		for _, action := range g.Actions {
			actions[action] = true
		}
		byAgent[g.Agent][g.Directory()] = opaGrant{actions, g.Purpose, expiry.UnixNano()}
	}
	return json.Marshal(map[string]map[string]map[string]opaGrant{"grants": byAgent})
}

// WriteOPAFiles writes the policy and the grants into dir, for the opa program.
func WriteOPAFiles(dir string, grants []workload.Grant) (policyFile, dataFile string, err error) {
	data, err := buildOPAData(grants)
	policyFile = filepath.Join(dir, "policy.rego")
	dataFile = filepath.Join(dir, "data.json")
	return policyFile, dataFile, errors.Join(err, os.WriteFile(policyFile, []byte(policy), 0o600), os.WriteFile(dataFile, data, 0o600))
}

// OPA evaluates a prepared query in process, with the data and the input already in its own values.
func OPA(ctx context.Context, grants []workload.Grant) (Check, error) {
	data, err := buildOPAData(grants)
	if err != nil {
		return nil, err
	}
	store := inmem.NewFromReaderWithOpts(bytes.NewReader(data), inmem.OptReturnASTValuesOnRead(true))
	prepared, err := rego.New(rego.Query(OPAQuery), rego.Module("policy.rego", policy), rego.Store(store)).PrepareForEval(ctx)
	agent, purpose, action, path := ast.StringTerm("agent"), ast.StringTerm("purpose"), ast.StringTerm("action"), ast.StringTerm("path")
	return func(q *workload.Query) (bool, error) {
		segments := make([]*ast.Term, len(q.Path))
		for i, segment := range q.Path {
			segments[i] = ast.StringTerm(segment)
		}
		results, err := prepared.Eval(ctx, rego.EvalParsedInput(ast.NewObject(
			ast.Item(agent, ast.StringTerm(q.Agent)), ast.Item(purpose, ast.StringTerm(q.Purpose)),
			ast.Item(action, ast.StringTerm(q.Action)), ast.Item(path, ast.ArrayTerm(segments...)))))
		return results.Allowed(), err
	}, err
}
