package api

import (
	"strconv"
	"strings"
	"time"
)

// A Duration is written like "45m", "12h", "30d" or "2w".
type Duration time.Duration

// Day is 24 hours.
const Day = Duration(24 * time.Hour)

// MaxDuration bounds every lifetime that has a bound.
const MaxDuration = 3650 * Day

// ParseDuration reads a positive duration of at most [MaxDuration].
func ParseDuration(text string) (Duration, error) {
	spelled, hours := strings.ToLower(strings.TrimSpace(text)), time.Duration(1)
	for unit, size := range map[string]time.Duration{"d": 24, "w": 7 * 24} {
		if count, found := strings.CutSuffix(spelled, unit); found && strings.Trim(count, "0123456789.") == "" {
			spelled = count + "h"
			hours = size
		}
	}
	d, err := time.ParseDuration(spelled)
	if err != nil || d <= 0 || d > time.Duration(MaxDuration)/hours {
		return 0, Errorf(ErrInvalid, "%.40q is not a duration above 0 and up to %s, such as 45m, 12h, 30d or 2w", text, MaxDuration)
	}
	return Duration(d * hours), nil
}

func (d Duration) String() string {
	if d != 0 && d%Day == 0 {
		return strconv.FormatInt(int64(d/Day), 10) + "d"
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(time.Duration(d).String())
}

// InWords is for a sentence that a person reads: "30 days". Less than whole days stay as they are written.
func (d Duration) InWords() string {
	if d == Day {
		return "1 day"
	}
	return strings.Replace(d.String(), "d", " days", 1)
}

// MarshalText writes what [ParseDuration] reads.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText calls [ParseDuration].
func (d *Duration) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDuration(string(text))
	return err
}

// Validate lets zero through, which callers take as "the default".
func (d Duration) Validate() error {
	if d < 0 || d > MaxDuration {
		return Errorf(ErrInvalid, "a lifetime of %s is not between 0 and %s", d, MaxDuration)
	}
	return nil
}
