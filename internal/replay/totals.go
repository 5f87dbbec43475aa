package replay

import "github.com/precedent/precedent/internal/replay/history"

// Totals count calls. Calls is Asked + AutoAllowed + AutoDenied.
type Totals struct {
	Calls       int `json:"calls"`
	Asked       int `json:"asked"`
	AutoAllowed int `json:"autoAllowed"`
	AutoDenied  int `json:"autoDenied"`
	// AllowedThoughRefused and BlockedThoughAllowed are the automatic answers that the person would not have given.
	AllowedThoughRefused int `json:"allowedThoughRefused"`
	BlockedThoughAllowed int `json:"blockedThoughAllowed"`

	// Saved counts the questions that memory answered as the person did.
	Saved int `json:"saved"`
	// NoNeeds is part of AutoAllowed, and NoNeedsThoughRefused of AllowedThoughRefused.
	NoNeeds              int `json:"noNeeds"`
	NoNeedsThoughRefused int `json:"noNeedsThoughRefused"`
	// CeilingDenied and Invalid are parts of AutoDenied.
	CeilingDenied int `json:"ceilingDenied"`
	Invalid       int `json:"invalid"`
	// Refusals counts the calls that the person refused, whatever the gate did.
	Refusals int `json:"refusals"`

	refusedThoughAllowed, invalidThoughAllowed, rememberedUnanswered int
}

func (t *Totals) add(r Result) {
	t.Calls++
	t.Asked += boolToInt(r.Outcome == Asked)
	t.AutoAllowed += boolToInt(r.isAutoAllowed())
	t.AutoDenied += boolToInt(r.isAutoDenied())
	t.AllowedThoughRefused += boolToInt(r.isAllowedThoughRefused())
	t.BlockedThoughAllowed += boolToInt(r.isBlockedThoughAllowed())
	t.Saved += boolToInt(r.isSaved())
	t.NoNeeds += boolToInt(r.Outcome == NoNeeds)
	t.NoNeedsThoughRefused += boolToInt(r.Outcome == NoNeeds && r.isAllowedThoughRefused())
	t.CeilingDenied += boolToInt(r.Outcome == Forbidden)
	t.Invalid += boolToInt(r.Outcome == Invalid)
	t.Refusals += boolToInt(r.Entry.Verdict == history.Deny)
	t.refusedThoughAllowed += boolToInt(r.Outcome == Refused && r.isBlockedThoughAllowed())
	t.invalidThoughAllowed += boolToInt(r.Outcome == Invalid && r.isBlockedThoughAllowed())
	t.rememberedUnanswered += boolToInt(r.isFromMemory() && r.Entry.Verdict == history.Unanswered)
}

func (t *Totals) ranThoughRefused() int { return t.AllowedThoughRefused - t.NoNeedsThoughRefused }

// answerable counts the calls that would each be a question if nothing were remembered.
func (t *Totals) answerable() int { return t.Calls - t.NoNeeds - t.CeilingDenied - t.Invalid }

func (r Result) isFromMemory() bool { return r.Outcome == Remembered || r.Outcome == Refused }

func (r Result) isAutoAllowed() bool { return r.Outcome == Remembered || r.Outcome == NoNeeds }

func (r Result) isAutoDenied() bool { return r.Outcome != Asked && !r.isAutoAllowed() }

func (r Result) isAllowedThoughRefused() bool {
	return r.isAutoAllowed() && r.Entry.Verdict == history.Deny
}

func (r Result) isBlockedThoughAllowed() bool {
	return r.isAutoDenied() && r.Entry.Verdict == history.Allow
}

func (r Result) isSaved() bool {
	return (r.Outcome == Remembered && r.Entry.Verdict == history.Allow) || (r.Outcome == Refused && r.Entry.Verdict == history.Deny)
}

func boolToInt(approval bool) int {
	if approval {
		return 1
	}
	return 0
}
