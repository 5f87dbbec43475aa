package replay

import (
	"slices"
	"time"
)

// A Period is an interval of a history. It counts only calls that a person could have been asked about.
type Period struct {
	// Day is the date of its first call, unless the history is divided by calls.
	Day string `json:"day,omitempty"`
	// FirstCall counts from 1 over all calls.
	FirstCall int `json:"firstCall"`
	Calls     int `json:"calls"`
	Asked     int `json:"asked"`
}

const (
	maxPeriods = 14
	// A chart of fewer days than this says less than one by calls.
	minDays = 3
)

// A series divides a history both by days and by calls, since only its end shows which suits it.
type series struct {
	calls, untimed int
	firstDay       int64
	byDay, byCall  buckets
}

func (s *series) add(r Result) {
	s.calls++
	if r.Outcome != Asked && !r.isFromMemory() {
		return
	}
	one := Period{FirstCall: s.calls, Calls: 1, Asked: boolToInt(r.Outcome == Asked)}
	s.byCall.add(int64(s.calls-1)/10, one)
	if r.Clock.IsZero() {
		s.untimed++
		return
	}
	today := r.Clock.Truncate(24*time.Hour).Unix() / (24 * 60 * 60)
	if s.byDay.list == nil {
		s.firstDay = today
	}
	one.Day = formatDay(r.Clock)
	s.byDay.add(today-s.firstDay, one)
}

func (s *series) periods() []Period {
	if days := s.byDay.filled(); s.untimed == 0 && len(days) >= minDays {
		return days
	}
	return s.byCall.filled()
}

// buckets are equally wide, and double their width to stay few.
type buckets struct {
	doublings int
	list      []Period
}

func (b *buckets) add(at int64, p Period) {
	if b.list == nil {
		b.list = make([]Period, maxPeriods)
	}
	for ; at>>b.doublings >= maxPeriods; b.doublings++ {
		wider := make([]Period, maxPeriods)
		for i, narrow := range b.list {
			wider[i/2].mergePeriod(narrow)
		}
		b.list = wider
	}
	b.list[at>>b.doublings].mergePeriod(p)
}

func (b *buckets) filled() []Period {
	return slices.DeleteFunc(slices.Clone(b.list), func(p Period) bool { return p.Calls == 0 })
}

func (p *Period) mergePeriod(later Period) {
	if p.Calls == 0 {
		*p = later
		return
	}
	p.Calls += later.Calls
	p.Asked += later.Asked
}
