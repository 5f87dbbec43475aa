package report

import (
	"cmp"
	"context"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/assess"
	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/store"
	"github.com/precedent/precedent/kernel"
)

// Answers lists what is remembered now.
func Answers(ctx context.Context, g *txn.Scope, f api.AnswerFilter) ([]api.Answer, error) {
	return txn.View(ctx, g, api.ReadRoles, func(t *txn.Txn) ([]api.Answer, error) { return QueryAnswers(t, f) })
}

// QueryAnswers returns the answers that match f.
func QueryAnswers(t *txn.Txn, f api.AnswerFilter) ([]api.Answer, error) {
	filter, err := t.BuildFilter(f.Filter)
	if err = cmp.Or(err, api.ValidateText("person", f.Person), api.ValidateText("outcome", string(f.Outcome)), api.ValidateText("search", f.Search)); err != nil {
		return nil, err
	}
	which := store.AnswerFilter{Filter: filter, Person: f.Person, Outcome: string(f.Outcome), Words: f.Search}
	if !f.All {
		which.RememberedAt = t.NowStored()
	}
	rows, err := t.Tx.Answers(which)
	if err != nil {
		return nil, err
	}
	return DescribeAnswers(t, rows)
}

// DescribeAnswer is [DescribeAnswers] for one row.
func DescribeAnswer(t *txn.Txn, a *store.Answer) (api.Answer, error) {
	result, err := DescribeAnswers(t, []store.Answer{*a})
	if err != nil {
		return api.Answer{}, err
	}
	return result[0], nil
}

// DescribeAnswers joins each row with its widths and its question's call.
func DescribeAnswers(t *txn.Txn, rows []store.Answer) ([]api.Answer, error) {
	ids, questionIDs := make([]int64, len(rows)), make([]int64, len(rows))
	for i, a := range rows {
		ids[i] = a.ID
		questionIDs[i] = a.QuestionID
	}
	widths, err := loadWidths(t, ids)
	if err != nil {
		return nil, err
	}
	questions, err := t.Tx.QuestionsByID(questionIDs)
	if err != nil {
		return nil, err
	}
	bodies := make(map[int64]string, len(questions))
	for _, q := range questions {
		bodies[q.ID] = q.Body
	}
	return record.MapAll(rows, func(a *store.Answer) (api.Answer, error) {
		var asked struct {
			Tool    string `json:"tool"`
			Summary string `json:"summary"`
		}
		err := record.DecodeStored(bodies[a.QuestionID], &asked)
		return api.Answer{
			ID: rowid.Question.Format(a.QuestionID), AnswerID: rowid.Answer.Format(a.ID),
			Outcome: kernel.Outcome(a.Outcome), Kind: api.AnswerKind(a.Kind), State: getAnswerState(t, a, widths[a.ID]),
			Owner: a.Owner, Agent: a.Agent, Purpose: a.Purpose, Tool: asked.Tool, Summary: asked.Summary,
			Widths: append([]api.RememberedWidth{}, widths[a.ID]...), Person: a.Person, Channel: a.Channel, Reason: a.Reason,
			DecidedAt: a.DecidedAt.Time(), ExpiresAt: a.ExpiresAt.Time(), Uses: a.Uses, MaxUses: a.MaxUses,
		}, err
	})
}

func loadWidths(t *txn.Txn, answerIDs []int64) (map[int64][]api.RememberedWidth, error) {
	rows, err := t.Tx.PrecedentsOf(answerIDs...)
	if err != nil {
		return nil, err
	}
	precedents, err := record.DecodePrecedents(rows)
	widths := map[int64][]api.RememberedWidth{}
	for _, p := range precedents {
		for _, c := range p.Capabilities {
			widths[p.Answer.ID] = append(widths[p.Answer.ID], api.RememberedWidth{
				Permission: assess.ToPermission(c), RequestID: p.RequestID, Superseded: p.Superseded,
			})
		}
	}
	return widths, err
}

func getAnswerState(t *txn.Txn, a *store.Answer, widths []api.RememberedWidth) api.AnswerState {
	superseded := len(widths) > 0
	for _, w := range widths {
		superseded = superseded && w.Superseded
	}
	switch {
	case a.ForgottenAt != 0:
		return api.Forgotten
	case superseded:
		return api.Superseded
	case (a.MaxUses > 0 && a.Uses >= a.MaxUses) || (a.Kind == string(api.Once) && a.PassExpiresAt == 0):
		return api.UsedUp
	case t.NowStored() >= a.ExpiresAt:
		return api.Expired
	}
	return api.Live
}
