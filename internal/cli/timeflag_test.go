package cli

import (
	"testing"
	"time"
)

func TestTimeFlagRejectsAmbiguousValues(t *testing.T) {
	now := time.Date(2027, time.March, 10, 12, 0, 0, 0, time.FixedZone("east", 2*60*60))
	for text, want := range map[string]string{
		"2027-03-01": "2027-02-28T22:00:00Z", "2027-03-01T09:00:00-05:00": "2027-03-01T14:00:00Z", "2027-03-01t09:00:00z": "2027-03-01T09:00:00Z",
		"2d": "2027-03-08T10:00:00Z", "1W": "2027-03-03T10:00:00Z", "30m": "2027-03-10T09:30:00Z", "1H30M": "2027-03-10T08:30:00Z",
		"2027-03-01T09:00:00": "", "2027-03-01 09:00": "", "03/01/2027": "", "2027-02-30": "", "2027": "", "7": "", "-2d": "", "0s": "", "6M": "", "yesterday": "", "": "",
	} {
		got, err := new(timeFlag).parse(text, now)
		if (err != nil) != (want == "") || (err == nil && got.UTC().Format(time.RFC3339) != want) {
			t.Errorf("%q gave %v, %v; want %q", text, got, err, want)
		}
	}
}
