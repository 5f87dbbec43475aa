package cli

import (
	"errors"
	"strings"
	"time"

	"github.com/precedent/precedent/gate"
)

const timeFlagHelp = `WHEN is a date (2027-01-31, from midnight in your zone), an RFC 3339 time
(2027-01-31T09:00:00+01:00) or a duration ago (12h, 30d, 2w).`

// A timeFlag is a point in time. It is zero when the flag was left out.
type timeFlag struct {
	time.Time
	// irreversible rejects "6m", which would prune nearly everything if months were intended.
	irreversible bool
}

func (f *timeFlag) Type() string { return "WHEN" }

func (f *timeFlag) String() string {
	if f.IsZero() {
		return ""
	}
	return f.Format(time.RFC3339)
}

func (f *timeFlag) Set(text string) (err error) {
	f.Time, err = f.parse(strings.TrimSpace(text), time.Now())
	return err
}

func (f *timeFlag) parse(text string, now time.Time) (time.Time, error) {
	if day, err := time.ParseInLocation(time.DateOnly, text, now.Location()); err == nil {
		return day, nil
	}
	if instant, err := time.Parse(time.RFC3339, strings.ToUpper(text)); err == nil {
		return instant, nil
	}
	ago, err := gate.ParseDuration(text)
	if err != nil {
		return time.Time{}, errors.New("want a date such as 2027-01-31, " +
			"a time with its zone such as 2027-01-31T09:00:00Z, or a duration ago such as 12h or 30d")
	}
	if unit := strings.TrimLeft(text, "+0123456789."); unit == "M" || (unit == "m" && f.irreversible) {
		return time.Time{}, errors.New("that could be minutes or months; write days such as 180d, or hours and minutes such as 0h30m")
	}
	return now.Add(-time.Duration(ago)), nil
}
