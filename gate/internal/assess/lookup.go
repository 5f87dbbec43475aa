package assess

import (
	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/ceiling"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// lookup implements [decision.Lookup] over the call's transaction.
type lookup struct{ call *Call }

func (l lookup) IsMatcherOn(name, version string) (bool, error) {
	mode, err := l.call.Txn.GetMode(name, version)
	return mode == api.On, err
}

func (l lookup) FindGrant(id string) (kernel.Grant, error) { return LoadAncestor(l.call.Txn, id) }

// LoadAncestor returns a grant whatever the transaction's scope, because an agent's token cannot see the grants above its own.
func LoadAncestor(t *txn.Txn, id string) (kernel.Grant, error) {
	number, _ := rowid.Grant.Parse(id)
	row, err := t.Tx.Grant(number)
	if err != nil {
		return kernel.Grant{}, err
	}
	var g kernel.Grant
	err = record.DecodeStored(row.Body, &g)
	if row.RevokedAt != 0 || row.ExpiresAt <= t.NowStored() {
		// The row says that it has ended, even if the clock has since been set back.
		g.RevokedAt = &t.Now
	}
	return g, err
}

func (l lookup) FindPrecedents(requestIDs []string) ([]*decision.Precedent, error) {
	// The ids are a matcher's own text, and one that the database cannot read would fail the whole call.
	if err := api.ValidateNames("request", requestIDs); err != nil {
		return nil, err
	}
	rows, err := l.call.Txn.Tx.PrecedentsFor(requestIDs)
	if err != nil {
		return nil, err
	}
	return record.DecodePrecedents(rows)
}

func (l lookup) WasWithheld(n need.Need, a *decision.Answer) (bool, error) {
	stored, err := l.call.getCeiling(a.Ceiling)
	if err != nil {
		return true, err
	}
	level, _ := stored.EvaluateNeed(n, l.call.Reading)
	return level != ceiling.Open, nil
}

func (c *Call) getCeiling(rulesJSON string) (*ceiling.Ceiling, error) {
	if rulesJSON == c.Txn.Rules.CeilingJSON {
		return c.ceiling, nil
	}
	if cached := c.ceilings[rulesJSON]; cached != nil {
		return cached, nil
	}
	var rules ceiling.Rules
	if err := record.DecodeStored(rulesJSON, &rules); err != nil {
		return nil, err
	}
	compiled, err := ceiling.Compile(rules)
	if err != nil {
		return nil, err
	}
	if c.ceilings == nil {
		c.ceilings = map[string]*ceiling.Ceiling{}
	}
	c.ceilings[rulesJSON] = resolveOnDisk(compiled, c.Reading)
	return c.ceilings[rulesJSON], nil
}
