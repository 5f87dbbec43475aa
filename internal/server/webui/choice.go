package webui

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall/need"
)

// A formError is a post that was not passed on. It is of one of the gate's kinds.
type formError struct {
	kind    error
	message string
}

func (e formError) Error() string { return e.message }
func (e formError) Unwrap() error { return e.kind }

// readSeenField returns the situation that a form was shown in, for the gate to check as it records the answer.
func readSeenField(form url.Values) (string, error) {
	if form.Get("seen") == "" {
		return "", formError{gate.ErrConflict, "the form does not say what was shown; look at it again"}
	}
	return form.Get("seen"), nil
}

func formatFieldName(name string, n gate.Need) string { return fmt.Sprint(name, "-", n.Number) }

// readChoice turns a card's form into what the gate is told.
func readChoice(q gate.Question, outcome kernel.Outcome, form url.Values) (choice gate.Choice, err error) {
	choice.Once = form.Has("once")
	choice.Seen, err = readSeenField(form)
	switch {
	case q.State == gate.StateApproved || q.State == gate.StateRefused:
		return choice, formError{gate.ErrConflict, "this question was already answered, as shown here"}
	case err != nil:
		return choice, err
	case !q.State.IsAnswerable():
		// The gate says why.
		return choice, nil
	}
	open := slices.DeleteFunc(slices.Clone(q.Needs), func(n gate.Need) bool { return !n.Open })
	widths := make([]string, len(open))
	if outcome == kernel.Refused {
		choice.Reason = strings.TrimSpace(form.Get("reason"))
		for i, n := range open {
			widths[i] = cmp.Or(form.Get(formatFieldName("refuse", n)), need.ExactWidth)
		}
	} else {
		if choice.Only, err = readPart(open, form); err != nil {
			return choice, err
		} else if choice.Once && choice.Only != nil {
			return choice, formError{gate.ErrInvalid, "once would run the whole call, and you chose only part of it"}
		}
		for i, n := range open {
			widths[i] = cmp.Or(form.Get(formatFieldName("width", n)), gate.OnceWidth)
		}
		choice.Once = choice.Once || (choice.Only == nil && !slices.ContainsFunc(widths, func(w string) bool { return w != gate.OnceWidth }))
	}
	if choice.Once {
		return choice, nil
	}
	choice.Width = strings.Join(widths, ",")
	if form.Get("for") != "" {
		choice.For, err = gate.ParseDuration(form.Get("for"))
	}
	return choice, err
}

// readPart returns nil where the person allows all that was asked.
func readPart(open []gate.Need, form url.Values) (only []string, err error) {
	completeCount := 0
	for _, n := range open {
		if !form.Has(formatFieldName("need", n)) {
			continue
		}
		part := strings.TrimSpace(form.Get(formatFieldName("part", n)))
		if part == "" {
			part = strconv.Itoa(n.Number)
			completeCount++
		} else if _, err := need.Parse(part); err != nil {
			return nil, formError{gate.ErrInvalid, err.Error()}
		}
		only = append(only, part)
	}
	switch {
	case completeCount == len(open):
		return nil, nil
	case only == nil:
		return nil, formError{gate.ErrInvalid, "nothing is ticked; tick what you allow, or refuse the call"}
	}
	return only, nil
}
