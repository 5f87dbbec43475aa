package transcript

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/precedent/precedent/internal/strictjson"
)

// ErrAmbiguous means that a transcript contains different calls or answers under one id.
var ErrAmbiguous = errors.New("the transcript disagrees with itself")

// Find returns the call with this id, and who answered it. Check that it is the call you
// expect: the model chooses the id. Tool is empty if the call's own row is not there.
//
// Agents write their transcripts late, so ask again while the answer is [Unrecorded].
// A row that cannot be read, such as one half written, is no evidence and is passed over.
func Find(transcript io.Reader, id string, parser Parser) (Call, error) {
	call := Call{ID: id}
	if id == "" {
		return call, errors.New("the call's id is blank")
	}
	needle, answer, hookPrompted := []byte(id), Unrecorded, false
	var sessionOnly bool
	var answeredAt time.Time
	for line, err := range strictjson.Lines(transcript) {
		if err != nil && !errors.Is(err, strictjson.ErrTooLarge) {
			return Call{}, err
		}
		if !bytes.Contains(line.Data, needle) {
			continue
		}
		found, err := parseRow(line.Data, parser)
		if err != nil {
			continue
		}
		for _, c := range found.Calls {
			if c.ID != id {
				continue
			}
			if call.Tool != "" && (call.Tool != c.Tool || !bytes.Equal(call.Input, c.Input)) {
				return Call{}, fmt.Errorf("%w: line %d has a second call", ErrAmbiguous, line.Number)
			}
			call = c
			call.Session = found.Session
			call.Cwd = found.Cwd
			call.Line = line.Number
		}
		for _, r := range found.Results {
			// A person's refusal is written twice, and the second row may say less.
			if r.ID != id || (answer == HumanRefused && r.Answer == Stopped) {
				continue
			}
			if answer != Unrecorded && answer != r.Answer {
				return Call{}, fmt.Errorf("%w: line %d has a second answer", ErrAmbiguous, line.Number)
			}
			if answer == Unrecorded {
				answeredAt = r.Timestamp
			}
			sessionOnly = sessionOnly || r.SessionOnly
			answer, hookPrompted = r.Answer, r.HookPrompted && (answer == Unrecorded || hookPrompted)
		}
	}
	call.Answer, call.HookPrompted = answer, hookPrompted
	call.SessionOnly, call.AnsweredAt = sessionOnly, answeredAt
	return call, nil
}
