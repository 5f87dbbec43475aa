package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/precedent/precedent/gate"
	"github.com/precedent/precedent/internal/display"
)

func formatEventCells(e gate.Event) []string {
	what := describeEvent(e)
	if e.Tool != "" {
		what += ": " + summarizeCall(e.Tool, e.Summary)
	}
	return []string{e.ID, e.At.Local().Format(time.DateTime), string(e.Type), cmp.Or(e.Agent, "-"), what}
}

// summarizeCall returns a shortened call for listings. Do not use it in a prompt.
func summarizeCall(tool, summary string) string { return display.TruncateMiddle(tool+" "+summary, 100) }

// describeEvent describes an event, excluding its call.
func describeEvent(e gate.Event) string {
	grants := strings.Join(e.Grants, ", ")
	switch e.Type {
	case gate.EscalationResolved:
		return e.Person + " gave a " + describeAnswer(gate.Answer{Outcome: e.Outcome, Kind: e.Kind}) + " to " + e.Question
	case gate.EscalationCancelled:
		return e.Person + " cancelled " + e.Question
	case gate.AutoDecided:
		return describeDecision(e)
	case gate.ProposalAdmitted:
		return formatMatcherID(e.Matcher, e.MatcherVersion) + " proposed an answer to " + e.Question
	case gate.AnswerNarrowed:
		return e.Person + " narrowed " + e.Question + " to " + strings.Join(e.Capabilities, " ")
	case gate.AuditPruned:
		return fmt.Sprintf("%s pruned the log through e%d", e.Person, e.PrunedThrough)
	case gate.AnswerForgotten:
		return e.Person + " forgot " + e.Question + ", and " + display.Pluralize(e.Revoked, "automatic decision")
	case gate.AnswerRenewed:
		return e.Person + " renewed " + e.Question + " until " + formatLocalTime(e.ExpiresAt)
	case gate.GrantIssued:
		return e.Person + " issued " + grants + " for " + strings.Join(e.Capabilities, " ")
	case gate.GrantRevoked:
		return e.Person + " revoked " + grants
	case gate.TokenCreated:
		return e.Person + " made " + e.Token + ", for the " + e.Note
	case gate.TokenRevoked:
		return e.Person + " revoked " + e.Token + ", for the " + e.Note
	case gate.MatcherModeSet:
		return e.Person + " switched " + e.Matcher + " to " + string(e.Mode)
	case gate.MatcherRevoked:
		return e.Person + " revoked " + display.Pluralize(e.Revoked, "decision") + " of " + e.Matcher
	}
	words := describeState(e.Reason)
	if e.Rule != "" {
		words += ` by the rule "` + e.Rule + `"`
	}
	if ids := strings.TrimSpace(e.Question + " " + grants); ids != "" {
		words += " (" + ids + ")"
	}
	return words
}

func describeDecision(e gate.Event) string {
	verb, what := " refused ", e.Capabilities
	if e.Allowed != nil && *e.Allowed {
		verb = " allowed "
	} else if len(e.Granted) > 0 {
		verb = " granted only "
		what = e.Granted
	}
	subject := cmp.Or(display.TruncateMiddle(strings.Join(what, " "), 100), "the call")
	return formatMatcherID(e.Matcher, e.MatcherVersion) + verb + subject + ", citing " + strings.Join(e.CitedAnswers, ", ")
}
