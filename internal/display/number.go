package display

import (
	"fmt"
	"strconv"
)

// FormatInt groups thousands: "18,356".
func FormatInt(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", FormatInt(n/1000), n%1000)
}

// Pluralize reads "1 call" or "1,200 calls". The noun's plural must be regular.
func Pluralize(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return FormatInt(n) + " " + noun
}
