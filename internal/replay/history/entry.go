// Package history reads records of agents' tool calls, and gives them back in order of
// time, each with its project and what the person said. It decides nothing.
package history

import (
	"fmt"
	"time"

	"github.com/precedent/precedent/toolcall"
)

// A Verdict is what the person said to a call.
type Verdict string

const (
	// Allow means only that the person did not refuse.
	Allow Verdict = "allow"
	// Deny means that the person refused.
	Deny Verdict = "deny"
	// Unanswered is a call that a machine stopped, or whose result is not on record.
	Unanswered Verdict = "unanswered"
)

// An Entry is one call of a history.
type Entry struct {
	Call toolcall.Call
	// Time is zero if it is not on record.
	Time    time.Time
	Verdict Verdict
	// Prompted is true where the record shows that the agent really asked the person.
	Prompted bool
	// Home is the home directory on the machine that the call was made on.
	Home string
	// Source is the file or directory, as it was named, that the call was found in.
	Source string
	Position

	// id is the same in every transcript that contains the call. It is empty in a history file.
	id string
	// start is the directory that the conversation began in, where a transcript says.
	start string
}

// A Position is a line of a file.
type Position struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Position) String() string { return fmt.Sprintf("%s, line %d", p.File, p.Line) }
