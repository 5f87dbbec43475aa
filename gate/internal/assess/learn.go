package assess

import (
	"cmp"
	"slices"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/internal/store"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

const (
	// minExamples is how many approvals it takes to suggest a learned width.
	minExamples = 2
	// maxExamples is how many of a family's latest answers are considered.
	maxExamples = 12
	// maxLearnedNeeds bounds the needs of one call for which the store is searched.
	maxLearnedNeeds = 16
)

// buildFamilyKey returns the index key of the answers in n's family. Like
// precedents, approvals are indexed for one agent and refusals for all.
func (c *Call) buildFamilyKey(n *decision.Need, outcome kernel.Outcome) store.PathKey {
	scope := &c.Input.Context
	agent := scope.Actor.ID
	if outcome == kernel.Refused {
		agent = ""
	}
	root := need.ToSandboxed(n.FamilyRoot()).Resource
	return store.KeyOf(root, scope.NamespaceID, scope.Owner.ID, scope.Purpose, string(outcome), agent)
}

// IndexFamilies lets later questions in the families of the asked needs learn from an answer.
func (c *Call) IndexFamilies(a *store.Answer) error {
	if a.Outcome == string(kernel.Approved) && a.Kind != string(api.Remembered) {
		return nil
	}
	for _, n := range c.Asked {
		if n.Usage == nil {
			continue
		}
		if err := c.Txn.Tx.AddSimilarityKey(c.buildFamilyKey(n, kernel.Outcome(a.Outcome)), a.ID); err != nil {
			return err
		}
	}
	return nil
}

// restateLearnedNeeds gives each need its equivalent capability inside every learned width that it matches.
func (c *Call) restateLearnedNeeds() {
	for i := range c.Input.Needs {
		n := &c.Input.Needs[i]
		for _, approval := range c.Input.Approvals {
			if restated, ok := n.RestateUnder(approval.Capabilities[0]); ok {
				n.Equivalents = append(n.Equivalents, restated)
			}
		}
	}
}

// SuggestDerivedWidths adds to the uncovered needs of a new call the widths that depend on the store: a
// learned width, or that of created files. It only suggests. A person's approval creates the precedent.
func (c *Call) SuggestDerivedWidths() error {
	if !c.Result.Reason.IsPending() || c.Input.RefusedOnce {
		return nil
	}
	searchCount := 0
	for _, n := range c.Result.Needs {
		if !n.IsUncovered() || n.SuggestsOnce() || n.NewestRefusalID() != 0 {
			continue
		}
		if slices.ContainsFunc(n.Equivalents, func(e kernel.Capability) bool { return decision.IsWithin(e, n.BuildCreatedWidth()) }) {
			suggestWidth(n, need.Width{Name: need.Created, Capability: n.BuildCreatedWidth()})
		}
		if n.Usage == nil || searchCount == maxLearnedNeeds {
			continue
		}
		searchCount++
		examples, err := c.listExamples(&n.Need)
		if err != nil {
			return err
		}
		if width, ok := learnWidth(&n.Need, examples); ok {
			suggestWidth(n, width)
		}
	}
	return nil
}

// suggestWidth inserts w just after the width that was suggested, and suggests it instead.
func suggestWidth(n *decision.NeedResult, w need.Width) {
	n.Wider = slices.Insert(slices.Clone(n.Wider), n.Suggested, w)
	n.Suggested++
}

// An example is a usage that a person approved.
type example struct {
	usage      *need.Usage
	questionID int64
}

// listExamples returns the active approvals in n's family, newest first, or none if the family has an active refusal.
func (c *Call) listExamples(n *decision.Need) ([]example, error) {
	approved, err := c.listActiveQuestionIDs(n, kernel.Approved, maxExamples)
	if err != nil || len(approved) < minExamples {
		return nil, err
	}
	refused, err := c.listActiveQuestionIDs(n, kernel.Refused, maxRecheckedQuestions)
	if err != nil || len(refused) > 0 {
		return nil, err
	}
	questions, err := c.Txn.Tx.QuestionsByID(approved)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(questions, func(a, b store.Question) int { return cmp.Compare(b.ID, a.ID) })
	var examples []example
	for _, q := range questions {
		var body record.QuestionBody
		if err := record.DecodeStored(q.Body, &body); err != nil {
			return nil, err
		}
		for _, i := range body.Open {
			asked := &body.Needs[i]
			if asked.Usage != nil && asked.Suggested != need.Once && decision.IsSame(asked.FamilyRoot(), n.FamilyRoot()) {
				examples = append(examples, example{asked.Usage, q.ID})
			}
		}
	}
	return examples[:min(len(examples), maxExamples)], nil
}

func (c *Call) listActiveQuestionIDs(n *decision.Need, outcome kernel.Outcome, limit int) (ids []int64, err error) {
	rows, err := c.Txn.Tx.ListSimilarAnswers(c.buildFamilyKey(n, outcome), limit)
	for i := range rows {
		if answer := record.ToAnswer(&rows[i]); answer.IsActive(c.Txn.Now) && answer.IsInProject(&c.Input.Context) {
			ids = append(ids, answer.QuestionID)
		}
	}
	return ids, err
}

// learnWidth generalizes the examples that agree with n on every bound argument. n itself frees
// nothing: the width is offered only if the pattern of the earlier approvals already matches it.
func learnWidth(n *decision.Need, examples []example) (width need.Width, ok bool) {
	var usages []*need.Usage
	var questions []string
	for _, e := range examples {
		if _, isCompatible := need.Generalize(slices.Concat(usages, []*need.Usage{e.usage, n.Usage})); !isCompatible {
			continue
		}
		usages = append(usages, e.usage)
		if id := rowid.Question.Format(e.questionID); !slices.Contains(questions, id) {
			questions = append(questions, id)
		}
	}
	if len(questions) < minExamples {
		return need.Width{}, false
	}
	pattern, ok := need.Generalize(usages)
	if !ok || !pattern.Matches(n.Usage) {
		return need.Width{}, false
	}
	capability, ok := n.BuildLearnedWidth(&pattern)
	slices.Reverse(questions)
	return need.Width{Name: need.Learned, Capability: capability, LearnedFrom: questions}, ok
}
