package assess

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/internal/store"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// buildSimilarityKeys indexes needs with those that a person would call similar: the same action on the
// same tool, host, top directory, or program and subcommand. They decide nothing.
func (c *Call) buildSimilarityKeys() []store.PathKey {
	const most = 8
	keys := make([]store.PathKey, min(len(c.Asked), most))
	for i := range keys {
		r, depth := need.ToSandboxed(c.Asked[i].Capability).Resource, 1
		if r.Namespace == need.Shell && len(r.Path) > 2 {
			depth = 2
		}
		verb, _, _ := strings.Cut(c.Asked[i].Action(), "-")
		keys[i] = store.KeyOf(kernel.Resource{Namespace: r.Namespace, Path: r.Path[:min(depth, len(r.Path))]}, c.Txn.Scope.Namespace, c.Input.Context.Owner.ID, c.Reading.Purpose, verb)
	}
	return keys
}

// IndexForSimilarity lets later questions about similar needs find an answer.
func (c *Call) IndexForSimilarity(answerID int64) error {
	for _, key := range c.buildSimilarityKeys() {
		if err := c.Txn.Tx.AddSimilarityKey(key, answerID); err != nil {
			return err
		}
	}
	return nil
}

// IndexForSearch lets a search by words find an answer.
func (c *Call) IndexForSearch(a *api.Answer, id int64) error {
	var words strings.Builder
	fmt.Fprintf(&words, "%s %s %s %s %s %s %.200s %.400s", a.ID, a.Outcome, a.Agent, a.Person, a.Purpose, a.Tool, a.Reason, a.Summary)
	for _, w := range a.Widths[:min(len(a.Widths), 16)] {
		fmt.Fprintf(&words, " %.200s", w.Text)
	}
	return c.Txn.Tx.SetWords(id, words.String())
}

// FindSimilarAnswers returns the latest answers to needs like these, up to limit for each, newest first.
func (c *Call) FindSimilarAnswers(limit int) (rows []store.Answer, err error) {
	for _, key := range c.buildSimilarityKeys() {
		found, err := c.Txn.Tx.ListSimilarAnswers(key, limit)
		if err != nil {
			return nil, err
		}
		rows = append(rows, slices.DeleteFunc(found, func(a store.Answer) bool { return !new(record.ToAnswer(&a)).IsInProject(&c.Input.Context) })...)
	}
	slices.SortFunc(rows, func(a, b store.Answer) int { return cmp.Compare(b.ID, a.ID) })
	return slices.CompactFunc(rows, func(a, b store.Answer) bool { return a.ID == b.ID }), nil
}
