// Package rowid formats and parses the ids that users see, such as q12. The number is that
// of the audit event that created the row, so it also says which of two rows came later.
package rowid

import (
	"strconv"
	"strings"
)

// A Kind is the letter that starts an id.
type Kind string

// The kinds of id.
const (
	Question Kind = "q"
	Answer   Kind = "a"
	Grant    Kind = "g"
	Event    Kind = "e"
	Token    Kind = "t"
)

// Format returns the id with that number, or "" for zero.
func (k Kind) Format(number int64) string {
	if number == 0 {
		return ""
	}
	return string(k) + strconv.FormatInt(number, 10)
}

// Parse returns the number in id. It ignores letter case and surrounding space.
func (k Kind) Parse(id string) (number int64, ok bool) {
	digits, found := strings.CutPrefix(strings.ToLower(strings.TrimSpace(id)), string(k))
	unsigned, err := strconv.ParseUint(digits, 10, 63)
	return int64(unsigned), found && err == nil && unsigned > 0
}

// Matches reports whether id is of this kind.
func (k Kind) Matches(id string) bool {
	_, ok := k.Parse(id)
	return ok
}
