package api

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// A Person is who decides, and through which channel, such as "cli" or "web".
type Person struct {
	Name, Channel string
}

// Validate returns an [ErrInvalid] if the name is blank, or either field is not valid text.
func (p Person) Validate() error {
	return cmp.Or(ValidateName("the person's name", p.Name), ValidateText("channel", p.Channel))
}

// WithActor returns d with the person and the channel set.
func (p Person) WithActor(d Detail) Detail {
	d.Person = p.Name
	d.Channel = p.Channel
	return d
}

// A Choice is how a person answers. The zero value is the suggested approval, or a remembered refusal to what was asked.
type Choice struct {
	// Once answers this call alone, and remembers nothing.
	Once bool `json:"once,omitzero"`
	// Width is a width's name or number for every open need, or a comma-separated one for each in turn.
	Width string `json:"width,omitempty"`
	// For is how long the answer is remembered.
	For Duration `json:"for,omitzero"`
	// Uses caps how many later calls may cite an approval.
	Uses *int `json:"uses,omitzero"`
	// Only approves less than was asked. Each entry is a need's number, or a capability inside an open need.
	Only []string `json:"only,omitempty"`
	// Reason is kept, and passed on to the agent with a refusal.
	Reason string `json:"reason,omitempty"`
	// Seen, if set, is the [Question.Situation] that the person was shown. If that has changed, an approval is
	// an [ErrConflict], so that it overrides no refusal that they did not see. A refusal is recorded whatever has changed.
	Seen string `json:"seen,omitempty"`
	// Ran says that the approval was given at the agent's own prompt and the call has had its run, so it gets no other.
	Ran bool `json:"-"`
}

// Validate returns an [ErrInvalid] if the fields conflict with each other or with outcome.
func (c Choice) Validate(outcome kernel.Outcome) error {
	switch {
	case c.Once && (c.Width != "" || c.For != 0 || c.Uses != nil || c.Only != nil):
		return Errorf(ErrInvalid, "once remembers nothing, so it takes no width, duration, uses or part")
	case c.Uses != nil && *c.Uses < 1:
		return Errorf(ErrInvalid, "uses must be at least 1; answer once to remember nothing")
	case outcome == kernel.Refused && (c.Uses != nil || c.Only != nil):
		return Errorf(ErrInvalid, "a refusal takes no uses or part")
	case outcome == kernel.Refused && strings.Contains(strings.ToLower(c.Width), OnceWidth):
		return Errorf(ErrInvalid, "once is not a width of a refusal; refuse it once instead")
	case c.Only != nil && len(c.Only) == 0:
		return Errorf(ErrInvalid, "the part to approve is empty")
	}
	return cmp.Or(c.For.Validate(), ValidateText("reason", c.Reason))
}

// Answered is an answer just given.
type Answered struct {
	Answer
	// Covered lists the other open questions that it decides.
	Covered []string `json:"covered,omitempty"`
}

// AnswerKind says how far an answer reaches.
type AnswerKind string

const (
	// Once is for the call that asked, and no other.
	Once AnswerKind = "once"
	// Remembered is a precedent.
	Remembered AnswerKind = "remembered"
	// Part is a precedent for less than was asked. The call that asked does not run.
	Part AnswerKind = "part"
)

// AnswerState says whether an answer still decides anything.
type AnswerState string

// The states of an answer.
const (
	Live       AnswerState = "live"
	UsedUp     AnswerState = "used_up"
	Expired    AnswerState = "expired"
	Superseded AnswerState = "superseded"
	Forgotten  AnswerState = "forgotten"
)

// An Answer is what a person said to a question.
type Answer struct {
	// ID is the question's, and AnswerID the answer's own. Either names the answer.
	ID       string         `json:"id"`
	AnswerID string         `json:"answer"`
	Outcome  kernel.Outcome `json:"outcome"`
	Kind     AnswerKind     `json:"kind"`
	State    AnswerState    `json:"state"`
	Owner    string         `json:"owner"`
	Agent    string         `json:"agent"`
	Purpose  string         `json:"purpose"`
	Tool     string         `json:"tool"`
	Summary  string         `json:"summary"`
	// Widths are what is remembered. A refusal applies to a call that has all of them.
	Widths    []RememberedWidth `json:"widths"`
	Person    string            `json:"person"`
	Channel   string            `json:"channel"`
	Reason    string            `json:"reason,omitempty"`
	DecidedAt time.Time         `json:"decidedAt"`
	ExpiresAt time.Time         `json:"expiresAt"`
	// Uses counts the later calls that cited the answer. MaxUses is zero for no cap.
	Uses    int `json:"uses"`
	MaxUses int `json:"maxUses,omitzero"`
}

// A RememberedWidth is one capability of an answer, with the request that citations name.
type RememberedWidth struct {
	Permission
	RequestID  string `json:"requestId"`
	Superseded bool   `json:"superseded,omitzero"`
}

// Names that [Choice.Width] accepts for any need.
const (
	SuggestedWidth = "suggested"
	OnceWidth      = "once"
)

// FormatWidths returns the [Choice.Width] that selects one width for each open need.
// Each index points into that need's widths, or is [need.Once].
func FormatWidths(indexes []int) string {
	names := make([]string, len(indexes))
	for i, index := range indexes {
		names[i] = strconv.Itoa(index + 1)
		if index == need.Once {
			names[i] = OnceWidth
		}
	}
	return strings.Join(names, ",")
}
