package matchereval

import (
	"cmp"
	"context"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/assess"
	"github.com/precedent/precedent/gate/internal/report"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/config"
	"github.com/precedent/precedent/internal/store"
	"github.com/precedent/precedent/kernel"
)

const maxDisagreements = 200

// Score sums up a matcher's time in shadow. With a version, it counts that version alone.
func Score(ctx context.Context, g *txn.Scope, matcher, version string) (api.Score, error) {
	if err := cmp.Or(config.ValidateMatcherName(matcher), api.ValidateText("version", version)); err != nil {
		return api.Score{}, err
	}
	return txn.View(ctx, g, api.ReadRoles, func(t *txn.Txn) (api.Score, error) { return computeScore(t, matcher, version) })
}

func computeScore(t *txn.Txn, matcher, version string) (api.Score, error) {
	score := api.Score{Matcher: matcher, Disagreements: []api.Disagreement{}, Inadmissible: map[kernel.Reason]int{}}
	rows, err := t.Tx.Shadows(store.Filter{Namespace: t.Scope.Namespace, Owners: t.Scope.Owners}, matcher, version)
	if err != nil {
		return score, err
	}
	var answers []store.Answer
	for len(rows) > 0 {
		// From the newest question back.
		last := rows[len(rows)-1]
		first := len(rows) - 1
		for first > 0 && rows[first-1].QuestionID == last.QuestionID {
			first--
		}
		would := combineProposals(&score, rows[first:])
		switch rows = rows[:first]; {
		case would == "":
		case last.Outcome == "":
			score.Unanswered++
		case would == getHumanOutcome(last):
			score.Saved++
		default:
			score.Disagreed++
			if len(score.Disagreements) < maxDisagreements {
				a, err := t.Tx.AnswerTo(last.QuestionID)
				if err != nil {
					return score, err
				}
				answers = append(answers, *a)
				score.Disagreements = append(score.Disagreements, api.Disagreement{Would: would})
			}
		}
	}
	result, err := report.DescribeAnswers(t, answers)
	for i := range result {
		score.Disagreements[i].Answer = result[i]
	}
	return score, err
}

// combineProposals returns what the proposals for one question add up to, if anything, and counts the inadmissible ones.
func combineProposals(s *api.Score, proposals []store.Shadow) string {
	results := map[string]int{}
	for _, p := range proposals {
		results[p.Result]++
		if p.Result != assess.WouldAllow && p.Result != assess.WouldRefuse && p.Result != assess.WouldPart {
			s.Inadmissible[kernel.Reason(p.Result)]++
		}
	}
	switch {
	case results[assess.WouldRefuse] > 0:
		return assess.WouldRefuse
	case results[assess.WouldPart] > 0:
		return assess.WouldPart
	case results[assess.WouldAllow] >= proposals[0].OpenNeeds:
		return assess.WouldAllow
	}
	return ""
}

func getHumanOutcome(s store.Shadow) string {
	switch {
	case s.Outcome == string(kernel.Refused):
		return assess.WouldRefuse
	case s.Kind == string(api.Part):
		return assess.WouldPart
	}
	return assess.WouldAllow
}
