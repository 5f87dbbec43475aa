package webui

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/display"
	"github.com/precedent/precedent/toolcall/need"
)

// Past either limit a list shows none of a call, and links to all of it.
const (
	maxListedBytes = 16 << 10
	maxListedNeeds = 24
)

// A card is a question as a page shows it.
type card struct {
	gate.Question
	flashMessage
	// Asked and Allowed are the needs that the person is asked about, and the others.
	Asked    []askedNeed
	Allowed  []gate.Need
	Warnings []string
	Similar  []gate.Answer
	// Answer is a person's, and Decisions are the automatic ones.
	Answer    *gate.Answer
	Decisions []gate.Decision
	// Listed means that it is one of many.
	Listed bool
	// Reviewed means that the agent works for somebody else.
	Reviewed bool

	// postedForm is the form that was just refused, so that the person's choices are not lost.
	postedForm url.Values
}

type askedNeed struct {
	gate.Need
	Checked bool
	// Width and Refusal are the widths selected for an approval and for a refusal.
	Width, Refusal string
	WidthOptions   []widthOption
	// IsWildcard means that it holds narrower capabilities. Part is the one that was typed.
	IsWildcard bool
	Part       string
}

type widthOption struct {
	gate.Width
	// Key is its number, which the gate takes for it.
	Key string
}

func (rc *requestContext) buildCard(q gate.Question, listed bool) (c card, err error) {
	c = card{Question: q, Listed: listed, Reviewed: q.Owner != rc.token.Name, postedForm: rc.request.PostForm}
	for _, n := range q.Needs {
		if !n.Open {
			c.Allowed = append(c.Allowed, n)
			continue
		}
		c.Asked = append(c.Asked, c.buildAskedNeed(n))
		for _, warning := range listWarnings(n) {
			if !slices.Contains(c.Warnings, warning) {
				c.Warnings = append(c.Warnings, warning)
			}
		}
	}
	if c.Answerable() {
		c.Similar, err = rc.gate.Similar(rc.ctx, q.ID, maxSimilarAnswers)
	}
	for i := range c.Similar {
		c.Similar[i].Summary = display.TruncateMiddle(c.Similar[i].Summary, 90)
	}
	return c, err
}

func (c card) buildAskedNeed(n gate.Need) askedNeed {
	a := askedNeed{Need: n, Checked: true, Width: gate.OnceWidth, Refusal: c.postedForm.Get(formatFieldName("refuse", n)), Part: c.postedForm.Get(formatFieldName("part", n))}
	for i, w := range n.Widths {
		a.WidthOptions = append(a.WidthOptions, widthOption{w, strconv.Itoa(i + 1)})
		if w.Suggested {
			a.Width = a.WidthOptions[i].Key
		}
	}
	if width := c.postedForm.Get(formatFieldName("width", n)); width != "" {
		a.Width, a.Checked = width, c.postedForm.Has(formatFieldName("need", n))
	}
	a.IsWildcard = strings.HasSuffix(n.Capability, "/**") || strings.HasPrefix(n.Capability, "*:")
	return a
}

// listWarnings words what makes a need worth a second look.
func listWarnings(n gate.Need) (warnings []string) {
	action, _, _ := strings.Cut(n.Capability, ":")
	switch action {
	case need.RunDestructive:
		warnings = append(warnings, "Destroys work")
	case need.RunPrivileged:
		warnings = append(warnings, "Runs as another user")
	case need.RunOpaque:
		warnings = append(warnings, "Effects unknown")
	case need.ReadSecret, need.WriteSecret, need.PassSecret:
		warnings = append(warnings, "Touches secrets")
	case need.WriteSettings:
		warnings = append(warnings, "Changes settings")
	case need.Delete:
		warnings = append(warnings, "Deletes files")
	case "*":
		warnings = append(warnings, "Any action")
	}
	switch {
	case warnings != nil:
	case n.Rule != "":
		warnings = append(warnings, "Held by the ceiling")
	case n.Once:
		// A need does not say why once is suggested, so neither can the warning.
		warnings = append(warnings, "Worth a look each time")
	}
	if strings.Contains(n.Capability, ":"+need.Unsandboxed) {
		warnings = append(warnings, "Outside the sandbox")
	}
	if n.RefusedIn != "" {
		warnings = append(warnings, "Refused before")
	}
	return warnings
}

func (c card) Answerable() bool { return c.State.IsAnswerable() }

func (c card) IsEscalation() bool { return c.Tool == gate.EscalationTool }

func (c card) Suggested() bool { return c.Origin == gate.OriginSuggestion }

func (c card) TooLong() bool {
	return c.Listed && (len(c.Summary) > maxListedBytes || len(c.Needs) > maxListedNeeds)
}

// SelectedDuration is the selected duration.
func (c card) SelectedDuration() gate.Duration {
	chosen, _ := gate.ParseDuration(c.postedForm.Get("for"))
	return cmp.Or(chosen, c.RememberFor)
}

func (c card) Durations() []gate.Duration {
	const hour = gate.Duration(time.Hour)
	all := []gate.Duration{hour, 8 * hour, gate.Day, 7 * gate.Day, 30 * gate.Day, 90 * gate.Day, c.RememberFor, c.SelectedDuration()}
	slices.Sort(all)
	return slices.Compact(all)
}

func (c card) Reason() string { return c.postedForm.Get("reason") }

// RefusalAdjusted reports whether the options of a refusal must be in sight.
func (c card) RefusalAdjusted() bool { return c.postedForm.Has("reason") }
