package codex

import (
	"errors"
	"slices"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/agent/hook"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

// maxRecordAge is how long an allowRecord is valid. Codex sends a call's next event immediately.
const maxRecordAge = 30 * time.Second

// An allowRecord lets a later event of a call repeat the request that the gate allowed, without spending a second use.
// It allows nothing itself: under a key that the gate does not know, the repeat is an ordinary decision.
type allowRecord struct {
	At time.Time `json:"at"`
	// Key is the idempotency key of the request, and AskUnknown selects its operation.
	Key        string `json:"key"`
	AskUnknown bool   `json:"askUnknown,omitzero"`
	// Parent is the request's reading if that was the shell command that applies a patch, and not the call itself.
	Parent *toolcall.Reading `json:"parent,omitempty"`
}

// requestVerdictWithKey sends the request that record describes.
func (p *pendingCall) requestVerdictWithKey(record allowRecord) (gate.Verdict, error) {
	session := *p.Session
	session.Gate = p.Idempotent(p.Gate, record.Key)
	request := *p.PendingCall
	request.Session = &session
	request.AskUnknown = record.AskUnknown
	if record.Parent != nil {
		request.Reading = *record.Parent
	}
	return request.RequestVerdict(true)
}

// confirmAllow takes the named record, and has the gate repeat its verdict.
// The verdict is the zero value if the record is missing, expired or for another call.
func (p *pendingCall) confirmAllow(recordName string) (allowRecord, gate.Verdict, error) {
	record, found := hook.TakeRecord[allowRecord](p.State.Decided, recordName)
	if !found || record.Key == "" || time.Since(record.At).Abs() >= maxRecordAge {
		return record, gate.Verdict{}, nil
	}
	if record.Parent != nil && !containsNeeds(*record.Parent, p.Reading) {
		return record, gate.Verdict{}, nil
	}
	verdict, err := p.requestVerdictWithKey(record)
	if errors.Is(err, gate.ErrConflict) {
		// The key belongs to a different request, or the gate no longer repeats the allow.
		return record, gate.Verdict{}, nil
	}
	return record, verdict, err
}

// containsNeeds reports whether parent has every need of child, for the same agent, purpose and checkout.
func containsNeeds(parent, child toolcall.Reading) bool {
	if parent.Agent != child.Agent || parent.Purpose != child.Purpose || parent.Checkout != child.Checkout {
		return false
	}
	parentNeeds := make(map[string]bool, len(parent.Needs))
	for _, n := range parent.Needs {
		parentNeeds[need.Format(n.Capability)] = true
	}
	return !slices.ContainsFunc(child.Needs, func(n need.Need) bool { return !parentNeeds[need.Format(n.Capability)] })
}
