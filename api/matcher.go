package api

import "github.com/precedent/precedent/kernel"

// A Backtest is a matcher's [Score] over past questions.
type Backtest struct {
	Score
	Questions int `json:"questions"`
	// Failures counts the times that it timed out, failed or sent an invalid reply.
	Failures int `json:"failures"`
}

// A Matcher is a matcher's name and mode.
type Matcher struct {
	ID   string `json:"id"`
	Mode Mode   `json:"mode"`
	// Version, for a matcher that only sends proposals, is that of its latest.
	Version string `json:"version,omitempty"`
}

// Mode says whether a matcher's proposals count.
type Mode string

// The modes. The matchers exact and within start on. Every other starts in shadow, and so does each new version of it.
const (
	On Mode = "on"
	// Shadow records what a matcher would have decided, for [Gate.Score], and lets it decide nothing.
	Shadow Mode = "shadow"
	Off    Mode = "off"
)

// A Score compares what a matcher would have decided with what people then answered.
type Score struct {
	Matcher string `json:"id"`
	// Saved counts the questions that it would have answered as the person did.
	Saved int `json:"saved"`
	// Disagreed counts those that it would have answered otherwise. Disagreements lists the latest of them.
	Disagreed     int            `json:"disagreed"`
	Disagreements []Disagreement `json:"disagreements"`
	// Unanswered counts those that it would have answered, and no person has.
	Unanswered int `json:"unanswered"`
	// Inadmissible counts its proposals that the kernel or the gate turned down, by reason.
	Inadmissible map[kernel.Reason]int `json:"inadmissible"`
}

// A Disagreement is a person's answer that a matcher would not have given.
type Disagreement struct {
	Answer
	// Would is "allow", "refuse" or "part".
	Would string `json:"would"`
}

// Why the gate rejects a proposal, beside the kernel's own reasons.
const (
	MatcherNotOn       kernel.Reason = "matcher_not_on"
	GatePaused         kernel.Reason = "gate_paused"
	NeedNotOpen        kernel.Reason = "need_not_open"
	RefusalStands      kernel.Reason = "refusal_stands"
	DenyCitesNoRefusal kernel.Reason = "deny_cites_no_refusal"
	MatcherInShadow    kernel.Reason = "matcher_in_shadow"
)
