package gate

import (
	"context"
	"slices"

	"github.com/precedent/precedent/toolcall"
)

// A Decider decides and explains analyzed calls, on a local store or through a server.
type Decider interface {
	Decide(context.Context, toolcall.Reading) (Verdict, error)
	ExplainReading(context.Context, toolcall.Reading) (Explanation, error)
}

// CheckEarlierVersion applies refusals across a change of a tool's definition. The readings earlier and current
// are one call under the two definitions. If a refusal overlaps earlier, d must allow that reading too.
// If isBlocked is true, verdict is the call's verdict. Otherwise the caller must still decide current.
func CheckEarlierVersion(
	ctx context.Context, d Decider, earlier, current toolcall.Reading,
) (verdict Verdict, isBlocked bool, err error) {
	before, err := d.ExplainReading(ctx, earlier)
	if err != nil {
		return Verdict{}, true, err
	}
	if before.Reason != AutoRefused {
		overlapsRefusal := slices.ContainsFunc(before.Needs, func(n Need) bool { return n.RefusedIn != "" })
		if before.Reason != RefusedBefore && !overlapsRefusal {
			return Verdict{}, false, nil
		}
		now, err := d.ExplainReading(ctx, current)
		if err != nil {
			return Verdict{}, true, err
		}
		if !now.Reason.Allows() || (now.Reason == Approved && before.Asks) {
			return Verdict{}, false, nil // The current reading is not allowed without a person's answer to this call.
		}
	}
	verdict, err = d.Decide(ctx, earlier)
	if err != nil || !verdict.Allowed {
		return verdict, true, err
	}
	return Verdict{}, false, nil
}

// ResumeCall returns the verdict for a later round of a call, where first is the verdict of its first round.
// It spends no use: the result is first, unless the ceiling now denies reading.
func ResumeCall(ctx context.Context, d Decider, reading toolcall.Reading, first Verdict) (Verdict, error) {
	now, err := d.ExplainReading(ctx, reading)
	if err != nil {
		return Verdict{}, err
	}
	if now.Reason == CeilingDenied {
		return now.Verdict, nil
	}
	return first, nil
}
