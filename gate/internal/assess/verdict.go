package assess

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/precedent/precedent/api"
	"github.com/precedent/precedent/gate/internal/decision"
	"github.com/precedent/precedent/gate/internal/rowid"
	"github.com/precedent/precedent/kernel"
	"github.com/precedent/precedent/toolcall"
	"github.com/precedent/precedent/toolcall/need"
)

// ToPermission returns c in words and as a literal.
func ToPermission(c kernel.Capability) api.Permission {
	return api.Permission{Text: toolcall.Describe(c), Capability: need.Format(c)}
}

// DescribeNeeds returns the evaluated needs with their widths, or none if the caller may not see them.
func (c *Call) DescribeNeeds() []api.Need {
	if c.shouldRedactNeeds() {
		return []api.Need{}
	}
	result := make([]api.Need, len(c.Result.Needs))
	for i, n := range c.Result.Needs {
		s := api.Need{Number: i + 1, Permission: ToPermission(n.Capability), Open: n.IsUncovered(), Rule: n.Rule, Once: n.SuggestsOnce()}
		switch {
		case n.IsUncovered():
		case c.Result.Reason == api.Approved:
			s.CoveredBy = rowid.Question.Format(c.Question.ID)
		case n.Decision != nil:
			s.CoveredBy = rowid.Question.Format(n.Cited[0].Answer.QuestionID)
		default:
			s.CoveredBy = n.Grant.ID
		}
		if n.Refusals != nil {
			s.RefusedIn = rowid.Question.Format(n.Refusals[0].Answer.QuestionID)
		}
		for index, w := range n.Widths() {
			s.Widths = append(s.Widths, describeWidth(w, index == n.Suggested && !s.Once))
		}
		result[i] = s
	}
	return result
}

// BuildVerdict puts the assessment into words. It has no ids until the call is recorded.
func (c *Call) BuildVerdict() (v api.Verdict, err error) {
	v = api.Verdict{Allowed: c.Result.Reason.Allows(), Reason: c.Result.Reason}
	switch c.Result.Reason {
	case api.NoNeeds:
		v.Message = "It needs no permission."
	case api.LeftToAgent:
		v.Message = "Nothing is remembered about this call, so the agent's own permissions decide."
	case api.Approved:
		v.Message = c.Input.Answer.Person + " approved this call."
	case api.StandingGrant, api.AutoApproved:
		v.Message = "Allowed by " + strings.Join(c.listSources(), " and ") + "."
	case api.CeilingDenied:
		n := c.Result.FindNeed((*decision.NeedResult).IsDenied)
		v.Message = fmt.Sprintf("Refused: the rule %q says that an agent may not %s. No approval can change that.", n.Rule, c.describeCapabilities(n.Capability))
	case api.AutoRefused:
		n := c.Result.FindNeed((*decision.NeedResult).IsAutoRefused)
		cited := n.Cited
		if n.Decision.Allowed {
			v.Granted = listAdmitted(n)
			v.Message = "Refused: only part of this is approved. You may " + describeAll(v.Granted) + ". Ask for that part alone."
			break
		}
		refusal := cited[slices.IndexFunc(cited, (*decision.Precedent).IsRefusal)]
		v.Message = fmt.Sprintf("Refused: on %s, %s said that an agent may not %s (%s).%s", refusal.Answer.DecidedAt.Format(time.DateOnly),
			refusal.Answer.Person, describeAll(refusal.Capabilities), rowid.Question.Format(refusal.Answer.QuestionID), formatReason(&refusal.Answer))
	case api.PartlyApproved:
		v.Granted, err = c.listGrantedParts()
		v.Message = fmt.Sprintf("%s approved only part of this: you may %s. Ask for that part alone.%s",
			c.Input.Answer.Person, cmp.Or(describeAll(v.Granted), "do none of it any longer"), formatReason(c.Input.Answer))
	case api.NoMatchingGrant:
		v.Required = c.listUncovered()
		v.Message = "Refused: no grant or remembered answer covers this."
	case api.NoPrecedent, api.CeilingAsks, api.RefusedBefore:
		v.Message = "A person must decide whether you may " + c.describeCapabilities(c.listUncovered()...) + "."
		if hint := toolcall.FormatSearchHint(c.Reading); hint != "" && !c.shouldRedactNeeds() {
			v.Message += " " + hint
		}
		if c.Input.RefusedOnce && c.Input.Answer != nil {
			v.Message = c.Input.Answer.Person + " has just said no to this call." + formatReason(c.Input.Answer) + " " + v.Message
		}
	}
	return v, err
}

