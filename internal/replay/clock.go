package replay

import "time"

// advanceClock moves the clock forward. An earlier or zero time leaves it unchanged.
func (p *Player) advanceClock(t time.Time) {
	if !t.After(p.clock) {
		return
	}
	if p.clock.IsZero() {
		p.origin = t
	}
	p.clock = t
}

// now is the gate's clock: the time since the history began, counted from a fixed day. What
// was answered before the first call with a time is then as old as that call, and no older.
func (p *Player) now() time.Time {
	return time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC).Add(p.clock.Sub(p.origin))
}
