// Package report turns measurements into Markdown.
package report

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// A Report is a table of figures.
type Report struct{ figures strings.Builder }

// New starts a report whose table has these columns.
func New(columns ...string) *Report {
	r := &Report{}
	r.AddRow(columns...)
	fmt.Fprintf(&r.figures, "|---|%s\n", strings.Repeat("--:|", len(columns)-1))
	return r
}

// AddRow adds a row of figures.
func (r *Report) AddRow(cells ...string) {
	fmt.Fprintf(&r.figures, "| %s |\n", strings.Join(cells, " | "))
}

func (r *Report) String() string { return r.figures.String() }

// ReplaceSection puts text between the markers of that name in a page.
func ReplaceSection(page, name, text string) (string, error) {
	begin, end := "<!-- begin "+name+" -->", "<!-- end "+name+" -->"
	before, rest, _ := strings.Cut(page, begin)
	_, after, found := strings.Cut(rest, end)
	if !found {
		return "", fmt.Errorf("the page has no %s followed by %s", begin, end)
	}
	return before + begin + "\n\n" + text + "\n" + end + after, nil
}

// MeasureInterleaved interleaves the functions, so that noise affects all equally, and returns each one's median time.
// The order is shuffled, since a run is slower after one that has emptied the caches.
func MeasureInterleaved(rounds int, functions ...func() (time.Duration, error)) ([]time.Duration, error) {
	times, random := make([][]time.Duration, len(functions)), rand.New(rand.NewPCG(1, 2))
	for range rounds {
		for _, i := range random.Perm(len(functions)) {
			took, err := functions[i]()
			if err != nil {
				return nil, err
			}
			times[i] = append(times[i], took)
		}
	}
	medians := make([]time.Duration, len(functions))
	for i := range times {
		medians[i] = Median(times[i])
	}
	return medians, nil
}

// Median returns the middle value.
func Median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

// FormatDuration writes a duration to about three digits.
func FormatDuration(d time.Duration) string {
	switch {
	case d.Abs() < time.Microsecond:
		return fmt.Sprintf("%d ns", d)
	case d.Abs() < 999*time.Microsecond:
		return fmt.Sprintf("%.3g µs", d.Seconds()*1e6)
	case d.Abs() < 999*time.Millisecond:
		return fmt.Sprintf("%.3g ms", d.Seconds()*1e3)
	}
	return fmt.Sprintf("%.3g s", d.Seconds())
}

// Ratio is how many times b goes into a.
func Ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

// FormatRatio writes a ratio.
func FormatRatio(ratio float64) string { return fmt.Sprintf("%.2f×", ratio) }