func (c *Call) listUncovered() (lacking []kernel.Capability) {
	for _, i := range c.listOpenNeeds() {
		lacking = append(lacking, c.Result.Needs[i].Capability)
	}
	return lacking
}

// listSources names the answers and grants that cover the call.
func (c *Call) listSources() []string {
	var sources []string
	for _, n := range c.Result.Needs {
		source := "grant " + n.Grant.ID
		if n.Decision != nil {
			source = n.Cited[0].Answer.Person + "'s answer to " + rowid.Question.Format(n.Cited[0].Answer.QuestionID)
		}
		if !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	return sources
}

func (c *Call) describeCapabilities(needs ...kernel.Capability) string {
	if c.shouldRedactNeeds() {
		return "do this"
	}
	return describeAll(needs)
}

func formatReason(a *decision.Answer) string {
	if a.Reason == "" {
		return ""
	}
	return fmt.Sprintf(" Their reason: %q.", a.Reason)
}

func describeAll(capabilities []kernel.Capability) string {
	const most = 5
	capabilities = withoutSandboxedTwins(capabilities)
	var parts []string
	for _, c := range capabilities[:min(most, len(capabilities))] {
		parts = append(parts, toolcall.Describe(c))
	}
	if rest := len(capabilities) - most; rest > 0 {
		parts = append(parts, fmt.Sprintf("%d more", rest))
	}
	return strings.Join(parts, ", and ")
}

// withoutSandboxedTwins names an effect once where it is listed both inside the sandbox and outside it.
func withoutSandboxedTwins(capabilities []kernel.Capability) []kernel.Capability {
	listed := map[string]bool{}
	for _, c := range capabilities {
		listed[need.Format(c)] = true
	}
	return slices.DeleteFunc(slices.Clone(capabilities), func(c kernel.Capability) bool {
		c.Resource.Namespace = need.Unsandboxed + c.Resource.Namespace
		return listed[need.Format(c)]
	})
}

// FormatAll returns the literal of each capability.
func FormatAll(capabilities []kernel.Capability) []string {
	literals := make([]string, len(capabilities))
	for i, c := range capabilities {
		literals[i] = need.Format(c)
	}
	return literals
}

// shouldRedactNeeds reports whether the needs must be hidden from the caller. They may have been
// read from this machine's disk, for a token holder who has no access to it.
func (c *Call) shouldRedactNeeds() bool {
	if !c.Txn.Scope.HasRole(api.CheckRoles...) || c.Reading.Elsewhere || c.Reading.Tool == api.EscalationTool {
		return false
	}
	return c.Result.FindNeed(func(n *decision.NeedResult) bool { return n.Capability.Resource.Namespace != need.Web }) != nil
}

// describeWidth puts the answers behind a learned width into its text, so that every interface shows them.
func describeWidth(w need.Width, isSuggested bool) api.Width {
	width := api.Width{Name: w.Name, Permission: ToPermission(w.Capability), Suggested: isSuggested, LearnedFrom: w.LearnedFrom}
	if w.LearnedFrom != nil {
		width.Text += " (learned from the approvals " + strings.Join(w.LearnedFrom, ", ") + ")"
	}
	return width
}
