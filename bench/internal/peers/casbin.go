package peers

import (
	"context"
	"strconv"
	"strings"

	"github.com/casbin/casbin/v3"
	"github.com/casbin/casbin/v3/model"

	"github.com/precedent/precedent/bench/internal/workload"
)

// The cheap terms come first. Times are strings of one length, so they compare in order.
const casbinModel = `
[request_definition]
r = purpose, action, path, now
[policy_definition]
p = purpose, action, path, expiry
[policy_effect]
e = some(where (p.eft == allow))
[matchers]
m = r.purpose == p.purpose && r.action == p.action && keyMatch(r.path, p.path) && r.now < p.expiry
`

// Casbin has an enforcer for each agent.
func Casbin(_ context.Context, grants []workload.Grant) (Check, error) {
	rules := map[string][][]string{}
	for _, g := range grants {
		for _, action := range g.Actions {
			rules[g.Agent] = append(rules[g.Agent], []string{g.Purpose, action, g.Directory() + "/*", strconv.FormatInt(expiry.Unix(), 10)})
		}
	}
	enforcers := map[string]*casbin.Enforcer{}
	for agent, own := range rules {
		m, err := model.NewModelFromString(casbinModel)
		if err != nil {
			return nil, err
		}
		if enforcers[agent], err = casbin.NewEnforcer(m); err != nil {
			return nil, err
		}
		if _, err := enforcers[agent].AddPolicies(own); err != nil {
			return nil, err
		}
	}
	at := strconv.FormatInt(now.Unix(), 10)
	return func(q *workload.Query) (bool, error) {
		enforcer := enforcers[q.Agent]
		if enforcer == nil {
			return false, nil
		}
		return enforcer.Enforce(q.Purpose, q.Action, strings.Join(q.Path, "/")+"/", at)
	}, nil
}
