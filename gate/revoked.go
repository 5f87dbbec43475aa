package gate

import (
	"errors"
	"slices"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/store"
)

// A revocation is a [Revoked] that is being computed.
type revocation struct {
	api.Revoked
	decisionIDs, callIDs []int64
	reopened             map[int64]bool
	countTo              int
}

const maxListedCalls = 100

// summarizeRevocation counts the decisions, and reports the calls that had already run. A decision
// may have cited several of the answers, and a call may have cited several decisions.
func summarizeRevocation(t *txn.Txn, r *revocation) error {
	ids := store.Distinct(r.callIDs)
	r.Decisions = len(store.Distinct(r.decisionIDs))
	r.CallsRun = len(ids)
	r.decisionIDs = nil
	r.callIDs = nil
	r.reopened = nil
	enough := t.Tx.BytesTransferred() + txn.MaxScannedBytes
	for _, id := range slices.Backward(ids[max(0, len(ids)-maxListedCalls):]) {
		if t.Tx.BytesTransferred() >= enough {
			break
		}
		// A rollback reaches every owner's calls, and lists only those that this gate sees.
		if call, err := t.GetEvent(rowid.Event.Format(id)); err == nil {
			r.Calls = append(r.Calls, call)
		} else if !errors.Is(err, api.ErrNotFound) {
			return err
		}
	}
	return nil
}

// An decisionBatch is some automatic decisions that are to be revoked.
type decisionBatch struct {
	citations store.CitationFilter
	decisions int
	// refused are the questions that stand refused on them.
	refused []int64
}

// findDecisions reports the decisions that a filter picks. It only reads.
func findDecisions(t *txn.Txn, f store.CitationFilter, r *revocation) (decisionBatch, error) {
	f.Limit = r.countTo
	cited, err := t.Tx.Cited(f)
	if err != nil {
		return decisionBatch{}, err
	}
	r.decisionIDs = append(r.decisionIDs, cited.Decisions...)
	r.callIDs = append(r.callIDs, cited.CallsRun...)
	r.AtLeast = r.AtLeast || cited.Stopped
	u := decisionBatch{citations: f, decisions: len(cited.Decisions)}
	refused, err := t.Tx.StillRefused(cited.QuestionsRefused, t.NowStored())
	for _, q := range refused {
		u.refused = append(u.refused, q.ID)
		listReopened(t, q.ID, q.Owner, r)
	}
	return u, err
}

func revokeCitations(t *txn.Txn, u decisionBatch) error {
	if u.decisions == 0 {
		return nil
	}
	return t.Tx.RevokeCitations(u.citations, t.NowStored())
}

func reopenQuestions(t *txn.Txn, ids []int64) error {
	return t.Tx.Reopen(ids, t.NowPlus(t.Rules.QuestionsExpireAfter))
}

// listReopened lists a question once, however many of the decisions and proposals bear on it.
func listReopened(t *txn.Txn, id int64, owner string, r *revocation) {
	if r.reopened == nil {
		r.reopened = map[int64]bool{}
	}
	if !r.reopened[id] && t.Scope.CanSee(t.Scope.Namespace, owner, "") {
		r.reopened[id], r.Reopened = true, append(r.Reopened, rowid.Question.Format(id))
	}
}
