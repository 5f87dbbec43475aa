package assess

import (
	"slices"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/gate/internal/record"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/gate/internal/txn"
	"github.com/precedent/precedent/internal/store"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// AskedKind is the stream of questions. Those of automatic answers have their outcome as their kind.
const AskedKind = "asked"

func (c *Call) buildStream(matcher, kind string) store.Stream {
	return store.Stream{Namespace: c.Txn.Scope.Namespace, Owner: c.Input.Context.Owner.ID, Agent: c.Reading.Agent, Purpose: c.Reading.Purpose, Matcher: matcher, Kind: kind}
}

// Record writes what assess found: the uses spent, the question and the audit events.
func (c *Call) Record() (api.Verdict, error) {
	verdict, err := c.BuildVerdict()
	if err != nil {
		return api.Verdict{}, err
	}
	switch {
	case c.Result.Reason.IsPending():
		if err = c.OpenQuestion(); err != nil {
			return api.Verdict{}, err
		}
		verdict.Pending = rowid.Question.Format(c.Question.ID)
		verdict.ID = verdict.Pending
		verdict.Message += " It is waiting as " + verdict.Pending + "; send the same call again once it is answered."
	case c.Result.Reason == api.AutoRefused:
		if err = c.recordAutoRefusal(); err != nil {
			return api.Verdict{}, err
		}
		verdict.ID = rowid.Question.Format(c.Question.ID)
		verdict.Message += " A person can overturn this by approving " + verdict.ID + "."
	default:
		var event int64
		event, err = c.recordDecision()
		verdict.ID = rowid.Event.Format(event)
	}
	return verdict, err
}

// AppendEvent appends an audit event about the call, and returns its id.
func (c *Call) AppendEvent[D api.Detail | api.CallDetail](kind api.EventType, matcher string, detail D) (int64, error) {
	subject := txn.Subject{Owner: c.Input.Context.Owner.ID, Agent: c.Reading.Agent, Purpose: c.Reading.Purpose, Matcher: matcher}
	return c.Txn.AppendEvent(kind, subject, detail)
}

// BuildDetail returns the audit detail of the evaluated call.
func (c *Call) BuildDetail() api.CallDetail {
	return api.CallDetail{Reason: c.Result.Reason, Tool: c.Reading.Tool, Summary: c.Reading.Summary, Session: c.Reading.Session}
}

func (c *Call) hasLiveQuestion() bool { return c.Question != nil && c.Txn.IsAnswerable(c.Question) }

// OpenQuestion opens the call's question. Joining one that is open is no event.
func (c *Call) OpenQuestion() error {
	c.joined = c.canJoin() && c.Question.State == string(api.StateOpen)
	if c.joined {
		return nil
	}
	if err := c.SuggestDerivedWidths(); err != nil {
		return err
	}
	if err := c.enforceQuestionLimit(); err != nil {
		return err
	}
	detail := api.Detail{CallDetail: c.BuildDetail()}
	for _, n := range c.Result.Needs {
		if n.IsUncovered() {
			detail.RequestIDs = append(detail.RequestIDs, n.Request.ID)
		}
	}
	event, err := c.logQuestion(api.EscalationRequested, api.StateOpen, detail)
	if err != nil {
		return err
	}
	return c.Txn.Tx.Count(c.buildStream("", AskedKind), 1, event, c.Txn.NowStored())
}

// logQuestion logs an event about the call's question, and makes the question or moves it to state.
func (c *Call) logQuestion(kind api.EventType, state api.QuestionState, detail api.Detail) (int64, error) {
	next, err := c.Txn.Tx.NextID()
	if err != nil {
		return 0, err
	}
	save := c.Txn.Tx.SaveQuestion
	if !c.canJoin() {
		if c.Question, err = c.newQuestion(next); err != nil {
			return 0, err
		}
		save = c.Txn.Tx.AddQuestion
	}
	detail.Question = rowid.Question.Format(c.Question.ID)
	event, err := c.AppendEvent(kind, "", detail)
	if err != nil {
		return 0, err
	}
	c.Question.State, c.Question.ExpiresAt, c.Question.DecidedByEvent = string(state), c.Txn.NowPlus(c.Txn.Rules.QuestionsExpireAfter), 0
	if state == api.StateAutoRefused {
		c.Question.DecidedByEvent = event
	}
	return event, save(c.Question)
}

func (c *Call) listOpenNeeds() (open []int) {
	for i, n := range c.Result.Needs {
		if n.IsUncovered() {
			open = append(open, i)
		}
	}
	return open
}

// canJoin reports whether the call's question still asks about all that is open.
func (c *Call) canJoin() bool {
	return c.hasLiveQuestion() && !slices.ContainsFunc(c.listOpenNeeds(), func(i int) bool { return !slices.Contains(c.askedNeeds.Open, i) })
}

// newQuestion also cancels the question that it takes the place of.
func (c *Call) newQuestion(id int64) (*store.Question, error) {
	if c.hasLiveQuestion() {
		c.Question.State = string(api.StateCancelled)
		if err := c.Txn.Tx.SaveQuestion(c.Question); err != nil {
			return nil, err
		}
	}
	c.askedNeeds = record.AskedNeeds{Open: c.listOpenNeeds(), Declined: c.Input.RefusedOnce}
	body := record.QuestionBody{Reading: *c.Reading, AskedNeeds: c.askedNeeds, Origin: c.Origin}
	// The suggestions are kept as shown, so that a later change cannot make the person's approval mean more.
	body.Needs = make([]need.Need, len(c.Result.Needs))
	for i, n := range c.Result.Needs {
		body.Needs[i] = n.Need.Need
		if n.SuggestsOnce() {
			body.Needs[i].Suggested = need.Once
		}
	}
	encoded, err := record.EncodeStored(body)
	return &store.Question{
		ID: id, Namespace: c.Txn.Scope.Namespace, Owner: c.Input.Context.Owner.ID, Agent: c.Reading.Agent, Purpose: c.Reading.Purpose,
		Digest: c.digest[:], AskedAt: c.Txn.NowStored(), Body: encoded,
	}, err
}

// recordAutoRefusal keeps the call as a question, so that a person can override the refusal in one step.
func (c *Call) recordAutoRefusal() error {
	event, err := c.logQuestion(api.CallDenied, api.StateAutoRefused, api.Detail{CallDetail: c.BuildDetail()})
	if err != nil {
		return err
	}
	return c.recordAutoDecisions(event, c.Question.ID)
}

func (c *Call) recordDecision() (int64, error) {
	kind, detail := api.CallDenied, c.BuildDetail()
	if c.Result.Reason.Allows() {
		kind = api.CallAllowed
	} else if c.Result.Reason == api.LeftToAgent {
		kind = api.CallLeftToAgent
	}
	if c.Result.Reason == api.Approved || c.Result.Reason == api.PartlyApproved {
		detail.Question, detail.Answer = rowid.Question.Format(c.Question.ID), rowid.Answer.Format(c.Input.Answer.ID)
	}
	if denied := c.Result.FindNeed((*decision.NeedResult).IsDenied); denied != nil {
		detail.Rule = denied.Rule
	}
	for _, n := range c.Result.Needs {
		if c.Result.Reason.Allows() && n.IsStanding && !slices.Contains(detail.Grants, n.Grant.ID) {
			detail.Grants = append(detail.Grants, n.Grant.ID)
		}
	}
	if kind != api.CallDenied {
		if err := c.recordCreatedFiles(); err != nil {
			return 0, err
		}
	}
	event, err := c.AppendEvent(kind, "", detail)
	if err != nil || !c.Result.Reason.Allows() {
		return event, err
	}
	if err := c.recordAutoDecisions(event, 0); err != nil {
		return 0, err
	}
	return event, c.spendUses(event)
}

// recordAutoDecisions logs the decisions that took effect: the denies of a refused call, or the allows of one that runs.
func (c *Call) recordAutoDecisions(callEvent, refusedQuestion int64) error {
	var usedAnswerIDs []int64
	outcome, uncounted := kernel.Refused, 1
	if c.Result.Reason.Allows() {
		outcome = kernel.Approved
	}
	for _, n := range c.Result.Needs {
		if n.Decision == nil || n.IsAutoRefused() == c.Result.Reason.Allows() {
			continue
		}
		var answers []int64
		detail := api.Detail{
			Call: rowid.Event.Format(callEvent), Question: rowid.Question.Format(refusedQuestion), Allowed: new(c.Result.Reason.Allows()), MatcherVersion: n.Proposal.Version,
			Match: n.Decision.Match, CitedRequestIDs: n.Decision.CitedRequestIDs, Capabilities: FormatAll(n.Request.Capabilities),
		}
		for _, e := range n.Cited {
			if !slices.Contains(answers, e.Answer.ID) {
				answers = append(answers, e.Answer.ID)
				detail.CitedAnswers = append(detail.CitedAnswers, rowid.Answer.Format(e.Answer.ID))
			}
		}
		if n.IsAutoRefused() {
			detail.Granted = FormatAll(listAdmitted(n))
		}
		matcher := n.Proposal.Matcher
		event, err := c.AppendEvent(api.AutoDecided, matcher, detail)
		if err != nil {
			return err
		}
		// A call counts once, under the matcher of its first decision.
		stream := c.buildStream(matcher, string(outcome))
		if err := c.Txn.Tx.Count(stream, uncounted, event, c.Txn.NowStored()); err != nil {
			return err
		}
		uncounted = 0
		for _, answer := range answers {
			if err := c.Txn.Tx.AddCitation(store.Citation{
				AnswerID: answer, EventID: event, CallEventID: callEvent, Stream: stream, RefusedQuestionID: refusedQuestion, DecidedAt: c.Txn.NowStored(),
			}); err != nil {
				return err
			}
		}
		for _, e := range n.Cited {
			// A refusal that also cites an approval must not use it up.
			if e.IsRefusal() != c.Result.Reason.Allows() && !slices.Contains(usedAnswerIDs, e.Answer.ID) {
				usedAnswerIDs = append(usedAnswerIDs, e.Answer.ID)
				if err := c.Txn.Tx.CountUse(e.Answer.ID); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// spendUses uses up what let the call run, and closes the question that it may have been waiting on.
func (c *Call) spendUses(event int64) error {
	for _, g := range c.Standing {
		if uses := c.Result.GrantUses[g.ID] - g.Row.Uses; uses > 0 {
			if err := c.Txn.Tx.SpendGrant(g.Row.ID, uses); err != nil {
				return err
			}
		}
	}
	if c.Result.Reason == api.Approved {
		return c.Txn.Tx.SpendOneTimeGrant(c.Input.Answer.ID)
	}
	if q := c.Question; c.hasLiveQuestion() && (q.DecidedByEvent == 0 || q.State != string(api.StateCovered) || q.Proposals != "") {
		q.State = string(api.StateCovered)
		q.DecidedByEvent = event
		q.Proposals = ""
		return c.Txn.Tx.SaveQuestion(q)
	}
	return nil
}

// listAdmitted returns what a matcher found approved of a need that it could not cover. The path is the matcher's own text.
func listAdmitted(n *decision.NeedResult) (part []kernel.Capability) {
	for _, c := range n.Decision.Capabilities {
		c.Resource.Owner = kernel.Address{}
		part = append(part, decision.MaskCapability(c))
	}
	return part
}

// listGrantedParts returns what a partial approval still gives.
func (c *Call) listGrantedParts() (granted []kernel.Capability, err error) {
	parts, err := c.listLiveApprovals(c.Input.Answer.ID)
	for _, part := range parts {
		granted = append(granted, part.Capabilities...)
	}
	return granted, err
}
