package notify

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/display"
	"github.com/precedent/precedent/kernel"
)

// These keep a message within Slack's 3,000 characters a block and ntfy's 4,096 bytes, however it is escaped.
const (
	maxSummaryLength = 500
	maxNameLength    = 100
	// maxFieldLength is for webhooks, whose receivers may match on a name.
	maxFieldLength = 1024
)

// A message is what a notice tells, in the shape of a webhook's body.
type message struct {
	// id is the same on every attempt and every node.
	id        string
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      question  `json:"data"`
}

type question struct {
	ID        string `json:"id"`
	URL       string `json:"url"`
	Namespace string `json:"namespace"`
	Owner     string `json:"owner"`
	Agent     string `json:"agent"`
	Purpose   string `json:"purpose"`
	Tool      string `json:"tool"`
	Summary   string `json:"summary"`

	Outcome kernel.Outcome  `json:"outcome,omitempty"`
	Kind    gate.AnswerKind `json:"kind,omitempty"`
	Person  string          `json:"person,omitempty"`
}

func (t *target) buildMessage(e *gate.Event) *message {
	id := sha256.Sum256([]byte(t.key + e.Hash))
	m := &message{id: fmt.Sprintf("msg_%x", id[:16]), Type: "question.opened", Timestamp: e.At, Data: question{
		ID: e.Question, URL: t.publicURL.JoinPath("questions", e.Question).String(), Namespace: t.namespace, Owner: e.Owner,
		Agent: display.TruncateMiddle(e.Agent, maxFieldLength), Purpose: display.TruncateMiddle(e.Purpose, maxFieldLength),
		Tool: display.TruncateMiddle(e.Tool, maxFieldLength), Summary: display.TruncateMiddle(e.Summary, maxFieldLength),
	}}
	if e.Type == gate.EscalationResolved {
		m.Type = "question.answered"
		m.Data.Outcome = e.Outcome
		m.Data.Kind = e.Kind
		m.Data.Person = e.Person
	}
	return m
}

// formatTitle contains nothing that an agent wrote, so it may go where markup is read.
func (q *question) formatTitle() string {
	switch {
	case q.Outcome == "":
		return "Question " + q.ID + " needs an answer"
	case q.Kind == gate.Part:
		return "Question " + q.ID + " was approved in part"
	}
	return "Question " + q.ID + " was " + string(q.Outcome)
}

func (q *question) formatCall() string { return "Call: " + sanitizeText(q.Summary, maxSummaryLength) }

func (q *question) formatDetails() string {
	text := "Tool: " + sanitizeText(q.Tool, maxNameLength) + "\nAgent: " + sanitizeText(q.Agent, maxNameLength) +
		"\nOwner: " + sanitizeText(q.Owner, maxNameLength) + "\nProject: " + sanitizeText(q.Purpose, maxNameLength)
	if q.Person != "" {
		text += "\nAnswered by: " + sanitizeText(q.Person, maxNameLength)
	}
	return text
}

// sanitizeText returns text as one visible line. Addresses are broken, since apps make links of them even in plain text.
func sanitizeText(text string, maxLength int) string {
	return display.TruncateMiddle(strings.ReplaceAll(display.Escape(text), "://", "[:]//"), maxLength)
}
