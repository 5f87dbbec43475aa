// Package transcript reads the records that coding agents keep of their conversations:
// which tools were called, and who let each call run or stopped it.
//
// The formats are the agents' own, and change. A transcript is an ordinary file that an
// agent with a shell can write to, so it is evidence and not proof.
package transcript

import (
	"bytes"
	"encoding/json/jsontext"
	"slices"
	"time"

	"github.com/precedent/precedent/internal/strictjson"
	"github.com/precedent/precedent/toolcall"
)

// An Answer says who decided a call.
type Answer int

// Answers.
const (
	// Unrecorded means that the transcript has no result for the call, or not yet.
	Unrecorded Answer = iota
	// HumanApproved and PersonNo were given by a person at a prompt. Escape is a refusal.
	HumanApproved
	HumanRefused
	// MachineApproved and MachineNo came from a rule, mode, hook or classifier, or from having nobody to ask.
	MachineApproved
	MachineRefused
	// Ran and Stopped do not say who decided. A call is most often stopped by a person's refusal or interruption.
	Ran
	Stopped
)

// ByPerson reports whether the record shows that a person answered a prompt.
func (a Answer) ByPerson() bool { return a == HumanApproved || a == HumanRefused }

// A Call is one use of a tool.
type Call struct {
	toolcall.Call
	// ID is the model's name for the call. A resumed conversation repeats it.
	ID   string
	Time time.Time
	// Start is the first directory in the transcript.
	Start  string
	Line   int
	Answer Answer
	// HookPrompted means that a PreToolUse hook caused the prompt, and the agent's own terminal showed it.
	HookPrompted bool
	// SessionOnly means that the person limited the approval to the current session.
	SessionOnly bool
	// AnsweredAt is the timestamp of the call's first result, if the transcript has one.
	AnsweredAt time.Time
}

// MaxPendingCalls bounds the calls that are buffered behind one with no result.
const MaxPendingCalls = 1024

// A Parser decodes the transcript rows of one agent.
type Parser interface {
	// ParseTranscriptRow decodes data, whose "type" field is rowType. It returns false for a type that it does not know.
	ParseTranscriptRow(rowType string, data []byte) (Row, bool, error)
	// TranscriptKeywords returns strings of which every row with a call, a result or a new cwd contains one.
	TranscriptKeywords() []string
}

// A Reader pairs the calls of one transcript with their results.
type Reader struct {
	// Parsers are tried on each row, since a file does not name its agent.
	Parsers []Parser

	session, start, cwd string
	pending             []Call
}

// Add reads the next row. It passes over rows that it does not know.
// After an error it can go on with the next.
func (r *Reader) Add(line strictjson.Line) error {
	if r.start != "" && !r.hasKeyword(line.Data) {
		return nil
	}
	found, err := parseRow(line.Data, r.Parsers...)
	if err != nil {
		return err
	}
	if r.session == "" {
		r.session = found.Session
	}
	if found.Cwd != "" {
		r.cwd = found.Cwd
		if r.start == "" {
			r.start = found.Cwd
		}
	}
	for _, c := range found.Calls {
		c.Session = r.session
		c.Cwd = r.cwd
		c.Start = r.start
		c.Line = line.Number
		r.pending = append(r.pending, c)
	}
	for _, result := range found.Results {
		for i := range r.pending {
			if c := &r.pending[i]; c.ID == result.ID && c.Answer == Unrecorded {
				c.Answer = result.Answer
				c.HookPrompted = result.HookPrompted
				c.SessionOnly = result.SessionOnly
				c.AnsweredAt = result.Timestamp
			}
		}
	}
	return nil
}

// Answered takes the calls, in order, up to the first whose result may still come.
func (r *Reader) Answered() []Call {
	n := 0
	for n < len(r.pending) && (r.pending[n].Answer != Unrecorded || len(r.pending)-n > MaxPendingCalls) {
		n++
	}
	answered := slices.Clone(r.pending[:n])
	clear(r.pending[:n])
	r.pending = r.pending[n:]
	return answered
}

// Rest takes the calls that are left at the end of the transcript.
func (r *Reader) Rest() []Call {
	rest := r.pending
	r.pending = nil
	return rest
}

// A Row is what one line says.
type Row struct {
	Session, Cwd string
	Calls        []Call
	Results      []Result
}

// A Result is the outcome of the call with the same ID. Its fields are those of [Call].
type Result struct {
	ID           string
	Answer       Answer
	HookPrompted bool
	SessionOnly  bool
	Timestamp    time.Time
}

func parseRow(data []byte, parsers ...Parser) (Row, error) {
	var head struct {
		Type string `json:"type"`
	}
	if strictjson.DecodeOpen(data, &head) != nil {
		// An agent that shortens a tool's output can cut a character in half.
		repaired := jsontext.Value(slices.Clone(data))
		if repaired.Format(jsontext.AllowInvalidUTF8(true)) == nil {
			data = repaired
		}
		if err := strictjson.DecodeOpen(data, &head); err != nil {
			return Row{}, err
		}
	}
	for _, parser := range parsers {
		if row, known, err := parser.ParseTranscriptRow(head.Type, data); known {
			return row, err
		}
	}
	return Row{}, nil
}

// hasKeyword avoids decoding prose and reasoning, which are most of a transcript.
func (r *Reader) hasKeyword(data []byte) bool {
	for _, parser := range r.Parsers {
		for _, keyword := range parser.TranscriptKeywords() {
			if bytes.Contains(data, []byte(keyword)) {
				return true
			}
		}
	}
	return false
}

// ExtractText returns a string, or the first text in a list of blocks.
func ExtractText(content jsontext.Value) (text string) {
	var blocks []struct {
		Text string `json:"text"`
	}
	if strictjson.Decode(content, &text) != nil && strictjson.DecodeOpen(content, &blocks) == nil && len(blocks) > 0 {
		return blocks[0].Text
	}
	return text
}
