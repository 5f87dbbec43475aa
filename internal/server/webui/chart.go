package webui

import (
	"fmt"

	"github.com/precedent/precedent/gate"
)

// A chart stacks each day's calls. Places are percentages, so that it stretches to any screen and its text does not.
type chart struct {
	Days  []chartDay
	Total gate.DayCount
	Grid  []gridline
	Ticks []tick
}

type chartDay struct {
	gate.DayCount
	X, Width percent
	Bars     []bar
}

type bar struct {
	Class     string
	Y, Height percent
}

type gridline struct {
	Y     percent
	Label string
}

type tick struct {
	X             percent
	Anchor, Label string
}

type percent float64

func (p percent) String() string { return fmt.Sprintf("%.2f%%", float64(p)) }

func countCalls(d gate.DayCount) int { return d.Asked + d.AutoApproved + d.AutoRefused }

func buildChart(days []gate.DayCount) (c chart) {
	maxCallCount := 0
	for _, d := range days {
		maxCallCount = max(maxCallCount, countCalls(d))
		c.Total.Asked += d.Asked
		c.Total.AutoApproved += d.AutoApproved
		c.Total.AutoRefused += d.AutoRefused
	}
	step := computeGridStep(maxCallCount)
	top := max((maxCallCount+step-1)/step, 1) * step
	for calls := 0; calls <= top; calls += step {
		c.Grid = append(c.Grid, gridline{100 - 100*percent(calls)/percent(top), formatShortNumber(calls)})
	}
	slot := 100 / percent(len(days))
	for i, d := range days {
		c.Days = append(c.Days, chartDay{d, slot * (percent(i) + 0.12), slot * 0.76, buildBars(d, top)})
	}
	label := func(i int) string { return days[i].Day.Format("2 Jan") }
	middle := len(days) / 2
	c.Ticks = []tick{{0, "start", label(0)}, {slot * (percent(middle) + 0.5), "middle", label(middle)}, {100, "end", label(len(days) - 1)}}
	return c
}

// buildBars puts the questions on the baseline, where they are easiest to compare.
func buildBars(d gate.DayCount, top int) (bars []bar) {
	// Thinner than this, a day with one call would look like a day with none.
	const minHeight = 1
	y, classes := percent(100), []string{"asked", "allowed", "refused"}
	for i, calls := range []int{d.Asked, d.AutoApproved, d.AutoRefused} {
		if calls > 0 {
			height := max(100*percent(calls)/percent(top), minHeight)
			y -= height
			bars = append(bars, bar{classes[i], y, height})
		}
	}
	return bars
}

// computeGridStep is the smallest round number of which four reach the busiest day.
func computeGridStep(maxCallCount int) int {
	for power := 1; ; power *= 10 {
		for _, digit := range []int{1, 2, 5} {
			if 4*digit*power >= maxCallCount {
				return digit * power
			}
		}
	}
}

func formatShortNumber(n int) string {
	switch {
	case n >= 1e6:
		return fmt.Sprint(float64(n)/1e6, "M")
	case n >= 1e3:
		return fmt.Sprint(float64(n)/1e3, "k")
	}
	return fmt.Sprint(n)
}

func (c chart) Calls() int { return countCalls(c.Total) }

// AutomaticShare rounds down, so that it says 100 only when nobody was asked.
func (c chart) AutomaticShare() int { return 100 * (c.Calls() - c.Total.Asked) / max(c.Calls(), 1) }

func (chart) Periods() []int { return []int{7, 30, 90, 365} }
