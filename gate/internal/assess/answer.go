package assess

import (
	"cmp"
	"slices"
	"time"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/internal/store"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// oneTimeGrantLifetime is how long the call that asked has to come back for its one run.
const oneTimeGrantLifetime = api.Duration(time.Hour)

// NewAnswer returns the row of a person's answer to q, without its id.
func (c *Call) NewAnswer(q *store.Question, by api.Person, outcome kernel.Outcome, kind api.AnswerKind, choice api.Choice) *store.Answer {
	a := &store.Answer{
		QuestionID: q.ID, Namespace: q.Namespace, Owner: q.Owner, Agent: q.Agent, Purpose: q.Purpose,
		Outcome: string(outcome), Kind: string(kind), Person: by.Name, Channel: by.Channel, Reason: redact.Text(choice.Reason),
		DecidedAt: c.Txn.NowStored(), ExpiresAt: c.Txn.NowPlus(oneTimeGrantLifetime),
	}
	if kind != api.Once {
		a.ExpiresAt = c.Txn.NowPlus(cmp.Or(choice.For, c.Txn.Rules.RememberFor))
		a.Ceiling = c.Txn.Rules.CeilingJSON
	}
	if outcome == kernel.Approved && kind != api.Part && !choice.Ran {
		a.PassExpiresAt = c.Txn.NowPlus(oneTimeGrantLifetime)
	}
	if choice.Uses != nil {
		a.MaxUses = *choice.Uses
	}
	return a
}

// StoreAnswer stores an answer, and makes it the precedent for each of its requests.
func (c *Call) StoreAnswer(q *store.Question, a *store.Answer, records []decision.Entry) (err error) {
	outcome := kernel.Outcome(a.Outcome)
	detail := api.Person{Name: a.Person, Channel: a.Channel}.WithActor(api.Detail{
		Question: rowid.Question.Format(q.ID), Tool: c.Reading.Tool, Summary: c.Reading.Summary,
		Outcome: outcome, Kind: api.AnswerKind(a.Kind), Note: a.Reason, ExpiresAt: a.ExpiresAt.Time(), MaxUses: a.MaxUses,
	})
	for _, f := range records {
		detail.RequestIDs = append(detail.RequestIDs, c.Input.Context.Request(f.Capabilities...).ID)
		detail.Capabilities = append(detail.Capabilities, FormatAll(f.Capabilities)...)
	}
	next, err := c.Txn.Tx.NextID()
	if err != nil {
		return err
	}
	detail.Answer = rowid.Answer.Format(next)
	if a.ID, err = c.AppendEvent(api.EscalationResolved, "", detail); err != nil {
		return err
	}
	for i, f := range records {
		if err := c.InsertPrecedent(a, detail.RequestIDs[i], f); err != nil {
			return err
		}
	}
	if outcome == kernel.Refused && len(records) == 0 {
		if err := c.Txn.Tx.RecordOneOffRefusal(a.Namespace); err != nil {
			return err
		}
	}
	q.State = a.Outcome
	q.Proposals = ""
	if err := c.Txn.Tx.AddAnswer(a); err != nil {
		return err
	}
	return c.Txn.Tx.SaveQuestion(q)
}

// InsertPrecedent makes a the precedent for one request, and supersedes the previous one.
func (c *Call) InsertPrecedent(a *store.Answer, requestID string, f decision.Entry) error {
	capabilities, err := record.EncodeStored(f.Capabilities)
	if err != nil {
		return err
	}
	// A call must have all of a refusal's capabilities, so the first is enough to find it by.
	key := BuildPrecedentKey(c.Input.Context, kernel.Outcome(a.Outcome), f.Capabilities[0])
	return c.Txn.Tx.InsertPrecedent(key, &store.Precedent{RequestID: requestID, Capabilities: capabilities, Overturns: f.OverriddenRefusalID, Answer: *a}, c.Txn.NowStored())
}

// NarrowAnswer replaces the widths of a with those that width selects, and returns them.
func (c *Call) NarrowAnswer(a *store.Answer, open []*decision.NeedResult, width string) (narrower []kernel.Capability, err error) {
	current, err := c.listLiveApprovals(a.ID)
	if err != nil {
		return nil, err
	} else if len(current) == 0 {
		return nil, api.Errorf(api.ErrConflict, "%s has no active remembered approval to narrow", rowid.Question.Format(a.QuestionID))
	}
	indexes, err := decision.ChooseWidths(open, kernel.Approved, width)
	if err != nil {
		return nil, err
	}
	isApproved := func(requested kernel.Capability) bool {
		return slices.ContainsFunc(current, func(e *decision.Precedent) bool { return decision.IsWithin(requested, e.Capabilities[0]) })
	}
	for i, n := range open {
		// A derived width covers the need itself, though it does not contain the need's own capability.
		isNeedApproved := slices.ContainsFunc(n.Widths(), func(w need.Width) bool { return isApproved(w.Capability) })
		if indexes[i] == need.Once || !isNeedApproved {
			continue
		}
		selected := n.Widths()[indexes[i]].Capability
		if indexes[i] > 0 && !isApproved(selected) {
			return nil, api.Errorf(api.ErrInvalid, "width %q is wider than what is remembered; only a new question can widen an answer", width)
		}
		narrower = append(narrower, selected)
	}
	narrower = decision.SortCapabilities(narrower)
	if narrower == nil {
		return nil, api.Errorf(api.ErrInvalid, "that leaves nothing; forget the answer instead")
	}
	return narrower, c.ReplaceWidths(a, narrower)
}

func (c *Call) listLiveApprovals(answerID int64) ([]*decision.Precedent, error) {
	rows, err := c.Txn.Tx.PrecedentsOf(answerID)
	if err != nil {
		return nil, err
	}
	current, err := record.DecodePrecedents(rows)
	return slices.DeleteFunc(current, func(e *decision.Precedent) bool { return e.IsRefusal() || !e.IsCitable(c.Txn.Now) }), err
}

// ReplaceWidths supersedes the widths of a that are not in narrower, and inserts the new ones.
func (c *Call) ReplaceWidths(a *store.Answer, narrower []kernel.Capability) error {
	current, err := c.listLiveApprovals(a.ID)
	if err != nil {
		return err
	}
	for _, e := range current {
		// An exception to a refusal is kept while its need is.
		if kept := slices.ContainsFunc(narrower, func(w kernel.Capability) bool {
			return decision.IsSame(e.Capabilities[0], w) || (e.OverriddenRefusalID != 0 && decision.IsWithin(e.Capabilities[0], w))
		}); !kept {
			if err := c.Txn.Tx.Supersede(&store.Precedent{RequestID: e.RequestID, Answer: *a}, c.Txn.NowStored()); err != nil {
				return err
			}
		}
	}
	return c.insertNarrowerPrecedents(a, narrower)
}

// insertNarrowerPrecedents never lets this old answer take the place of a newer one, or of a refusal.
func (c *Call) insertNarrowerPrecedents(a *store.Answer, widths []kernel.Capability) error {
	for _, w := range widths {
		id := c.Input.Context.Request(w).ID
		if answered, err := c.Txn.Tx.HasBeenAnswered(id, a.ID); err != nil {
			return err
		} else if !answered {
			if err := c.InsertPrecedent(a, id, decision.Entry{Capabilities: []kernel.Capability{w}}); err != nil {
				return err
			}
		}
	}
	return nil
}
