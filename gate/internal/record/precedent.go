package record

import (
	"fmt"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/internal/store"
	"github.com/precedent/precedent/kernel"
)

// ToAnswer converts a row to the decision's type.
func ToAnswer(a *store.Answer) decision.Answer {
	return decision.Answer{
		ID: a.ID, QuestionID: a.QuestionID, Namespace: a.Namespace, Owner: a.Owner, Agent: a.Agent, Purpose: a.Purpose,
		Outcome: kernel.Outcome(a.Outcome), Kind: api.AnswerKind(a.Kind), Person: a.Person, Reason: a.Reason, Ceiling: a.Ceiling,
		DecidedAt: a.DecidedAt.Time(), ExpiresAt: a.ExpiresAt.Time(), OneTimeGrantExpiresAt: a.PassExpiresAt.Time(),
		MaxUses: a.MaxUses, Uses: a.Uses, Forgotten: a.ForgottenAt != 0,
	}
}

func toPrecedent(row *store.Precedent) *decision.Precedent {
	return &decision.Precedent{
		RequestID: row.RequestID, OverriddenRefusalID: row.Overturns, Superseded: row.SupersededAt != 0, Answer: ToAnswer(&row.Answer),
	}
}

// DecodePrecedents converts rows to the decision's type.
func DecodePrecedents(rows []store.Precedent) ([]*decision.Precedent, error) {
	decoded := make([]*decision.Precedent, len(rows))
	for i := range rows {
		decoded[i] = toPrecedent(&rows[i])
		if err := DecodeStored(rows[i].Capabilities, &decoded[i].Capabilities); err != nil {
			return nil, err
		}
		if len(decoded[i].Capabilities) == 0 {
			return nil, fmt.Errorf("%w: the precedent for %s has no capability", store.ErrCorrupt, rows[i].RequestID)
		}
	}
	return decoded, nil
}

// A StandingGrant is a stored grant, decoded.
type StandingGrant struct {
	kernel.Grant
	Row store.Grant
}

// DecodeGrants decodes the body of each row.
func DecodeGrants(rows []store.Grant) ([]*StandingGrant, error) {
	grants := make([]*StandingGrant, len(rows))
	for i, row := range rows {
		grants[i] = &StandingGrant{Row: row}
		if err := DecodeStored(row.Body, &grants[i].Grant); err != nil {
			return nil, err
		}
	}
	return grants, nil
}
