package history

import (
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/precedent/precedent/internal/strictjson"
	"github.com/precedent/precedent/toolcall"
)

// A line is one call of a history file.
type line struct {
	Session string         `json:"session"`
	Time    string         `json:"time"`
	Agent   string         `json:"agent"`
	Cwd     string         `json:"cwd"`
	Purpose string         `json:"purpose"`
	Tool    string         `json:"tool"`
	Input   jsontext.Value `json:"input"`
	Verdict string         `json:"verdict"`
}

// parseLine rejects unknown keys, so that a mistyped "verdict" cannot turn a refusal into an approval.
func parseLine(data []byte) (Entry, error) {
	var l line
	if err := strictjson.Decode(data, &l); err != nil {
		return Entry{}, err
	}
	if l.Tool == "" {
		return Entry{}, errors.New(`"tool" is missing`)
	}
	e := Entry{
		Call: toolcall.Call{
			Agent: cmp.Or(l.Agent, "agent"), Session: l.Session, Cwd: l.Cwd, Purpose: l.Purpose, Tool: l.Tool, Input: []byte(l.Input),
		},
		Verdict: cmp.Or(Verdict(strings.ToLower(strings.TrimSpace(l.Verdict))), Allow),
	}
	if e.Verdict != Allow && e.Verdict != Deny {
		return Entry{}, fmt.Errorf(`the verdict %.40q is neither "allow" nor "deny"`, l.Verdict)
	}
	var err error
	e.Time, err = parseTime(l.Time)
	return e, err
}

// parseTime needs a zone, since calls from several files are put in order by it.
func parseTime(given string) (time.Time, error) {
	// RFC 3339 also allows lower case, and a space for the T.
	text := strings.Replace(strings.ToUpper(strings.TrimSpace(given)), " ", "T", 1)
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("the time %.40q is not RFC 3339, such as 2026-03-02T09:15:00Z", given)
}
