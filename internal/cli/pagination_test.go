package cli

import (
	"errors"
	"strconv"
	"testing"

	"github.com/precedent/precedent/gate"
)

func TestPaginationStopsAtErrorOrBreak(t *testing.T) {
	errFetch := errors.New("fetch failed")
	for _, test := range []struct {
		breakAfter, wantRows, wantFetches int
		wantErr                           error
	}{
		{breakAfter: 2, wantRows: 2, wantFetches: 1},
		{breakAfter: 3 * pageSize, wantRows: pageSize, wantFetches: 2, wantErr: errFetch},
	} {
		rowCount, fetchCount := 0, 0
		fetch := func(page gate.Filter) ([]int, error) {
			fetchCount++
			if fetchCount == 2 {
				return make([]int, page.Limit), errFetch
			}
			return make([]int, page.Limit), nil
		}
		var lastErr error
		for _, err := range paginate(gate.Filter{}, fetch, strconv.Itoa) {
			lastErr = err
			if err == nil {
				rowCount++
			}
			if rowCount == test.breakAfter {
				break
			}
		}
		if rowCount != test.wantRows || fetchCount != test.wantFetches || !errors.Is(lastErr, test.wantErr) {
			t.Errorf("got %d rows, %d fetches and error %v, want %+v", rowCount, fetchCount, lastErr, test)
		}
	}
}
