package cli

import (
	"iter"

	"github.com/precedent/precedent/gate"
)

// pageSize bounds how many rows of a listing are fetched at once.
const pageSize = 200

// paginate yields the rows that match f, one page at a time. It stops after yielding an error.
func paginate[T any](f gate.Filter, fetch func(gate.Filter) ([]T, error), getID func(T) string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for page, rowCount := f, 0; f.Limit == 0 || rowCount < f.Limit; rowCount += page.Limit {
			page.Limit = pageSize
			if f.Limit > 0 {
				page.Limit = min(pageSize, f.Limit-rowCount)
			}
			rows, err := fetch(page)
			for row, err := range iterateRows(rows, err) {
				if !yield(row, err) {
					return
				}
			}
			if err != nil || len(rows) < page.Limit {
				return
			}
			if lastID := getID(rows[len(rows)-1]); f.NewestFirst {
				page.Before = lastID
			} else {
				page.After = lastID
			}
		}
	}
}

// iterateRows yields the rows, or else the error.
func iterateRows[T any](rows []T, err error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if err != nil {
			yield(*new(T), err)
			return
		}
		for _, row := range rows {
			if !yield(row, nil) {
				return
			}
		}
	}
}
