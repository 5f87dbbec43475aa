package mcpgateway

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/display"
	"github.com/precedent/precedent/toolcall/need"
)

// A form is a question as the client shows it.
type form struct {
	verdict gate.Verdict
	changes string
	message string
	options []option
	// situation is the question's, as it was shown.
	situation string
}

// An option is one answer that a person can pick.
type option struct {
	value, label string
	isRefusal    bool
	choice       gate.Choice
}

const (
	// formKey names the form among a stateless client's inputs, and answerField its only field.
	formKey     = "precedent"
	answerField = "answer"
	// maxSummaryRunes bounds the arguments in a dialog. The inbox has them all.
	maxSummaryRunes = 2000
)

func (s *session) canAsk(c *toolCall) bool {
	if c.meta.isStateless() {
		return !s.NoElicit && supportsForms(c.meta.Capabilities)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.NoElicit && s.supportsForms
}

func (s *session) newForm(ctx context.Context, v gate.Verdict, changes string) (*form, error) {
	q, err := s.Gate.Question(ctx, v.Pending)
	if err != nil {
		return nil, err
	}
	open := slices.DeleteFunc(q.Needs, func(n gate.Need) bool { return !n.Open })
	lines := []string{
		fmt.Sprintf("Precedent question %s: may %s call %s in %s?", q.ID, q.Agent, q.Tool, q.Purpose),
		"  " + truncateText(strings.TrimSuffix(q.Summary, "\n"+changes), maxSummaryRunes),
	}
	for _, n := range open {
		if n.Rule != "" {
			lines = append(lines, fmt.Sprintf("The rule %q wants a person each time an agent would %s.", n.Rule, n.Text))
		} else if n.RefusedIn != "" {
			lines = append(lines, fmt.Sprintf("This was refused in %s: %s.", n.RefusedIn, n.Text))
		}
	}
	for i, line := range lines {
		lines[i] = display.Escape(line)
	}
	return &form{v, changes, strings.TrimSpace(strings.Join(append(lines, changes), "\n")), buildOptions(open, q.RememberFor), q.Situation}, nil
}

// buildOptions puts the suggested approval first.
func buildOptions(open []gate.Need, lifetime gate.Duration) []option {
	options := []option{{value: "once", label: "Yes, this once", choice: gate.Choice{Once: true}}}
	if firstIndex := slices.IndexFunc(open, func(n gate.Need) bool { return n.Rule == "" }); firstIndex >= 0 {
		for _, width := range open[firstIndex].Widths {
			index := len(options)
			if width.Suggested {
				index = 0
			}
			options = slices.Insert(options, index, buildRememberOption(open, width.Name, lifetime))
		}
	}
	return append(options,
		option{value: "refuse_once", label: "No, not now", isRefusal: true, choice: gate.Choice{Once: true}},
		option{value: "refuse", label: "No, and refuse this for " + lifetime.InWords(), isRefusal: true, choice: gate.Choice{For: lifetime}})
}

// buildRememberOption names a width for each need, so that the label says all that is remembered.
func buildRememberOption(open []gate.Need, name string, lifetime gate.Duration) option {
	var widthIndexes []int
	var texts []string
	for _, n := range open {
		index := slices.IndexFunc(n.Widths, func(w gate.Width) bool { return w.Name == name })
		if n.Rule != "" || index < 0 && n.Once {
			widthIndexes = append(widthIndexes, need.Once)
			continue
		}
		width := n.Widths[max(index, 0)]
		widthIndexes = append(widthIndexes, max(index, 0))
		if !slices.Contains(texts, width.Text) {
			texts = append(texts, width.Text)
		}
	}
	return option{
		value:  "remember_" + name,
		label:  display.Escape(fmt.Sprintf("Yes, and for %s it may %s", lifetime.InWords(), strings.Join(texts, ", and "))),
		choice: gate.Choice{Width: gate.FormatWidths(widthIndexes), For: lifetime},
	}
}

// encodeParams has no default, which a client might fill in by itself.
func (f *form) encodeParams() []byte {
	var values, labels []string
	for _, o := range f.options {
		values = append(values, o.value)
		labels = append(labels, o.label)
	}
	// Unlike oneOf, enumNames is in every revision that has elicitation.
	field := object{"type": encode("string"), "title": encode("Answer"), "enum": encode(values), "enumNames": encode(labels)}
	return encode(object{"mode": encode("form"), "message": encode(f.message), "requestedSchema": encode(object{
		"type": encode("object"), "properties": encode(map[string]object{answerField: field}), "required": encode([]string{answerField}),
	})})
}

func (f *form) encodeInputRequired(state string) []byte {
	return encode(object{
		"resultType": encode(inputRequired), stateKey: encode(state),
		"inputRequests": encode(map[string]object{formKey: {"method": encode(methodElicit), "params": f.encodeParams()}}),
	})
}

// elicitAnswer shows a form on a client of the older revisions, and returns nil if there is no reply.
func (s *session) elicitAnswer(ctx context.Context, f *form) []byte {
	ctx, cancel := context.WithTimeout(ctx, s.AnswerWithin)
	defer cancel()
	reply, err := s.client.sendRequest(ctx, methodElicit, f.encodeParams())
	if err != nil {
		return nil
	}
	return reply
}

// recordAnswer gives the gate the person's answer, if the reply is one. It returns the call's result, or nil after an approval.
func (s *session) recordAnswer(ctx context.Context, c *toolCall, f *form, reply []byte) ([]byte, error) {
	members := decodeLenient[object](reply)
	selectedValue := decodeLenient[string](decodeLenient[object](members["content"])[answerField])
	index := slices.IndexFunc(f.options, func(o option) bool { return o.value == selectedValue })
	if index < 0 || decodeLenient[string](members["action"]) != "accept" {
		return c.newErrorResult(formatPendingMessage(f.verdict, f.changes)), nil
	}
	answer, choice, result := s.Gate.Approve, f.options[index].choice, []byte(nil)
	if f.options[index].isRefusal {
		answer = s.Gate.Deny
		result = c.newErrorResult("Precedent did not run this call. Refused: the person said no (" + f.verdict.Pending + ").")
	}
	choice.Seen = f.situation
	_, err := answer(ctx, f.verdict.Pending, gate.Person{Name: s.Person, Channel: "mcp"}, choice)
	if errors.Is(err, gate.ErrConflict) {
		err = nil // Another answer came meanwhile, and the gate goes by that.
	}
	return result, err
}
