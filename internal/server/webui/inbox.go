package webui

import (
	"errors"
	"net/http"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/kernel"
)

const (
	cardsPerPage      = 20
	maxSimilarAnswers = 3
)

func (s *handler) addInboxRoutes() {
	s.addRoute("GET /{$}", (*requestContext).showInbox)
	s.addRoute("GET /waiting", (*requestContext).listOpenQuestionIDs)
	s.addRoute("GET /questions/{id}", func(rc *requestContext) error { return rc.showQuestion(flashMessage{}) })
	s.addRoute("POST /questions/{id}/approve", func(rc *requestContext) error { return rc.answerQuestion(kernel.Approved) })
	s.addRoute("POST /questions/{id}/deny", func(rc *requestContext) error { return rc.answerQuestion(kernel.Refused) })
	s.addRoute("POST /questions/{id}/undo", (*requestContext).undoAnswer)
}

type inboxPage struct {
	Cards []card
	// After and Next are where this page and the next begin.
	After, Next string
	Size        int
	Paused      bool
}

// showInbox lists the oldest first, so that a new question moves none of the others.
func (rc *requestContext) showInbox() error {
	view := inboxPage{After: rc.getQuery("after"), Size: cardsPerPage}
	questions, err := rc.gate.Questions(rc.ctx, gate.StateOpen, gate.Filter{After: view.After, Limit: cardsPerPage + 1})
	if err != nil {
		return err
	}
	if len(questions) > cardsPerPage {
		questions, view.Next = questions[:cardsPerPage], questions[cardsPerPage-1].ID
	}
	for _, q := range questions {
		c, err := rc.buildCard(q, true)
		if err != nil {
			return err
		}
		view.Cards = append(view.Cards, c)
	}
	if view.Paused, err = rc.gate.Paused(rc.ctx); err != nil {
		return err
	}
	return rc.renderPage(page{Template: "inbox", Title: "Inbox", Section: "/", Data: view})
}

// listOpenQuestionIDs gives the script the ids of the open questions.
func (rc *requestContext) listOpenQuestionIDs() error {
	ids, err := rc.gate.OpenQuestions(rc.ctx)
	if err != nil {
		return err
	}
	return rc.writeJSON(http.StatusOK, ids)
}

// flashMessage is what a post just did to a question.
type flashMessage struct {
	// Failure says why nothing was recorded.
	Failure string
	// Cleared lists the other questions that the answer decided.
	Cleared []string
	Undone  *gate.Revoked

	status int
}

// showQuestion is the one page of a question in any state. The script takes its cards from here too.
func (rc *requestContext) showQuestion(n flashMessage) error {
	trace, err := rc.gate.Why(rc.ctx, rc.id())
	if err != nil {
		return err
	} else if trace.Question == nil {
		return rc.rejectUnknownPage()
	}
	c, err := rc.buildCard(*trace.Question, rc.getQuery("listed") != "")
	if err != nil {
		return err
	}
	c.flashMessage = n
	c.Answer = trace.Answer
	c.Decisions = trace.Decisions
	return rc.renderPage(page{Template: "question", Title: "Question " + c.ID, Section: "/", Status: n.status, Data: c})
}

// showFailure shows the question as it stands now, with why the post changed nothing.
func (rc *requestContext) showFailure(err error) error {
	for _, kind := range []error{gate.ErrConflict, gate.ErrInvalid, gate.ErrForbidden} {
		if errors.Is(err, kind) {
			problem := rc.toProblem(err)
			return rc.showQuestion(flashMessage{Failure: problem.Detail, status: problem.Status})
		}
	}
	return err
}

func (rc *requestContext) answerQuestion(outcome kernel.Outcome) error {
	q, err := rc.gate.Question(rc.ctx, rc.id())
	if err != nil {
		return err
	}
	choice, err := readChoice(q, outcome, rc.request.PostForm)
	if err != nil {
		return rc.showFailure(err)
	}
	answer := rc.gate.Approve
	if outcome == kernel.Refused {
		answer = rc.gate.Deny
	}
	answered, err := answer(rc.ctx, q.ID, rc.getActor(), choice)
	if err != nil {
		return rc.showFailure(err)
	}
	return rc.showQuestion(flashMessage{Cleared: answered.Covered})
}

func (rc *requestContext) undoAnswer() error {
	q, err := rc.gate.Question(rc.ctx, rc.id())
	if err != nil {
		return err
	}
	undone, err := rc.gate.Forget(rc.ctx, rc.getActor(), gate.Forgetting{ID: q.ID})
	if err != nil {
		return rc.showFailure(err)
	}
	return rc.showQuestion(flashMessage{Undone: &undone})
}
